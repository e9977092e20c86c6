#pragma once

#include <string>

#include <pairrank/io/embeddings.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// The flags that name embeddings and their labels. A command that has --group binds it to `options.group`.
struct EmbeddingsFlags {
  std::string path;
  EmbeddingFileOptions options;

  void declare(Flags& flags, const std::string& name = "EMBEDDINGS");

  [[nodiscard]] Embeddings read(Findings& findings) const;
};

}  // namespace pairrank::cli
