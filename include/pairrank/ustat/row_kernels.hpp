#pragma once
// Kernels of a dot product or of a squared distance. On matrices they run on the pair engine's tiles, at the speed of a
// matrix product.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numbers>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/packed_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/ustat/detail/erased_kernel.hpp>
#include <pairrank/ustat/detail/pair_pass.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank {
namespace detail {

inline void check_same_width(std::string_view function, Index xs, Index zs) {
  if (xs != zs)
    reject(function, option("xs"), " has ", xs, " columns but ", option("zs"), " has ", zs,
           cure("pass the same features"));
}

/// A scorer as a kernel on listed pairs.
template <Real Score>
void score_tuples(const Scorer<Score>& scorer, const Index* rows, Index count, double* values) {
  std::vector<RowPair> pairs(count);
  for (Index i = 0; i < count; ++i) pairs[i] = {rows[i], rows[count + i]};
  scorer.score_listed(pairs, values);
}

/// A loop of a fixed length is vectorised even under plain -O2, if the function allows it.
template <Real Score>
[[gnu::noinline]] void apply_in_lanes(const auto function, const Score* __restrict scores, Index count,
                                      double* __restrict values) {
  Index at = 0;
  for (; at + kVectorLanes <= count; at += kVectorLanes) {
#pragma GCC unroll 1
    for (int lane = 0; lane < kVectorLanes; ++lane) values[at + lane] = function(scores[at + lane]);
  }
  for (; at < count; ++at) values[at] = function(scores[at]);
}

/// `finish(score)` for the pairs of a block, whose rows must be asked for in ascending order.
template <Real Score>
GroupTerms tile_terms(const Scorer<Score>& scorer, const PairSet& set, const Block& block, auto finish) {
  const TileShape shape = scorer.shape();
  Tile<Score> tile{block, &set, nullptr, shape.block.columns};
  tile.rows = {};
  return [=, fill = scorer.make_filler(), buffer = simd::AlignedBuffer<Score>()](std::span<const Index> row,
                                                                                 Span columns, double* terms) mutable {
    if (row[0] >= tile.rows.end) {
      tile.rows = {row[0], std::min(row[0] + shape.tile_rows, block.rows.end)};
      tile.scores = buffer.reserve(shape.tile_rows * tile.stride);
      fill(tile);
    }
    apply_in_lanes(finish, tile.at(row[0], columns.begin), columns.size(), terms);
  };
}

template <Real T>
struct ComparedRows {
  PackedRows<T> left;
  PackedRows<T> right;
  PackedScorer<T> scorer;
  PairSet all;

  ComparedRows(std::string_view function, const RowsRef<T>& xs, const RowsRef<T>& zs, Comparison comparison)
      : left(function, "xs", xs, comparison),
        right(function, "zs", zs, comparison),
        scorer(left, right, {comparison}),
        all(probes_by_gallery(xs.rows(), zs.rows())) {}
};

/// `function` of the dot product of two rows or numbers, or of their squared distance.
template <Comparison Kind, class Function>
class RowKernel {
 public:
  explicit RowKernel(Function function) : function_(std::move(function)) {}

  double operator()(double a, double b) const { return double(function_(kIsDot ? a * b : (a - b) * (a - b))); }

  template <DenseExpression Item>
  double operator()(const Item& a, const Item& b) const {
    check_same_width("kernel", a.size(), b.size());
    return double(function_(double(kIsDot ? a.matrix().dot(b.matrix()) : (a - b).matrix().squaredNorm())));
  }

