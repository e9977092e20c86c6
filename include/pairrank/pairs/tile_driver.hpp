#pragma once
// The one walk over all pairs: regions of the pair matrix, cut into blocks that threads and workers share out.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

inline constexpr Span kAllColumns{0, std::numeric_limits<Index>::max()};

/// A region of the pair matrix: each row meets one span of columns, and neither end of the span ever moves left.
struct Staircase {
  std::vector<Span> columns;

  static Staircase rectangle(Index rows, Index column_count) { return {std::vector<Span>(rows, {0, column_count})}; }

  /// The unordered pairs of one set, without the diagonal.
  static Staircase upper_triangle(Index rows) {
    Staircase region = rectangle(rows, rows);
    for (Index row = 0; row < rows; ++row) region.columns[row].begin = row + 1;
    return region;
  }

  [[nodiscard]] std::int64_t pairs(Span among = kAllColumns) const {
    const Span rows = rows_meeting(among);
    std::int64_t count = 0;
    for (Index row = rows.begin; row < rows.end; ++row) count += columns[row].within(among).size();
    return count;
  }

  /// No other row has a pair among those columns.
  [[nodiscard]] Span rows_meeting(Span among) const {
    const Index rows = std::ssize(columns);
    return {first_where(Index(0), rows, [&](Index row) { return columns[row].end > among.begin; }),
            first_where(Index(0), rows, [&](Index row) { return columns[row].begin >= among.end; })};
  }
};

/// The pairs of a region that lie in a rectangle.
struct Block {
  const Staircase* region = nullptr;
  Span rows{};
  Span columns{};
  Index number = 0;  ///< Its place in the plan, whatever the threads: add partial sums in this order.

  /// Possibly empty.
  [[nodiscard]] Span columns_of(Index row) const { return region->columns[row].within(columns); }

  /// From the first column that one of its rows meets to the last.
  [[nodiscard]] Span needed_columns() const { return {columns_of(rows.begin).begin, columns_of(rows.end - 1).end}; }

  [[nodiscard]] std::int64_t pairs() const {
    std::int64_t count = 0;
    for (Index row = rows.begin; row < rows.end; ++row) count += columns_of(row).size();
    return count;
  }
};

struct BlockShape {
  Index rows = 256;
  Index columns = 256;
};

/// Numbers the blocks of some regions, which must outlive it, down each strip of columns in turn. It stores the
/// strips and not the blocks, so it stays linear in the rows.
class BlockPlan {
 public:
  /// `by_rows` takes a short band of rows across all its columns before the next, and stores every block.
  BlockPlan(std::span<const Staircase> regions, BlockShape shape, Span window = kAllColumns, bool by_rows = false)
      : block_rows_(shape.rows) {
    constexpr Index kBandRows = 384;  // enough to repay packing the columns again
    for (const Staircase& region : regions) {
      const Index rows = std::ssize(region.columns);
      const Index band = by_rows ? kBandRows : rows;
      for (Index top = 0; top < rows; top += band) add_strips(region, {top, top + band}, shape.columns, window);
      pairs_ += region.pairs();
      planned_ = {planned_.begin + region.pairs({0, window.begin}), planned_.end + region.pairs({0, window.end})};
    }
  }

  [[nodiscard]] Index size() const { return size_; }
  /// Of the whole regions, whatever the window of columns.
  [[nodiscard]] std::int64_t pairs() const { return pairs_; }
  /// The pairs before the window, and those up to its end.
  [[nodiscard]] Span planned() const { return planned_; }

  [[nodiscard]] Block operator[](Index number) const {
    const Block& strip =
        strips_[last_where(std::ssize(strips_) - 1, [&](Index k) { return strips_[k].number <= number; })];
    const Index top = strip.rows.begin + (number - strip.number) * block_rows_;
    return {strip.region, {top, std::min(top + block_rows_, strip.rows.end)}, strip.columns, number};
  }

 private:
  void add_strips(const Staircase& region, Span band, Index strip_columns, Span window) {
    const Index width = std::min(region.columns.back().end, window.end);
    for (Index column = window.begin; column < width; column += strip_columns) {
      const Span columns{column, std::min(column + strip_columns, width)};
      const Span rows = region.rows_meeting(columns).within(band);
      if (rows.empty()) continue;
      strips_.push_back({&region, rows, columns, size_});
      size_ += divide_up(rows.size(), block_rows_);
    }
  }

  std::vector<Block> strips_;
  Index block_rows_;
  Index size_ = 0;
  std::int64_t pairs_ = 0;
  Span planned_{};
};

/// One of `count` disjoint parts of a plan.
struct Share {
  Index index = 0;
  Index count = 1;
};

/// Who walks, and who hears of it.
struct Walk {
  ThreadTeam& team;
  const ProgressCallback& progress;
  std::string_view stage = "pairs";
  Share share{};
  Span columns = kAllColumns;
  bool by_rows = false;

  [[nodiscard]] Walk named(std::string_view name) const { return {team, progress, name, share, columns, by_rows}; }
};

/// Calls `visit(block, thread)` once for each block of the walk's share that holds a pair.
/// @throws Cancelled if the progress callback says so; what `visit` throws reaches the caller.
inline void walk_blocks(const BlockPlan& plan, const Walk& walk, FunctionRef<void(const Block&, int)> visit) {
  const std::int64_t total = plan.pairs();
  std::atomic<std::int64_t> done = 0;
  walk.team.for_each(divide_up(plan.size() - walk.share.index, walk.share.count), [&](Index task, int thread) {
    const Block block = plan[task * walk.share.count + walk.share.index];
    const std::int64_t pairs = block.pairs();
    if (pairs == 0) return;
    visit(block, thread);
    // The other shares advance at about this one's pace.
    const std::int64_t reached = plan.planned().begin + (done += pairs) * walk.share.count;
    if (thread == 0 && reached < plan.planned().end) report_or_cancel(walk.progress, {walk.stage, reached, total});
  });
  report_or_cancel(walk.progress, {walk.stage, plan.planned().end, total});
}

}  // namespace pairrank::detail
