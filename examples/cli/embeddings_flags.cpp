#include <atomic>
#include <csignal>
#include <string>
#include <vector>

#include <unistd.h>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/npy.hpp>

#include "embeddings_flags.hpp"

#ifdef PAIRRANK_WITH_ZIP
#include <pairrank/io/npz.hpp>
#endif

namespace pairrank::cli {
namespace {

/// The files of embeddings that may be mapped. Only the main thread adds to it, and only while no other runs.
struct WatchedFiles {
  std::string names;
  std::string last_words;  ///< Composed beforehand, since a signal handler cannot allocate.
  std::vector<StoredMatrix> vectors;
};

WatchedFiles watched_files;

/// Reading past the end of a mapped file that has been cut short raises SIGBUS, in whichever thread reads it.
extern "C" void leave_with_last_words(int /*signal*/) {
  static std::atomic_flag said = ATOMIC_FLAG_INIT;
  while (said.test_and_set()) pause();
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, watched_files.last_words.data(), watched_files.last_words.size());
  _exit(kBadInput);
}

void watch_file(const std::string& path) {
  watched_files.names += (watched_files.names.empty() ? "" : " or ") + path;
  watched_files.last_words = "pairrank: " + watched_files.names +
                             ": it was overwritten or cut short while it was being read, so no result can be "
                             "trusted; run again, and save new arrays under another name\n";
  std::signal(SIGBUS, leave_with_last_words);
}

}  // namespace

void EmbeddingsFlags::declare(Flags& flags, const std::string& name) {
  flags.add(name, path, "One row for each sample: .npy, .npz, .fvecs, Kaldi's .ark or .scp, or a table")
      .required()
      .reads();
  flags.add_repeated("SHARDS", shards, "Further files of the same kind, whose rows follow").reads();
  const auto set_labels = [this](const std::string& file) { options.labels = file; };
  flags.add_parsed("--labels", set_labels, "Table or .npy vector of identities, if they are not a column of " + name)
      .reads();
  flags.add("--identity", options.identity, "Column of identities [identity]").form("COL");
  flags.add("--key", options.key, "Column that names the rows, by which files are joined [found by itself]")
      .form("COL");
  flags.add_switch("--by-order", options.by_order, "Match rows and features in order, whatever their names say");
  flags.add_list("--ignore", options.ignore, "Columns that are not features").form("COL,COL");
  flags.add_list("--keep", options.keep, "Columns that are features, though they look like labels").form("COL,COL");
  const auto set_header = [this](const std::string& header) {
    options.header = header == "present" ? TableHeader::present : TableHeader::absent;
  };
  flags
      .add_parsed("--header", set_header,
                  "Whether the table has a header, if a first line of numbers leaves it in doubt")
      .one_of({"present", "absent"});
  declare_decimal(flags, options.decimal);
}

EmbeddingsFlags EmbeddingsFlags::for_files(const std::vector<std::string>& paths) const {
  return {paths.at(0), {paths.begin() + 1, paths.end()}, options};
}

Embeddings EmbeddingsFlags::read(Findings& findings) const {
  Embeddings data = load();
  add_inputs(findings, data.inputs);
  return data;
}

Embeddings EmbeddingsFlags::load() const {
  EmbeddingFileOptions complete = options;
  complete.shards.assign(shards.begin(), shards.end());
  complete.labels_if_present = true;
#ifdef PAIRRANK_WITH_ZIP
  complete.npz_reader = read_npz;
#endif
  watch_file(shards.empty() ? path : path + " or one of its shards");
  Embeddings data = read_embeddings(path, complete);
  if (data.inputs[0].format == ".npy array") watched_files.vectors.push_back(data.vectors);
  return data;
}

void check_embeddings_unchanged() {
  for (const StoredMatrix& vectors : watched_files.vectors) check_unchanged(vectors);
}

}  // namespace pairrank::cli
