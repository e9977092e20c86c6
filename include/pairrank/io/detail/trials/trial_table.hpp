#pragma once
// Tables whose rows are trials: keys, and a label or a score or both.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/table_layout.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/score_options.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

inline Diagnostic failed_score_cures() {
  return {.cures = {phrase("remove it"), phrase("ask for failed comparisons to be skipped")}};
}

/// NaN only if the comparison failed and may be skipped.
inline double score_in(const Table& table, Index row, Index column, FailedScores failed) {
  const double score = table.cell(row, column) == "None" ? NAN : table.number(row, column, MissingValues::as_nan);
  if (std::isnan(score) && failed == FailedScores::refuse)
    table.reject_cell(row, column, "is a failed comparison (NaN)", failed_score_cures());
  return score;
}

/// The column that the caller chose, or else the one that the header calls a score.
inline std::optional<Index> find_named_score(const Table& table, const std::string& chosen) {
  if (!chosen.empty()) return table.column(chosen);
  return table.find_any_column({"score", "scores", "distance", "similarity", "llr", "sasv-score", "cm-score"});
}

inline bool is_bare_integer(std::string_view text) { return all_digits(without_sign(text)); }

inline bool starts_with_column_numbers(const TableTop& top) {
  if (top.records.size() < 2 || top.records[0].width() != top.width) return false;
  for (Index column = 0; column < top.width; ++column)
    if (top.records[0].cells[column].text != std::to_string(column)) return false;
  return true;
}

[[noreturn]] inline void refuse_bare_zero(const InputFile& file, Index line) {
  file.fail_at(line, "this may be data, or the header that pandas writes, which counts from a bare 0",
               cure("set ", option("header"), " to absent or present"));
}

/// pandas heads unnamed columns 0, 1, ..., which over one or two columns could as well be data. It writes a real zero
/// as 0.0, so the line is a header if it has the only bare integer of some column. Above integers nothing tells, unless
/// the line has spaces, which pandas would not write; if it `holds_scores`, it is then refused.
inline TableHeader judge_numbered_header(const InputFile& file, std::string_view text, const TableTop& top,
                                         bool holds_scores) {
  if (!starts_with_column_numbers(top)) return TableHeader::detect;
  const auto has_no_bare_integer = [](std::string_view cell) { return !is_bare_integer(cell); };
  for (Index column = 0; column < top.width; ++column)
    if (top.all_below(1, column, has_no_bare_integer) && !top.all_below(1, column, marks_missing))
      return TableHeader::present;
  if (top.width > 2) return TableHeader::detect;
  const bool has_spaces = text.starts_with(' ') || text.starts_with("0 ");
  if (holds_scores && !has_spaces && !top.has_fraction_below(1)) refuse_bare_zero(file, top.records[0].line);
  return TableHeader::absent;
}

/// True for a genuine trial, false for an impostor or a spoof, nothing if `text` is no such label.
inline std::optional<bool> trial_label(std::string_view text) {
  for (const std::string_view word : {"1", "0", "-1"})
    if (text == word) return word == "1";
  if (is_one_of(text, {"target", "tgt", "genuine", "true", "same", "yes", "match", "mated", "bonafide", "bona-fide"}))
    return true;
  if (is_one_of(text, {"nontarget", "non-target", "imp", "impostor", "imposter", "false", "different", "no", "nonmatch",
                       "non-match", "nonmated", "non-mated", "spoof"}))
    return false;
  const std::optional<double> value = parse_number(text);
  if (value == 1.0 || value == 0.0 || value == -1.0) return value == 1.0;
  return std::nullopt;
}

inline bool is_trial_label(std::string_view text) { return trial_label(text).has_value(); }

inline bool is_label_word(std::string_view text) { return is_trial_label(text) && !parse_number(text); }

/// Whether a column answers a question such as is_different, so that 1 or true marks an impostor.
inline bool marks_impostors(const Table& table, Index column) {
  std::string name = table.names()[column];
  std::ranges::transform(name, name.begin(), folded);
  std::erase(name, '_');
  if (name.starts_with("is")) name.erase(0, 2);
  const bool is_negative = is_one_of(name, {"diff", "different", "dissimilar", "notsame", "impostor", "imposter",
                                            "nontarget", "mismatch", "nonmatch", "nonmated", "negative"});
  const std::string_view first = table.cell(0, column);
  return is_negative && (looks_numeric(first) || is_one_of(first, {"true", "false", "yes", "no"}));
}

inline std::string label_role(const Table& table, Index column) {
  return marks_impostors(table, column) ? "label, true for an impostor" : "label";
}

struct TrialLabels {
  std::vector<bool> genuine{};
  /// Marks the spoofs in a list that has impostors too, where they are neither class. Otherwise it is empty.
  std::vector<bool> attack{};
};

