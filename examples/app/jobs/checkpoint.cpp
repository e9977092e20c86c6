#include <filesystem>
#include <utility>

#include <pairrank/io/checkpoint_file.hpp>

#include "app/jobs/checkpoint.hpp"

namespace pairrank::app {

CheckpointFile::CheckpointFile(std::string path, Samples& samples) : path_(std::move(path)) {
  if (path_.empty() || !std::filesystem::exists(path_)) return;
  counts_ = load_checkpoint(path_);
  samples.files += " with " + path_;
}

void CheckpointFile::save(const PairRocCheckpoint& counts, const Samples& samples, const Context& context) const {
  check_unchanged(samples);
  if (resumed() && is_of_earlier_version() && counts.version == PairRocCheckpoint::kNewestVersion) {
    std::string kept = path_ + ".earlier";
    while (std::filesystem::exists(kept)) kept += ".earlier";
    save_checkpoint(kept, *counts_);
    is_set_aside_ = true;
    context.say(Warning(in_file(path_),
                        "an earlier release saved counts here that do not apply to this run, so the pairs "
                        "are counted again, and those are kept as ",
                        kept));
  }
  save_checkpoint(path_, counts);
}

}  // namespace pairrank::app
