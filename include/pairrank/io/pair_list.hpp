#pragma once

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_columns.hpp>
#include <pairrank/io/detail/key_rows.hpp>
#include <pairrank/io/detail/lfw_pairs.hpp>
#include <pairrank/io/detail/pair_columns.hpp>
#include <pairrank/io/detail/pair_doubts.hpp>
#include <pairrank/io/detail/pair_ids.hpp>
#include <pairrank/io/detail/score_table.hpp>
#include <pairrank/io/detail/trial_labels.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {

/// Chosen pairs of rows of embeddings.
struct PairList {
  std::vector<RowPair> pairs{};
  std::vector<bool> genuine{};
  std::vector<int> folds{};           ///< Numbered from 0; empty if the file has none.
  std::vector<InputRecord> inputs{};  ///< How the list was read, and what is doubtful in it.
};

/// What the numbers in a list of pairs are: rows from 0, or keys such as a template's id.
enum class PairIds { detect, rows, keys };

struct PairListOptions {
  PairIds pair_ids = PairIds::detect;  ///< If both readings fit the whole list, one is chosen, with a warning.
};

namespace detail {

/// Completes a list that has its labels, and questions it. Returns the pairs that it has twice over.
FaultyPairs settle_pairs(const InputFile& file, FoundPairs found, const ListedSamples& samples, auto&& line_of,
                         PairList& list) {
  list.pairs = std::move(found.pairs);
  const PairFaults faults = find_pair_faults(list.pairs, list.genuine, list.folds, samples.rows);
  std::vector<std::string> doubts = pair_doubts(faults, line_of);
  if (!found.doubt.empty()) doubts.insert(doubts.begin(), found.doubt);
  // Where no identity repeats, the labels only name the rows.
  if (const Index count = contradicted_by_identities(list.pairs, list.genuine, samples.identities);
      count > 0 && repeated_key(samples.identities))
    doubts.push_back(concatenate("the identities of the embeddings contradict ", count, " of its ", list.pairs.size(),
                                 " labels, and the list is believed; check that it names the right rows (`pair_ids`)"));
  list.inputs[0].joined_by = found.joined_by;
  for (const std::string& doubt : doubts) list.inputs[0].warnings.push_back(file.path.string() + ": " + doubt);
  return faults.duplicated;
}

inline PairList read_lfw_list(const InputFile& file, std::string_view text, const ListedSamples& samples) {
  LfwPairs lfw = read_lfw_pairs(file, text);
  const auto line_of = [&](Index pair) { return lfw.lines[pair]; };
  PairList list{.genuine = std::move(lfw.genuine), .folds = std::move(lfw.folds)};
  list.inputs = {{.role = "pairs", .path = file.path.string(), .format = "LFW's pairs", .rows = std::ssize(lfw.lines)}};
  // A list in this form is a published protocol, so a repeated pair is not refused.
  settle_pairs(file, pairs_by_key(file, lfw.keys, samples.keys, line_of), samples, line_of, list);
  return list;
}

inline PairList read_pairs(const std::filesystem::path& path, const ListedSamples& samples, PairIds ids) {
  const InputFile file{"read_pair_list", path};
  std::string text = file.text();
  if (is_lfw_pair_file(text)) return read_lfw_list(file, text, samples);
  PairList list{.inputs = {{.role = "pairs"}}};
  InputRecord& input = list.inputs[0];
  const Table table = read_pair_table(file, std::move(text), samples.keys, input);
  const PairColumns columns = find_pair_columns(file, table);
  const std::vector<std::string>& names = table.names();
  input.used = {
      {names[columns.first], "one side"}, {names[columns.second], "other side"}, {names[columns.label], "label"}};
  if (columns.fold) input.used.push_back({names[*columns.fold], "fold"});
  record_table(table, input);

  list.genuine = trial_labels(table, columns.label);
  if (columns.fold) list.folds = fold_codes(table, *columns.fold);
  const SideReader finder(file, table, columns, samples);
  FoundPairs found = ids == PairIds::rows   ? finder.by_rows()
                     : ids == PairIds::keys ? finder.by_keys(samples.keys)
                                            : finder.by_either(list.genuine);
  const auto line_of = [&](Index pair) { return table.line(pair); };
  if (const FaultyPairs twice = settle_pairs(file, std::move(found), samples, line_of, list); twice.count > 0)
    file.fail_at(line_of(twice.first), "this pair is a duplicate of line ", line_of(twice.earlier), "; remove one");
  return list;
}

}  // namespace detail

/// Reads a list of pairs of these embeddings: a table of two keys or rows (from 0), a label and optionally a fold; a
/// Kaldi, VoxCeleb or IJB trial list; or LFW's pairs.txt. Keys are joined as `join_keys` does, to whichever column of
/// the embeddings or their labels has them all. Pairs of a row with itself, and pairs listed with two labels or in both
/// orders, are kept, with a warning.
/// @throws std::invalid_argument naming the line of an unknown key or row, a bad label, or a duplicated trial.
[[nodiscard]] inline PairList read_pair_list(const std::filesystem::path& path, const Embeddings& data,
                                             const PairListOptions& options = {}) {
  const bool labelled = std::ssize(data.identities) == data.rows();
  return detail::read_pairs(
      path, {data.rows(), detail::key_views(data), std::span(data.identities).first(labelled ? data.rows() : 0)},
      options.pair_ids);
}

/// As above, among `rows` embeddings whose `keys` may be empty.
[[nodiscard]] inline PairList read_pair_list(const std::filesystem::path& path, Index rows,
                                             std::span<const std::string> keys = {}) {
  return detail::read_pairs(path, {std::max(rows, std::ssize(keys)), detail::RowKeys().views(keys, rows)},
                            PairIds::detect);
}

}  // namespace pairrank
