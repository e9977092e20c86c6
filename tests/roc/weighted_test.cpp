#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/distance.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "roc/crowd.hpp"

namespace pairrank::testing {
namespace {

/// The curve of the pairs for which `weight_of(i, j)` is above 0, with each pair's weight written out.
RocCurve listed_curve(const Crowd& crowd, const auto& weight_of) {
  const RowMatrix<double> scores = crowd.oracle().scores;
  std::array<std::vector<double>, 2> values;
  std::array<std::vector<double>, 2> masses;
  for (Index i = 0; i < scores.rows(); ++i) {
    for (Index j = i + 1; j < scores.rows(); ++j) {
      values.at(crowd.identities[i] != crowd.identities[j]).push_back(scores(i, j));
      masses.at(crowd.identities[i] != crowd.identities[j]).push_back(weight_of(i, j));
    }
  }
  return roc_curve(values[0], values[1], masses[0], masses[1]);
}

/// All different, but for a few of 0.
std::vector<double> drawn_weights(const Crowd& crowd, WeightsOf drawn) {
  std::vector<double> weights;
  for (Index row = 0; row < crowd.rows.rows(); ++row) {
    RandomStream random(9, drawn == WeightsOf::people ? crowd.identities[row] : row);
    weights.push_back(random.below(10) == 0 ? 0 : std::exp(random.normal()));
  }
  return weights;
}

/// People of two countries, of which the second is harder and has strangers who are more alike.
struct Travellers {
  static constexpr int kRowsEach = 3;
  RowMatrix<float> rows;
  std::vector<int> identities;
  std::vector<int> countries;

