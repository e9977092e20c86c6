#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/check_pairs.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/pairs/pair_columns.hpp>
#include <pairrank/io/detail/pairs/pair_ids.hpp>
#include <pairrank/io/detail/trials/trial_table.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {
namespace detail {

/// A list of pairs as it was written, kept so that its scores can be written in the same way.
struct ListLayout {
  std::shared_ptr<const Table> table{};
  char delimiter = ' ';
  std::optional<Index> label{};

  void write(std::ostream& out, std::span<const double> scores) const {
    // An earlier score gives way. Without a header to tell them apart, so does the label, as in Kaldi and VoxCeleb.
    const Index place = (table->has_header() ? table->find_column("score") : label).value_or(table->columns());
    for (Index row = table->has_header() ? -1 : 0; row < table->rows(); ++row) {
      for (Index column = 0; column < std::max(table->columns(), place + 1); ++column) {
        if (column > 0) out << delimiter;
        if (row < 0) {
          out << (column < table->columns() ? cell(table->names()[column]) : "score");
        } else {
          out << (column == place ? csv_cell(scores[row]) : cell(table->cell(row, column)));
        }
      }
      out << '\n';
    }
  }

  /// No spreadsheet opens a file with spaces between its cells, and Kaldi's tools need the keys as they are.
  [[nodiscard]] std::string cell(std::string_view text) const {
    if (delimiter != ' ') return csv_cell(text);
    const bool is_one_word = !text.empty() && text.find_first_of(" \t\r\n") == std::string_view::npos;
    const std::string quoted = is_one_word ? std::string(text) : csv_cell(text);
    return is_one_word || quoted.starts_with('"') ? quoted : '"' + quoted + '"';
  }
};

}  // namespace detail

/// Chosen pairs of rows of embeddings.
struct PairList {
  std::vector<RowPair> pairs{};
  std::vector<bool> genuine{};        ///< Empty only if a list for scoring has no labels.
  std::vector<int> folds{};           ///< Numbered from 0; empty if the file has none.
  std::vector<InputRecord> inputs{};  ///< How the list was read, and what is doubtful in it.
  detail::ListLayout layout{};
};

/// What the numbers in a list of pairs are: rows from 0, or keys such as a template's id.
enum class PairIds { detect, rows, keys };

struct PairListOptions {
  PairIds pair_ids = PairIds::detect;  ///< A list that both readings fit is refused.
  /// Whether the list is for `write_pair_scores`. It then needs no labels, and its text is kept.
  bool for_scoring = false;
  bool as_listed = false;  ///< Whether the list is believed, whatever pairs it holds.
};

