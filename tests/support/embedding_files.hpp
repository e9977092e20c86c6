#pragma once
// Reads embeddings from text that a test spells out.

#include <span>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/embeddings.hpp>

#include "scratch.hpp"

namespace pairrank::testing {

using Names = std::vector<std::string>;

/// `labels` is the content of a second file, unless it is empty.
inline Embeddings embeddings_of(const std::string& vectors, const std::string& labels = "",
                                EmbeddingFileOptions options = {}) {
  const Scratch scratch;
  if (!labels.empty()) options.labels = scratch.write("labels", labels);
  return read_embeddings(scratch.write("vectors", vectors), options);
}

inline RowMatrix<double> values_of(const Embeddings& data) {
  return std::visit([](const auto& rows) -> RowMatrix<double> { return rows.template cast<double>(); }, data.vectors);
}

/// One to a line, and empty if there are none.
inline std::string warnings_of(std::span<const InputRecord> inputs) {
  std::string text;
  for (const InputRecord& input : inputs)
    for (const std::string& warning : input.warnings) text += warning + '\n';
  return text;
}

}  // namespace pairrank::testing
