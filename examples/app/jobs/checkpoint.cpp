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

void CheckpointFile::save(const PairRocCheckpoint& counts, const Samples& samples) const {
  check_unchanged(samples);
  save_checkpoint(path_, counts);
}

}  // namespace pairrank::app