namespace detail {

/// Refuses pairs that would give a wrong figure.
inline void check_listed_pairs(const InputFile& file, const FoundPairs& found, const ListedSamples& samples,
                               bool is_lfw, PairList& list) {
  PairFaults faults = find_pair_faults(found.pairs, list.genuine, list.folds, samples.rows);
  if (is_lfw) faults.duplicated = {};  // a list in LFW's form is a published protocol
  file.check(
      [&] { refuse_pair_faults(faults, [&](Index pair) { return concatenate("line ", found.line_of(pair)); }); });
  const Index contradicted = samples.contradictions(found.pairs, list.genuine);
  // Where no identity repeats, the labels only name the rows.
  if (contradicted > 0 && repeated_key(samples.identities))
    file.fail("the identities of the embeddings contradict ", contradicted, " of its ", found.pairs.size(), " labels",
              cure("check that it names the right rows and that its labels are not reversed"), as_listed_cure());
  const auto is_enrolled = [&](const CodePair& pair) {
    return std::ranges::binary_search(samples.enrolled, std::pair<Index, Index>(std::minmax(pair[0], pair[1])));
  };
  if (const Index reused = std::ranges::count_if(found.pairs, is_enrolled); reused > 0)
    file.fail(reused, " of its trials test a sample against a model that was enrolled from it, so they match too well",
              cure("remove them"), as_listed_cure());
  if (const FaultyPairs& twice = faults.mirrored; twice.count > 0)
    list.inputs[0].warnings.emplace_back(
        in_file(file.path.string()), "it lists ", twice.count, twice.count == 1 ? " pair" : " pairs",
        " twice, once in each order, first on lines ", found.line_of(twice.earlier), " and ",
        found.line_of(twice.first), cure("both are scored, so remove one unless the order matters"));
}

inline InputRecord pair_record(const Table& table, const PairColumns& columns) {
  const std::vector<std::string>& names = table.names();
  std::vector<ColumnNote> used{{names[columns.first], "one side"}, {names[columns.second], "other side"}};
  if (columns.label) used.push_back({names[*columns.label], label_role(table, *columns.label)});
  if (columns.fold) used.push_back({names[*columns.fold], "fold"});
  return table.input_record("pairs", used);
}

/// Gives the line of each row, and may outlive the table.
inline auto lines_of_rows(const Table& table) {
  const Index first = table.line(0);
  const bool are_consecutive = table.line(table.rows() - 1) == first + table.rows() - 1;
  std::vector<Index> lines(are_consecutive ? 0 : table.rows());
  for (Index row = 0; row < std::ssize(lines); ++row) lines[row] = table.line(row);
  return [first, lines = std::move(lines)](Index row) { return lines.empty() ? first + row : lines[row]; };
}

inline FoundPairs read_tabular_list(const InputFile& file, std::string text, bool is_lfw, const ListedSamples& samples,
                                    const PairListOptions& options, PairList& list) {
  TableOptions layout{.delimiter = is_lfw ? ' ' : '\0'};
  const TableTop top = split_top(text, layout);
  layout.expected_names = side_names(top, samples.keys);
  if (!is_lfw && has_disguised_header(top, samples.keys)) layout.header = TableHeader::present;
  const auto held = std::make_shared<const Table>(read_trial_table(file, std::move(text), layout, false));
  const Table& table = *held;
  const PairColumns columns = find_pair_columns(file, table, !options.for_scoring);
  list.inputs = {pair_record(table, columns)};
  if (is_lfw)
    list.inputs[0] = {.role = "pairs", .path = file.path.string(), .format = "LFW's pairs", .rows = table.rows()};
  if (options.for_scoring) list.layout = {.table = held, .delimiter = top.delimiter, .label = columns.label};
  if (columns.label) {
    auto [genuine, attack] = read_trial_labels(table, *columns.label);
    if (!attack.empty())
      table.reject_cell(std::find(attack.begin(), attack.end(), true) - attack.begin(), *columns.label,
                        "is a third class beside genuine and impostor trials", cure("keep two of them"));
    list.genuine = std::move(genuine);
  }
  if (columns.fold) list.folds = fold_codes(table, *columns.fold);
  const PairIds ids = options.pair_ids;
  const SideReader finder(file, table, columns, samples);
  FoundPairs found = ids == PairIds::rows   ? finder.by_rows()
                     : ids == PairIds::keys ? finder.by_keys(samples.keys)
                                            : finder.by_either(list.genuine);
  found.line_of = lines_of_rows(table);
  return found;  // without the text, which is most of the memory of a long list
}

inline PairList read_pairs(const std::filesystem::path& path, const ListedSamples& samples,
                           const PairListOptions& options) {
  const InputFile file{"read_pair_list", path};
  if (samples.rows > std::numeric_limits<std::uint32_t>::max())
    file.fail("a list may name at most 2^32 - 1 rows", cure("pass fewer"));
  std::string text = file.text();
  PairList list;
  const bool is_lfw = is_lfw_pair_file(text);
  if (is_lfw) text = lfw_as_trials(file, text, list.folds);
  const FoundPairs found = read_tabular_list(file, std::move(text), is_lfw, samples, options, list);
  list.inputs[0].joined_by = found.joined_by;
  if (!options.as_listed && !list.genuine.empty()) check_listed_pairs(file, found, samples, is_lfw, list);
  list.pairs.reserve(found.pairs.size());
  for (const auto [first, second] : found.pairs) list.pairs.push_back({first, second});
  return list;
}

}  // namespace detail

/// Reads a list of pairs of these embeddings: a table of two keys or rows (from 0), a label and optionally a fold; a
/// Kaldi, VoxCeleb or IJB trial list; or LFW's pairs.txt. Keys are joined as `join_keys` does, to whichever column of
/// the embeddings or their labels has them all. A pair that is listed in both orders counts twice, with a warning.
/// @throws std::invalid_argument naming the line of an unknown key or row, a bad label, or a pair that `check_pairs`
/// refuses; or if the identities contradict the labels, or a test sample is in its model.
[[nodiscard]] inline PairList read_pair_list(const std::filesystem::path& path, const Embeddings& data,
                                             const PairListOptions& options = {}) {
  detail::ListedSamples samples{.rows = data.rows(),
                                .keys = detail::key_views(data),
                                .models = data.row_keys.models,
                                .enrolled = data.row_keys.enrolled};
  if (std::ssize(data.identities) == data.rows()) samples.identities = data.identities;
  samples.are_templates = !data.templates.empty() && data.templates == data.keys;
  return detail::read_pairs(path, samples, options);
}

/// As above, among `rows` embeddings whose `keys` may be empty.
[[nodiscard]] inline PairList read_pair_list(const std::filesystem::path& path, Index rows,
                                             std::span<const std::string> keys = {}) {
  return detail::read_pairs(path, {std::max(rows, std::ssize(keys)), detail::RowKeys().views(keys, rows)}, {});
}

/// Writes a line for each pair of a list that was read `for_scoring`, atomically, in the list's own order and layout.
/// Under a header the score is one more column. Otherwise it takes the label's place, as in the score files of Kaldi
/// and VoxCeleb, or follows the two keys.
/// @throws std::invalid_argument if the list was not read so, or has another length than `scores`.
inline void write_pair_scores(const std::filesystem::path& path, const PairList& list, std::span<const double> scores) {
  if (!list.layout.table)
    reject("write_pair_scores", "the list's text was not kept", cure("read it with ", option("for_scoring")));
  detail::check_length("write_pair_scores", "scores", std::ssize(scores), "list", list.layout.table->rows());
  write_atomically(path, [&](std::ostream& out) { list.layout.write(out, scores); });
}

}  // namespace pairrank
