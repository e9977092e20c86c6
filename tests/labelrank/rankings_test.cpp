#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include <pairrank/labelrank/consensus.hpp>
#include <pairrank/labelrank/fit_bradley_terry.hpp>
#include <pairrank/labelrank/ranking_models.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

Ranking in_order(int items) {
  Ranking ranking(items);
  std::iota(ranking.begin(), ranking.end(), 0);
  return ranking;
}

std::vector<Ranking> every_ranking(int items) {
  std::vector<Ranking> all{in_order(items)};
  for (Ranking next = all[0]; std::next_permutation(next.begin(), next.end());) all.push_back(next);
  return all;
}

std::vector<Ranking> draws_of(const auto& law, Index count, std::uint64_t seed) {
  RandomStream random(seed);
  std::vector<Ranking> drawn(count);
  for (Ranking& ranking : drawn) ranking = law.draw(random);
  return drawn;
}

double summed_distance(const Ranking& ranking, const std::vector<Ranking>& votes) {
  double sum = 0;
  for (const Ranking& vote : votes) sum += double(kendall_distance(ranking, vote));
  return sum;
}

TEST_CASE("the distances match their definitions") {
  const int items = GENERATE(0, 1, 2, 7, 64, 129);
  const auto two = draws_of(Mallows(in_order(items), 0), 2, items);
  const std::vector<int> a = places_of(two[0]);
  const std::vector<int> b = places_of(two[1]);
  std::int64_t kendall = 0, footrule = 0, spearman = 0, hamming = 0;
  for (int k = 0; k < items; ++k) {
    for (int l = 0; l < k; ++l) kendall += int((a[k] < a[l]) != (b[k] < b[l]));
    footrule += std::abs(a[k] - b[k]);
    spearman += std::int64_t(a[k] - b[k]) * (a[k] - b[k]);
    hamming += int(a[k] != b[k]);
    CHECK(two[0][a[k]] == k);
  }
  CHECK(kendall_distance(two[0], two[1]) == kendall);
  CHECK(footrule_distance(two[0], two[1]) == footrule);
  CHECK(spearman_distance(two[0], two[1]) == spearman);
  CHECK(hamming_distance(two[0], two[1]) == hamming);
}

TEST_CASE("what is not a ranking of the same items is refused") {
  CHECK_THROWS_WITH(kendall_distance({0, 1, 1}, {0, 1, 2}), says("item 1 at place 2"));
  CHECK_THROWS_WITH(footrule_distance({0, 1}, {1, 2}), says("list each of 0 to 1 once"));
  CHECK_THROWS_WITH(pairwise_wins(std::vector<Ranking>{{0, 1}, {0, 1, 2}}), says("3 items and 2 are expected"));
  CHECK_THROWS_WITH(pairwise_wins(std::vector(1, in_order(9000))), says("at most 8192"));
  CHECK_THROWS_WITH(borda_ranking(RowMatrix<double>::Constant(2, 2, -1)), says("`wins` is -1 at row 0"));
  CHECK_THROWS_WITH(kemeny_ranking(RowMatrix<double>::Zero(2, 3)), says("`wins` is 2 by 3"));
  CHECK_THROWS_WITH(kemeny_ranking(RowMatrix<double>::Zero(2, 2), {.exact_limit = 40}), says("pass 1 to 24"));
}

TEST_CASE("Borda follows the mean place and Copeland the majorities") {
  const RowMatrix<double> wins = pairwise_wins(std::vector<Ranking>{{0, 1, 2}, {1, 2, 0}}, std::vector{3.0, 2.0});
  CHECK(wins(0, 1) == 3);
  CHECK(wins(1, 2) == 5);
  CHECK(borda_ranking(wins) == Ranking{1, 0, 2});
  CHECK(copeland_ranking(wins) == Ranking{0, 1, 2});
  CHECK(kemeny_ranking(wins).ranking == Ranking{0, 1, 2});
}

TEST_CASE("the Kemeny ranking is the nearest of all rankings") {
  const int items = GENERATE(1, 2, 5, 7);
  const int voters = GENERATE(2, 5, 6);
  const auto votes = draws_of(Mallows(in_order(items), GENERATE(0.0, 0.5)), voters, items + voters);
  double least = HUGE_VAL;
  for (const Ranking& ranking : every_ranking(items)) least = std::min(least, summed_distance(ranking, votes));
  const KemenyResult result = kemeny_ranking(pairwise_wins(votes));
  CHECK(result.exact);
  CHECK(result.disagreements == least);
  CHECK(summed_distance(result.ranking, votes) == least);
}

