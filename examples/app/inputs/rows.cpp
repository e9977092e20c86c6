#include <utility>
#include <variant>

#include <pairrank/io/align.hpp>
#include <pairrank/io/check_features.hpp>
#include <pairrank/io/embeddings.hpp>

#ifdef PAIRRANK_WITH_ZIP
#include <pairrank/io/npz.hpp>
#endif

#include "app/checks/identities.hpp"
#include "app/checks/labels.hpp"
#include "app/inputs/group_table.hpp"
#include "app/inputs/rows.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

EmbeddingFileOptions file_options(const EmbeddingFiles& files, const Reading& reading, const RowNeeds& needs) {
  EmbeddingFileOptions options{.labels = files.labels,
                               .identity = reading.identity,
                               .group = reading.group_table.empty() ? reading.group : "",
                               .ignore = reading.ignore,
                               .keep = reading.keep,
                               .decimal = reading.decimal,
                               .labelled = needs.labelled,
                               .missing_groups = needs.missing_groups,
                               .key = reading.key,
                               .by_order = reading.by_order,
                               .header = reading.header,
                               .labels_if_present = needs.role != "distractors",
                               .session = reading.session,
                               .template_column = needs.pooling.template_column,
                               .medium = needs.pooling.medium,
                               .weight = needs.pooling.weight,
                               .ignore_if_present = needs.no_features,
                               .spelling = spelling_named(reading.spelling),
                               .allows_unlabelled = true,
                               .as_listed = reading.as_listed,
                               .any_scale = needs.for_model,
                               .stratum = reading.group_table.empty() ? reading.stratum : ""};
#ifdef PAIRRANK_WITH_ZIP
  options.npz_reader = read_npz;
#endif
  return options;
}

Embeddings rows_in_files(const EmbeddingFiles& files, const Reading& reading, const RowNeeds& needs) {
  if (files.paths.empty()) refuse(option("gallery_labels"), " requires ", option("gallery"), " or precomputed scores");
  EmbeddingFileOptions options = file_options(files, reading, needs);
  options.shards.assign(files.paths.begin() + 1, files.paths.end());
  return read_embeddings(files.paths[0], options);
}

Embeddings rows_in_memory(const RowsInMemory& given, const Reading& reading, const RowNeeds& needs) {
  Embeddings data = given.data;
  const std::string prefix = needs.role == "gallery" ? "gallery_" : "";
  if (needs.labelled) check_complete(prefix + "identities", data.identities, data.rows());
  if (!data.sessions.empty()) check_label_count(prefix + "sessions", data.sessions.size(), data.rows());
  if (!data.strata.empty()) check_complete("strata", data.strata, data.rows());
  if (!data.groups.empty()) {
    check_label_count(prefix + "groups", data.groups.size(), data.rows());
    if (needs.missing_groups == MissingLabels::refuse) check_complete(prefix + "groups", data.groups, data.rows());
  }
  data.inputs = {{.path = given.name, .format = kInMemory, .rows = data.rows()}};
  if (!needs.are_scores) check_features(data, reading.ignore, reading.keep, needs.for_model);
  return data;
}

Embeddings with_labels_settled(Embeddings data, const Reading& reading, const RowNeeds& needs) {
  data.inputs[0].role = needs.role;
  if (!reading.group_table.empty()) look_up_groups(data, reading);
  if (needs.labelled && needs.settles_labels) settle_labels(data, nullptr, reading);
  return data;
}

}  // namespace

Embeddings read_rows(const RowsSource& source, const Reading& reading, const RowNeeds& needs) {
  const auto* const files = std::get_if<EmbeddingFiles>(&source);
  if (files != nullptr) return with_labels_settled(rows_in_files(*files, reading, needs), reading, needs);
  return with_labels_settled(rows_in_memory(std::get<RowsInMemory>(source), reading, needs), reading, needs);
}

Embeddings read_labels_onto(const StoredMatrix& vectors, const RowsSource& source, const Reading& reading,
                            RowNeeds needs) {
  needs.are_scores = true;
  if (const auto* const given = std::get_if<RowsInMemory>(&source)) {
    RowsInMemory rows = *given;
    if (rows.data.columns() > 0) refuse("precomputed scores take no ", option("gallery"), cure("pass only its labels"));
    rows.data.vectors = vectors;
    return read_rows(rows, reading, needs);
  }
  const auto& files = std::get<EmbeddingFiles>(source);
  if (!files.paths.empty())
    refuse("precomputed scores take no ", option("gallery"), cure("pass only ", option("gallery_labels")));
  Embeddings data{.vectors = vectors, .inputs = {{.path = "the scores' columns", .format = kInMemory}}};
  attach_labels(data, file_options(files, reading, needs));
  return with_labels_settled(std::move(data), reading, needs);
}

void note_reading(Embeddings& data, const std::string& note) { data.inputs[0].format += ", " + note; }

std::string path_of(const RowsSource& source) {
  const auto* const files = std::get_if<EmbeddingFiles>(&source);
  return files == nullptr || files->paths.empty() ? "" : files->paths[0];
}

std::string name_of(const RowsSource& source) {
  const auto* const rows = std::get_if<RowsInMemory>(&source);
  if (rows != nullptr) return rows->name;
  return path_of(source).empty() ? std::get<EmbeddingFiles>(source).labels : path_of(source);
}

void order_features(Embeddings& data, const std::vector<std::string>& names, const std::string& source,
                    const Reading& reading) {
  align_features(data, names, source, {.by_order = reading.by_order});
}

std::vector<Warning> warnings_of(std::span<const InputRecord> inputs) {
  std::vector<Warning> warnings;
  for (const InputRecord& input : inputs) warnings.insert(warnings.end(), input.warnings.begin(), input.warnings.end());
  return warnings;
}

}  // namespace pairrank::app
