#include "embeddings_flags.hpp"

namespace pairrank::cli {

void EmbeddingsFlags::declare(Flags& flags, const std::string& name) {
  flags.add(name, path, "One row for each sample: .npy, .fvecs, a Kaldi archive or a table").required().reads();
  if (options.labelled) {
    const auto set = [this](const std::string& file) { options.labels = file; };
    flags.add_parsed("--labels", set, "Table or .npy vector of identities, if they are not a column of " + name)
        .reads();
  }
  flags.add("--identity", options.identity, "Column of identities [identity]").form("COL");
  flags.add_list("--ignore", options.ignore, "Columns that are not features").form("COL,COL");
  flags.add_list("--keep", options.keep, "Columns that are features, though they look like labels").form("COL,COL");
  declare_decimal(flags, options.decimal);
}

Embeddings EmbeddingsFlags::read(Findings& findings) const {
  Embeddings data = read_embeddings(path, options);
  add_warnings(findings, data.notes);
  return data;
}

}  // namespace pairrank::cli
