#pragma once
// Templates and enrolled models, pooled from embeddings that were read from files.

#include <algorithm>
#include <array>
#include <concepts>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/keys/listed_keys.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/detail/text/records.hpp>
#include <pairrank/io/detail/trials/trial_table.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/pairs/pool_templates.hpp>

namespace pairrank {

struct TemplateOptions {
  bool unit_length = false;  ///< Whether each row is scaled to length 1 before it is pooled.
};

namespace detail {

struct Enrolment {
  std::vector<std::string> models;  ///< For each entry, its model
  std::vector<Index> rows;          ///< and its sample.
  InputRecord input;
};

/// The delimiter is whichever the first line has. ASVspoof's `model a,b,c` has two, so its commas become spaces.
inline char settle_enrolment_delimiter(std::string& text, std::span<const KeyView> keys) {
  TextRecord record;
  if (!RecordScanner(text, kNoDelimiter).next(record)) return ' ';
  const std::string_view line = record.cells[0].text, first = line.substr(0, line.find_first_of(",;"));
  const std::string_view last_word = first.substr(first.find_last_of(" \t") + 1);
  const bool has_two_delimiters = last_word != first && is_among_keys(last_word, keys) && !is_among_keys(first, keys);
  if (first != line && !has_two_delimiters) return line[first.size()];
  const auto has_comma = [](std::string_view key) { return key.find(',') != std::string_view::npos; };
  if (keys.empty() || std::ranges::none_of(keys[0].keys, has_comma)) std::ranges::replace(text, ',', ' ');
  return ' ';
}

/// Lines may differ in length, so they make no `Table`. A header that names a model and a sample chooses those two
/// columns, as in NIST's `modelid segmentid side`.
inline std::vector<TextRecord> enrolment_lines(const InputFile& file, std::string& text,
                                               std::span<const KeyView> keys) {
  RecordScanner scanner(text, settle_enrolment_delimiter(text, keys));
  TextRecord record;
  std::vector<TextRecord> lines;
  while (scanner.next(record)) {
    check_record_width(file, record);
    while (record.width() > 1 && record.cells.back().text.empty()) record.cells.pop_back();
    if (record.width() < 2 || record.filled() < record.width())
      file.fail_at(record.line, "this is neither 'sample model' nor 'model sample sample ...'",
                   cure("correct or remove it"));
    lines.push_back(record);
  }
  if (lines.empty()) file.fail("it is empty", cure("check the export"));
  const auto is_heading = [&](std::string_view name) {
    const bool is_usual = is_label_name(name) || is_key_name(name) || names_enrolled_side(name) ||
                          names_tested_side(name) || is_one_of(name, {"model", "spk"});
    return is_usual && !is_among_keys(name, keys);
  };
  const auto place_of = [&](bool (*is_named)(std::string_view)) {
    return std::ranges::find_if(lines[0].cells, is_named, &RecordCell::text) - lines[0].cells.begin();
  };
  const Index model = place_of(names_enrolled_side), sample = place_of(names_tested_side), width = lines[0].width();
  for (TextRecord& line : lines)
    if (std::max(model, sample) < width && line.width() == width) line.cells = {line.cells[model], line.cells[sample]};
  if (lines.size() > 1 && lines[0].count(is_heading) == lines[0].width()) lines.erase(lines.begin());
  return lines;
}

/// Whether each line is `sample model`, and not `model sample ...`.
inline bool lists_samples_first(const InputFile& file, std::span<const TextRecord> lines,
                                std::span<const KeyView> keys) {
  if (std::ranges::any_of(lines, [](const TextRecord& line) { return line.width() > 2; })) return false;

  std::array<Index, 2> distinct{}, known{};
  for (const int side : {0, 1}) {
    const auto key_at = [&](Index k) { return lines[k].cells[side].text; };
    const ListedKeys column(std::ssize(lines), key_at, {});
    distinct[side] = column.size();
    known[side] = distinct[side] - column.best_join(keys).first.unmatched;
  }
  const bool both_are_keys = known == distinct;
  const auto is_mirror = [](const TextRecord& line) { return line.cells[0].text == line.cells[1].text; };
  if (both_are_keys && !std::ranges::all_of(lines, is_mirror))
    file.fail("both its columns hold keys of samples, so either could name the models",
              cure("give the models other names"));
  return known[0] >= known[1];
}

inline Enrolment read_enrolment_file(const InputFile& file, std::span<const KeyView> keys) {
  std::string text = file.text();
  const std::vector<TextRecord> lines = enrolment_lines(file, text, keys);
  const bool samples_first = lists_samples_first(file, lines, keys);
  Enrolment enrolment{{}, {}, {.role = "enrolment", .path = file.path.string(), .rows = std::ssize(lines)}};
  enrolment.input.format =
      samples_first ? "a sample and its model on each line" : "a model and its samples on each line";
  std::vector<std::string_view> samples;
  std::vector<Index> line_numbers;
  for (const TextRecord& line : lines)
    for (const RecordCell& sample : std::span(line.cells).subspan(samples_first ? 0 : 1, line.width() - 1)) {
      enrolment.models.emplace_back(line.cells[samples_first ? 1 : 0].text);
      samples.push_back(sample.text);
      line_numbers.push_back(line.line);
    }
  const auto key_at = [&](Index entry) { return samples[entry]; };
  const auto line_at = [&](Index entry) { return line_numbers[entry]; };
  const ListedRows listed = ListedKeys(std::ssize(samples), key_at, line_at).rows_in(keys, file, "embedding");
  enrolment.rows.assign(listed.rows.begin(), listed.rows.end());
  enrolment.input.joined_by = listed.joined_by;
  const std::vector<KeyCode> models =
      KeyCodes().codes_of(std::ssize(samples), [&](Index entry) { return std::string_view(enrolment.models[entry]); });
  const std::vector<KeyCode> entries = combined_codes(models, listed.rows);
  for (Index entry = 0; entry < std::ssize(entries); ++entry)
    if (entries[entry] != entry)
      file.fail_at(line_numbers[entry], "the model ", excerpt(enrolment.models[entry]), " is given one sample twice",
                   cure("remove one"));
  return enrolment;
}

/// Each template's label. `plural` names labels that must agree within a template; others are "" where they differ.
inline std::vector<std::string> labels_of_templates(const InputFile& file, std::span<const std::string> labels,
                                                    std::span<const int> pooled_into,
                                                    std::span<const std::string> names, std::string_view plural = {}) {
  std::vector<std::string> pooled(labels.empty() ? 0 : names.size());
  std::vector<bool> is_mixed(pooled.size());
  for (Index row = 0; row < std::ssize(labels); ++row) {
    const int code = pooled_into[row];
    if (pooled[code].empty()) pooled[code] = labels[row];
    if (labels[row].empty() || labels[row] == pooled[code]) continue;
    if (!plural.empty())
      file.fail("the template ", excerpt(names[code]), " has two ", plural, ", ", excerpt(pooled[code]), " and ",
                excerpt(labels[row]), cure("correct the labels"), cure("split the template"));
    is_mixed[code] = true;
  }
  for (Index code = 0; code < std::ssize(pooled); ++code)
    if (is_mixed[code]) pooled[code].clear();
  return pooled;
}

/// `file` is the one that says what the templates are. This and its callers are templates so that only a program that
/// pools compiles the pooling.
Embeddings pooled_embeddings(const InputFile& file, const std::same_as<Embeddings> auto& data,
                             const TemplateOptions& options) {
  Embeddings pooled{.feature_names = data.feature_names, .inputs = data.inputs};
  const std::vector<int> media = encode_labels(data.media).codes;
  std::vector<int> pooled_into;
  const auto pool = [&](const auto& rows) {
    auto result = pool_templates(rows, data.templates,
                                 {.media = media, .weights = data.weights, .unit_length = options.unit_length});
    pooled.vectors = SharedRows(std::move(result.rows));
    pooled.templates = std::move(result.templates);
    pooled_into = std::move(result.pooled_into);
  };
  std::visit(pool, data.vectors);
  check_unchanged(data.vectors);
  pooled.keys = pooled.templates;
  pooled.row_keys = {.name = "template", .kind = KeyKind::stated, .others = {}};
  pooled.identities = labels_of_templates(file, data.identities, pooled_into, pooled.keys, "identities");
  pooled.groups = labels_of_templates(file, data.groups, pooled_into, pooled.keys, "groups");
  pooled.sessions = labels_of_templates(file, data.sessions, pooled_into, pooled.keys);
  return pooled;
}

inline std::string how_pooled(Index count, std::string_view noun, const TemplateOptions& options) {
  return concatenate(", pooled", options.unit_length ? " at unit length" : "", " into ", count, " ", noun);
}

}  // namespace detail

/// One row for each of `data.templates`, pooled as `pool_templates` does with any `media` and `weights` of `data`. The
/// templates' names are the keys of the result, so a list of pairs may name them. A template keeps a session only if
/// its rows have no other.
/// @throws std::invalid_argument naming a template that has two identities or two groups, or that pools to zero.
[[nodiscard]] Embeddings pool_embeddings(const std::same_as<Embeddings> auto& data,
                                         const TemplateOptions& options = {}) {
  const detail::InputFile file{"pool_embeddings", data.inputs.empty() ? "embeddings" : data.inputs.back().path};
  Embeddings pooled = detail::pooled_embeddings(file, data, options);
  detail::own_record(pooled).format += detail::how_pooled(pooled.rows(), "templates", options);
  return pooled;
}

/// The rows of `samples`, followed by one for each model that the file enrols: the pooled rows of its samples. The file
/// is Kaldi's utt2spk (`sample model`) or spk2utt (`model sample sample ...`). Given the result, `read_pair_list` looks
/// up one side of each trial among the models, and the other among the samples.
/// @throws std::invalid_argument naming the line of an unknown sample, or a model as `pool_embeddings` does.
template <std::same_as<Embeddings> Samples>
[[nodiscard]] Embeddings with_enrolled_models(const Samples& samples, const std::filesystem::path& path,
                                              const TemplateOptions& options = {}) {
  const detail::InputFile file{"with_enrolled_models", path};
  const std::vector<detail::KeyView> keys = detail::key_views(samples);
  detail::Enrolment enrolment = detail::read_enrolment_file(file, keys);
  Samples enrolled = samples;
  enrolled.keep_rows(enrolment.rows);
  enrolled.templates = enrolment.models;
  Embeddings models = detail::pooled_embeddings(file, enrolled, options);

  Embeddings all = samples;
  all.vectors = detail::stacked_rows(std::array{samples.vectors, models.vectors});
  check_unchanged(samples.vectors);
  for (const auto field : {&Embeddings::identities, &Embeddings::groups, &Embeddings::sessions})
    detail::move_to_end(all.*field, models.*field);
  if (!all.keys.empty()) all.keys.insert(all.keys.end(), models.keys.begin(), models.keys.end());
  for (detail::KeyColumn& column : all.row_keys.others)
    column.keys.insert(column.keys.end(), models.keys.begin(), models.keys.end());
  all.row_keys.models = models.rows();
  const std::vector<int> model_of = encode_labels(enrolment.models).codes;
  for (Index entry = 0; entry < std::ssize(model_of); ++entry)
    all.row_keys.enrolled.emplace_back(enrolment.rows[entry], samples.rows() + model_of[entry]);
  std::ranges::sort(all.row_keys.enrolled);
  all.templates = all.media = {};
  all.weights = {};
  enrolment.input.format += detail::how_pooled(models.rows(), "models", options);
  all.inputs.push_back(std::move(enrolment.input));
  return all;
}

}  // namespace pairrank
