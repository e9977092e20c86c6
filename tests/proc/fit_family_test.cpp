#include <cmath>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_family.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

struct MeanScores {
  double genuine = 0;
  double impostor = 0;
};

MeanScores risks_by_definition(const NoisyIdentities& data, const auto& similarity) {
  MeanScores sums;
  MeanScores counts;
  for (Index i = 0; i < data.rows.rows(); ++i)
    for (Index j = 0; j < i; ++j) {
      const auto kind = data.identities[i] == data.identities[j] ? &MeanScores::genuine : &MeanScores::impostor;
      sums.*kind += similarity(data.rows.row(i), data.rows.row(j));
      counts.*kind += 1;
    }
  return {sums.genuine / counts.genuine, sums.impostor / counts.impostor};
}

struct NearInColumn {
  Index column;
  double width;
  double operator()(const auto& a, const auto& b) const { return double(std::abs(a[column] - b[column]) <= width); }
};

}  // namespace

TEST_CASE("fit_finite_family takes the best member within the level and its allowance") {
  const auto data = noisy_identities(90, 9, 4, 1, 2);
  std::vector<NearInColumn> family;
  for (const Index column : {0, 1, 3})
    for (const double width : {1.0, 0.2, 0.5, 2.0}) family.push_back({column, width});
  const double allowance = GENERATE(0.0, 0.15);
  const auto fit = fit_finite_family(data.rows, data.identities, family, {.level = 0.3, .allowance = allowance});
  const auto penalised = fit_finite_family(data.rows, data.identities, family, {.multiplier = 2});
  const auto refused = fit_finite_family(data.rows, data.identities, family, {.level = 0.01, .allowance = -allowance});
  CHECK(fit.status == FitStatus::converged);
  CHECK(fit.genuine_risk == risks_by_definition(data, family[fit.model]).genuine);
  CHECK(fit.impostor_risk <= 0.3 + allowance);
  CHECK(refused.status == FitStatus::infeasible);
  CHECK(refused.smallest_level == refused.impostor_risk + allowance);
  for (const NearInColumn& member : family) {
    const MeanScores risks = risks_by_definition(data, member);
    CHECK((risks.impostor > 0.3 + allowance || risks.genuine <= fit.genuine_risk));
    CHECK(risks.genuine - 2 * risks.impostor <= penalised.genuine_risk - 2 * penalised.impostor_risk);
    CHECK(risks.impostor >= refused.impostor_risk);
  }
}

TEST_CASE("fit_nested_family agrees with trying every set, under heavy ties") {
  auto data = noisy_identities(80, 8, 2, 1, 3);
  data.rows = (4 * data.rows).array().round();
  std::vector<NearInColumn> family;
  for (int width = -1; width < 40; ++width) family.push_back({0, double(width)});
  const RocCurve curve =
      pair_roc(data.rows, data.identities, [](const auto& a, const auto& b) { return -std::abs(a[0] - b[0]); });
  for (const LevelOptions& options : std::vector<LevelOptions>{
           {.level = 0}, {.level = 0.2}, {.level = 0.2, .allowance = 0.2}, {.level = 1}, {.multiplier = 1.5}}) {
    const auto listed = fit_finite_family(data.rows, data.identities, family, options);
    const auto nested = fit_nested_family(curve, options);
    CHECK(nested.model.value_or(1) == -family[listed.model].width);
    CHECK(nested.genuine_risk == listed.genuine_risk);
    CHECK(nested.impostor_risk == listed.impostor_risk);
  }
  CHECK(fit_nested_family(curve, {.level = 0.1, .allowance = -0.2}).status == FitStatus::infeasible);
}

}  // namespace pairrank::testing
