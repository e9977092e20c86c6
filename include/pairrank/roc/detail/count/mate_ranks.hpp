#pragma once
// A mate's rank needs no sort of the gallery: it is enough to count the other rows that reach its score.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/count/edge_index.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>

namespace pairrank::detail {

/// For each probe, the scores of some of its mates, best first.
template <Real Score>
using MateScores = std::vector<std::vector<Score>>;

/// What stands before a mate in a ranking.
enum class Rivals { rows, identities };

/// For each mate, counts the rivals that reach it and not the mate before it. A thread gathers its rivals' scores and
/// then places them probe by probe, so that a probe's mates are fetched once for many.
template <Real Score>
class MateRanks final : public DenseReducer<Score> {
 public:
  /// The spans have the identity of each row and column of the set, and must outlive this, as must `mates`. To count
  /// identities, the columns must be in their order, and each probe has only its best mate.
  MateRanks(const MateScores<Score>& mates, std::span<const int> row_identities, std::span<const int> column_identities,
            Rivals rivals, int threads)
      : DenseReducer<Score>(threads, -HUGE_VAL, offsets_of(mates).back(), std::ssize(mates)),
        mates_(mates),
        offsets_(offsets_of(mates)),
        row_identities_(row_identities),
        column_identities_(column_identities),
        rivals_(rivals),
        lanes_(threads) {
    for (Index probe = 0; probe < std::ssize(mates); ++probe)
      this->raise_floor(probe, mates[probe].empty() ? HUGE_VAL : mates[probe].back());
  }

  [[nodiscard]] std::span<const int> strip_identities() const override {
    return rivals_ == Rivals::identities ? column_identities_ : std::span<const int>();
  }
  [[nodiscard]] bool prefers_whole_rows() const override { return offsets_.back() > kManyMates * std::ssize(mates_); }

  void start_stretch() override { shared_counts_ = this->counters_of(0); }

  void add_runs(std::span<const Run<Score>> runs, int thread) override {
    for (const Run<Score>& run : runs) gather(run, lanes_[thread]);
  }

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    for (const ScoredPair& hit : hits) {
      const auto score = Score(hit.score);
      if (score >= this->floor(hit.first)) gather({hit.first, hit.second, {&score, 1}}, lanes_[thread]);
    }
  }

  void end_stretch(Cluster& cluster) override {
    for (Lane& lane : lanes_) count_gathered(lane);
    Reducer::end_stretch(cluster);
  }

  /// Of each mate of `probe`, best first, counting from 1.
  [[nodiscard]] std::vector<Index> ranks_of(Index probe) const {
    std::vector<Index> ranks(mates_[probe].size());
    for (Index mate = 0, rank = 0; mate < std::ssize(ranks); ++mate) {
      rank += this->totals()[offsets_[probe] + mate] + 1;
      ranks[mate] = rank;
    }
    return ranks;
  }

 private:
  static constexpr Index kManyMates = 128;

  /// Some of a lane's scores, all of one probe.
  struct Piece {
    Index probe;
    Span scores;
  };

  struct alignas(64) Lane {
    Places<Score> places;
    std::vector<Score> scores;
    std::vector<Piece> pieces;
    std::vector<int> last_rivals;  ///< For each probe.
  };

  static std::vector<Index> offsets_of(const MateScores<Score>& mates) {
    std::vector<Index> offsets{0};
    for (const std::vector<Score>& own : mates) offsets.push_back(offsets.back() + std::ssize(own));
    return offsets;
  }

  void gather(const Run<Score>& run, Lane& lane) {
    constexpr Index kMostScores = Index(1) << 22;
    constexpr Index kMostPieces = Index(1) << 15;
    if (mates_[run.row].empty()) return;
    const std::span<const std::int32_t> places = lane.places.reaching(run.scores, mates_[run.row].back());
    if (places.empty()) return;
    const Index begin = std::ssize(lane.scores);
    lane.scores.resize(begin + places.size());
    const int own = row_identities_[run.row];
    const int* identities = &column_identities_[run.column];
    Score* kept = lane.scores.data();
    Index end = begin;
    if (rivals_ == Rivals::rows) {
      for (const std::int32_t place : places) {
        kept[end] = run.scores[place];
        end += Index(identities[place] != own);
      }
    } else {
      // In a strip, a probe meets all the rows of one identity before those of the next.
      lane.last_rivals.resize(mates_.size(), -1);
      for (const std::int32_t place : places)
        if (const int rival = identities[place];
            rival != own && std::exchange(lane.last_rivals[run.row], rival) != rival)
          kept[end++] = run.scores[place];
    }
    lane.scores.resize(end);
    lane.pieces.push_back({run.row, {begin, end}});
    if (end >= kMostScores || std::ssize(lane.pieces) >= kMostPieces) count_gathered(lane);
  }

  void count_gathered(Lane& lane) {
    radix_sort(std::span(lane.pieces), [](const Piece& piece) { return double(piece.probe); });
    std::vector<Score> rivals;
    for (auto piece = lane.pieces.begin(); piece != lane.pieces.end();) {
      const Index probe = piece->probe;
      rivals.clear();
      for (; piece != lane.pieces.end() && piece->probe == probe; ++piece)
        rivals.insert(rivals.end(), lane.scores.begin() + piece->scores.begin, lane.scores.begin() + piece->scores.end);
      const std::scoped_lock lock(locks_[probe % std::ssize(locks_)]);
      count_rivals(mates_[probe], rivals, shared_counts_ + offsets_[probe]);
    }
    lane.scores.clear();
    lane.pieces.clear();
  }

  /// Adds each of `rivals` to the count of the best mate that it reaches.
  static void count_rivals(std::span<const Score> mates, std::span<const Score> rivals, std::int64_t* counts) {
    if (std::ssize(mates) < kManyMates / 4 || rivals.size() < mates.size() / 2) {
      for (const Score score : rivals) ++counts[mates_above(mates, score)];
      return;
    }
    std::vector<Score> edges;
    std::vector<std::int32_t> best_with_edge;
    for (Index mate = std::ssize(mates) - 1; mate >= 0; --mate) {
      if (mate > 0 && mates[mate - 1] == mates[mate]) continue;
      edges.push_back(mates[mate]);
      best_with_edge.push_back(std::int32_t(mate));
    }
    const std::int32_t* best = best_with_edge.data();
    EdgeIndex<Score>(std::move(edges)).for_each_bin(rivals, [&](Index, std::uint32_t bin) {
      ++counts[best[(bin - 1) / 2]];
    });
  }

  /// A binary search with no branch on the scores, which would be guessed wrong half the time.
  static Index mates_above(std::span<const Score> mates, Score score) {
    Index above = 0;
    for (Index left = std::ssize(mates); left > 1; left -= left / 2)
      above += mates[above + left / 2 - 1] > score ? left / 2 : 0;
    return above;
  }

  const MateScores<Score>& mates_;
  std::vector<Index> offsets_;  ///< Of each probe's counters.
  std::span<const int> row_identities_;
  std::span<const int> column_identities_;
  Rivals rivals_;
  std::vector<Lane> lanes_;
  std::int64_t* shared_counts_ = nullptr;
  std::array<std::mutex, 64> locks_;  ///< Each guards the counters of every 64th probe.
};

}  // namespace pairrank::detail
