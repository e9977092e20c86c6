#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <numbers>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/callables.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/treerank/leafrank.hpp>

namespace pairrank {

/// The features that a tree sees of two rows x and y of d columns.
enum class StockMap {
  oriented,        ///< Eq. 5.33, which loses nothing: (x + y, s (x - y)) / sqrt 2, where s is the sign of the first
                   ///< largest difference.
  difference_sum,  ///< (|x - y|, x + y).
  max_min,         ///< (max(x, y), min(x, y)).
  combined,        ///< `difference_sum`, `max_min`, the second half of `oriented`, the Euclidean distance and the
                   ///< cosine: 5 d + 2 features.
};

/// Turns two rows into a vector of finite features: any Eigen vector or expression, always of one length.
/// Laws: equal inputs give equal outputs, and concurrent calls are safe. The rows come in lexicographic order, so the
/// model is symmetric to the bit even if the map rounds differently with its arguments swapped.
template <class M>
concept SymmetricMap = std::copy_constructible<M> && requires(const M& map, Row<float> x, Row<float> y) {
  { map(x, y) } -> RealMatrix;
};

namespace detail {

inline constexpr float kOrientedScale = std::numbers::sqrt2_v<float> / 2;

constexpr Index stock_map_width(StockMap map, Index columns) {
  return map == StockMap::combined ? 5 * columns + 2 : 2 * columns;
}

/// Products of floats are exact in double, so these sums have the same bits with or without fused multiply-adds, and
/// they neither overflow nor underflow. A zero row has cosine 0 with any other.
inline void write_distance_and_cosine(const float* x, const float* y, Index columns, float* out) {
  double gaps = 0;
  double dot = 0;
  double x_squared = 0;
  double y_squared = 0;
  for (Index i = 0; i < columns; ++i) {
    gaps += double(x[i] - y[i]) * double(x[i] - y[i]);
    dot += double(x[i]) * double(y[i]);
    x_squared += double(x[i]) * double(x[i]);
    y_squared += double(y[i]) * double(y[i]);
  }
  const double norms = std::sqrt(x_squared * y_squared);
  out[0] = float(std::sqrt(gaps));
  out[1] = norms > 0 ? float(dot / norms) : 0;
}

inline void check_pairs_within(std::string_view function, std::span<const RowPair> pairs, Index left, Index right) {
  for (const auto [first, second] : pairs)
    if (first < 0 || first >= left || second < 0 || second >= right)
      reject(function, option("pairs"), " holds (", first, ", ", second, "), which is out of range",
             cure("there are ", left, " and ", right, " rows"));
}

/// A template, so that only the programs that map pairs compile these expressions.
template <class Vector>
void write_stock_features(StockMap map, const Vector& x, const Vector& y, float* out) {
  const auto next_part = [&] {
    return typename Vector::PlainObject::MapType(std::exchange(out, out + x.size()), x.size());
  };
  const bool combined = map == StockMap::combined;
  if (combined || map == StockMap::difference_sum) {
    next_part() = (x - y).cwiseAbs();
    next_part() = x + y;
  }
  if (combined || map == StockMap::max_min) {
    next_part() = x.cwiseMax(y);
    next_part() = x.cwiseMin(y);
  }
  if (map == StockMap::oriented) next_part() = (x + y) * kOrientedScale;
  if (combined || map == StockMap::oriented) {
    auto difference = next_part();
    difference = x - y;
    const float largest = difference.cwiseAbs().maxCoeff();
    const float first_largest = *std::find_if(difference.data(), difference.data() + x.size() - 1,
                                              [&](float gap) { return std::abs(gap) == largest; });
    difference *= first_largest < 0 ? -kOrientedScale : kOrientedScale;
  }
  if (combined) write_distance_and_cosine(x.data(), y.data(), x.size(), out);
}

RowMatrix<float> map_pairs(std::same_as<StockMap> auto map, const RowsRef<float>& left, const RowsRef<float>& right,
                           std::span<const RowPair> pairs) {
  RowMatrix<float> features(std::ssize(pairs), stock_map_width(map, left.cols()));
  for (Index i = 0; i < features.rows(); ++i)
    write_stock_features(map, feature_row(left, pairs[i].first), feature_row(right, pairs[i].second), &features(i, 0));
  return features;
}

RowMatrix<float> map_pairs(const SymmetricMap auto& map, const RowsRef<float>& left, const RowsRef<float>& right,
                           std::span<const RowPair> pairs) {
  check_row_parameters<std::remove_cvref_t<decltype(map)>, Row<float>, Row<float>>();
  RowMatrix<float> features;
  for (Index i = 0; i < std::ssize(pairs); ++i) {
    const Row<float> x = feature_row(left, pairs[i].first);
    const Row<float> y = feature_row(right, pairs[i].second);
    const bool swapped = std::lexicographical_compare(y.data(), y.data() + y.size(), x.data(), x.data() + x.size());
    const auto& mapped = map(swapped ? y : x, swapped ? x : y);
    if (i == 0) features.resize(std::ssize(pairs), mapped.size());
    if (mapped.size() != features.cols())
      reject("PairMap", "the map gave ", features.cols(), " features, then ", mapped.size(),
             cure("keep to one length"));
    features.row(i) = mapped.matrix().template cast<float>().reshaped().transpose();
  }
  return features;
}

void check_mapped(const RealMatrix auto& mapped) {
  if ((mapped * 0.0F).sum() == 0) return;
  Index at = 0;
  while (std::isfinite(mapped.data()[at])) ++at;
  reject("PairMap", "feature ", at % mapped.cols(), " of a pair is ",
         std::isnan(mapped.data()[at]) ? "NaN" : "infinite", cure("rescale the rows or repair the map"));
}

}  // namespace detail

/// A stock map or a user's. The user's type is erased around a block of pairs, so it is inlined in the loop over them.
class PairMap {
 public:
  template <class M>
    requires(!std::same_as<M, PairMap>) && (std::same_as<M, StockMap> || SymmetricMap<M>)
  PairMap(M map) {
    if constexpr (std::same_as<M, StockMap>) {
      if (map < StockMap::oriented || map > StockMap::combined)
        reject("PairMap", option("map"), " is not a value of StockMap");
      stock_ = map;
    }
    map_block_ = [held = std::move(map)](const RowsRef<float>& left, const RowsRef<float>& right,
                                         std::span<const RowPair> pairs) {
      auto mapped = detail::map_pairs(held, left, right, pairs);
      detail::check_mapped(mapped);
      return mapped;
    };
  }

