#pragma once
// Needs nlohmann-json.

#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/io/detail/coded_table.hpp>
#include <pairrank/io/models/table_classifier_file.hpp>

namespace pairrank {

struct TableRankings {
  LabelRankings<std::string> ranked{};
  std::vector<std::string> notes{};  ///< Those of `TableEncoder::transform`.
};

namespace detail {

inline LabelRankings<std::string> rank_coded_rows(const CodedTable& coded, std::span<const Index> rows,
                                                  const TableRanker& ranker, const RankLabelsOptions& options) {
  LabelRankings<std::string> all;
  coded.for_each_block(rows, [&](const RowMatrix<float>& features) {
    report_or_cancel(options.progress, {"rows ranked", std::ssize(all.rankings), std::ssize(rows)});
    auto block = rank_labels(features, ranker, {.top = options.top, .threads = options.threads});
    all.classes = std::move(block.classes);
    for (Ranking& ranking : block.rankings) all.rankings.push_back(std::move(ranking));
    all.cyclic.insert(all.cyclic.end(), block.cyclic.begin(), block.cyclic.end());
  });
  return all;
}

}  // namespace detail

/// Ranks the labels of each row of a table. Only a block of rows has its features in memory at any time.
/// It throws as `TableEncoder::transform` and `rank_labels` do.
[[nodiscard]] inline TableRankings rank_table(const Table& table, const TableClassifier& model,
                                              const RankLabelsOptions& options = {}) {
  const detail::CodedTable coded(table, model.encoder);
  return {detail::rank_coded_rows(coded, detail::all_rows(table.rows()), model.ranker, options), coded.notes()};
}

}  // namespace pairrank
