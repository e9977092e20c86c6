#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/keyed_permutation.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {

/// One sample's part in a tuple: `degree` distinct rows out of `rows`.
struct SampleShape {
  Index rows = 0;
  int degree = 1;
};

enum class Replacement { with, without };

namespace detail {

struct WideProduct {
  std::uint64_t high = 0;
  std::uint64_t low = 0;
};

inline WideProduct wide_product(std::uint64_t a, std::uint64_t b) {
#if defined(__x86_64__) && !defined(__clang__)
  // In a busy loop GCC 12 passes a 128-bit value through the stack, which costs the samplers a tenth of their speed.
  WideProduct product;
  __asm__("mul %3" : "=a"(product.low), "=d"(product.high) : "%0"(a), "r"(b) : "cc");
  return product;
#else
  const Uint128 product = Uint128(a) * b;
  return {std::uint64_t(product >> 64), std::uint64_t(product)};
#endif
}

/// A sequence of pairs of exactly uniform, independent choices, at three multiplications a pair: one for a random word
/// (Wang Yi's wyrand), and one for each choice that is taken from it (Brackett-Rozinsky and Lemire, 2024).
class TwoChoices {
 public:
  TwoChoices(std::uint64_t key, Index first_options, Index second_options)
      : key_(key), options_{first_options, second_options} {
    if (std::uint64_t both = 0; !__builtin_mul_overflow(first_options, second_options, &both)) {
      factors_ = options_;
      surplus_ = (0 - both) % both;
    }
  }

  [[nodiscard]] RowPair operator[](std::uint64_t index) const {
    const std::uint64_t state = key_ + index * 0x2d358dccaa6c78a5;
    const WideProduct word = wide_product(state ^ 0x8bb84b93962eacc9, state);
    const WideProduct first = wide_product(word.high ^ word.low, factors_.first);
    const WideProduct second = wide_product(first.low, factors_.second);
    if (second.low < surplus_) [[unlikely]]
      return redraw(key_, options_, index);
    return {Index(first.high), Index(second.high)};
  }

 private:
  [[gnu::cold, gnu::const, gnu::noinline]] static RowPair redraw(std::uint64_t key, RowPair options,
                                                                 std::uint64_t index) {
    RandomStream random(key, 0, index);
    return {random.below(options.first), random.below(options.second)};
  }

