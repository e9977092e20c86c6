#pragma once
// The intervals by their definitions, from a matrix of every score.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/detail/beta.hpp>
#include <pairrank/roc/evaluation.hpp>

#include "oracle.hpp"

namespace pairrank::testing {

inline Interval exact_limits(double rate, double size, double tail = 0.025) {
  const double errors = rate * size;
  return {rate == 0 ? 0 : detail::beta_quantile(tail, errors, size - errors + 1),
          rate == 1 ? 1 : detail::beta_quantile(1 - tail, errors + 1, size - errors)};
}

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

  /// The rate less the rate without each identity.
  [[nodiscard]] Eigen::ArrayXd residuals() const {
    return rate() - (errors.sum() - involving(errors)) / (pairs.sum() - involving(pairs));
  }

  [[nodiscard]] double size(double most) const {
    return rate() == 0 || rate() == 1 ? kish() : std::min(most, rate() * (1 - rate()) / residuals().square().sum());
  }

  static double student_of(const Eigen::ArrayXd& residuals) {
    return detail::student_quantile(0.975, std::pow(residuals.square().sum(), 2) / residuals.square().square().sum());
  }

  [[nodiscard]] double cautious_size(double most) const {
    return rate() == 0 || rate() == 1 ? kish()
                                      : size(most) * std::pow(normal_quantile(0.975) / student_of(residuals()), 2);
  }

  [[nodiscard]] Interval limits() const { return exact_limits(rate(), cautious_size(pairs.sum())); }

  [[nodiscard]] IntervalEstimate balanced() const {
    const OracleRate even{pairs.min(1), errors / pairs.max(1)};
    return {even.rate(), exact_limits(even.rate(), even.cautious_size(pairs.sum()))};
  }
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
  [[nodiscard]] double tpr(double target) const {
    return OracleRoc::reaching(roc.genuine, cut(target)) / double(roc.genuine.size());
  }

  /// At the point's own threshold, unless that lets in under 95% of the impostors allowed.
  [[nodiscard]] OracleRate fpr_near(double target) const {
    const OracleRate own = fpr(roc.threshold_at(target).value_or(HUGE_VAL));
    return own.errors.sum() >= 0.95 * allowed(target) ? own : fpr(cut(target));
  }

  [[nodiscard]] Interval widened(double target, Interval fnrs, Interval fprs) const {
    const double at = tpr(target);
    return {std::max(0.0, at - std::hypot(at - (1 - fnrs.high), at - tpr(fprs.low))),
            std::min(1.0, at + std::hypot(1 - fnrs.low - at, tpr(fprs.high) - at))};
  }

  [[nodiscard]] Interval fpr_limits(double target, double tail = 0.025) const {
    const OracleRate accepts = fpr_near(target);
    const double p = accepts.rate();
    const Eigen::ArrayXXd excess = accepts.errors - p * accepts.pairs;
    const double q = excess.square().sum();
    const double variance = std::max(q, OracleRate::involving(excess).square().sum() - q) / std::pow(impostors(), 2);
    const double size = p == 0 ? accepts.kish() : std::min(impostors(), p * (1 - p) / variance);
    return exact_limits(allowed(target) / impostors(), size, tail);
  }

  [[nodiscard]] Interval tpr_limits(double target) const {
    return widened(target, fnr(cut(target)).limits(), fpr_limits(target));
  }

  [[nodiscard]] std::optional<double> guarded(double target) const {
    const double size = fpr_near(target).cautious_size(impostors());
    for (auto count = Index(allowed(target)); count >= 0; --count)
      if (exact_limits(double(count) / impostors(), size).high <= target)
        return roc.threshold_at(double(count) / impostors());
    return std::nullopt;
  }

  [[nodiscard]] Interval auc_limits() const {
    const auto share_above = [](const std::vector<double>& sorted, double score) {
      const auto [first, last] = std::ranges::equal_range(sorted, score);
      return (double(sorted.end() - last) + double(last - first) / 2) / double(sorted.size());
    };
    const Eigen::ArrayXd residuals =
        sum(true, [&](double score) { return share_above(roc.impostor, score); }).residuals() +
        sum(false, [&](double score) { return 1 - share_above(roc.genuine, score); }).residuals();
    const double loss = 1 - roc.auc();
    const double widening = OracleRate::student_of(residuals) / normal_quantile(0.975);
    const Interval losses = exact_limits(loss, loss * (1 - loss) / (residuals * widening).square().sum());
    const auto repeated = double((fnr(0).pairs > 0).count());
    return {std::max(0.0, 1 - losses.high - 0.5 / repeated), 1 - losses.low};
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
