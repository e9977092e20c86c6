#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <pairrank/io/table.hpp>

#include "app/checks/identities.hpp"
#include "app/inputs/group_table.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

constexpr Index kUnlistedPerson = -1;

/// For each identity, its row of the table by the names in `column`.
std::vector<Index> rows_of_people(const Table& table, Index column, const std::vector<std::string>& identities) {
  std::unordered_map<std::string, Index> row_of;
  for (Index row = 0; row < table.rows(); ++row) row_of.emplace(plain_label(table.cell(row, column)), row);
  std::vector<Index> rows;
  rows.reserve(identities.size());
  for (const std::string& identity : identities) {
    const auto found = row_of.find(plain_label(identity));
    rows.push_back(found == row_of.end() ? kUnlistedPerson : found->second);
  }
  return rows;
}

/// The one that is named as the identities' own column is, or else the only one that has the most of them.
Index column_of_people(const Table& table, const std::vector<Index>& groups, const Embeddings& data,
                       const Reading& reading) {
  if (const auto named = table.find_column(reading.identity.empty() ? "identity" : reading.identity);
      named && table.has_header())
    return *named;
  std::vector<Index> best;
  Index fewest_lacking = data.rows();
  for (const Index column : table.data_columns()) {
    if (std::ranges::count(groups, column) > 0) continue;
    const Index lacking = std::ranges::count(rows_of_people(table, column, data.identities), kUnlistedPerson);
    if (lacking < fewest_lacking) best.clear();
    fewest_lacking = std::min(fewest_lacking, lacking);
    if (lacking == fewest_lacking && lacking < data.rows()) best.push_back(column);
  }
  if (best.size() != 1)
    refuse(in_file(reading.group_table), best.size(), " of its columns hold identities such as ",
           excerpt(data.identities[0]), cure("give it one such column"), cure("name that column identity"));
  return best[0];
}

/// Each row's label in the column `name`. `role` is what that is.
std::vector<std::string> looked_up(const Table& table, Index people, const Embeddings& data, const std::string& name,
                                   const char* role) {
  const std::vector<std::string> listed = table.labels(table.columns_named(name), MissingLabels::as_empty);
  const std::vector<Index> first_rows = rows_of_people(table, people, table.labels(people, MissingLabels::as_empty));
  for (Index row = 0; row < table.rows(); ++row)
    if (first_rows[row] != kUnlistedPerson && listed[first_rows[row]] != listed[row])
      table.reject_cell(row, people, "has another ", role, " on an earlier line", cure("give each identity one row"));
  std::vector<std::string> labels;
  for (const Index row : rows_of_people(table, people, data.identities)) {
    const std::string& identity = data.identities[labels.size()];
    if (row == kUnlistedPerson && !marks_nobody(identity))
      refuse(in_file(table.path().string()), "it has no row for the identity ", excerpt(identity),
             cure("add one, whose group may be empty"));
    labels.push_back(row == kUnlistedPerson ? "" : listed[row]);
  }
  return labels;
}

}  // namespace

void look_up_groups(Embeddings& data, const Reading& reading) {
  const std::string& first = reading.group.empty() ? reading.stratum : reading.group;
  if (first.empty() || data.identities.empty())
    refuse(option("group_table"), " needs identities, and ", option("group"), " to name its column");
  const Table table = read_table(
      reading.group_table, {.header = TableHeader::if_expected, .expected_names = {first.substr(0, first.find(','))}});
  std::vector<Index> columns;
  std::vector<ColumnNote> used;
  for (const auto& [name, role] : {std::pair(reading.group, "group"), std::pair(reading.stratum, "stratum")})
    for (const Index column : name.empty() ? std::vector<Index>() : table.columns_named(name))
      used.push_back({table.names()[columns.emplace_back(column)], role});
  const Index people = column_of_people(table, columns, data, reading);
  if (!reading.group.empty()) data.groups = looked_up(table, people, data, reading.group, "group");
  if (!reading.stratum.empty()) data.strata = looked_up(table, people, data, reading.stratum, "stratum");
  unify_labels({&data.groups}, "groups", spelling_named(reading.spelling));
  unify_labels({&data.strata}, "strata", spelling_named(reading.spelling));
  used.insert(used.begin(), {table.names()[people], "identity"});
  data.inputs.emplace_back(table.input_record("groups", used)).joined_by = "identity";
}

}  // namespace pairrank::app
