#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank {

/// A model with a bias, or one that is no cosine, scores rows of another scale quite wrongly: given unit rows, a
/// centring model accepts nearly every impostor. So it keeps the lengths of its training rows, and refuses others.
struct RowLengths {
  Interval usual{};   ///< Where the geometric mean of many rows' lengths must lie.
  double spread = 0;  ///< The deviation of the logarithm of one row's length. Few rows get more room by it.
};

namespace detail {

/// The moments of the logarithms of the rows' lengths. Rows of zeros are left out.
struct LogLengths {
  double count = 0;
  double mean = 0;
  double deviation = 0;

  template <Real Scalar>
  explicit LogLengths(const RowsRef<Scalar>& rows) {
    double squares = 0;
    for (Index row = 0; row < rows.rows(); ++row) {
      const double value = std::log(simd::kernels<Scalar>().sum_of_squares(rows.row(row).data(), rows.cols())) / 2;
      if (!std::isfinite(value)) continue;
      const double step = value - mean;
      mean += step / ++count;
      squares += step * (value - mean);
    }
    if (count > 0) deviation = std::sqrt(squares / count);
  }
};

template <Real Scalar>
RowLengths lengths_of(const RowsRef<Scalar>& rows) {
  constexpr double kLeastMargin = 0.15;  // in logarithms; a new camera moves the lengths by less
  constexpr double kDeviations = 3;      // so that the rows of any one person pass
  constexpr double kShortestMean = 3;    // a mean of one person's rows is seldom shorter than they are by this factor
  const LogLengths logs(rows);
  const double typical = std::exp(logs.mean);
  const double margin = std::exp(std::max(kLeastMargin, kDeviations * logs.deviation));
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(rows.cols());
  for (Index row = 0; row < rows.rows(); ++row) sum += rows.row(row).template cast<double>();
  // Templates are means of rows, and so are shorter; but no shorter than the mean of all rows.
  const double shortest = std::min(sum.norm() / double(rows.rows()), typical);
  return {{std::max(shortest / margin, typical / std::max(kShortestMean, margin)), typical * margin}, logs.deviation};
}

template <Real Scalar>
void check_lengths(const RowsRef<Scalar>& rows, const RowLengths& lengths) {
  constexpr double kOutlier = 5;      // deviations that one row may stray, and a mean of n by 1 / sqrt(n) of that
  constexpr double kRounding = 1e-3;  // of a length of 1, even in half precision
  const LogLengths logs(rows);
  if (logs.count == 0) return;
  const double room = std::exp(kOutlier * lengths.spread / std::sqrt(logs.count));
  const double typical = std::exp(logs.mean);
  if (typical < lengths.usual.low / room || typical > lengths.usual.high * room)
    reject("embed", "the rows have a length of about ", float(typical), " but the model takes rows of about ",
           float(lengths.usual.low), " to ", float(lengths.usual.high), ", and its scores depend on that scale",
           cure("pass the rows as the training rows were, without scaling them"), cure("fit it on rows like these"));
  constexpr double kFewestToTell = 3;
  if (logs.count >= kFewestToTell && std::hypot(logs.mean, logs.deviation) < kRounding &&
      lengths.spread > 10 * kRounding)
    reject("embed",
           "the rows all have length 1 but the model's training rows did not, and its scores depend on that scale",
           cure("pass the rows without scaling them"), cure("fit it on rows like these"));
}

/// The base of every similarity that can keep the lengths of its training rows.
template <class Model>
class LengthGuard {
 public:
  /// The same similarity, refusing rows whose lengths are not these; or, with none, taking any.
  [[nodiscard]] Model with_lengths(const std::optional<RowLengths>& lengths) const {
    Model copy = static_cast<const Model&>(*this);
    copy.lengths_ = lengths;
    return copy;
  }

  [[nodiscard]] const std::optional<RowLengths>& lengths() const { return lengths_; }

  template <Real Scalar>
  void check_scale(const RowsRef<Scalar>& rows) const {
    if (lengths_) check_lengths(rows, *lengths_);
  }

 private:
  friend Model;
  LengthGuard() = default;

  std::optional<RowLengths> lengths_;
};

}  // namespace detail
}  // namespace pairrank