TEST_CASE("beyond the exact limit, no move of one item improves the Kemeny ranking") {
  const auto votes = draws_of(Mallows(in_order(16), 0), 9, GENERATE(1, 2, 3));
  const RowMatrix<double> wins = pairwise_wins(votes);
  const KemenyResult local = kemeny_ranking(wins, {.exact_limit = 3});
  CHECK(!local.exact);
  CHECK(local.disagreements >= kemeny_ranking(wins).disagreements);
  CHECK(local.disagreements <= summed_distance(copeland_ranking(wins), votes));
  for (int move = 0; move < 256; ++move) {
    Ranking moved = local.ranking;
    moved.erase(moved.begin() + move / 16);
    moved.insert(moved.begin() + move % 16, local.ranking[move / 16]);
    REQUIRE(summed_distance(moved, votes) >= local.disagreements);
  }
}

TEST_CASE("many items are solved exactly when their cycles are short") {
  const Ranking centre = draws_of(Mallows(in_order(200), 0), 1, 4)[0];
  const KemenyResult result = kemeny_ranking(pairwise_wins(draws_of(Mallows(centre, 1), 201, 5)));
  CHECK(result.exact);
  CHECK(result.ranking == centre);
}

TEST_CASE("Mallows and Plackett-Luce draw with the probabilities that they state") {
  const auto check_law = [](const auto& law, const Ranking& mode) {
    constexpr Index kDraws = 40000;
    std::map<Ranking, double> counts;
    for (const Ranking& ranking : draws_of(law, kDraws, 6)) ++counts[ranking];
    double total = 0;
    double chi_square = 0;
    for (const Ranking& ranking : every_ranking(4)) {
      total += law.probability(ranking);
      chi_square +=
          std::pow(counts[ranking] - kDraws * law.probability(ranking), 2) / (kDraws * law.probability(ranking));
      CHECK(law.probability(ranking) <= law.probability(mode));
    }
    CHECK_THAT(total, WithinAbs(1, 1e-14));
    CHECK(chi_square < 49.7);  // the 0.999 quantile, at 23 degrees of freedom
  };
  check_law(Mallows({2, 0, 3, 1}, 0.7), {2, 0, 3, 1});
  check_law(PlackettLuce({3, 1, 4, 2}), {2, 0, 3, 1});
  CHECK_THAT(PlackettLuce({3, 1, 4}).probability({0, 2, 1}), WithinRel(3.0 / 8 * 4 / 5, 1e-14));
  CHECK_THAT(Mallows({0, 1}, 2).probability({1, 0}), WithinRel(1 / (1 + std::exp(2)), 1e-14));
  CHECK_THROWS_WITH(PlackettLuce({1, 0}), says("`strengths` is 0"));
  CHECK_THROWS_WITH(Mallows({0, 1}, -1), says("`concentration` is -1"));
}

TEST_CASE("Thurstone's duels follow the normal law") {
  const RowMatrix<double> wins = pairwise_wins(draws_of(Thurstone({5, 0}, {3, 4}), 20000, 7));
  CHECK_THAT(wins(0, 1) / 20000, WithinAbs(0.841345, 0.01));
}

TEST_CASE("the Bradley-Terry fit recovers the strengths from their expected wins") {
  const std::vector strengths{0.5, 0.001, 0.299, 0.15, 0.05};
  RowMatrix<double> wins(5, 5);
  for (int k = 0; k < 5; ++k)
    for (int l = 0; l < 5; ++l) wins(k, l) = (k + l) % 3 * strengths[k] / (strengths[k] + strengths[l]);
  const auto fit = fit_bradley_terry(wins);
  CHECK(fit.status == FitStatus::converged);
  for (int k = 0; k < 5; ++k) CHECK_THAT(fit.model.strengths()[k], WithinRel(strengths[k], 1e-8));
  CHECK(fit_bradley_terry(wins, {.steps = 1}).status == FitStatus::step_limit);
}

TEST_CASE("an unbeaten item needs a prior") {
  const RowMatrix<double> wins = pairwise_wins(std::vector<Ranking>{{1, 0}, {1, 0}});
  CHECK_THROWS_WITH(fit_bradley_terry(wins), says("no chain of wins leads from item 0 to item 1"));
  CHECK_THAT(fit_bradley_terry(wins, {.prior = 1}).model.strengths()[1], WithinRel(0.75, 1e-9));
}

}  // namespace
}  // namespace pairrank::testing
