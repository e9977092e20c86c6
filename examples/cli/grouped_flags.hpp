#pragma once
// The flags that `pairrank audit` and `pairrank fair` share.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/fairness/constraints.hpp>
#include <pairrank/io/grouped_table.hpp>
#include <pairrank/io/input_record.hpp>

#include "command.hpp"

namespace pairrank::cli {

struct GroupedTable {
  Table table;
  GroupedLabels labels;
  std::vector<double> weights;  ///< Empty without --weight.
};

/// Empty if the flag was not given.
std::optional<Interval> range_of(const std::vector<double>& ends, const std::string& flag);

class GroupedTableFlags {
 public:
  std::string path;
  GroupedColumns columns;
  std::string weight;

  void declare(Flags& flags);
  [[nodiscard]] GroupedTable read(Findings& findings);
  /// The columns that `read` takes, each with its role.
  [[nodiscard]] std::vector<ColumnNote> used_columns() const;

 private:
  std::vector<double> range_;
  char decimal_ = 0;
};

/// The levels of the ROC gaps, and a constraint of the user's own.
class GapFlags {
 public:
  void declare(Flags& flags);
  [[nodiscard]] bool has_levels() const { return !negatives_.empty() || !positives_.empty(); }
  [[nodiscard]] RocLevels levels() const;
  [[nodiscard]] std::optional<Gamma> gamma() const;

 private:
  std::vector<double> negatives_, positives_, gamma_;
};

}  // namespace pairrank::cli
