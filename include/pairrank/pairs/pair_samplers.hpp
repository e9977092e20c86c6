#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {

/// Whether the two rows of a pair have the same identity or different ones.
enum class PairKind { genuine, impostor };

/// Numbers the pairs of one kind, and draws them exactly uniformly however unequal the identities' sizes: a draw is
/// one random number, found among the identities in O(log identities) time. Memory O(n).
template <PairKind Kind>
class PairSampler {
 public:
  template <LabelRange Identities>
  explicit PairSampler(const Identities& identities) : classes_(detail::RowsByClass::of(identities)) {
    for (Index code = 0; code < classes_.classes(); ++code) {
      const detail::Span own = classes_.positions(code);
      const Index later = std::ssize(classes_.rows) - own.end;
      pairs_before_.push_back(size() + (kGenuine ? own.size() * (own.size() - 1) / 2 : own.size() * later));
    }
  }

  /// The number of pairs of this kind, which may be 0.
  [[nodiscard]] std::int64_t size() const { return pairs_before_.back(); }

  /// The pair numbered `rank`, from 0 to size() - 1, with its lower row first.
  [[nodiscard]] RowPair operator[](std::int64_t rank) const {
    const Index code = std::upper_bound(pairs_before_.begin(), pairs_before_.end(), rank) - pairs_before_.begin() - 1;
    const detail::Span own = classes_.positions(code);
    rank -= pairs_before_[code];
    if constexpr (kGenuine) {
      auto upper = Index(std::sqrt(2 * double(rank))) + 1;
      while (upper * (upper - 1) / 2 > rank) --upper;
      return {classes_.rows[own.begin + rank - upper * (upper - 1) / 2], classes_.rows[own.begin + upper]};
    } else {
      const Index inside = classes_.rows[own.begin + rank % own.size()];
      const Index outside = classes_.rows[own.end + rank / own.size()];
      return {std::min(inside, outside), std::max(inside, outside)};
    }
  }

  /// One uniform pair. @throws std::invalid_argument if there is none.
  [[nodiscard]] RowPair draw(RandomStream& random) const {
    if (size() == 0)
      reject(kName, kGenuine ? "no two rows share an identity, so there is no genuine pair to draw"
                             : "there are not two identities, so there is no impostor pair to draw");
    return (*this)[random.below(size())];
  }

  /// Pair number `index` of a sequence drawn with replacement, which depends on (seed, step, index) alone.
  [[nodiscard]] RowPair draw_at(std::uint64_t index, std::uint64_t seed, std::uint64_t step = 0) const {
    RandomStream random(RandomStream(seed, kGenuine ? 0x67656e : 0x696d70).bits(), step, index);  // a key for each kind
    return draw(random);
  }

  /// The first `count` pairs of that sequence.
  [[nodiscard]] std::vector<RowPair> draw(Index count, std::uint64_t seed, std::uint64_t step = 0) const {
    detail::check_at_least(kName, "count", count, 0);
    std::vector<RowPair> pairs(count);
    for (Index i = 0; i < count; ++i) pairs[i] = draw_at(i, seed, step);
    return pairs;
  }

 private:
  static constexpr bool kGenuine = Kind == PairKind::genuine;
  static constexpr std::string_view kName = kGenuine ? "GenuinePairSampler" : "ImpostorPairSampler";

  detail::RowsByClass classes_;
  std::vector<std::int64_t> pairs_before_{0};
};

using GenuinePairSampler = PairSampler<PairKind::genuine>;
using ImpostorPairSampler = PairSampler<PairKind::impostor>;

}  // namespace pairrank