/// A column has few spellings, so each is looked up once.
inline TrialLabels read_trial_labels(const Table& table, Index column) {
  const auto is_spoof = [](std::string_view text) { return same_name(text, "spoof"); };
  TrialLabels labels{.genuine = std::vector<bool>(table.rows())};
  KeyCodes spellings;
  std::vector<bool> means_genuine;
  bool has_zero = false, has_minus_one = false, has_impostors = false;
  for (Index row = 0; row < table.rows(); ++row) {
    const std::string_view text = table.cell(row, column);
    const KeyCode code = spellings.code_of(text);
    if (code == means_genuine.size()) {
      const std::optional<bool> label = trial_label(text);
      if (!label)
        table.reject_cell(row, column, "is not a trial label",
                          cure("write 1 or target for a genuine trial, and 0, -1 or nontarget for an impostor"),
                          cure("check the format"));
      has_zero |= parse_number(text) == 0.0;
      has_minus_one |= parse_number(text) == -1.0;
      if (has_zero && has_minus_one)
        table.reject_cell(row, column, "is a third label among 1, 0 and -1", cure("keep two of them"));
      has_impostors |= !*label && !is_spoof(text);
      means_genuine.push_back(*label != marks_impostors(table, column));
    }
    labels.genuine[row] = bool(means_genuine[code]);
  }
  if (has_impostors && std::ranges::any_of(spellings.keys(), is_spoof))
    for (const std::string_view text : table.cells(column)) labels.attack.push_back(is_spoof(text));
  return labels;
}

inline std::optional<Index> find_label_column(const Table& table) {
  return table.find_any_column({"label", "same", "is_same", "issame", "genuine", "is_genuine", "targettype",
                                "asv-label", "cm-label", "target", "key"});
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
  const auto has_failed = [](std::string_view text) { return !text.empty() && marks_failure(text); };
  const bool lacks_last_cell = first->filled() == top.width - 1 && first->cells.back().text.empty();
  if (first->count(is_label_word) > 0 || first->count(has_failed) > 0 || lacks_last_cell) return TableHeader::absent;
  const auto has_value = [](const TextRecord& record) {
    return record.count(is_label_word) + record.count(looks_numeric) > 0;
  };
  const bool values_follow = 2 * std::ranges::count_if(below, has_value) > std::ssize(below);
  return values_follow ? TableHeader::detect : TableHeader::absent;
}

inline Table read_trial_table(const InputFile& file, std::string text, TableOptions options, bool holds_scores) {
  for (const char* const name :
       {"label", "score", "is_same", "issame", "row_a", "llr", "targettype", "cm-label", "cm-score", "decision"})
    options.expected_names.emplace_back(name);
  const TableTop top = split_top(text, options);
  if (options.header == TableHeader::detect && !has_expected_name(top, options)) {
    options.header = judge_numbered_header(file, text, top, holds_scores);
    if (options.header == TableHeader::detect) options.header = judge_first_trial(top);
  }
  return {file, std::move(text), options};
}

/// What the columns of a table of trials hold.
struct TrialLayout {
  std::optional<Index> score{};
  std::optional<Index> label{};
  std::vector<Index> identities{};  ///< The claimed and the real one, which can stand in for a label.
  std::vector<Index> keys{};        ///< Together they name the trial. Of two sides, the enrolled one is first.
  std::vector<Index> probe{};       ///< Together they name the probe.
  std::optional<Index> attack{};    ///< Filled in for a presentation attack.
  bool keys_differ = false;         ///< Whether two rows with the same keys are a fault.

  [[nodiscard]] bool has_labels() const { return label || !identities.empty(); }
};

struct CodedKeys {
  KeyCodes distinct;
  std::vector<KeyCode> codes;  ///< For each row.
};

/// One file of trials, as it has been understood so far.
struct TrialTable {
  TrialTable(InputFile source, std::string text, std::string role, const TableOptions& options)
      : file(std::move(source)),
        input{.role = std::move(role)},
        table(read_trial_table(file, std::move(text), options, input.role == "scores")) {}

  [[nodiscard]] std::string name_of(Index row) const {
    std::string name;
    for (const Index column : layout.keys) name += (name.empty() ? "" : " ") + excerpt(table.cell(row, column));
    return name;
  }

  /// Each column is coded once, however many checks and joins need it.
  const CodedKeys& coded(Index column) {
    CodedKeys& keys = coded_columns[column];
    if (keys.codes.empty())
      keys.codes = keys.distinct.codes_of(table.rows(), [&](Index row) { return table.cell(row, column); });
    return keys;
  }

  /// One code for each combination of these columns' cells.
  std::vector<KeyCode> codes_of(std::span<const Index> columns) {
    std::vector<KeyCode> codes;
    for (const Index column : columns) codes = combined_codes(codes, coded(column).codes);
    return codes;
  }

  void note_use(Index column, const std::string& role) {
    const std::string& name = table.names()[column];
    if (std::ranges::count(input.used, name, &ColumnNote::name) == 0) input.used.push_back({name, role});
  }

  /// Call it once, when the reading is over.
  [[nodiscard]] InputRecord finish_record() {
    if (layout.score) note_use(*layout.score, "score");
    if (layout.label) note_use(*layout.label, label_role(table, *layout.label));
    for (const Index column : layout.identities) note_use(column, "identity");
    for (const Index column : layout.keys) note_use(column, "key");
    for (const Index column : layout.probe) note_use(column, "probe");
    if (layout.attack) note_use(*layout.attack, "attack");
    InputRecord whole = table.input_record(input.role, input.used);
    whole.joined_by = input.joined_by;
    return whole;
  }

  InputFile file;
  InputRecord input;
  Table table;
  TrialLayout layout;
  std::map<Index, CodedKeys> coded_columns;
};

}  // namespace pairrank::detail
