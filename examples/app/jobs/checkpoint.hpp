#pragma once

#include <optional>
#include <string>

#include <pairrank/roc/checkpoint.hpp>

#include "app/context.hpp"
#include "app/inputs/samples.hpp"

namespace pairrank::app {

/// The file in which one library call saves its counts. Without a path, nothing is saved.
class CheckpointFile {
 public:
  CheckpointFile() = default;

  /// Loads the file if it is there, and names it among the samples' files, since an error may then be about either.
  CheckpointFile(std::string path, Samples& samples);

  /// After the call: whether it took up saved counts.
  [[nodiscard]] bool resumed() const { return counts_ && !is_set_aside_; }

  [[nodiscard]] bool is_of_earlier_version() const {
    return counts_ && counts_->version < PairRocCheckpoint::kNewestVersion;
  }

  /// Sets all that the options of the library's passes share: threads, ranks, progress, saving and resuming.
  void prepare(auto& options, const Samples& samples, const Context& context) const {
    options.threads = context.threads;
    options.progress = context.progress;
    options.workers = context.ranks;
    options.resume_from = counts_ ? &*counts_ : nullptr;
    if (path_.empty()) return;
    options.on_checkpoint = [this, &samples, &context](const PairRocCheckpoint& counts) {
      if (context.ranks.is_first()) save(counts, samples, context);
    };
  }

 private:
  void save(const PairRocCheckpoint& counts, const Samples& samples, const Context& context) const;

  std::string path_;
  std::optional<PairRocCheckpoint> counts_;
  mutable bool is_set_aside_ = false;
};

}  // namespace pairrank::app