  /// Which stock map this is; none for a user's.
  [[nodiscard]] std::optional<StockMap> stock() const { return stock_; }

  /// A row of features for each pair of a row of `left` and a row of `right`.
  /// @throws std::invalid_argument if a pair is out of range or a feature is not finite.
  [[nodiscard]] RowMatrix<float> features(const RowsRef<float>& left, const RowsRef<float>& right,
                                          std::span<const RowPair> pairs) const {
    if (left.cols() != right.cols() || left.cols() == 0)
      reject("PairMap", "the rows have ", left.cols(), " and ", right.cols(), " columns",
             cure("pass one width above 0"));
    detail::check_pairs_within("PairMap", pairs, left.rows(), right.rows());
    return map_block_(left, right, pairs);
  }

 private:
  std::optional<StockMap> stock_;
  std::function<RowMatrix<float>(const RowsRef<float>&, const RowsRef<float>&, std::span<const RowPair>)> map_block_;
};

namespace detail {

/// It is no disjunction, since GCC would then not say which expression of `SymmetricMap` failed.
template <class M>
concept StockOrOwnMap = SymmetricMap<std::conditional_t<std::same_as<M, StockMap> || std::same_as<M, PairMap>,
                                                        Row<float> (*)(Row<float>, Row<float>), std::decay_t<M>>>;

}  // namespace detail

}  // namespace pairrank
