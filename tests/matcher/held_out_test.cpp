// The held-out protocol against the engine and against brute force.

#include <algorithm>
#include <iterator>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/matcher/detail/conclusion.hpp>
#include <pairrank/matcher/detail/folds.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {
namespace {

detail::HeldOutCurve cosine_in_folds(const RowMatrix<double>& rows, const detail::HeldOutPairs& pairs, Index spare) {
  detail::HeldOutCurve curve(pairs, 0.05, spare);
  std::mutex mutex;
  for (const detail::Fold& fold : pairs.folds()) curve.add(fold, take_rows(rows, fold.judged), Cosine{}, 2, mutex);
  curve.finish();
  return curve;
}

}  // namespace

TEST_CASE("on small data the folds judge every pair once, by a model that saw neither identity") {
  const NoisyIdentities data = noisy_identities(53, 14, 4, 1, 1);
  std::multiset<std::pair<Index, Index>> judged;
  for (const detail::Fold& fold :
       detail::FoldPlanner(data.identities, {}, detail::all_rows(53), {.holdout = Holdout::identities}).plan().first) {
    const std::vector<int> trained = take_entries(data.identities, fold.training);
    CHECK(std::ranges::find_first_of(fold.judged, trained, {}, [&](Index row) { return data.identities[row]; }) ==
          fold.judged.end());
    for (Index i = 0; i < std::ssize(fold.judged); ++i)
      for (Index j = 0; j < i; ++j)
        if (fold.sides.empty() || fold.sides[i] != fold.sides[j]) judged.emplace(fold.judged[i], fold.judged[j]);
  }
  CHECK(judged.size() == 53 * 52 / 2);
  CHECK(std::set(judged.begin(), judged.end()).size() == judged.size());
}

TEST_CASE("cosine pooled over those folds has the threshold, the rates and the intervals of evaluate") {
  const NoisyIdentities data = noisy_identities(150, 40, 6, 1, 2);
  std::vector<std::string> groups;
  groups.reserve(data.identities.size());
  for (const int identity : data.identities) groups.emplace_back(identity % 3 == 0 ? "a" : "b");
  const detail::HeldOutPairs pairs(
      detail::FoldPlanner(data.identities, {}, detail::all_rows(150), {.holdout = Holdout::identities}).plan().first,
      data.identities, {}, Holdout::identities);
  const detail::HeldOutCurve curve = cosine_in_folds(data.rows, pairs, 1);
  MatcherFit fit{.model = Bilinear(RowMatrix<double>::Identity(1, 1), 0)};
  detail::conclude(fit, curve, curve, 0.05, detail::encode_groups(groups));

  const EvaluateOptions at_threshold{.fprs = {}, .thresholds = {fit.validation.threshold.value()}};
  const EvaluatedPoint expected = evaluate(data.rows, data.identities, groups, Cosine{}, at_threshold).points[0];
  const auto check_same = [](const std::optional<Interval>& found, const std::optional<Interval>& wanted) {
    CHECK_THAT(found.value().low, WithinRel(wanted.value().low, 1e-6));
    CHECK_THAT(found.value().high, WithinRel(wanted.value().high, 1e-6));
  };
  CHECK(fit.validation.tpr == pair_roc(data.rows, data.identities, Cosine{}).at_fpr(0.05).tpr);
  CHECK(fit.validation.tpr == expected.tpr);
  CHECK(fit.validation.false_accepts == double(expected.fpr.errors));
  check_same(fit.calibration.value().fpr_interval, expected.fpr.interval);
  for (const int group : {0, 1}) {
    check_same(fit.by_group.groups[group].fpr.interval, expected.groups[group].fpr.interval);
    check_same(fit.by_group.groups[group].fnr.interval, expected.groups[group].fnr.interval);
    CHECK_THAT(fit.by_group.groups[group].fpr.kish_size, WithinRel(expected.groups[group].fpr.kish_size, 1e-9));
  }
  check_same(fit.by_group.groups[0].fpr_ratio.interval, expected.groups[0].fpr_ratio.interval);
}

TEST_CASE("with weights the curve is that of all the pairs, however light the highest are") {
  const NoisyIdentities data = noisy_identities(90, 30, 6, 1, 4);
  std::vector<double> weights, scores, pair_weights;
  std::vector<int> genuine;
  weights.reserve(90);
  for (Index row = 0; row < 90; ++row) weights.push_back(row < 4 ? 30 : 0.1 + 0.01 * double(row));
  for (const RowPair pair : detail::every_pair(90)) {
    scores.push_back(Cosine{}(data.rows.row(pair.first), data.rows.row(pair.second)));
    pair_weights.push_back(weights[pair.first] * weights[pair.second]);
    genuine.push_back(int(data.identities[pair.first] == data.identities[pair.second]));
  }
  const detail::HeldOutPairs pairs({{.judged = detail::all_rows(90)}}, data.identities, weights, Holdout::identities);
  for (const double fpr : {0.002, 0.01, 0.05})
    CHECK_THAT(detail::HeldOutCurve(pairs, fpr, 0).of(data.rows, Cosine{}, 2).at_fpr(fpr).tpr,
               WithinAbs(labelled_roc_curve(scores, genuine, 1, pair_weights).at_fpr(fpr).tpr, 1e-9));
}

TEST_CASE("each loss without an identity is that of the rows of the others") {
  const NoisyIdentities data = noisy_identities(60, 12, 6, 1, 3);
  const detail::HeldOutPairs pairs({{.judged = detail::all_rows(60)}}, data.identities, {}, Holdout::identities);
  const std::vector rates{0.01, 0.05};
  const auto losses = cosine_in_folds(data.rows, pairs, 1000).figures(0.01, rates).losses_without;
  REQUIRE(losses.size() == 12);
  for (int identity = 0; identity < 12; ++identity) {
    std::vector<Index> others = detail::all_rows(60);
    std::erase_if(others, [&](Index row) { return data.identities[row] == identity; });
    const RocCurve curve = pair_roc(take_rows(data.rows, others), take_entries(data.identities, others), Cosine{});
    CHECK_THAT(losses[identity], WithinAbs((curve.at_fpr(0.01).fnr + curve.at_fpr(0.05).fnr) / 2, 1e-12));
  }
}

TEST_CASE("a gain is clear only if it does not hang on one identity") {
  const detail::HeldOutFigures start{0.5, 0.5, 1e4, {0.5, 0.5, 0.5, 0.5}};
  CHECK(detail::is_clear_gain(start, {0.6, 0.4, 1e4, {0.4, 0.41, 0.39, 0.4}}));
  CHECK_FALSE(detail::is_clear_gain(start, {0.6, 0.4, 1e4, {0.52, 0.36, 0.36, 0.36}}));
  const detail::HeldOutFigures likely{0.6, 0.4, 1e4, {0.46, 0.38, 0.38, 0.38}};  // 1.67 standard errors
  CHECK(detail::is_clear_gain(start, likely));
  CHECK_FALSE(detail::is_clear_gain(start, likely, detail::margin_among_many(start)));
  CHECK_FALSE(detail::is_clear_gain(start, {0.501, 0.499, 1e4, {0.499, 0.499, 0.499, 0.499}}));
  CHECK_FALSE(detail::is_clear_gain(start, {0.5, 0.4, 1e4, {0.4, 0.4, 0.4, 0.4}}));
}

}  // namespace pairrank::testing
