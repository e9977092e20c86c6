#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <pairrank/weighting/biased_subsample.hpp>
#include <pairrank/weighting/censoring.hpp>
#include <pairrank/weighting/positive_unlabelled.hpp>
#include <pairrank/weighting/weights.hpp>

#include "support/blobs.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

void check_weights_are(const std::vector<double>& weights, const std::vector<double>& expected) {
  REQUIRE(weights.size() == expected.size());
  for (std::size_t row = 0; row < weights.size(); ++row) CHECK_THAT(weights[row], WithinAbs(expected[row], 1e-12));
}

TEST_CASE("a known importance function moves a mean to the target's") {
  const RowMatrix<double> rows = blobs(20000, 1, 1, 0, 1).rows;
  const auto weights = importance_weights(rows, [](const Row<double>& x) { return 1e200 * std::exp(x[0] / 2); });
  CHECK_THAT(std::inner_product(weights.begin(), weights.end(), rows.data(), 0.0) / 20000, WithinAbs(0.5, 0.03));
  CHECK_THAT(effective_sample_size(weights) / 20000, WithinAbs(std::exp(-0.25), 0.02));
  CHECK_THROWS_WITH(importance_weights(rows, [](const Row<double>&) { return -1; }),
                    says("`importance` is -1 at row 0"));
}

TEST_CASE("the effective sample size counts equal weights and ignores their scale") {
  CHECK(effective_sample_size(std::vector{1e300, 0.0, 1e300}) == 2);
  CHECK_THAT(effective_sample_size(std::vector{1, 3}), WithinRel(1.6, 1e-15));
  CHECK_THROWS_WITH(effective_sample_size(std::vector{0, 0}), says("all 0"));
  CHECK_THROWS_WITH(effective_sample_size(std::vector{1, -2}), says("-2 at row 1"));
}

TEST_CASE("clipping caps the weights and keeps their sum") {
  const std::vector weights{1.0, 0.0, 1.0, 8.0, 30.0};
  check_weights_are(clip_weights(weights, 2), {2, 0, 2, 16, 20});
  check_weights_are(clip_weights(weights, 1.5), {5, 0, 5, 15, 15});
  check_weights_are(clip_weights(weights, 1), {10, 0, 10, 10, 10});
  check_weights_are(clip_weights(weights, HUGE_VAL), weights);
  CHECK_THROWS_WITH(clip_weights(weights, 0.5), says("`ceiling` is 0.5"));
}

TEST_CASE("weighted rows have the target's shares") {
  const std::vector<std::string> sites{"north", "north", "north", "south"};
  const std::vector labels{0, 0, 1, 1};
  check_weights_are(stratum_weights(sites, uniform_shares(sites)), {2.0 / 3, 2.0 / 3, 2.0 / 3, 2});
  check_weights_are(stratum_weights(sites, shares_of(sites)), {1, 1, 1, 1});
  check_weights_are(stratum_weights(sites, {{"south", 1}, {"west", 0}}), {0, 0, 0, 4});
  check_weights_are(class_weights(labels, {{0, 0.9}, {1, 0.1}}), {1.8, 1.8, 0.2, 0.2});
  check_weights_are(
      class_stratum_weights(labels, sites, {{{0, "north"}, 0.5}, {{1, "north"}, 0.1}, {{1, "south"}, 0.4}}),
      {1, 1, 0.4, 1.6});
}

TEST_CASE("shares that no weights can reach are refused") {
  const std::vector<std::string> sites{"north", "south"};
  CHECK_THROWS_WITH(stratum_weights(sites, {{"north", 0.5}, {"west", 0.5}}),
                    says("stratum 'west' has a target share of 0.5 but no row"));
  CHECK_THROWS_WITH(stratum_weights(sites, {{"north", 0.5}, {"south", 0.4}}), says("sum to 0.9, not 1"));
  CHECK_THROWS_WITH(stratum_weights(sites, {{"north", -0.5}, {"south", 1.5}}), says("share of 'north' is -0.5"));
  CHECK_THROWS_WITH(class_stratum_weights(std::vector{0, 1}, sites, {{{0, "south"}, 1}}),
                    says("class 0 in 'south' has"));
}

TEST_CASE("the biased subsample follows its shares until a stratum runs out") {
  const std::vector<int> strata = blobs(12000, 1, 4, 0, 2).labels;
  const Shares<int> shares{{0, 0.1}, {2, 0.6}, {3, 0.3}};
  const std::vector<Index> rows = biased_subsample(strata, shares, {.seed = 3});
  CHECK(std::ranges::adjacent_find(rows, std::greater_equal{}) == rows.end());
  const std::vector<int> kept = take_entries(strata, rows);
  CHECK(std::ranges::count(kept, 2) == 3000);
  CHECK(std::ranges::count(kept, 1) == 0);
  for (const auto& [stratum, share] : shares) CHECK_THAT(shares_of(kept).at(stratum), WithinAbs(share, 0.025));
  CHECK(rows == biased_subsample(strata, shares, {.seed = 3}));
  CHECK(rows != biased_subsample(strata, shares, {.seed = 4}));
}

