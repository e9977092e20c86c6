#pragma once
// The counts behind the intervals, by their definitions, from a matrix of every score.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/evaluation.hpp>

#include "oracle.hpp"

namespace pairrank::testing {

/// Pairs and errors between identities i <= j.
struct OracleRate {
  Eigen::ArrayXXd pairs;
  Eigen::ArrayXXd errors;

  [[nodiscard]] double rate() const { return errors.sum() / pairs.sum(); }
  [[nodiscard]] double kish() const { return pairs.sum() * pairs.sum() / pairs.square().sum(); }

  static Eigen::ArrayXd involving(const Eigen::ArrayXXd& counts) {
    Eigen::ArrayXd sums(counts.rows());
    for (Index i = 0; i < counts.rows(); ++i) sums[i] = counts.row(i).sum() + counts.col(i).sum() - counts(i, i);
    return sums;
  }

  [[nodiscard]] int sides() const { return pairs.matrix().trace() > 0 ? 1 : 2; }

  [[nodiscard]] detail::IdentityCounts counts() const {
    const Eigen::ArrayXd own_errors = involving(errors);
    const Eigen::ArrayXd own_pairs = involving(pairs);
    return {{own_errors.begin(), own_errors.end()}, {own_pairs.begin(), own_pairs.end()}, sides(), kish()};
  }

  /// The limits of one rate are checked in reweighed_rate_test.cpp.
  [[nodiscard]] Interval limits() const { return detail::ReweighedRate(counts()).estimate(0.95).interval.value(); }

  [[nodiscard]] OracleRate balanced() const { return {pairs.min(1), errors / pairs.max(1)}; }
};

struct OracleEvaluation {
  RowMatrix<double> scores;
  std::vector<int> identities;
  std::vector<std::string> groups;
  OracleRoc roc = OracleRoc::of(scores, identities);

  /// Over the pairs of one class, or those of them between two groups.
  [[nodiscard]] OracleRate sum(bool genuine, const std::function<double(double)>& error_of,
                               const std::string& left = "", const std::string& right = "") const {
    const Index count = std::ranges::max(identities) + 1;
    OracleRate rate{Eigen::ArrayXXd::Zero(count, count), Eigen::ArrayXXd::Zero(count, count)};
    for (Index a = 0; a < scores.rows(); ++a) {
      for (Index b = a + 1; b < scores.rows(); ++b) {
        if ((identities[a] == identities[b]) != genuine || std::isnan(scores(a, b))) continue;
        if (!left.empty() && std::minmax(groups[a], groups[b]) != std::minmax(left, right)) continue;
        const auto [i, j] = std::minmax(identities[a], identities[b]);
        ++rate.pairs(i, j);
        rate.errors(i, j) += error_of(scores(a, b));
      }
    }
    return rate;
  }

  [[nodiscard]] OracleRate fpr(double threshold, const std::string& left = "", const std::string& right = "") const {
    return sum(false, [=](double score) { return score >= threshold; }, left, right);
  }
  [[nodiscard]] OracleRate fnr(double threshold, const std::string& group = "") const {
    return sum(true, [=](double score) { return score < threshold; }, group, group);
  }

  [[nodiscard]] double impostors() const { return double(roc.impostor.size()); }
  [[nodiscard]] double allowed(double target) const { return std::floor(target * impostors() + 1e-9); }
  /// Just above the first impostor that the target does not allow.
  [[nodiscard]] double cut(double target) const {
    return std::nextafter(roc.impostor.rbegin()[Index(allowed(target))], HUGE_VAL);
  }

  /// At the point's own threshold, unless that lets in under 95% of the impostors allowed.
  [[nodiscard]] OracleRate fpr_near(double target) const {
    const OracleRate own = fpr(roc.threshold_at(target).value_or(HUGE_VAL));
    return own.errors.sum() >= 0.95 * allowed(target) ? own : fpr(cut(target));
  }

