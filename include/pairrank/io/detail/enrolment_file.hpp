#pragma once
// The samples from which each model is enrolled: Kaldi's utt2spk or spk2utt, or a table of models and samples.

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/column_names.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_columns.hpp>
#include <pairrank/io/detail/listed_keys.hpp>
#include <pairrank/io/detail/records.hpp>
#include <pairrank/io/detail/trial_table.hpp>
#include <pairrank/io/input_record.hpp>

namespace pairrank::detail {

struct Enrolment {
  std::vector<std::string> models;  ///< For each entry, its model
  std::vector<Index> rows;          ///< and its sample.
  InputRecord input;
};

/// Lines may differ in length, so they make no `Table`. The delimiter is whichever the first line has.
inline std::vector<TextRecord> enrolment_lines(const InputFile& file, std::string_view text,
                                               std::span<const KeyView> keys) {
  TextRecord record;
  if (!RecordScanner(text, kNoDelimiter).next(record)) file.fail("it is empty", cure("check the export"));
  const std::size_t mark = record.cells[0].text.find_first_of(",;");
  RecordScanner scanner(text, mark == std::string_view::npos ? ' ' : record.cells[0].text[mark]);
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
  if (lines.size() > 1 && lines[0].count(is_heading) == lines[0].width()) lines.erase(lines.begin());
  return lines;
}

/// Whether each line is `sample model`, and not `model sample ...`.
inline bool lists_samples_first(const InputFile& file, std::span<const TextRecord> lines,
                                std::span<const KeyView> keys) {
  if (std::ranges::any_of(lines, [](const TextRecord& line) { return line.width() > 2; })) return false;
  std::array<ListedKeys, 2> columns;
  std::array<Index, 2> distinct{}, known{};
  for (const int side : {0, 1}) {
    for (const TextRecord& line : lines)
      distinct[side] =
          std::max<Index>(distinct[side], columns[side].code_of(line.cells[side].text, [&] { return line.line; }) + 1);
    known[side] = distinct[side] - columns[side].best_join(keys).first.unmatched;
  }
  const bool both_are_keys = known == distinct;
  const auto is_mirror = [](const TextRecord& line) { return line.cells[0].text == line.cells[1].text; };
  if (both_are_keys && !std::ranges::all_of(lines, is_mirror))
    file.fail("both its columns hold keys of samples, so either could name the models",
              cure("give the models other names"));
  return known[0] >= known[1];
}

inline Enrolment read_enrolment_file(const InputFile& file, std::span<const KeyView> keys) {
  const std::string text = file.text();
  const std::vector<TextRecord> lines = enrolment_lines(file, text, keys);
  const bool samples_first = lists_samples_first(file, lines, keys);
  Enrolment enrolment{{}, {}, {.role = "enrolment", .path = file.path.string(), .rows = std::ssize(lines)}};
  enrolment.input.format =
      samples_first ? "a sample and its model on each line" : "a model and its samples on each line";
  ListedKeys samples;
  std::vector<Index> line_numbers;
  for (const TextRecord& line : lines)
    for (const RecordCell& sample : std::span(line.cells).subspan(samples_first ? 0 : 1, line.width() - 1)) {
      enrolment.models.emplace_back(line.cells[samples_first ? 1 : 0].text);
      enrolment.rows.push_back(samples.code_of(sample.text, [&] { return line.line; }));
      line_numbers.push_back(line.line);
    }
  const KeyJoin join = samples.rows_in(keys, file, "embedding");
  enrolment.input.joined_by = join.joined_by;
  std::set<std::pair<std::string_view, Index>> seen;
  for (Index entry = 0; entry < std::ssize(enrolment.rows); ++entry) {
    enrolment.rows[entry] = join.rows[enrolment.rows[entry]];
    if (!seen.emplace(enrolment.models[entry], enrolment.rows[entry]).second)
      file.fail_at(line_numbers[entry], "the model ", excerpt(enrolment.models[entry]), " is given one sample twice",
                   cure("remove one"));
  }
  return enrolment;
}

}  // namespace pairrank::detail
