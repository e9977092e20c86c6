#pragma once
// Tables with a row for each person or item, and what the jobs on them read beside the features.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/fairness/constraints.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/tables/encoder.hpp>

namespace pairrank::app {

/// A table whose rows have a class and a group. Each value of the column `group` is a group, unless some values or a
/// range of numbers are set against the rest.
struct GroupedFile {
  std::string path{};
  std::string label{}, group{}, weight{};  ///< Columns.
  std::string positive{};                  ///< Rows with any other label are negatives.
  std::vector<std::string> group_values{};
  std::vector<double> group_range{};
  char decimal = 0;
  LabelSpelling spelling = LabelSpelling::refuse;
};

/// The levels of the ROC gaps, and the five weights of a constraint of the user's own.
struct GapRequest {
  std::vector<double> fpr_levels{}, tpr_levels{}, gamma{};
  bool usual_levels = true;  ///< Whether to take the library's levels if none is given.
};

/// How the population in which a model will be used differs from a table's rows.
struct Weighting {
  std::string target_shares{};      ///< "uniform", or a file with a share for each class or stratum.
  std::string stratum{}, weight{};  ///< Columns.
  std::optional<double> ceiling{};  ///< Of a weight, in multiples of their mean.

  [[nodiscard]] bool given() const { return !target_shares.empty() || !weight.empty(); }
};

RocLevels levels_of(const GapRequest& gaps);
std::optional<Gamma> given_gamma(const GapRequest& gaps);

/// From the two `ends` of the option `name`, if it was given.
std::optional<Interval> range_of(const std::vector<double>& ends, const char* name);

struct GroupedTable {
  Table table;
  GroupedLabels labels;
  std::vector<double> weights;   ///< Empty if no column has them.
  std::vector<ColumnNote> used;  ///< The columns that were read, each with its role.
  std::vector<Warning> warnings;
};

GroupedTable read_grouped(const GroupedFile& file);

struct RowWeights {
  std::vector<double> values{};
  std::vector<InputRecord> inputs{};  ///< The file of shares, if one was read.
  std::vector<Warning> warnings{};
};

/// One for each row. `label` is the column of classes, if the rows have classes.
RowWeights row_weights(const Weighting& weighting, const Table& table, const std::string& label,
                       LabelSpelling spelling);

/// How `encoder` reads `table`. `used` names the columns that the job reads itself, such as the label.
InputRecord record_of(const Table& table, const TableEncoder& encoder, std::vector<ColumnNote> used);

}  // namespace pairrank::app
