#pragma once
// The passes of a call come in an order that its input fixes. So a call resumes by running again from its start, and
// taking from the checkpoint the counts of each pass that it finds there.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/checkpoint.hpp>
#include <pairrank/roc/detail/pass/saved_counts.hpp>

namespace pairrank::detail {

/// What tells one call's input from another's.
struct Fingerprint {
  std::uint64_t value = 0;
  std::optional<std::uint64_t> of_version_1{};  ///< What that format took for this input, if it knew such a call.
  bool version_1_scored_otherwise = false;      ///< Then its counts are of no use, and the pairs are counted again.
};

class Journal {
 public:
  using Entry = PairRocCheckpoint::Pass;
  using Listener = std::function<void(const PairRocCheckpoint&)>;

  /// `listener` may be empty and `saved` null.
  Journal(std::string_view function, Listener listener, const PairRocCheckpoint* saved)
      : function_(function), listener_(std::move(listener)), saved_(saved) {}

  [[nodiscard]] bool is_written() const { return bool(listener_); }
  [[nodiscard]] bool is_in_use() const { return is_written() || saved_ != nullptr; }

  /// Refuses the saved counts unless they are of this input.
  void sign(const Fingerprint& fingerprint) {
    written_.fingerprint = fingerprint.value;
    if (saved_ == nullptr || saved_->fingerprint == fingerprint.value) return;
    if (saved_->fingerprint != fingerprint.of_version_1)
      reject(function_, "the checkpoint was made from other rows, labels, similarity or options",
             cure("pass the same ones"), cure("start without it"));
    if (fingerprint.version_1_scored_otherwise) saved_ = nullptr;
  }

  /// Processes must agree on this, or they would stop to merge at different columns.
  void add_place_to(Digest& digest) const {
    digest.add(is_written(), saved_ != nullptr);
    if (saved_ == nullptr) return;
    digest.add(saved_->fingerprint);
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

}  // namespace pairrank::detail
