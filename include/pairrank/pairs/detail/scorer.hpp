#pragma once
// What stands between a similarity and the loops that count: the similarity's type ends here, one virtual call a tile.

#include <algorithm>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/pack.hpp>
#include <pairrank/pairs/tile_driver.hpp>

namespace pairrank::detail {

/// A few rows of a block, with their scores. Entries outside the region are undefined.
template <Real Score>
struct Tile : Block {
  const PairSet* set = nullptr;
  Score* scores = nullptr;
  Index stride = 0;

  [[nodiscard]] Score* at(Index row, Index column) const {
    return scores + (row - rows.begin) * stride + (column - columns.begin);
  }

  /// Calls `visit(row, first_column, scores)` for each row that has a pair here.
  void for_each_run(auto&& visit) const {
    for (Index row = rows.begin; row < rows.end; ++row)
      if (const Span run = columns_of(row); !run.empty())
        visit(row, run.begin, std::span<Score>(at(row, run.begin), run.size()));
  }
};

/// The scores of one row against neighbouring columns, by their places in a `PairSet`.
template <Real Score>
struct Run {
  Index row;
  Index column;
  std::span<const Score> scores;
};

struct TileShape {
  BlockShape block{};
  Index tile_rows = 16;
};

/// For the micro-kernels: a block has as many panels of columns as fill half a second-level cache, and enough rows to
/// repay their packing.
inline TileShape packed_shape(Index bytes_in_a_row, Index most_panels = 8) {
  constexpr Index kPackedBytes = Index(512) << 10;
  const Index fitting = kPackedBytes / std::max<Index>(bytes_in_a_row, 1);
  const Index panels = std::clamp<Index>(fitting / simd::kMaxPanelColumns, 1, most_panels);
  return {{.rows = 3072, .columns = panels * simd::kMaxPanelColumns}, simd::kBlockRows};
}

template <Real T>
struct KernelOperands;

/// What needs no knowledge of the scores' precision.
class AnyScorer {
 public:
  AnyScorer() = default;
  AnyScorer(const AnyScorer&) = delete;
  AnyScorer& operator=(const AnyScorer&) = delete;
  virtual ~AnyScorer() = default;

  [[nodiscard]] virtual TileShape shape() const = 0;
  virtual void score_listed(std::span<const RowPair> pairs, double* scores) const = 0;
};

template <Real Score>
class Scorer : public AnyScorer {
 public:
  /// Writes a tile's scores. One serves one thread and one `PairSet`, and may keep what it has packed.
  using Filler = std::function<void(const Tile<Score>&)>;

  [[nodiscard]] virtual Filler make_filler() const = 0;
  /// Null unless the scores come from the engine's own kernels, whose form allows screening.
  [[nodiscard]] virtual const KernelOperands<Score>* operands() const { return nullptr; }
};

template <Real Score>
using TileReducer = FunctionRef<void(const Tile<Score>&, int thread)>;

/// What one thread needs to score the blocks of one set.
template <Real Score>
class TileWorkspace {
 public:
  void score(const Scorer<Score>& scorer, const PairSet& set, const Block& block, int thread,
             TileReducer<Score> reduce) {
    if (!fill_) fill_ = scorer.make_filler();
    const TileShape shape = scorer.shape();
    Tile<Score> tile{block, &set, scores_.reserve(shape.tile_rows * shape.block.columns), shape.block.columns};
    for (Index top = block.rows.begin; top < block.rows.end; top += shape.tile_rows) {
      tile.rows = {top, std::min(top + shape.tile_rows, block.rows.end)};
      fill_(tile);
      reduce(tile, thread);
    }
  }

 private:
  typename Scorer<Score>::Filler fill_;
  simd::AlignedBuffer<Score> scores_;
};

/// Scores the walk's share of `set` and calls `reduce(tile, thread)` on each tile while it is in the cache.
template <Real Score>
void score_tiles(const Scorer<Score>& scorer, const PairSet& set, const Walk& walk,
                 std::type_identity_t<TileReducer<Score>> reduce) {
  std::vector<TileWorkspace<Score>> workspaces(walk.team.size());
  walk_blocks(BlockPlan(set.regions, scorer.shape().block, walk.columns, walk.by_rows), walk,
              [&](const Block& block, int thread) { workspaces[thread].score(scorer, set, block, thread, reduce); });
}
PAIRRANK_COMPILED_ONCE(score_tiles);

}  // namespace pairrank::detail
