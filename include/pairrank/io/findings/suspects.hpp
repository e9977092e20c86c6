#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/evaluation.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/roc/suspects.hpp>

namespace pairrank {
namespace detail {

inline ReportTable suspect_row_table(nlohmann::json& list, const std::vector<SuspectRow>& suspects,
                                     const RowNames& rows, const RowNames& others) {
  ReportTable table{"Rows unlike their identity",
                    {"row", "identity", "mates", "median score", "nearest stranger", "identity", "score"}};
  if (!rows.keys.empty()) table.header.emplace_back("key");
  list = nlohmann::json::array();
  for (const SuspectRow& suspect : suspects) {
    const std::string& identity = rows.identities[suspect.row];
    const std::string& stranger = others.identities[suspect.nearest_row];
    list.push_back({{"row", suspect.row},
                    {"identity", identity},
                    {"mates", suspect.mates},
                    {"mate_score", json_number(suspect.mate_score)},
                    {"nearest_row", suspect.nearest_row},
                    {"nearest_identity", stranger},
                    {"nearest_score", json_number(suspect.nearest_score)}});
    table.rows.push_back({std::to_string(suspect.row), identity, count_text(suspect.mates),
                          score_text(suspect.mate_score), std::to_string(suspect.nearest_row), stranger,
                          score_text(suspect.nearest_score)});
    if (rows.keys.empty()) continue;
    list.back()["key"] = rows.keys[suspect.row];
    table.rows.back().push_back(rows.keys[suspect.row]);
  }
  return table;
}

}  // namespace detail

/// Adds the result of `find_suspects`. `rows` names the embeddings, or the probes if there is a `gallery`.
inline void add_suspects(Findings& findings, const Suspects& suspects, const RowNames& rows,
                         const std::optional<RowNames>& gallery = {}) {
  const RowNames others = gallery.value_or(rows);
  std::vector<ScoredPair> alike;
  alike.reserve(suspects.identities.size());
  for (const auto& [first, second, score] : suspects.identities) alike.push_back({first, second, score});
  ReportSection section{"Suspect labels"};
  section.tables.push_back(detail::suspect_row_table(findings.json["suspect_rows"], suspects.rows, rows, others));
  section.tables.push_back(detail::worst_pair_table(findings.json["alike_identities"],
                                                    "Identities that look like one person", alike, rows, others));
  section.notes.emplace_back("A row is ranked by its median score with its mates, the other rows of its identity.");
  section.notes.emplace_back("Two identities are ranked by the median score between them, and shown by typical rows.");
  findings.sections.push_back(std::move(section));
}

}  // namespace pairrank
