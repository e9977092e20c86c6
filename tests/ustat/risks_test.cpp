#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/ustat/risks.hpp>

#include "fixtures.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("similarity_risks equals the means over all genuine and impostor pairs") {
  constexpr Index kRows = 700;
  const RowMatrix<double> rows = normal_rows<double>(kRows, 5, 1).array() + 0.5;
  RandomStream random(2);
  std::vector<int> identities(kRows);
  for (int& identity : identities) identity = random.uniform() < 0.5 ? 0 : int(random.below(200));
  const auto expected = [&](bool genuine) {
    const auto counted = [&](Index i, Index j) { return double((identities[i] == identities[j]) == genuine); };
    const auto score = [&](Index i, Index j) { return rows.row(i).dot(rows.row(j)); };
    const double share = mean_within(kRows, counted);
    const double value = mean_within(kRows, [&](Index i, Index j) { return counted(i, j) * score(i, j); }) / share;
    UStatistic estimate =
        u_statistic_of_rows(kRows, [&](Index i, Index j) { return counted(i, j) * (score(i, j) - value) / share; });
    estimate.value = value;
    return estimate;
  };
  const SimilarityRisks risks = similarity_risks(rows, identities, Dot{}, {.threads = 3});
  check_same_estimate(risks.genuine, expected(true));
  check_same_estimate(risks.impostor, expected(false));
  CHECK(similarity_risks(rows, identities, Dot{}, {.threads = 1}).impostor.value == risks.impostor.value);

  double sum = 0;
  for (const auto [i, j] : ImpostorPairSampler(identities).draw(1000, 4)) sum += rows.row(i).dot(rows.row(j));
  const SimilarityRisks sampled = similarity_risks(rows, identities, Dot{}, {.impostor_pairs = 1000, .seed = 4});
  CHECK(sampled.genuine.value == risks.genuine.value);
  CHECK_THAT(sampled.impostor.value, WithinRel(sum / 1000, 1e-12));
}

TEST_CASE("the impostor risk's standard error is honest, complete or sampled") {
  const auto pairs = GENERATE(std::optional<std::int64_t>(), std::optional<std::int64_t>(300));
  Simulation(1500, 1, [&](RandomStream& random) {
    const RowMatrix<double> rows = normal_rows<double>(120, 1, random.bits()).array() + 1;
    std::vector<int> identities(120);
    for (int& identity : identities) identity = int(random.below(3));
    return similarity_risks(rows, identities, Dot{}, {pairs, random.bits(), 1}).impostor;
  }).check_honest();
}

TEST_CASE("similarity_risks names what is wrong") {
  const RowMatrix<double> rows = normal_rows<double>(3, 2, 1);
  CHECK_THROWS_WITH(similarity_risks(rows, std::vector{1, 2, 3}, Dot{}), says("no genuine pairs"));
  CHECK_THROWS_WITH(similarity_risks(rows, std::vector{1, 1, 1}, Dot{}), says("no impostor pairs"));
  CHECK_THROWS_WITH(similarity_risks(rows, std::vector{1, 1}, Dot{}), says("`identities` has 2 entries"));
  CHECK_THROWS_WITH(similarity_risks(rows, std::vector{1, 1, 2}, Dot{}, {.impostor_pairs = 0}),
                    says("`impostor_pairs` is 0"));
}

}  // namespace pairrank::testing
