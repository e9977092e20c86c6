#pragma once
// A mate's rank needs no sort of the gallery: it is enough to count the other rows that reach its score.

#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>

namespace pairrank::detail {

/// For each probe, the scores of some of its mates, best first.
struct MateScores {
  std::vector<double> scores{};
  std::vector<Index> offsets{0};

  [[nodiscard]] Index probes() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::span<const double> of(Index probe) const {
    return std::span(scores).subspan(offsets[probe], offsets[probe + 1] - offsets[probe]);
  }

  void add_probe(std::span<const double> best_first) {
    scores.insert(scores.end(), best_first.begin(), best_first.end());
    offsets.push_back(std::ssize(scores));
  }
};

/// What stands before a mate in a ranking.
enum class Rivals { rows, identities };

/// For each mate, counts the rivals that reach it and not the mate before it.
class MateRanks final : public Reducer {
 public:
  /// The spans have the identity of each row and column of the set, and must outlive this, as must `mates`. To count
  /// identities, the columns must be in their order, and each probe has only its best mate.
  MateRanks(const MateScores& mates, std::span<const int> row_identities, std::span<const int> column_identities,
            Rivals rivals, int threads)
      : Reducer(threads, -HUGE_VAL, std::ssize(mates.scores), mates.probes()),
        mates_(mates),
        row_identities_(row_identities),
        column_identities_(column_identities),
        rivals_(rivals),
        last_rivals_(threads) {
    for (Index probe = 0; probe < mates.probes(); ++probe)
      raise_floor(probe, mates.of(probe).empty() ? HUGE_VAL : mates.of(probe).back());
  }

  [[nodiscard]] std::span<const int> strip_identities() const override {
    return rivals_ == Rivals::identities ? column_identities_ : std::span<const int>();
  }

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    std::int64_t* counts = counters_of(thread);
    std::vector<int>& last_rival = last_rivals_[thread];
    if (rivals_ == Rivals::identities) last_rival.resize(mates_.probes(), -1);
    for (const auto& [probe, column, score] : hits) {
      const std::span<const double> mates = mates_.of(probe);
      const int rival = column_identities_[column];
      if (mates.empty() || score < mates.back() || rival == row_identities_[probe]) continue;
      // In a strip, a probe meets all the rows of one identity before those of the next.
      if (rivals_ == Rivals::identities && std::exchange(last_rival[probe], rival) == rival) continue;
      ++counts[mates_.offsets[probe] + mates_above(mates, score)];
    }
  }

  /// Of each mate of `probe`, best first, counting from 1.
  [[nodiscard]] std::vector<Index> ranks_of(Index probe) const {
    std::vector<Index> ranks;
    Index rank = 0;
    for (Index mate = mates_.offsets[probe]; mate < mates_.offsets[probe + 1]; ++mate) {
      rank += totals()[mate] + 1;
      ranks.push_back(rank);
    }
    return ranks;
  }

 private:
  /// A binary search with no branch on the scores, which would be guessed wrong half the time.
  static Index mates_above(std::span<const double> mates, double score) {
    Index above = 0;
    for (Index left = std::ssize(mates); left > 1; left -= left / 2)
      above += mates[above + left / 2 - 1] > score ? left / 2 : 0;
    return above;
  }

  const MateScores& mates_;
  std::span<const int> row_identities_;
  std::span<const int> column_identities_;
  Rivals rivals_;
  std::vector<std::vector<int>> last_rivals_;  ///< For each thread and probe.
};

}  // namespace pairrank::detail
