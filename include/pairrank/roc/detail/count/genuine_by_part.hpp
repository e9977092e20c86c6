#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/sort.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/roc/detail/count/error_counts.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/tally.hpp>

namespace pairrank::detail {

/// The genuine scores of an evaluation, sorted within each *cell*: the pairs within one part, or those between the
/// parts of one identity.
class GenuineByPart {
 public:
  /// `people` must outlive this. `weights` is null if each pair weighs 1.
  template <Real Score>
  GenuineByPart(const GroupedRows& people, const GenuinePairs<Score>& pairs, const PairWeights* weights,
                ThreadTeam& team)
      : people_(people) {
    list_cells(pairs);
    std::vector<std::vector<Score>> plain(cells_.size());
    std::vector<std::vector<WeightedScore<Score>>> weighted(weights != nullptr ? cells_.size() : 0);
    for_each_piece(pairs, [&](Index key, const Run<Score>& run) {
      const int cell = cell_of_key_[key];
      if (weights == nullptr) {
        plain[cell].reserve(cells_[cell].pairs);
        plain[cell].insert(plain[cell].end(), run.scores.begin(), run.scores.end());
        return;
      }
      for (Index k = 0; k < std::ssize(run.scores); ++k)
        weighted[cell].push_back({run.scores[k], weights->of_genuine(pairs.set, run.row, run.column + k)});
    });
    team.for_each(std::ssize(cells_), [&](Index cell, int) {
      sort_ascending(plain[cell]);
      cells_[cell].scores = weights != nullptr ? Tally::of_weighted(std::move(weighted[cell]))
                                               : Tally::of_ascending(std::move(plain[cell]));
    });
  }

  /// Without a threshold, every pair is rejected.
  [[nodiscard]] RejectCounts rejects_at(std::optional<double> threshold) const {
    RejectCounts counts{std::vector<double>(people_.identities.size()), std::vector<double>(people_.parts.size())};
    for (const Cell& cell : cells_) {
      const double rejected = cell.scores.total() - (threshold ? cell.scores.weight_at_least(*threshold) : 0);
      counts.by_identity[cell.identity] += rejected;
      if (cell.part) counts.by_part[*cell.part] = rejected;
    }
    return counts;
  }

  /// The scores of the pairs with both rows in `group`, and their number.
  [[nodiscard]] std::pair<Tally, Index> within(int group) const {
    std::vector<WeightedScore<double>> scores;
    Index pairs = 0;
    for (const Cell& cell : cells_) {
      if (!cell.part || people_.parts[*cell.part].slot != group) continue;
      pairs += cell.pairs;
      for (Index entry = 0; entry < cell.scores.size(); ++entry)
        scores.push_back({cell.scores.score(entry), cell.scores.weight(entry)});
    }
    return {Tally::of_weighted(std::move(scores)), pairs};
  }

  /// Each identity's part in 1 - AUC: the sum over its pairs of the share of `impostors` above them, a tie counting one
  /// half. On a large set it is exact only for a cell's lowest scores, which lose most. Higher up, one score stands for
  /// its neighbours, within a 32nd of its rank.
  [[nodiscard]] std::vector<double> losses(const Tally& impostors) const {
    constexpr Index kFewPairs = Index(1) << 18;
    const Index exact_scores = pairs_ <= kFewPairs ? kFewPairs : 32;
    std::vector<double> losses(people_.identities.size());
    for (const Cell& cell : cells_) {
      const Tally& own = cell.scores;
      for (Index end = own.size(); end > 0;) {
        const Index begin = std::max<Index>(end - 1 - (own.size() - end) / exact_scores, 0);
        const double score = own.score((begin + end) / 2);
        const double halves_lost = impostors.weight_above(score) + impostors.weight_at_least(score);
        const double weight = own.weight_of_first(end) - own.weight_of_first(begin);
        losses[cell.identity] += weight * halves_lost / (2 * impostors.total());
        end = begin;
      }
    }
    return losses;
  }

 private:
  struct Cell {
    int identity;
    std::optional<int> part;  ///< None for the pairs between parts.
    Index pairs = 0;
    Tally scores{};
  };

  /// Calls `visit(key, run)` on runs that lie in one cell. The keys are the parts, and after them the identities.
  template <Real Score>
  void for_each_piece(const GenuinePairs<Score>& pairs, auto&& visit) const {
    const PartsOfSet parts = people_.parts_of(pairs.set);
    pairs.for_each_run([&](const Run<Score>& run) {
      const int part = parts.rows[run.row];
      const Index between_parts = std::ssize(people_.parts) + people_.parts[part].identity;
      const auto is_within = [&](Index k) { return people_.groups == 0 || parts.columns[run.column + k] == part; };
      for (Index begin = 0, end = 0; begin < std::ssize(run.scores); begin = end) {
        end = people_.groups == 0 ? std::ssize(run.scores) : begin + 1;
        while (end < std::ssize(run.scores) && is_within(end) == is_within(begin)) ++end;
        const Run<Score> piece{run.row, run.column + begin, run.scores.subspan(begin, end - begin)};
        visit(is_within(begin) ? Index(part) : between_parts, piece);
      }
    });
  }

  template <Real Score>
  void list_cells(const GenuinePairs<Score>& pairs) {
    const Index parts = std::ssize(people_.parts);
    cell_of_key_.assign(parts + people_.identity_count(), -1);
    for_each_piece(pairs, [&](Index key, const Run<Score>& run) {
      if (cell_of_key_[key] < 0) {
        cell_of_key_[key] = int(cells_.size());
        cells_.push_back(key < parts ? Cell{people_.parts[key].identity, int(key)} : Cell{int(key - parts), {}});
      }
      cells_[cell_of_key_[key]].pairs += std::ssize(run.scores);
      pairs_ += std::ssize(run.scores);
    });
  }

  const GroupedRows& people_;
  std::vector<Cell> cells_;
  std::vector<int> cell_of_key_;
  Index pairs_ = 0;
};

}  // namespace pairrank::detail
