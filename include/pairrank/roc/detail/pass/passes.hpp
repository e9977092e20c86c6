#pragma once
// The one pass over pairs: it takes scores from a source to some reducers, and owns the threads, the processes, the
// progress reports and the checkpoints of a call.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/roc/checkpoint.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>

namespace pairrank::detail {

/// What tells one call's input from another's.
struct Fingerprint {
  std::uint64_t value = 0;
  std::optional<std::uint64_t> of_version_1{};  ///< What that format took for this input, if its counts still apply.
};

/// The passes of a call come in an order that its input fixes. So a call resumes by running again from its start, and
/// taking from the checkpoint the counts of each pass that it finds there.
class Journal {
 public:
  using Entry = PairRocCheckpoint::Pass;
  using Listener = std::function<void(const PairRocCheckpoint&)>;

  /// `listener` may be empty and `saved` null.
  Journal(std::string_view function, Listener listener, const PairRocCheckpoint* saved)
      : function_(function), listener_(std::move(listener)), saved_(saved) {}

  [[nodiscard]] bool is_written() const { return bool(listener_); }
  [[nodiscard]] bool is_in_use() const { return is_written() || saved_ != nullptr; }
  /// Of the checkpoints that it writes, which is 2 if it has taken up the counts of an earlier version.
  [[nodiscard]] std::uint64_t version() const { return written_.version; }
  [[nodiscard]] bool is_of_earlier_version() const {
    return saved_ != nullptr && saved_->version < PairRocCheckpoint::kNewestVersion;
  }

  /// Takes up the saved counts if they are of this input. If not it refuses them, or drops those of an earlier version.
  void sign(const Fingerprint& fingerprint) {
    written_.fingerprint = fingerprint.value;
    if (saved_ == nullptr) return;
    const bool applies = saved_->fingerprint == fingerprint.value || saved_->fingerprint == fingerprint.of_version_1;
    if (!applies && !is_of_earlier_version())
      reject(function_, "the checkpoint was made from other rows, labels, similarity or options",
             cure("pass the same ones"), cure("start without it"));
    if (!applies) saved_ = nullptr;
    if (is_of_earlier_version()) written_.version = 2;
  }

  /// For the point from which an earlier version may have made other passes.
  void drop_rest_of_earlier_version() {
    if (is_of_earlier_version()) saved_ = nullptr;
  }

  /// Processes must agree on this, or they would stop to merge at different columns.
  void add_place_to(Digest& digest) const {
    digest.add(is_written(), saved_ != nullptr);
    if (saved_ == nullptr) return;
    digest.add(saved_->fingerprint, saved_->version);
    for (const Entry& entry : saved_->passes) digest.add(entry.lowest_edge, entry.columns_done);
  }

  /// The saved entry that `open` will return, or null.
  [[nodiscard]] const Entry* next_saved() const {
    return saved_ != nullptr && opened_ < saved_->passes.size() ? &saved_->passes[opened_] : nullptr;
  }

  /// Starts the entry of the next pass, and returns what was saved of it, or null.
  const Entry* open(double lowest_edge) {
    const Entry* saved = next_saved();
    ++opened_;
    if (is_written()) written_.passes.push_back(saved != nullptr ? *saved : Entry{lowest_edge});
    return saved;
  }

  void write(Index columns_done, Words counts) {
    written_.passes.back().columns_done = columns_done;
    written_.passes.back().counts = std::move(counts);
    listener_(written_);
  }

  /// Nothing can have been saved after an unfinished pass, or after the last.
  void check_none_left() const {
    if (next_saved() != nullptr) refuse_damaged(function_);
  }

 private:
  std::string_view function_;
  Listener listener_;
  const PairRocCheckpoint* saved_;
  std::size_t opened_ = 0;
  PairRocCheckpoint written_;
};

class Passes {
 public:
  /// `options` and `cluster` must outlive this.
  Passes(std::string_view function, const auto& options, Cluster& cluster)
      : function_(function),
        team_(function, options.threads),
        progress_(options.progress),
        cluster_(cluster),
        journal_(function, options.on_checkpoint, options.resume_from) {}

  /// For a call that runs in this process alone, and saves nothing. `progress` must outlive this.
  Passes(std::string_view function, int threads, const ProgressCallback& progress)
      : function_(function),
        team_(function, threads),
        progress_(progress),
        cluster_(alone_),
        journal_(function, {}, nullptr) {}

  [[nodiscard]] std::string_view function() const { return function_; }
  [[nodiscard]] ThreadTeam& team() { return team_; }
  [[nodiscard]] int threads() const { return team_.size(); }
  [[nodiscard]] Journal& journal() { return journal_; }

  /// Whether the reducers' totals leave this process, for a checkpoint or for other processes.
  [[nodiscard]] bool shares_totals() const { return journal_.is_in_use() || cluster_.processes() > 1; }

  /// For work that every process does in full.
  [[nodiscard]] Walk walk(std::string_view stage) { return {team_, progress_, stage}; }

