#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/keyed_permutation.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/wide_integer.hpp>

namespace pairrank {

/// One sample's part in a tuple: `degree` distinct rows out of `rows`.
struct SampleShape {
  Index rows = 0;
  int degree = 1;
};

enum class Replacement { with, without };

namespace detail {

/// Counts of tuples saturate here.
inline constexpr Uint128 kCountlessTuples = Uint128(1) << 120;
inline constexpr int kMaxDegree = 64;

inline Uint128 count_subsets(Index rows, int degree) {
  if (rows < degree) return 0;
  Uint128 count = 1;
  for (int k = 1; k <= degree; ++k) {
    if (__builtin_mul_overflow(count, Uint128(rows - degree + k), &count)) return kCountlessTuples;
    count = k == 2 ? count / 2 : count / Uint128(k);
  }
  return std::min(count, kCountlessTuples);
}

/// The number of tuples, rounded; 0 if a sample has too few rows.
inline double count_tuples(std::span<const SampleShape> shapes) {
  double count = 1;
  for (const auto [rows, degree] : shapes) {
    if (rows < degree) return 0;
    for (int k = 1; k <= degree; ++k) count = count * double(rows - degree + k) / k;
  }
  return count;
}

/// Fills `subset` with uniform distinct rows below `rows`, ascending, from one draw each.
inline void draw_subset(RandomStream& random, Index rows, std::span<Index> subset) {
  for (Index taken = 0; taken < std::ssize(subset); ++taken) {
    Index row = random.below(rows - taken);
    Index place = 0;
    for (; place < taken && subset[place] <= row; ++place) ++row;
    for (; place <= taken; ++place) std::swap(row, subset[place]);
  }
}

/// Fills `subset` with the subset of that rank in colexicographic order, ascending.
inline void unrank_subset(Uint128 rank, std::span<Index> subset) {
  for (auto degree = int(subset.size()); degree > 1; --degree) {
    // The greatest row with C(row, degree) <= rank is close to where (row - (degree - 1) / 2)^degree / degree! is.
    double power = double(rank);
    for (int k = 2; k <= degree; ++k) power *= k;
    auto row = Index((degree == 2 ? std::sqrt(power) : std::pow(power, 1.0 / degree)) + (degree - 1) / 2.0);
    while (count_subsets(row + 1, degree) <= rank) ++row;
    while (count_subsets(row, degree) > rank) --row;
    rank -= count_subsets(row, degree);
    subset[degree - 1] = row;
  }
  subset[0] = Index(rank);
}

}  // namespace detail

struct TupleSamplerOptions {
  Replacement replacement = Replacement::with;
  std::uint64_t seed = 0;
  std::uint64_t step = 0;  ///< Another step gives independent draws from the same seed.
};

/// A sequence of uniform random tuples, of which any one is computed alone from (seed, step, index), in bounded memory.
/// A tuple lists the rows of each sample in turn, ascending within the sample.
///
/// Without replacement the sequence is a random ordering of all the tuples. From 2^120 tuples on, draws are
/// independent instead: B of them hold a repeat with probability under B^2 / 2^121.
class TupleSampler {
 public:
  /// @throws std::invalid_argument if a degree is outside 1 to 64 or above its sample's rows.
  explicit TupleSampler(std::vector<SampleShape> shapes, const TupleSamplerOptions& options = {})
      : shapes_(std::move(shapes)), key_(RandomStream(options.seed, options.step, kPurpose).bits()) {
    if (shapes_.empty()) detail::reject("TupleSampler", "`shapes` is empty; pass at least one sample");
    for (const auto [rows, degree] : shapes_) {
      if (degree < 1 || degree > detail::kMaxDegree)
        detail::reject("TupleSampler", "a degree is ", degree, "; pass 1 to ", detail::kMaxDegree);
      if (rows < degree)
        detail::reject("TupleSampler", "a sample has ", rows, " rows but degree ", degree, "; pass more rows");
      width_ += degree;
      subsets_.push_back(detail::count_subsets(rows, degree));
      if (__builtin_mul_overflow(count_, subsets_.back(), &count_)) count_ = detail::kCountlessTuples;
    }
    if (options.replacement == Replacement::without && count_ < detail::kCountlessTuples)
      order_.emplace(count_, RandomStream(key_));
  }

  /// The number of rows in a tuple.
  [[nodiscard]] int width() const { return width_; }
  /// The number of distinct tuples, rounded if above 2^53.
  [[nodiscard]] double tuples() const {
    return count_ < detail::kCountlessTuples ? double(count_) : detail::count_tuples(shapes_);
  }

  /// Writes tuple number `index` of the sequence to `rows`.
  /// @throws std::invalid_argument if `rows` is not `width()` long, or if the tuples have run out.
  void draw(std::uint64_t index, std::span<Index> rows) const {
    if (std::ssize(rows) != width_)
      detail::reject("TupleSampler", "`rows` has ", rows.size(), " entries; pass ", width_, ", the sum of the degrees");
    if (order_) return unrank(index, rows);
    RandomStream random(key_, 0, index);
    for (const auto [size, degree] : shapes_) {
      detail::draw_subset(random, size, rows.first(degree));
      rows = rows.subspan(degree);
    }
  }

 private:
  static constexpr std::uint64_t kPurpose = 0x7475706c65;  // keeps these draws apart from others with the same seed

  void unrank(std::uint64_t index, std::span<Index> rows) const {
    if (index >= count_)
      detail::reject("TupleSampler", "`index` is ", index, " but there are only ", std::uint64_t(count_),
                     " tuples; draw fewer, or with replacement");
    detail::Uint128 rank = (*order_)[index];
    for (std::size_t sample = 0; sample < shapes_.size(); ++sample) {
      const detail::Uint128 rest = sample + 1 < shapes_.size() ? rank / subsets_[sample] : 0;
      detail::unrank_subset(rank - rest * subsets_[sample], rows.first(shapes_[sample].degree));
      rows = rows.subspan(shapes_[sample].degree);
      rank = rest;
    }
  }

  std::vector<SampleShape> shapes_;
  std::uint64_t key_;
  int width_ = 0;
  std::vector<detail::Uint128> subsets_;
  detail::Uint128 count_ = 1;
  std::optional<detail::KeyedPermutation> order_;
};

}  // namespace pairrank
