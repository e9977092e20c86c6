#pragma once

#include <string>
#include <vector>

#include <pairrank/io/embedding_data.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// The flags that name embeddings and their labels. A command that has --group binds it to `options.group`.
struct EmbeddingsFlags {
  std::string path;
  std::vector<std::string> shards;
  EmbeddingFileOptions options;

  void declare(Flags& flags, const std::string& name = "EMBEDDINGS");

  /// The same flags for a second file, such as a gallery, which may come in several shards.
  [[nodiscard]] EmbeddingsFlags for_files(const std::vector<std::string>& paths) const;

  /// Reads the files, and says how.
  [[nodiscard]] Embeddings read(Findings& findings) const;
  /// Only reads them. The caller aligns the result with other inputs, and then passes its `inputs` to `add_inputs`.
  [[nodiscard]] Embeddings load() const;
};

/// Refuses to go on if a mapped file of embeddings has been overwritten. It comes before anything is saved or shown.
void check_embeddings_unchanged();

}  // namespace pairrank::cli
