#include <algorithm>
#include <cmath>
#include <utility>

#include <pairrank/tables/groups.hpp>
#include <pairrank/weighting/shares.hpp>
#include <pairrank/weighting/weights.hpp>

#include "app/checks/rates.hpp"
#include "app/inputs/tables.hpp"

namespace pairrank::app {
namespace {

std::vector<double> weight_column(const Table& table, const std::string& name) {
  const Index column = table.column(name);
  std::vector<double> weights(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    weights[row] = table.number(row, column);
    if (weights[row] < 0 || std::isinf(weights[row]))
      table.reject_cell(row, column, "is no weight", cure("give a finite number of 0 or more"));
  }
  return weights;
}

/// From a row for each key, with its share in the last of `columns`. A header is optional.
template <class Key>
Shares<Key> listed_shares(const Table& table, Index columns, const auto& key_at) {
  if (table.columns() != columns)
    refuse("it has ", table.columns(), " columns", cure("give a name and a share on each line"));
  // Were such a first line a damaged share, the others would not sum to 1.
  const bool has_header = table.cell(0, columns - 1).find_first_not_of("0123456789.,+-eE") != std::string::npos;
  Shares<Key> shares;
  for (Index row = has_header ? 1 : 0; row < table.rows(); ++row)
    if (!shares.emplace(key_at(row), table.number(row, columns - 1)).second)
      table.reject_cell(row, 0, "is listed again", cure("keep one line for it"));
  return shares;
}

RowWeights weights_from_shares(const Weighting& weighting, const Table& table, const std::string& label) {
  const std::string& stratum = weighting.stratum;
  const std::vector<std::string> keys = table.labels(table.column(stratum.empty() ? label : stratum));
  if (weighting.target_shares == "uniform") return {stratum_weights(keys, uniform_shares(keys))};
  const Table listed = read_table(weighting.target_shares, {.header = TableHeader::absent});
  InputRecord record = listed.input_record("shares");
  return naming_file(weighting.target_shares, [&]() -> RowWeights {
    if (stratum.empty() || listed.columns() != 3) {
      record.joined_by = stratum.empty() ? "class" : stratum;
      const auto shares = listed_shares<std::string>(listed, 2, [&](Index row) { return listed.cell(row, 0); });
      return {stratum.empty() ? class_weights(keys, shares) : stratum_weights(keys, shares), {record}};
    }
    if (label.empty())
      refuse("it has shares by class and stratum, and with ", option("places"), " the rows have no class");
    record.joined_by = "class and " + stratum;
    using Key = std::pair<std::string, std::string>;
    const auto key_at = [&](Index row) { return Key(listed.cell(row, 0), listed.cell(row, 1)); };
    const std::vector<std::string> labels = table.labels(table.column(label));
    return {class_stratum_weights(labels, keys, listed_shares<Key>(listed, 3, key_at)), {record}};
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
  TableGroups groups = grouped_labels_in(table, {file.label, file.positive, file.group, file.group_values, range});
  std::vector<ColumnNote> used{{file.label, "label"}, {file.group, "group"}};
  std::vector<double> weights;
  if (!file.weight.empty()) {
    used.push_back({file.weight, "weight"});
    weights = weight_column(table, file.weight);
  }
  return {std::move(table), std::move(groups.labels), std::move(weights), std::move(used), std::move(groups.notes)};
}

RowWeights row_weights(const Weighting& weighting, const Table& table, const std::string& label) {
  if (weighting.ceiling && !weighting.given())
    refuse(option("ceiling"), " has no weights to cap",
           cure("add ", option("target_shares"), " or ", option("weight")));
  RowWeights weights{std::vector(table.rows(), 1.0)};
  if (!weighting.target_shares.empty()) weights = weights_from_shares(weighting, table, label);
  std::vector<double>& values = weights.values;
  if (!weighting.weight.empty()) values = weight_column(table, weighting.weight);
  if (const auto unused = std::ranges::find(values, 0.0); unused != values.end())
    weights.warnings.emplace_back(std::ranges::count(values, 0.0), " of the ", values.size(),
                                  " rows have weight 0 and are left out, such as line ",
                                  table.line(unused - values.begin()));
  if (weighting.ceiling) values = clip_weights(values, *weighting.ceiling);
  return weights;
}

InputRecord record_of(const Table& table, const TableEncoder& encoder, std::vector<ColumnNote> used) {
  InputRecord record = table.input_record("table");
  std::vector<bool> is_read(table.columns());
  for (const ColumnNote& column : used) is_read[table.column(column.name)] = true;
  record.used = std::move(used);
  for (const ColumnCoding& coding : encoder.columns()) {
    is_read[table.column(coding.name)] = true;
    record.features.push_back(coding.name);
    if (coding.dates) record.used.push_back({coding.name, "dates, as days"});
  }
  for (Index column = 0; column < table.columns(); ++column) {
    if (is_read[column]) continue;
    const std::string& name = table.names()[column];
    record.left_out.push_back({name.empty() ? std::to_string(column + 1) : name, "the model does not use it"});
  }
  return record;
}

}  // namespace pairrank::app
