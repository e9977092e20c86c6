// The pairs, rows and identities that may be mislabelled.

#include <utility>

#include "app/append.hpp"
#include "app/render/parts.hpp"

namespace pairrank::app {
namespace {

/// The second of a pair is in the gallery, if there is one.
const RowNames& second_rows(const Worst& worst) { return worst.gallery ? *worst.gallery : worst.rows; }

bool has_keys(const Worst& worst) { return !worst.rows.keys.empty() && !second_rows(worst).keys.empty(); }

std::vector<std::string> names_of_pair(const ScoredPair& pair, const Worst& worst,
                                       std::vector<std::string> RowNames::* kind) {
  return {(worst.rows.*kind)[pair.first], (second_rows(worst).*kind)[pair.second]};
}

ReportTable pair_table(std::string caption, const std::vector<ScoredPair>& pairs, const Worst& worst) {
  ReportTable table{std::move(caption), {"score", "row", "row", "identity", "identity"}};
  if (has_keys(worst)) table.header.insert(table.header.end(), 2, "key");
  for (const ScoredPair& pair : pairs) {
    table.rows.push_back({score_text(pair.score), std::to_string(pair.first), std::to_string(pair.second)});
    append(table.rows.back(), names_of_pair(pair, worst, &RowNames::identities));
    if (has_keys(worst)) append(table.rows.back(), names_of_pair(pair, worst, &RowNames::keys));
  }
  return table;
}

Json pairs_json(const std::vector<ScoredPair>& pairs, const Worst& worst) {
  Json list = Json::array();
  for (const ScoredPair& pair : pairs) {
    list.push_back({{"rows", {pair.first, pair.second}},
                    {"score", json_number(pair.score)},
                    {"identities", names_of_pair(pair, worst, &RowNames::identities)}});
    if (has_keys(worst)) list.back()["keys"] = names_of_pair(pair, worst, &RowNames::keys);
  }
  return list;
}

}  // namespace

Part worst_pairs_part(const Measurement& result) {
  if (!result.evaluated || !result.evaluated->worst) return {};
  const Evaluation& evaluation = result.evaluated->own;
  const Worst& worst = *result.evaluated->worst;
  ReportSection section{"Worst pairs",
                        {pair_table("Highest impostor pairs", evaluation.highest_impostors, worst),
                         pair_table("Lowest genuine pairs", evaluation.lowest_genuine, worst)},
                        {"Rows count from 0. Such pairs are often labelling mistakes."}};
  if (worst.gallery) section.notes.emplace_back("The first of each pair is a probe, and the second is of the gallery.");
  return {std::move(section),
          {{"highest_impostors", pairs_json(evaluation.highest_impostors, worst)},
           {"lowest_genuine", pairs_json(evaluation.lowest_genuine, worst)}}};
}

Part suspects_part(const Measurement& result) {
  if (!result.evaluated || !result.evaluated->worst || !result.evaluated->worst->suspects) return {};
  const Worst& worst = *result.evaluated->worst;
  const std::vector<std::string>& keys = worst.rows.keys;
  ReportTable table{"Rows unlike their identity",
                    {"row", "identity", "mates", "median score", "nearest stranger", "identity", "score"}};
  if (!keys.empty()) table.header.emplace_back("key");
  Json rows = Json::array();
  for (const SuspectRow& suspect : worst.suspects->rows) {
    const std::string& identity = worst.rows.identities[suspect.row];
    const std::string& stranger = second_rows(worst).identities[suspect.nearest_row];
    rows.push_back({{"row", suspect.row},
                    {"identity", identity},
                    {"mates", suspect.mates},
                    {"mate_score", json_number(suspect.mate_score)},
                    {"nearest_row", suspect.nearest_row},
                    {"nearest_identity", stranger},
                    {"nearest_score", json_number(suspect.nearest_score)}});
    table.rows.push_back({std::to_string(suspect.row), identity, count_text(suspect.mates),
                          score_text(suspect.mate_score), std::to_string(suspect.nearest_row), stranger,
                          score_text(suspect.nearest_score)});
    if (keys.empty()) continue;
    rows.back()["key"] = keys[suspect.row];
    table.rows.back().push_back(keys[suspect.row]);
  }
  std::vector<ScoredPair> alike;
  alike.reserve(worst.suspects->identities.size());
  for (const auto& [first, second, score] : worst.suspects->identities) alike.push_back({first, second, score});

  ReportSection section{"Suspect labels",
                        {std::move(table), pair_table("Identities that look like one person", alike, worst)}};
  section.notes.emplace_back("A row is ranked by its median score with its mates, the other rows of its identity.");
  section.notes.emplace_back("Two identities are ranked by the median score between them, and shown by typical rows.");
  return {std::move(section), {{"suspect_rows", rows}, {"alike_identities", pairs_json(alike, worst)}}};
}

}  // namespace pairrank::app
