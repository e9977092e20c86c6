#pragma once

#include <optional>
#include <string>

#include <pairrank/roc/checkpoint.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// The file in which one library call saves its counts.
class CheckpointFlag {
 public:
  Flag declare(Flags& flags);

  /// The flag for a second call of the same run, whose file has `suffix` after the name of this one.
  [[nodiscard]] CheckpointFlag beside(const std::string& suffix) const;

  /// Loads the file if it is there, and names it beside `files`, since an error may then be about either.
  void resume(std::string& files);

  /// Sets all that the options of the library's passes share: threads, ranks, progress, saving and resuming.
  void prepare(auto& options, const Context& context) const {
    options.threads = context.threads;
    options.progress = context.progress;
    options.workers = context.ranks;
    options.resume_from = resumed_ ? &*resumed_ : nullptr;
    if (path_.empty()) return;
    options.on_checkpoint = [this, &context](const PairRocCheckpoint& counts) {
      if (context.ranks.is_first()) save(counts);
    };
  }

  /// Says whether the run was resumed, under the first section.
  void add(Findings& findings) const;

 private:
  void save(const PairRocCheckpoint& counts) const;

  std::string path_;
  std::optional<PairRocCheckpoint> resumed_;
};

}  // namespace pairrank::cli
