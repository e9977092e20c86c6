#include <variant>

#include <pairrank/io/align.hpp>
#include <pairrank/io/embeddings.hpp>

#ifdef PAIRRANK_WITH_ZIP
#include <pairrank/io/npz.hpp>
#endif

#include "app/checks/labels.hpp"
#include "app/inputs/rows.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

Embeddings rows_in_files(const EmbeddingFiles& files, const Reading& reading, const RowNeeds& needs) {
  if (files.paths.empty()) refuse("no file of ", needs.role, " is named", cure("name one"));
  EmbeddingFileOptions options{.labels = files.labels,
                               .identity = reading.identity,
                               .group = reading.group,
                               .ignore = reading.ignore,
                               .keep = reading.keep,
                               .decimal = reading.decimal,
                               .labelled = needs.labelled,
                               .missing_groups = needs.missing_groups,
                               .key = reading.key,
                               .by_order = reading.by_order,
                               .header = reading.header,
                               .shards = {files.paths.begin() + 1, files.paths.end()},
                               .labels_if_present = needs.role != "distractors",
                               .session = reading.session,
                               .template_column = needs.pooling.template_column,
                               .medium = needs.pooling.medium,
                               .weight = needs.pooling.weight,
                               .ignore_if_present = needs.no_features};
#ifdef PAIRRANK_WITH_ZIP
  options.npz_reader = read_npz;
#endif
  return read_embeddings(files.paths[0], options);
}

Embeddings rows_in_memory(const RowsInMemory& given, const RowNeeds& needs) {
  Embeddings data = given.data;
  const std::string prefix = needs.role == "gallery" ? "gallery_" : "";
  if (needs.labelled) check_complete(prefix + "identities", data.identities, data.rows());
  if (!data.sessions.empty()) check_label_count(prefix + "sessions", data.sessions.size(), data.rows());
  if (!data.groups.empty()) {
    check_label_count(prefix + "groups", data.groups.size(), data.rows());
    if (needs.missing_groups == MissingLabels::refuse) check_complete(prefix + "groups", data.groups, data.rows());
  }
  data.inputs = {{.path = given.name, .format = kInMemory, .rows = data.rows()}};
  return data;
}

}  // namespace

Embeddings read_rows(const RowsSource& source, const Reading& reading, const RowNeeds& needs) {
  const auto* const files = std::get_if<EmbeddingFiles>(&source);
  Embeddings data =
      files != nullptr ? rows_in_files(*files, reading, needs) : rows_in_memory(std::get<RowsInMemory>(source), needs);
  data.inputs[0].role = needs.role;
  if (needs.labelled) question_identities(data);
  return data;
}

std::string path_of(const RowsSource& source) {
  const auto* const files = std::get_if<EmbeddingFiles>(&source);
  return files == nullptr || files->paths.empty() ? "" : files->paths[0];
}

std::string name_of(const RowsSource& source) {
  const auto* const rows = std::get_if<RowsInMemory>(&source);
  return rows != nullptr ? rows->name : path_of(source);
}

void order_features(Embeddings& data, const std::vector<std::string>& names, const std::string& source,
                    const Reading& reading) {
  const InputRecord& input = data.inputs[0];
  const std::size_t earlier = input.warnings.size();
  align_features(data, names, source, {.by_order = reading.by_order});
  if (input.format == kInMemory && input.warnings.size() > earlier) refuse(input.warnings.back().diagnostic());
}

std::vector<Warning> warnings_of(std::span<const InputRecord> inputs) {
  std::vector<Warning> warnings;
  for (const InputRecord& input : inputs) warnings.insert(warnings.end(), input.warnings.begin(), input.warnings.end());
  return warnings;
}

}  // namespace pairrank::app