  /// Replaces the loops of `erased`. Rows that are not finite keep the plain ones, which name them.
  template <Real T>
  friend void use_tiles(const RowKernel& kernel, ErasedKernel& erased, const RowsRef<T>& xs, const RowsRef<T>& zs) {
    check_same_width(erased.function, xs.cols(), zs.cols());
    if (!xs.allFinite() || !zs.allFinite()) return;
    const auto compared = std::make_shared<const ComparedRows<T>>(erased.function, xs, zs, Kind);
    const auto finish = [function = kernel.function_](double score) {
      return double(function(kIsDot ? score : 0 - score));
    };
    erased.evaluate = [compared, finish](const Index* rows, Index count, double* values) {
      score_tuples(compared->scorer, rows, count, values);
      std::transform(values, values + count, values, finish);
    };
    erased.terms_in_tiles = [compared, finish](const Block& block) {
      return tile_terms(compared->scorer, compared->all, block, finish);
    };
    erased.tile_columns = compared->scorer.shape().block.columns;
  }

 private:
  static constexpr bool kIsDot = Kind == Comparison::dot;

  Function function_;
};

/// exp(x) for x <= 0, to a few units in the last place. Unlike `std::exp` it has no call or branch, so it vectorises.
[[gnu::always_inline]] inline double decay(double x) {
  constexpr double kRounder = 0x1.8p52;  // adding it leaves the nearest whole number in the lowest bits
  constexpr double kLn2Head = 0x1.62e42feep-1;
  constexpr double kLn2Tail = 0x1.a39ef35793c76p-33;
  // All ones from -709 down, where the result is made 0. A comparison of doubles would stop GCC's vectoriser.
  const std::uint64_t vanishes = 0 - (std::bit_cast<std::uint64_t>(x + 709) >> 63);

  const double rounded = x * std::numbers::log2e + kRounder;
  const double halvings = rounded - kRounder;
  const double r = (x - halvings * kLn2Head) - halvings * kLn2Tail;
  const double r2 = r * r;
  const double r4 = r2 * r2;
  // Taylor's series to the 13th power, in four parts that do not wait for each other.
  const double first = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
  const double second = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
  const double third = (1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800 + r * (1. / 39916800));
  const double fourth = 1. / 479001600 + r * (1. / 6227020800);
  const auto power_of_two = std::bit_cast<double>((std::bit_cast<std::uint64_t>(rounded) + 1023) << 52);
  const double value = ((first + r4 * second) + r4 * r4 * (third + r4 * fourth)) * power_of_two;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & ~vanishes) + 0 * x;  // NaN unless x is finite
}

struct Bell {
  double slope;
  double operator()(double squared_distance) const { return decay(slope * squared_distance); }
};

struct NegativeRoot {
  double operator()(double squared_distance) const { return -std::sqrt(squared_distance); }
};

}  // namespace detail

/// The kernel `function(a . b)`, on numbers or rows.
template <TupleKernel<double> Function>
[[nodiscard]] auto of_dot_product(Function function) {
  return detail::RowKernel<Comparison::dot, Function>(std::move(function));
}

/// The kernel `function(|a - b|^2)`, on numbers or rows.
template <TupleKernel<double> Function>
[[nodiscard]] auto of_squared_distance(Function function) {
  return detail::RowKernel<Comparison::euclidean, Function>(std::move(function));
}

/// exp(-|a - b|^2 / (2 bandwidth^2)), on numbers or rows.
class GaussianKernel : public detail::RowKernel<Comparison::euclidean, detail::Bell> {
 public:
  /// @throws std::invalid_argument unless `bandwidth` is finite and above 0.
  explicit GaussianKernel(double bandwidth) : RowKernel({-0.5 / (bandwidth * bandwidth)}) {
    if (bandwidth <= 0 || !std::isfinite(bandwidth) || !std::isfinite(1 / (bandwidth * bandwidth)))
      reject("GaussianKernel", option("bandwidth"), " is ", bandwidth, cure("pass a finite value above 0"));
  }
};

/// -|a - b|, on numbers or rows. Its squared MMD is the energy distance, and it needs no bandwidth.
struct EnergyKernel : detail::RowKernel<Comparison::euclidean, detail::NegativeRoot> {
  EnergyKernel() : RowKernel(detail::NegativeRoot{}) {}
};

}  // namespace pairrank
