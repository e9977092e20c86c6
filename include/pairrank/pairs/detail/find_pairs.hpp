#pragma once
// The walk for those who need only the pairs that reach a floor. It screens in int8 where that pays, and scores each
// survivor by the one float definition, so that screening never shows in a result.

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/screen.hpp>
#include <pairrank/pairs/detail/screening_pilot.hpp>

namespace pairrank::detail {

/// Takes *hits*: pairs that reach their floors, each by the places of its row and its column in a `PairSet`.
using HitReducer = FunctionRef<void(std::span<const ScoredPair> hits, int thread)>;

template <Real Score>
class PairFinder {
 public:
  /// `scorer` and `set` must outlive this.
  PairFinder(const Scorer<Score>& scorer, const PairSet& set, RowFloor<Score> floor_of, ThreadTeam& team)
      : scorer_(scorer), set_(set), floor_of_(std::move(floor_of)), operands_(scorer.operands()) {
    if (operands_ == nullptr) return;
    if (const auto quantiser = ScreeningPilot<Score>(*operands_, set, floor_of_, team).choose()) {
      quantised_.emplace(*quantiser, *operands_, set, team);
      costs_ = pair_costs(*operands_, quantiser->kernel(), 4 * quantiser->quads());
    }
  }

  /// Each pair of the walk that reaches its row's floor comes once: among the hits of a screened band, or in a tile
  /// with all the scores of one that was not screened.
  void walk(const Walk& walk, TileReducer<Score> on_tile, HitReducer on_hits) const {
    if (!quantised_) return score_tiles(scorer_, set_, walk, on_tile);
    std::vector<std::unique_ptr<Lane>> lanes(walk.team.size());
    const BlockPlan plan(set_.regions, scorer_.shape().block, walk.columns, walk.by_rows);
    walk_blocks(plan, walk, [&](const Block& block, int thread) {
      if (!lanes[thread]) lanes[thread] = std::make_unique<Lane>(*this, thread);
      lanes[thread]->visit(block, on_tile, on_hits);
    });
  }

 private:
  class Lane {
   public:
    Lane(const PairFinder& finder, int thread) : finder_(finder), thread_(thread), screen_(*finder.quantised_) {}

    void visit(const Block& block, TileReducer<Score> on_tile, HitReducer on_hits) {
      Block band = block;
      for (Index top = block.rows.begin; top < block.rows.end; top += Screen<Score>::kBandRows) {
        band.rows = {top, std::min(top + Screen<Score>::kBandRows, block.rows.end)};
        const bool screened = try_screening(band);
        // A band late, so that the screening of this one has fetched their float rows.
        if (!screened || std::ssize(waiting_) >= kFewestToRescore) rescore_waiting(on_hits);
        wanted_.clear();
        if (screened) {
          keep_waiting(survivors_);
        } else {
          tiles_.score(finder_.scorer_, finder_.set_, band, thread_, on_tile);
        }
      }
      rescore_waiting(on_hits);
    }

   private:
    /// Keeps an account of the cycles that screening has saved, and stops while it is overdrawn. Scoring in floats
    /// pays in a hundredth of its cost, which is therefore all that can be lost, whatever the pilot saw.
    bool try_screening(const Block& band) {
      const PairCosts& costs = finder_.costs_;
      const auto pairs = double(band.rows.size() * band.columns.size());
      const bool always = screening_is_forced();
      if (credit_ < 0 && !always) {
        credit_ += 0.01 * pairs * costs.scoring;
        return false;
      }
      survivors_.clear();
      const auto limit = Index(always ? pairs : pairs * costs.scoring / costs.rescoring);
      const bool few = screen_.find_survivors(band, finder_.floor_of_, wanted_, limit, survivors_);
      credit_ -= pairs * costs.screening;
      if (few) credit_ += pairs * costs.scoring - double(survivors_.size()) * costs.rescoring;
      credit_ = std::min(credit_, kMostBandsInCredit * pairs * costs.scoring);
      return few;
    }

    void keep_waiting(std::span<const RowPair> survivors) {
      for (const RowPair pair : survivors) {
        waiting_.push_back(pair);
        wanted_.push_back(finder_.operands_->left[finder_.set_.row_ids[pair.first]].values);
      }
    }

    void rescore_waiting(HitReducer on_hits) {
      if (waiting_.empty()) return;
      listed_.clear();
      for (const auto [row, column] : waiting_)
        listed_.push_back({finder_.set_.row_ids[row], finder_.set_.column_ids[column]});
      scores_.resize(listed_.size());
      finder_.scorer_.score_listed(listed_, scores_.data());
      hits_.clear();
      for (Index i = 0; i < std::ssize(waiting_); ++i)
        if (const auto [row, column] = waiting_[i]; scores_[i] >= finder_.floor_of_(row))
          hits_.push_back({row, column, scores_[i]});
      waiting_.clear();
      if (!hits_.empty()) on_hits(hits_, thread_);
    }

    static constexpr double kMostBandsInCredit = 8;
    /// Listed pairs are scored 16 side by side, so a few cost as much as that many.
    static constexpr Index kFewestToRescore = 24;

    const PairFinder& finder_;
    int thread_;
    Screen<Score> screen_;
    TileWorkspace<Score> tiles_;
    double credit_ = 0;
    std::vector<RowPair> survivors_;
    std::vector<RowPair> waiting_;
    std::vector<const Score*> wanted_;
    std::vector<RowPair> listed_;
    std::vector<double> scores_;
    std::vector<ScoredPair> hits_;
  };

  const Scorer<Score>& scorer_;
  const PairSet& set_;
  RowFloor<Score> floor_of_;
  const KernelOperands<Score>* operands_;
  std::optional<QuantisedSet<Score>> quantised_;
  PairCosts costs_;
};

}  // namespace pairrank::detail
