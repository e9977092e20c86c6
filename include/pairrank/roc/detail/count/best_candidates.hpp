#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <span>
#include <vector>

#include <pairrank/core/detail/best.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/identification.hpp>

namespace pairrank::detail {

inline bool is_better_candidate(const Candidate& a, const Candidate& b) {
  return a.score > b.score || (a.score == b.score && a.row < b.row);
}

using Shortlist = Best<Candidate, is_better_candidate>;

/// For each row of a set, its best columns.
class BestCandidates final : public Reducer {
 public:
  /// With the `identities` of the gallery's rows, a list holds only the best row of each.
  BestCandidates(const PairSet& set, Index count, int threads, std::span<const int> identities = {})
      : Reducer(threads, -HUGE_VAL, 0, std::ssize(set.row_ids)),
        set_(set),
        count_(count),
        identities_(identities),
        lists_(set.row_ids.size(), Shortlist(count)) {}

  void add_hits(std::span<const ScoredPair> hits, int) override {
    for (auto hit = hits.begin(); hit != hits.end();) {
      const Index row = hit->first;
      std::unique_lock lock(locks_[row % std::ssize(locks_)], std::defer_lock);
      for (; hit != hits.end() && hit->first == row; ++hit) {
        if (hit->score < floor(row)) continue;
        if (!lock) lock.lock();
        offer(row, {set_.column_ids[hit->second], hit->score});
      }
    }
  }

  void end_stretch(Cluster& cluster) override {
    if (cluster.processes() == 1) return;
    std::vector<ScoredPair> own;
    for (Index row = 0; row < std::ssize(lists_); ++row)
      for (const Candidate& candidate : best_first(row)) own.push_back({row, candidate.row, candidate.score});
    std::vector<ScoredPair> all = cluster.gather<ScoredPair>(own);
    // The candidates of earlier stretches come from every process.
    std::sort(all.begin(), all.end(), is_earlier_pair);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    for (Shortlist& list : lists_) list = Shortlist(count_);
    for (const auto& [row, column, score] : all) offer(row, {column, score});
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
  void offer(Index row, const Candidate& candidate) {
    Shortlist& list = lists_[row];
    const auto is_same_person = [&](const Candidate& other) {
      return identities_[other.row] == identities_[candidate.row];
    };
    if (identities_.empty() ? list.offer(candidate) : list.offer(candidate, is_same_person))
      raise_floor(row, list.bar().score);
  }

  const PairSet& set_;
  Index count_;
  std::span<const int> identities_;
  std::vector<Shortlist> lists_;
  std::array<std::mutex, 64> locks_;  ///< Each guards every 64th list, so threads seldom meet.
};

}  // namespace pairrank::detail