  /// Counts of different input, from another process or a checkpoint, would add up to a wrong result, silently. Call
  /// this before the first pass. `take_fingerprint` is called only if there are such counts to add.
  void check_same_input(std::int64_t memory_limit, FunctionRef<Fingerprint()> take_fingerprint) {
    if (!shares_totals()) return;
    const Fingerprint fingerprint = take_fingerprint();
    Digest digest;
    digest.add(fingerprint.value, memory_limit);
    journal_.add_place_to(digest);
    const std::uint64_t own = digest.value();
    const std::vector<std::uint64_t> all = cluster_.gather(std::span(&own, 1));
    if (std::count(all.begin(), all.end(), own) != std::ssize(all))
      reject(function_, "the processes have different rows, labels or options", cure("give each of them all the rows"));
    journal_.sign(fingerprint);
  }

  /// Settles a choice that shapes later passes, and that depends on the threads or the memory. It is the least that
  /// any process would make, or else the one that was made before the checkpoint. Choices are from `least` up.
  Index agree_on(Index choice, Index least) {
    const std::vector<Index> choices = cluster_.gather(std::span<const Index>(&choice, 1));
    const Index agreed = *std::min_element(choices.begin(), choices.end());
    const Journal::Entry* saved = journal_.open(double(agreed));
    if (saved == nullptr) return agreed;
    constexpr double kLargest = 0x1p62;
    const bool is_in_range = saved->lowest_edge >= double(least) && saved->lowest_edge <= kLargest;
    if (!is_in_range) refuse_damaged(function_);
    return Index(saved->lowest_edge);
  }

  /// Gives each reducer the pairs of `source` that reach its floor. Every process ends with the same totals.
  /// `lowest_edge` is stored with the counts, for a caller that must know it to resume.
  void run(std::string_view stage, const Source& source, const Reducers& reducers, double lowest_edge = 0) {
    const std::unique_ptr<Feeder> feeder = source.feeder(source, reducers, team_);
    if (!feeder->needs_tiles()) return run_here(stage, source, reducers);
    const PairSet& set = *source.set;
    const Index columns = std::ssize(set.column_ids);
    Walk walk{team_, progress_, stage, {cluster_.process(), cluster_.processes()}};
    for (const Reducer* reducer : reducers) walk.by_rows = walk.by_rows || reducer->prefers_whole_rows();
    for (Index done = restore(journal_.open(lowest_edge), set, reducers); done < columns; done = walk.columns.end) {
      walk.columns = {done, journal_.is_written() ? feeder->next_break(stretch_end(set, done, reducers)) : columns};
      for (Reducer* reducer : reducers) reducer->start_stretch();
      feeder->feed_tiles(walk);
      for (Reducer* reducer : reducers) reducer->end_stretch(cluster_);
      if (journal_.is_written()) journal_.write(walk.columns.end, save(reducers));
    }
  }

  /// The same for a pass so short that each process makes all of it, and nothing is saved. With no `stage` it is
  /// silent.
  void run_here(std::string_view stage, const Source& source, const Reducers& reducers) {
    const std::unique_ptr<Feeder> feeder = source.feeder(source, reducers, team_);
    const ProgressCallback silent;
    const Walk walk{team_, stage.empty() ? silent : progress_, stage};
    for (Reducer* reducer : reducers) reducer->start_stretch();
    if (feeder->needs_tiles()) {
      feeder->feed_tiles(walk);
    } else {
      feeder->feed_kept(walk);
    }
    for (Reducer* reducer : reducers) reducer->end_stretch(alone_);
  }

 private:
  /// Returns the columns that are done.
  Index restore(const Journal::Entry* entry, const PairSet& set, const Reducers& reducers) const {
    if (entry == nullptr) return 0;
    const Index columns = std::ssize(set.column_ids);
    if (entry->columns_done < 0 || entry->columns_done > columns) refuse_damaged(function_);
    if (entry->columns_done < columns) journal_.check_none_left();
    if (entry->columns_done == 0 && entry->counts.empty()) return 0;
    SavedCounts saved(function_, entry->counts, set.pairs({0, entry->columns_done}));
    for (Reducer* reducer : reducers) reducer->restore(saved);
    // Version 2 went on with sums that no reducer takes now.
    saved.require(saved.is_spent() || (journal_.is_of_earlier_version() && reducers.size() > 1));
    return entry->columns_done;
  }

  static Words save(const Reducers& reducers) {
    Words words;
    for (const Reducer* reducer : reducers) reducer->save(words);
    return words;
  }

  /// The end of the stretch from column `first`, after which the counts are saved.
  static Index stretch_end(const PairSet& set, Index first, const Reducers& reducers) {
    constexpr Index kStretches = 64;        // so that a kill loses under 2% of a pass
    constexpr Index kPairsPerCounter = 64;  // so that the scoring dwarfs the merging
    constexpr Index kStep = 256;            // the usual width of a block
    Index counters = 0;
    for (const Reducer* reducer : reducers) counters += reducer->counters();
    const std::int64_t wanted = std::max<Index>(divide_up(set.pairs(), kStretches), kPairsPerCounter * counters);
    const Index columns = std::ssize(set.column_ids);
    const auto is_enough = [&](Index steps) { return set.pairs({first, first + steps * kStep}) >= wanted; };
    const Index steps = first_where(Index(1), divide_up(columns - first, kStep), is_enough);
    return std::min(first + steps * kStep, columns);
  }

  std::string_view function_;
  ThreadTeam team_;
  const ProgressCallback& progress_;
  Cluster alone_;
  Cluster& cluster_;
  Journal journal_;
};

}  // namespace pairrank::detail
