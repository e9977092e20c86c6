#pragma once
// Tables whose rows are trials: keys, and a label or a score or both.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/score_table.hpp>
#include <pairrank/io/detail/table_layout.hpp>
#include <pairrank/io/detail/trial_labels.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline std::optional<Index> find_label_column(const Table& table) {
  return find_any_column(table, {"label", "same", "is_same", "issame", "genuine", "is_genuine", "targettype",
                                 "cm-label", "target", "key"});
}

inline bool names_enrolled_side(std::string_view name) {
  return is_one_of(name, {"enrol", "enroll", "enrolment", "enrollment", "enrol_id", "enroll_id", "modelid", "model_id",
                          "reference", "template", "file1", "path1", "utt1", "img1", "image1", "row_a"});
}

inline bool names_tested_side(std::string_view name) {
  return is_one_of(name, {"test", "test_id", "segmentid", "segment_id", "probe", "query", "file2", "path2", "utt2",
                          "img2", "image2", "row_b"});
}

/// Judges the first full row of a table that names neither its labels nor its scores. A row of trials may be all words,
/// which `Table` alone would take for a header.
inline TableHeader judge_first_trial(const TableTop& top) {
  const auto first = std::ranges::find(top.records, top.width, &TextRecord::width);
  if (top.width == 1 || first == top.records.end()) return TableHeader::detect;
  const std::span<const TextRecord> below(first + 1, top.records.end());
  if (first->count(looks_numeric) > 0) return TableHeader::detect;
  const auto names_sides = [](const TextRecord& record) {
    return record.count(names_enrolled_side) + record.count(names_tested_side);
  };
  if (names_sides(*first) == 2 && !below.empty() && names_sides(below[0]) == 0) return TableHeader::detect;
  const auto marks_failure = [](std::string_view text) { return !text.empty() && marks_missing(text); };
  const bool lacks_last_cell = first->filled() == top.width - 1 && first->cells.back().text.empty();
  if (first->count(is_label_word) > 0 || first->count(marks_failure) > 0 || lacks_last_cell) return TableHeader::absent;
  const auto has_value = [](const TextRecord& record) {
    return record.count(is_label_word) + record.count(looks_numeric) > 0;
  };
  const bool values_follow = 2 * std::ranges::count_if(below, has_value) > std::ssize(below);
  return values_follow ? TableHeader::detect : TableHeader::absent;
}

inline Table read_trial_table(const InputFile& file, std::string text, TableOptions options, InputRecord& input) {
  options.expected_names = {"label", "score",      "is_same",  "issame",   "row_a",
                            "llr",   "targettype", "cm-label", "cm-score", "decision"};
  const TableTop top = split_top(text, options);
  const auto has_name = [&](const TextRecord& record) { return has_expected_name(record, options); };
  if (options.header == TableHeader::detect && std::ranges::none_of(top.records, has_name)) {
    options.header = judge_numbered_header(file, top, input.warnings);
    if (options.header == TableHeader::detect) options.header = judge_first_trial(top);
  }
  return {file, std::move(text), options};
}

/// What it means that two rows have the same keys.
enum class RepeatedKeys { ordinary, doubtful, wrong };

/// What the columns of a table of trials hold.
struct TrialLayout {
  std::optional<Index> score{};
  std::optional<Index> label{};
  std::vector<Index> identities{};  ///< The claimed and the real one, which can stand in for a label.
  std::vector<Index> keys{};        ///< Together they name the trial. Of two sides, the enrolled one is first.
  std::vector<Index> probe{};       ///< Together they name the probe.
  std::optional<Index> attack{};    ///< Filled in for a presentation attack.
  RepeatedKeys repeats = RepeatedKeys::ordinary;

  [[nodiscard]] bool has_labels() const { return label || !identities.empty(); }
};

/// One file of trials, as it has been understood so far.
struct TrialTable {
  TrialTable(InputFile source, std::string text, std::string role, const TableOptions& options)
      : file(std::move(source)),
        input{.role = std::move(role)},
        table(read_trial_table(file, std::move(text), options, input)) {}

  [[nodiscard]] std::string name_of(Index row) const {
    std::string name;
    for (const Index column : layout.keys) name += (name.empty() ? "" : " ") + excerpt(table.cell(row, column));
    return name;
  }

  void warn(const auto&... parts) { input.warnings.push_back(concatenate(file.path.string(), ": ", parts...)); }

  void note_use(Index column, const std::string& role) {
    const std::string& name = table.names()[column];
    if (std::ranges::count(input.used, name, &ColumnNote::name) == 0) input.used.push_back({name, role});
  }

  /// Call it once, when the reading is over.
  [[nodiscard]] InputRecord finish_record() {
    if (layout.score) note_use(*layout.score, "score");
    if (layout.label) note_use(*layout.label, "label");
    for (const Index column : layout.identities) note_use(column, "identity");
    for (const Index column : layout.keys) note_use(column, "key");
    for (const Index column : layout.probe) note_use(column, "probe");
    if (layout.attack) note_use(*layout.attack, "attack");
    record_table(table, input);
    return input;
  }

  InputFile file;
  InputRecord input;
  Table table;
  TrialLayout layout;
};

}  // namespace pairrank::detail
