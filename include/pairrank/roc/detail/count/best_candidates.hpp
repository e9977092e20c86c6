#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/best.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/saved_counts.hpp>
#include <pairrank/roc/identification.hpp>

namespace pairrank::detail {

inline bool is_better_candidate(const Candidate& a, const Candidate& b) {
  return a.score > b.score || (a.score == b.score && a.row < b.row);
}

using Shortlist = Best<Candidate, is_better_candidate>;

/// For each row of a set, its best columns.
template <Real Score>
class BestCandidates final : public SparseReducer<Score> {
 public:
  BestCandidates(const PairSet& set, Index count, int threads)
      : SparseReducer<Score>(threads, -kInfiniteScore<Score>, std::ssize(set.row_ids)),
        set_(set),
        count_(count),
        lists_(set.row_ids.size(), Shortlist(count)) {}

  void add_hits(std::span<const Hit<Score>> hits, int) override {
    for (auto hit = hits.begin(); hit != hits.end();) {
      const Index row = hit->row;
      std::unique_lock lock(locks_[row % std::ssize(locks_)], std::defer_lock);
      for (; hit != hits.end() && hit->row == row; ++hit) {
        if (hit->score < this->floor(row)) continue;
        if (!lock) lock.lock();
        offer(row, {set_.column_ids[hit->column], hit->score});
      }
    }
  }

  void end_stretch(Cluster& cluster) override {
    if (cluster.processes() == 1) return;
    std::vector<Entry> own;
    for (Index row = 0; row < std::ssize(lists_); ++row)
      for (const Candidate& candidate : best_first(row)) own.push_back({row, candidate});
    std::vector<Entry> all = cluster.gather<Entry>(own);
    // The candidates of earlier stretches come from every process.
    const auto key = [](const Entry& entry) { return std::pair(entry.row, entry.candidate.row); };
    std::ranges::sort(all, {}, key);
    all.erase(std::ranges::unique(all, {}, key).begin(), all.end());
    std::ranges::fill(lists_, Shortlist(count_));
    for (const Entry& entry : all) offer(entry.row, entry.candidate);
  }

  void save(Words& words) const override {
    for (Index row = 0; row < std::ssize(lists_); ++row) {
      const std::vector<Candidate> candidates = best_first(row);
      words.push_back(std::ssize(candidates));
      for (const Candidate& candidate : candidates)
        words.insert(words.end(), {candidate.row, word_of(candidate.score)});
    }
  }

  void restore(SavedCounts& saved) override {
    for (Index row = 0; row < std::ssize(lists_); ++row)
      for (Index left = saved.take_length(); left > 0; --left)
        offer(row, {saved.take_below(std::ssize(set_.column_ids)), saved.take_score()});
  }

  [[nodiscard]] Index counters() const override {
    return std::ssize(lists_) * std::min(count_, std::ssize(set_.column_ids));
  }

  [[nodiscard]] std::vector<Candidate> best_first(Index row) const { return lists_[row].sorted(); }

 private:
  struct Entry {
    Index row;
    Candidate candidate;
  };

  void offer(Index row, const Candidate& candidate) {
    if (lists_[row].offer(candidate)) this->raise_floor(row, Score(lists_[row].bar().score));
  }

  const PairSet& set_;
  Index count_;
  std::vector<Shortlist> lists_;
  std::array<std::mutex, 64> locks_;  ///< Each guards every 64th list, so threads seldom meet.
};

}  // namespace pairrank::detail