  std::uint64_t key_;
  RowPair options_;
  // Where one word cannot hold both choices, these values send every pair to `redraw`.
  RowPair factors_{};
  std::uint64_t surplus_ = 1;  // a remainder below this would favour some options
};

/// Counts of tuples saturate here.
inline constexpr Uint128 kCountlessTuples = Uint128(1) << 120;
inline constexpr int kMaxDegree = 64;

inline Uint128 count_subsets(Index rows, int degree) {
  if (rows < degree) return 0;
  const Index spare = rows - degree;
  Uint128 count = Uint128(spare) + 1;
  for (int k = 2; k <= degree; ++k) {
    if (__builtin_mul_overflow(count, Uint128(spare) + k, &count)) return kCountlessTuples;
    count = k == 2 ? count >> 1 : count / Uint128(k);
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

/// `rows` holds `degree` runs of `count` choices, run k being among the rows that the runs before it left. Turns them
/// into `count` ascending subsets, without a branch on the data.
inline void settle_subsets(Index* rows, int degree, Index count) {
  for (int taken = 1; taken < degree; ++taken) {
    Index* chosen = rows + taken * count;
    for (const Index* earlier = rows; earlier < chosen; earlier += count)
      for (Index i = 0; i < count; ++i) chosen[i] += Index(earlier[i] <= chosen[i]);
    for (Index* earlier = rows; earlier < chosen; earlier += count) {
      for (Index i = 0; i < count; ++i) {
        const Index lower = std::min(earlier[i], chosen[i]);
        chosen[i] = std::max(earlier[i], chosen[i]);
        earlier[i] = lower;
      }
    }
  }
}

/// Writes the subset of that rank in colexicographic order, ascending, `stride` apart.
inline void unrank_subset(Uint128 rank, int degree, Index* subset, Index stride) {
  for (; degree > 1; --degree) {
    // The greatest row with C(row, degree) <= rank is close to where (row - (degree - 1) / 2)^degree / degree! is.
    double power = double(rank);
    for (int k = 2; k <= degree; ++k) power *= k;
    auto row = Index((degree == 2 ? std::sqrt(power) : std::pow(power, 1.0 / degree)) + (degree - 1) / 2.0);
    while (count_subsets(row + 1, degree) <= rank) ++row;
    while (count_subsets(row, degree) > rank) --row;
    rank -= count_subsets(row, degree);
    subset[(degree - 1) * stride] = row;
  }
  subset[0] = Index(rank);
}

/// Writes the tuple of that rank, `stride` apart. The first row varies fastest.
inline void unrank_tuple(Uint128 rank, std::span<const SampleShape> shapes, Index* tuple, Index stride) {
  for (const auto [rows, degree] : shapes.first(shapes.size() - 1)) {
    const Uint128 subsets = count_subsets(rows, degree);
    const Uint128 rest = rank / subsets;
    unrank_subset(rank - rest * subsets, degree, tuple, stride);
    tuple += degree * stride;
    rank = rest;
  }
  unrank_subset(rank, shapes.back().degree, tuple, stride);
}

/// Does the same for `count` ranks under 2^63, which arrive in the last of the runs of `rows`.
inline void unrank_tuples(std::span<const SampleShape> shapes, std::span<Index> rows, Index count) {
  const std::span<Index> ranks = rows.last(count);
  for (const auto [size, degree] : shapes) {
    const auto subsets = Index(count_subsets(size, degree));
    if (std::ssize(rows) > degree * count) {
      for (Index i = 0; i < count; ++i) rows[i] = std::exchange(ranks[i], ranks[i] / subsets) % subsets;
    } else if (degree > 1) {
      std::copy(ranks.begin(), ranks.end(), rows.begin());
    }
    if (degree > 1)
      for (Index i = 0; i < count; ++i) unrank_subset(rows[i], degree, &rows[i], count);
    rows = rows.subspan(degree * count);
  }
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
      : shapes_(std::move(shapes)) {
    std::vector<Index> left;  // for each slot, the rows that the slots before it leave
    if (shapes_.empty()) reject("TupleSampler", option("shapes"), " is empty", cure("pass at least one sample"));
    for (const auto [rows, degree] : shapes_) {
      if (degree < 1 || degree > detail::kMaxDegree)
        reject("TupleSampler", "a degree is ", degree, cure("pass 1 to ", detail::kMaxDegree));
      if (rows < degree)
        reject("TupleSampler", "a sample has ", rows, " rows but degree ", degree, cure("pass more rows"));
      for (int taken = 0; taken < degree; ++taken) left.push_back(rows - taken);
      if (__builtin_mul_overflow(count_, detail::count_subsets(rows, degree), &count_))
        count_ = detail::kCountlessTuples;
    }
    width_ = int(left.size());
    left.push_back(1);
    RandomStream keys(options.seed, options.step, kPurpose);
    for (int slot = 0; slot < width_; slot += 2) choices_.emplace_back(keys.bits(), left[slot], left[slot + 1]);
    if (options.replacement == Replacement::without && count_ < detail::kCountlessTuples) order_.emplace(count_, keys);
  }

  /// The number of rows in a tuple.
  [[nodiscard]] int width() const { return width_; }
  /// The number of distinct tuples, rounded if above 2^53.
  [[nodiscard]] double tuples() const {
    return count_ < detail::kCountlessTuples ? double(count_) : detail::count_tuples(shapes_);
  }

  /// Writes tuple number `first` of the sequence to `rows`, if that is `width()` long. If it is `count` times as long,
  /// writes that many tuples from `first` on, much faster: all their first rows, then all their second rows, and so on.
  /// @throws std::invalid_argument if `rows` has any other length, or if the tuples have run out.
  void draw(std::uint64_t first, std::span<Index> rows) const {
    const Index count = std::ssize(rows) / width();
    if (count * width() != std::ssize(rows))
      reject("TupleSampler", option("rows"), " has ", rows.size(), " entries",
             cure("pass ", width(), " for each tuple"));
    if (order_) {
      if (detail::Uint128(first) + count > count_)
        reject("TupleSampler", "there are only ", double(count_), " tuples", cure("draw fewer"),
               cure("with replacement"));
      if (count_ <= INT64_MAX) {
        order_->read(Index(first), rows.last(count));
        detail::unrank_tuples(shapes_, rows, count);
      } else {
        for (Index i = 0; i < count; ++i) detail::unrank_tuple((*order_)[first + i], shapes_, &rows[i], count);
      }
      return;
    }
    for (int slot = 0; slot < width(); slot += 2) choose_two(slot, first, count, &rows[slot * count]);
    for (const SampleShape& shape : shapes_) {
      detail::settle_subsets(rows.data(), shape.degree, count);
      rows = rows.subspan(shape.degree * count);
    }
  }

  /// For the library's own loops: what the first two rows of each tuple come from, if draws are independent.
  friend const detail::TwoChoices* choices_of(const TupleSampler& sampler) {
    return sampler.order_ ? nullptr : sampler.choices_.data();
  }

 private:
  static constexpr std::uint64_t kPurpose = 0x7475706c65;  // keeps these draws apart from others with the same seed

  /// Fills the run of `slot` with choices, and that of the next slot if there is one.
  void choose_two(int slot, std::uint64_t first, Index count, Index* rows) const {
    const detail::TwoChoices choices = choices_[slot / 2];
    Index* const next_rows = slot + 1 < width_ ? rows + count : rows;  // a lone slot's second choice is overwritten
    for (Index i = 0; i < count; ++i) {
      const RowPair pair = choices[first + i];
      next_rows[i] = pair.second;
      rows[i] = pair.first;
    }
  }

  std::vector<SampleShape> shapes_;
  int width_ = 0;
  std::vector<detail::TwoChoices> choices_;
  detail::Uint128 count_ = 1;
  std::optional<detail::KeyedPermutation> order_;
};

}  // namespace pairrank