  [[nodiscard]] Interval tpr_limits(double target) const {
    const double z = normal_quantile(0.975);
    const detail::ReweighedRate near(fpr_near(target).counts());
    const auto shifts_of = [](const detail::ReweighedRate& rate) {
      return Eigen::VectorXd::Map(rate.shifts().data(), std::ssize(rate.shifts()));
    };
    const Eigen::VectorXd gains = (z * shifts_of(near).normalized()).cwiseMax(-1).cwiseMin(1);
    std::vector<double> tprs;
    for (const double side : {-1, 1}) {
      for (const double share : {0.0, 0.57, 0.94}) {
        const double root = std::cbrt(target) - side * share * (std::cbrt(near.limit(z)) - std::cbrt(near.rate()));
        const detail::ReweighedRate misses(fnr(cut(std::pow(std::max(root, 0.0), 3))).counts());
        const double margin = misses.limit(side * z) - misses.rate();
        const double noise = z * std::hypot(shifts_of(misses).norm(), z * misses.least_room());
        const double along = gains.dot(shifts_of(misses)) / std::max(std::abs(margin), noise);
        const double spent = along * share + std::sqrt((1 - along * along) * (1 - share * share));
        tprs.push_back(1 - misses.rate() - spent * margin);
      }
    }
    return {std::ranges::min(tprs), std::ranges::max(tprs)};
  }

  [[nodiscard]] std::optional<double> guarded(double target) const {
    const detail::ReweighedRate near(fpr_near(target).counts());
    const double root = std::sqrt(target) - std::sqrt(near.limit(normal_quantile(0.975))) + std::sqrt(near.rate());
    const double least_shown = std::log(40) / std::sqrt(impostors() * fpr(0).kish());
    return root > 0 && target >= least_shown ? roc.threshold_at(root * root) : std::nullopt;
  }

  [[nodiscard]] Interval auc_limits(double eer) const {
    const auto share_above = [](const std::vector<double>& sorted, double score) {
      const auto [first, last] = std::ranges::equal_range(sorted, score);
      return (double(sorted.end() - last) + double(last - first) / 2) / double(sorted.size());
    };
    detail::IdentityCounts losses = sum(true, [&](double score) { return share_above(roc.impostor, score); }).counts();
    const double loss = detail::total_of(losses.errors) / detail::total_of(losses.pairs);
    const detail::ReweighedRate at_eer(fpr_near(eer).counts());
    for (const double shift : at_eer.shifts())
      losses.shifts.push_back(shift == 0 ? 0 : 0.8 * shift * loss * (1 - loss) / at_eer.rate() / (1 - at_eer.rate()));
    losses.least_room = 0.35;
    losses.hardness = 2;
    const Interval limits = detail::ReweighedRate(losses).estimate(0.95).interval.value();
    return {1 - limits.high, 1 - limits.low};
  }

  [[nodiscard]] std::vector<ScoredPair> worst(bool genuine, Index count) const {
    std::vector<ScoredPair> pairs;
    for (Index a = 0; a < scores.rows(); ++a)
      for (Index b = a + 1; b < scores.rows(); ++b)
        if ((identities[a] == identities[b]) == genuine && !std::isnan(scores(a, b)))
          pairs.push_back({a, b, scores(a, b)});
    std::ranges::sort(pairs, {}, [&](const ScoredPair& pair) {
      return std::tuple(genuine ? pair.score : -pair.score, pair.first, pair.second);
    });
    pairs.resize(std::min(count, std::ssize(pairs)));
    return pairs;
  }
};

inline void check_limits(const std::optional<Interval>& found, const Interval& expected) {
  REQUIRE(found);
  CHECK_THAT(found->low, WithinRel(expected.low, 1e-6) || WithinAbs(expected.low, 1e-14));
  CHECK_THAT(found->high, WithinRel(expected.high, 1e-6));
}

inline void check_error_rate(const ErrorRate& found, const OracleRate& expected) {
  CHECK(double(found.errors) == expected.errors.sum());
  CHECK(double(found.pairs) == expected.pairs.sum());
  CHECK(found.value == expected.rate());
  CHECK_THAT(found.kish_size, WithinRel(expected.kish(), 1e-12));
  check_limits(found.interval, expected.limits());
}

}  // namespace pairrank::testing