TEST_CASE("Kaplan-Meier and its weights keep a row lost at an event's time at risk") {
  const std::vector times{2, 1, 2, 3, 2, 4, 3};
  const std::vector observed{1, 1, 0, 0, 1, 1, 1};
  const SurvivalCurve curve = kaplan_meier(times, observed);
  CHECK(curve.times == std::vector<double>{1, 2, 3, 4});
  check_weights_are(curve.survival, {6.0 / 7, 4.0 / 7, 8.0 / 21, 0});
  CHECK(curve.at(0.5) == 1);
  CHECK(curve.at(2) == curve.at(2.9));
  check_weights_are(censoring_weights(times, observed), {1, 1, 0, 0, 1, 8.0 / 3, 4.0 / 3});
}

TEST_CASE("under heavy ties, the weighted events are the Kaplan-Meier law, and each stratum's mean is right") {
  constexpr Index kRows = 40000;
  RandomStream random(5);
  std::vector<double> times;
  std::vector<bool> observed;
  std::vector<int> strata;
  for (Index row = 0; row < kRows; ++row) {
    // The mean time is 4. The stratum that lasts longer is also lost more often.
    strata.push_back(int(row % 2));
    const Index event = 1 + random.below(5) + 2 * Index(strata.back());
    const Index loss = 1 + random.below(strata.back() == 1 ? 8 : 40);
    times.push_back(double(std::min(event, loss)));
    observed.push_back(event <= loss);
  }
  const std::vector<double> marginal = censoring_weights(times, observed);
  const SurvivalCurve curve = kaplan_meier(times, observed);
  for (const double time : curve.times) {
    double ended = 0;
    for (Index row = 0; row < kRows; ++row) ended += times[row] <= time ? marginal[row] : 0;
    CHECK_THAT(ended / kRows, WithinAbs(1 - curve.at(time), 1e-11));
  }
  const auto mean = [&](const std::vector<double>& weights) {
    return std::inner_product(weights.begin(), weights.end(), times.begin(), 0.0) / kRows;
  };
  CHECK_THAT(mean(censoring_weights(times, observed, strata)), WithinAbs(4, 0.03));
  // Pooling the strata is biased: the hazards of their mixture at risk give a mean of 3.900.
  CHECK_THAT(mean(marginal), WithinAbs(3.9, 0.03));
}

TEST_CASE("censoring weights need an event in each stratum") {
  const std::vector times{1.0, 2.0};
  CHECK_THROWS_WITH(censoring_weights(times, std::vector{0, 0}), says("no event is observed"));
  CHECK_THROWS_WITH(censoring_weights(times, std::vector{1, 0}, std::vector{7, 8}), says("in stratum 8"));
  CHECK_THROWS_WITH(kaplan_meier(times, std::vector{1, 2}), says("`observed` is 2 at row 1"));
  CHECK_THROWS_WITH(kaplan_meier(std::vector{1.0, std::nan("")}, std::vector{1, 1}), says("`times` is NaN at row 1"));
}

TEST_CASE("the positive-unlabelled weights are those of Eqs. 9.11 and 9.13") {
  const std::vector labelled{1, 0, 0, 0};
  check_weights_are(pu_weights(labelled, 0.3), {2.4, 4.0 / 3, 4.0 / 3, 4.0 / 3});
  check_weights_are(pu_weights(labelled, 0.3, std::vector{0.9, 1.0, 0.25, 0.0}), {1.2, 0, 1, 4.0 / 3});
  CHECK_THROWS_WITH(pu_weights(labelled, 1), says("`positive_share` is 1"));
  CHECK_THROWS_WITH(pu_weights(std::vector{1, 1}, 0.3), says("every row is labelled"));
  CHECK_THROWS_WITH(pu_weights(labelled, 0.3, std::vector{0, 2, 0, 0}), says("`posteriors` is 2 at row 1"));
}

TEST_CASE("posteriors pool tied and misordered scores") {
  // The pools are {1}, {2, 2, 3}, {4, 5} and {6}; a labelled row stands for 0.3 / 3 and an unlabelled one for 1 / 4.
  check_weights_are(pu_posteriors(std::vector{6, 1, 2, 2, 3, 4, 5}, std::vector{1, 0, 0, 1, 0, 1, 0}, 0.3),
                    {1, 0, 0.2, 0.2, 0.2, 0.4, 0.4});
}

}  // namespace
}  // namespace pairrank::testing
