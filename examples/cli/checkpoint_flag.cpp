#include <filesystem>

#include <pairrank/io/checkpoint_file.hpp>

#include "checkpoint_flag.hpp"
#include "embeddings_flags.hpp"

namespace pairrank::cli {

Flag CheckpointFlag::declare(Flags& flags) {
  return flags.add("--checkpoint", path_, "Save the counts here as they grow, and resume from them")
      .writes("FILE")
      .under("Files");
}

CheckpointFlag CheckpointFlag::beside(const std::string& suffix) const {
  CheckpointFlag second;
  if (!path_.empty()) second.path_ = path_ + suffix;
  return second;
}

void CheckpointFlag::resume(std::string& files) {
  if (!std::filesystem::exists(path_)) return;
  resumed_ = load_checkpoint(path_);
  files += " with " + path_;
}

void CheckpointFlag::add(Findings& findings) const {
  if (!path_.empty()) findings.json["resumed"] = resumed_.has_value();
  if (resumed_) findings.sections.at(0).notes.push_back("Resumed from " + path_ + ".");
}

void CheckpointFlag::save(const PairRocCheckpoint& counts) const {
  check_embeddings_unchanged();
  save_checkpoint(path_, counts);
}

}  // namespace pairrank::cli
