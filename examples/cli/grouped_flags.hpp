#pragma once
// The flags that `pairrank audit` and `pairrank fair` share.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/fairness/constraints.hpp>
#include <pairrank/io/grouped_table.hpp>

#include "command.hpp"

namespace pairrank::cli {

struct GroupedTable {
  Table table;
  GroupedLabels labels;
  std::vector<double> weights;  ///< Empty without --weight.
};

/// Empty if the flag was not given.
inline std::optional<Interval> range_of(const std::vector<double>& ends, const std::string& flag) {
  if (ends.empty()) return std::nullopt;
  if (ends.size() != 2) refuse(flag, " takes two numbers, as LOW,HIGH");
  return Interval{ends[0], ends[1]};
}

class GroupedTableFlags {
 public:
  std::string path;
  GroupedColumns columns;
  std::string weight;

  void declare(CLI::App& flags) {
    flags.add_option("TABLE", path, "One row for each person or item")->required()->type_name("FILE");
    flags.add_option("--label", columns.label, "Column of classes")->required()->type_name("COL");
    flags.add_option("--positive", columns.positive, "The label that should score high")
        ->required()
        ->type_name("VALUE");
    flags.add_option("--group", columns.group, "Column of groups; each value is one")->required()->type_name("COL");
    CLI::Option* by_value = flags
                                .add_option("--group-value", columns.group_values,
                                            "Compare the rows with this value to the rest; repeat it for several")
                                ->allow_extra_args(false)
                                ->type_name("VALUE");
    declare_list(flags, "--group-range", range_, "Compare the rows in this range, ends included, to the rest",
                 "LOW,HIGH")
        ->excludes(by_value);
    flags.add_option("--weight", weight, "Column of sample weights")->type_name("COL");
    declare_decimal(flags, decimal_);
  }

  [[nodiscard]] GroupedTable read(Output& output) {
    columns.group_range = range_of(range_, "--group-range");
    Table table = read_table(path, {.decimal = decimal_, .expected_names = {columns.label, columns.group}});
    TableGroups groups = grouped_labels_in(table, columns);
    output.warnings.insert(output.warnings.end(), groups.notes.begin(), groups.notes.end());
    std::vector<double> weights;
    for (Index row = 0; !weight.empty() && row < table.rows(); ++row) {
      weights.push_back(table.number(row, table.column(weight)));
      if (weights.back() < 0 || std::isinf(weights.back()))
        table.reject_cell(row, table.column(weight), "is no weight; give a finite number of 0 or more");
    }
    return {std::move(table), std::move(groups.labels), std::move(weights)};
  }

 private:
  std::vector<double> range_;
  char decimal_ = 0;
};

/// The levels of the ROC gaps, and a constraint of the user's own.
class GapFlags {
 public:
  void declare(CLI::App& flags) {
    declare_list(flags, "--fpr-levels", negatives_, "FPRs at which to compare the groups' negatives [0.125,0.25]",
                 "A,B");
    declare_list(flags, "--tpr-levels", positives_,
                 "TPRs at which to compare their positives [0.125,0.25]; one flag alone leaves the other side out",
                 "A,B");
    declare_list(flags, "--gamma", gamma_, "An AUC constraint of your own: the weights of C1 to C5", "W,W,W,W,W");
  }

  [[nodiscard]] bool has_levels() const { return !negatives_.empty() || !positives_.empty(); }

  [[nodiscard]] RocLevels levels() const {
    for (const double level : negatives_) detail::check_level("levels", "--fpr-levels", level);
    for (const double level : positives_) detail::check_level("levels", "--tpr-levels", level);
    return has_levels() ? RocLevels{negatives_, positives_} : RocLevels{};
  }

  [[nodiscard]] std::optional<Gamma> gamma() const {
    if (gamma_.empty()) return std::nullopt;
    Gamma gamma;
    if (gamma_.size() != gamma.weights.size()) refuse("--gamma takes five numbers, and ", gamma_.size(), " were given");
    std::ranges::copy(gamma_, gamma.weights.begin());
    return gamma;
  }

 private:
  std::vector<double> negatives_, positives_, gamma_;
};

inline std::string gap_text(double gap) { return (gap < 0 ? "-" : "+") + fixed(std::abs(gap)); }

}  // namespace pairrank::cli
