#include <algorithm>
#include <utility>

#include "grouped_flags.hpp"
#include "table_work.hpp"

namespace pairrank::cli {

std::optional<Interval> range_of(const std::vector<double>& ends, const std::string& flag) {
  if (ends.empty()) return std::nullopt;
  if (ends.size() != 2) refuse(flag, " takes two numbers, as LOW,HIGH");
  return Interval{ends[0], ends[1]};
}

void GroupedTableFlags::declare(Flags& flags) {
  flags.add("TABLE", path, "One row for each person or item").required().reads();
  flags.add("--label", columns.label, "Column of classes").required().form("COL");
  flags.add("--positive", columns.positive, "The label that should score high").required().form("VALUE");
  flags.add("--group", columns.group, "Column of groups; each value is one").required().form("COL");
  const Flag by_value = flags.add_repeated("--group-value", columns.group_values,
                                           "Compare the rows with this value to the rest; repeat it for several");
  by_value.form("VALUE").sets("group_values");
  flags.add_list("--group-range", range_, "Compare the rows in this range, ends included, to the rest")
      .form("LOW,HIGH")
      .excludes(by_value);
  flags.add("--weight", weight, "Column of sample weights").form("COL");
  declare_decimal(flags, decimal_);
}

GroupedTable GroupedTableFlags::read(Findings& findings) {
  columns.group_range = range_of(range_, "--group-range");
  Table table = open_table(path, {.decimal = decimal_, .expected_names = {columns.label, columns.group}});
  TableGroups groups = grouped_labels_in(table, columns);
  add_warnings(findings, groups.notes);
  std::vector<double> weights;
  if (!weight.empty()) weights = weights_in(table, weight);
  return {std::move(table), std::move(groups.labels), std::move(weights)};
}

std::vector<ColumnNote> GroupedTableFlags::used_columns() const {
  std::vector<ColumnNote> used{{columns.label, "label"}, {columns.group, "group"}};
  if (!weight.empty()) used.push_back({weight, "weight"});
  return used;
}

void GapFlags::declare(Flags& flags) {
  flags.add_list("--fpr-levels", negatives_, "FPRs at which to compare the groups' negatives [0.125,0.25]").form("A,B");
  flags
      .add_list("--tpr-levels", positives_,
                "TPRs at which to compare their positives [0.125,0.25]; one flag alone leaves the other side out")
      .form("A,B");
  flags.add_list("--gamma", gamma_, "An AUC constraint of your own: the weights of C1 to C5").form("W,W,W,W,W");
}

RocLevels GapFlags::levels() const {
  for (const double level : negatives_) check_level("--fpr-levels", level);
  for (const double level : positives_) check_level("--tpr-levels", level);
  return has_levels() ? RocLevels{negatives_, positives_} : RocLevels{};
}

std::optional<Gamma> GapFlags::gamma() const {
  if (gamma_.empty()) return std::nullopt;
  Gamma gamma;
  if (gamma_.size() != gamma.weights.size()) refuse("--gamma takes five numbers, and ", gamma_.size(), " were given");
  std::ranges::copy(gamma_, gamma.weights.begin());
  return gamma;
}

}  // namespace pairrank::cli