  Travellers(int people, double share_of_second, std::uint64_t seed) : rows(kRowsEach * people, 10) {
    RandomStream random(seed);
    for (int person = 0; person < people; ++person) {
      const int country = int(person < share_of_second * people);
      identities.insert(identities.end(), kRowsEach, person);
      countries.insert(countries.end(), kRowsEach, country);
      for (Index column = 0; column < rows.cols(); ++column) {
        const double centre = random.normal() + 0.5 * country;
        for (int row = kRowsEach * person; row < kRowsEach * (person + 1); ++row)
          rows(row, column) = float(centre + (0.4 + 0.4 * country) * random.normal());
      }
    }
  }
};

}  // namespace

TEST_CASE("weights of any values weigh each pair as a list of all the pairs would") {
  const Crowd crowd(0.9, 40, GENERATE(false, true));
  const WeightsOf drawn = GENERATE(WeightsOf::rows, WeightsOf::people);
  const std::vector<double> weights = drawn_weights(crowd, drawn);
  const auto weight_of = [&](Index i, Index j) {
    const bool is_one_person = drawn == WeightsOf::people && crowd.identities[i] == crowd.identities[j];
    return is_one_person ? weights[i] : weights[i] * weights[j];
  };
  const RocCurve expected = listed_curve(crowd, weight_of);
  const double max_fpr = GENERATE(1.0, 0.05);
  const RocCurve curve =
      pair_roc(crowd.rows, crowd.identities, weights, Dot{}, {.max_fpr = max_fpr, .threads = 3, .weights_of = drawn});
  CHECK(curve.impostor_pairs() == expected.impostor_pairs());
  CHECK_THAT(curve.at_fpr(0.05).false_accepts, WithinRel(expected.at_fpr(0.05).false_accepts, 1e-12));
  CHECK(l1_distance(curve, expected) < 1e-12);

  const Evaluation found =
      crowd.evaluated({.fprs = {0.05}, .max_fpr = max_fpr, .worst_pairs = 4, .weights_of = drawn, .weights = weights});
  const EvaluatedPoint& point = found.points[0];
  const OperatingPoint pooled = expected.at_fpr(0.05);
  CHECK(point.threshold == pooled.threshold);
  CHECK_THAT(*point.fpr.value, WithinRel(pooled.fpr, 1e-11));
  CHECK_THAT(*point.fnr.value, WithinRel(pooled.fnr, 1e-11));
  CHECK(found.highest_impostors.size() == 4);
  const RocCurve of_group = listed_curve(
      crowd, [&](Index i, Index j) { return crowd.groups[i] == "b" && crowd.groups[j] == "b" ? weight_of(i, j) : 0; });
  CHECK_THAT(*point.groups[1].fpr.value, WithinRel(of_group.at_threshold(*point.threshold).fpr, 1e-11));
  CHECK_THAT(*point.groups[1].fnr.value, WithinRel(of_group.at_threshold(*point.threshold).fnr, 1e-11));
  CHECK(l1_distance(*found.groups[1].curve, of_group) < 1e-12);
}

TEST_CASE("where identities count equally, each still has its weight") {
  const Crowd crowd(0.9, 40);
  const std::vector<double> weights = drawn_weights(crowd, WeightsOf::people);
  const auto size_of = [&](Index row) { return double(std::ranges::count(crowd.identities, crowd.identities[row])); };
  const RocCurve expected = listed_curve(crowd, [&](Index i, Index j) {
    const double impostor = weights[i] / size_of(i) * weights[j] / size_of(j);
    return crowd.identities[i] == crowd.identities[j] ? weights[i] / size_of(i) / (size_of(i) - 1) : impostor;
  });
  const EvaluateOptions options{.fprs = {0.05},
                                .identity_weighting = IdentityWeighting::always,
                                .weights_of = WeightsOf::people,
                                .weights = weights};
  const EvaluatedPoint point = crowd.evaluated(options).points[0];
  CHECK_THAT(*point.identity_weighted_tpr.value, WithinRel(expected.at_fpr(0.05).tpr, 1e-11));
  CHECK_THAT(*point.identity_weighted_fnr.value, WithinRel(expected.at_threshold(*point.threshold).fnr, 1e-11));
  CHECK_THAT(*point.identity_weighted_fpr.value, WithinRel(expected.at_threshold(*point.threshold).fpr, 1e-11));
}

TEST_CASE("equal weights change no interval, whatever their scale") {
  const Crowd crowd(0.9);
  const std::vector<double> plain = figures_of(crowd.evaluated({.fprs = {0.05}}));
  CHECK(figures_of(crowd.evaluated({.fprs = {0.05}, .weights = std::vector(crowd.identities.size(), 0x1p-20)})) ==
        plain);
}

TEST_CASE("a light row is not lost beside a heavy one") {
  const RowMatrix<float> rows{{1}, {2}, {3}, {4}};
  const RocCurve curve = pair_roc(rows, std::vector{0, 1, 1, 2}, std::vector{1e30, 1.0, 2.0, 1.0}, Dot{});
  CHECK_THAT(curve.at_fpr(1).fpr, WithinAbs(0, 1e-15));
  CHECK_THAT(data_of(curve).impostor.total(), WithinRel(4e30, 1e-15));
  CHECK(!curve.at_fpr(0).threshold);
}

TEST_CASE("the coverage of a weighted TPR's interval is 92% or more, for a population drawn as the target") {
  constexpr int kSamples = 200;
  const Travellers target(12'000, 0.5, 0);
  const double truth =
      pair_roc(target.rows, target.identities, Cosine{}, {.max_fpr = 0.01, .impostor_pairs = 20'000'000})
          .at_fpr(0.01)
          .tpr;
  int held = 0;
  int held_unweighted = 0;
  double mean = 0;
  for (int seed = 1; seed <= kSamples; ++seed) {
    const Travellers sample(300, 0.2, seed);
    EvaluateOptions options{.fprs = {0.01}, .max_fpr = 0.01, .threads = 1, .weights_of = WeightsOf::people};
    const auto point = [&] { return evaluate(sample.rows, sample.identities, Cosine{}, options).points[0]; };
    if (seed <= 10) held_unweighted += int(point().tpr_interval->contains(truth));
    for (const int country : sample.countries) options.weights.push_back(country == 1 ? 0.5 / 0.2 : 0.5 / 0.8);
    const EvaluatedPoint weighted = point();
    held += int(weighted.tpr_interval->contains(truth));
    mean += weighted.tpr / kSamples;
  }
  UNSCOPED_INFO(held << " of " << kSamples << " hold " << truth << ", and their mean is " << mean);
  CHECK(held >= 0.92 * kSamples);
  CHECK_THAT(mean, WithinAbs(truth, 0.02));
  CHECK(held_unweighted == 0);
}

}  // namespace pairrank::testing
