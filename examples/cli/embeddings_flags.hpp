#pragma once

#include <string>

#include <pairrank/io/embeddings.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// The flags that name embeddings and their labels. A command that has --group binds it to `options.group`.
struct EmbeddingsFlags {
  std::string path;
  EmbeddingFileOptions options;

  void declare(CLI::App& flags, const std::string& name = "EMBEDDINGS") {
    flags.add_option(name, path, "One row for each sample: .npy, .fvecs, a Kaldi archive or a table")
        ->required()
        ->type_name("FILE");
    if (options.labelled)
      flags
          .add_option_function<std::string>(
              "--labels", [this](const std::string& file) { options.labels = file; },
              "Table or .npy vector of identities, if they are not a column of " + name)
          ->type_name("FILE");
    flags.add_option("--identity", options.identity, "Column of identities [identity]")->type_name("COL");
    declare_list(flags, "--ignore", options.ignore, "Columns that are not features", "COL,COL");
    declare_list(flags, "--keep", options.keep, "Columns that are features, though they look like labels", "COL,COL");
    declare_decimal(flags, options.decimal);
  }

  [[nodiscard]] Embeddings read(Output& output) const {
    Embeddings data = read_embeddings(path, options);
    output.warnings.insert(output.warnings.end(), data.notes.begin(), data.notes.end());
    return data;
  }
};

}  // namespace pairrank::cli
