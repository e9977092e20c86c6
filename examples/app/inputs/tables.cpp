#include <algorithm>
#include <array>
#include <utility>

#include <pairrank/tables/groups.hpp>
#include <pairrank/weighting/shares.hpp>
#include <pairrank/weighting/weights.hpp>

#include "app/checks/rates.hpp"
#include "app/inputs/strata.hpp"
#include "app/inputs/tables.hpp"

namespace pairrank::app {
namespace {

RowWeights weights_from_shares(const Weighting& weighting, const Table& table, const std::string& label,
                               LabelSpelling spelling) {
  const std::string& stratum = weighting.stratum;
  const std::vector<std::string> keys =
      stratum.empty() ? labels_in(table, label, "classes", spelling) : labels_in(table, stratum, "strata", spelling);
  if (weighting.target_shares == "uniform") return {stratum_weights(keys, uniform_shares(keys))};
  const ListedShares listed(weighting.target_shares, spelling);
  const Index columns = listed.table().columns();
  InputRecord record = listed.table().input_record("shares");
  return naming_file(weighting.target_shares, [&]() -> RowWeights {
    if (columns == 2) {
      record.joined_by = stratum.empty() ? "class" : stratum;
      const Shares<std::string> shares = listed.by(listed.names(0, keys));
      return {stratum.empty() ? class_weights(keys, shares) : stratum_weights(keys, shares), {record}};
    }
    if (stratum.empty() || columns != 3)
      refuse("it has ", columns, " columns", cure("give a name and a share on each line"));
    if (label.empty())
      refuse("it has shares by class and stratum, and with ", option("places"), " the rows have no class");
    record.joined_by = "class and " + stratum;
    const std::vector<std::string> labels = labels_in(table, label, "classes", spelling);
    const std::vector<std::string> classes = listed.names(0, labels);
    std::vector<std::pair<std::string, std::string>> both;
    for (const std::string& name : listed.names(1, keys)) both.emplace_back(classes[both.size()], name);
    return {class_stratum_weights(labels, keys, listed.by(both)), {record}};
  });
}

}  // namespace

RocLevels levels_of(const GapRequest& gaps) {
  for (const double level : gaps.fpr_levels) check_level("fpr_levels", level);
  for (const double level : gaps.tpr_levels) check_level("tpr_levels", level);
  if (gaps.usual_levels && gaps.fpr_levels.empty() && gaps.tpr_levels.empty()) return {};
  return {gaps.fpr_levels, gaps.tpr_levels};
}

std::optional<Gamma> given_gamma(const GapRequest& gaps) {
  if (gaps.gamma.empty()) return std::nullopt;
  Gamma gamma;
  if (gaps.gamma.size() != gamma.weights.size())
    refuse(option("gamma"), " takes five numbers, and ", gaps.gamma.size(), " were given");
  std::ranges::copy(gaps.gamma, gamma.weights.begin());
  return gamma;
}

std::optional<Interval> range_of(const std::vector<double>& ends, const char* name) {
  if (ends.empty()) return std::nullopt;
  if (ends.size() != 2) refuse(option(name), " takes two numbers, as LOW,HIGH");
  return Interval{ends[0], ends[1]};
}

GroupedTable read_grouped(const GroupedFile& file) {
  const std::optional<Interval> range = range_of(file.group_range, "group_range");
  Table table = read_table(file.path, {.decimal = file.decimal, .expected_names = {file.label, file.group}});
  const GroupedColumns columns{file.label, file.positive, file.group, file.group_values, range, file.spelling};
  TableGroups groups = naming_file(file.path, [&] { return grouped_labels_in(table, columns); });
  std::vector<ColumnNote> used{{file.label, "label"}};
  for (const Index column : table.find_columns(file.group)) used.push_back({table.names()[column], "group"});
  std::vector<double> weights;
  if (!file.weight.empty()) {
    used.push_back({file.weight, "weight"});
    weights = table.weights(table.column(file.weight));
  }
  return {std::move(table), std::move(groups.labels), std::move(weights), std::move(used), std::move(groups.notes)};
}

RowWeights row_weights(const Weighting& weighting, const Table& table, const std::string& label,
                       LabelSpelling spelling) {
  if (weighting.ceiling && !weighting.given())
    refuse(option("ceiling"), " has no weights to cap",
           cure("add ", option("target_shares"), " or ", option("weight")));
  RowWeights weights{std::vector(table.rows(), 1.0)};
  if (!weighting.target_shares.empty()) weights = weights_from_shares(weighting, table, label, spelling);
  std::vector<double>& values = weights.values;
  if (!weighting.weight.empty()) values = table.weights(table.column(weighting.weight));
  if (const auto unused = std::ranges::find(values, 0.0); unused != values.end())
    weights.warnings.emplace_back(std::ranges::count(values, 0.0), " of the ", values.size(),
                                  " rows have weight 0 and are left out, such as line ",
                                  table.line(unused - values.begin()));
  if (weighting.ceiling) values = clip_weights(values, *weighting.ceiling);
  return weights;
}

InputRecord record_of(const Table& table, const TableEncoder& encoder, std::vector<ColumnNote> used) {
  constexpr std::array kOrders{"", " with the day first", " with the month first"};
  InputRecord record = table.input_record("table");
  std::vector<bool> is_read(table.columns());
  for (const ColumnNote& note : used)
    for (const Index column : table.find_columns(note.name)) is_read[column] = true;
  record.used = std::move(used);
  for (const ColumnCoding& coding : encoder.columns()) {
    is_read[table.column(coding.name)] = true;
    record.features.push_back(coding.name);
    if (coding.dates)
      record.used.push_back({coding.name, concatenate("dates", kOrders.at(int(coding.date_order)), ", as days")});
    if (coding.log_odds) record.used.push_back({coding.name, "probabilities, as log odds"});
  }
  for (Index column = 0; column < table.columns(); ++column) {
    if (is_read[column]) continue;
    const std::string& name = table.names()[column];
    record.left_out.push_back({name.empty() ? std::to_string(column + 1) : name, "the model does not use it"});
  }
  return record;
}

}  // namespace pairrank::app
