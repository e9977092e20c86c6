#pragma once
// The flags that the commands on tables share.

#include "app/inputs/tables.hpp"
#include "command.hpp"

namespace pairrank::cli {

inline void declare_label_spelling(Flags& flags, LabelSpelling& spelling) {
  const auto set = [&spelling](const std::string& rule) {
    spelling = rule == "merge" ? LabelSpelling::merge : LabelSpelling::distinct;
  };
  flags.add_parsed("--spelling", set, "Whether labels that differ only in case or the like are one")
      .one_of({"merge", "distinct"});
}

inline void declare_grouped_table(Flags& flags, app::GroupedFile& file) {
  flags.add("TABLE", file.path, "One row for each person or item").required().reads();
  flags.add("--label", file.label, "Column of classes").required().form("COL");
  flags.add("--positive", file.positive, "The label that should score high").required().form("VALUE");
  flags.add("--group", file.group, "Column of groups, or several to combine; each value is one").required().form("COL");
  const Flag by_value = flags.add_repeated("--group-value", file.group_values,
                                           "Compare the rows with this value to the rest; repeat it for several");
  by_value.form("VALUE").sets("group_values");
  flags.add_list("--group-range", file.group_range, "Compare the rows in this range, ends included, to the rest")
      .form("LOW,HIGH")
      .excludes(by_value);
  flags.add("--weight", file.weight, "Column of sample weights").form("COL");
  declare_decimal(flags, file.decimal);
  declare_label_spelling(flags, file.spelling);
}

inline Flag declare_date_order(Flags& flags, DateOrder& order) {
  const auto set = [&order](const std::string& first) {
    order = first == "day" ? DateOrder::day_first : DateOrder::month_first;
  };
  return flags.add_parsed("--date-order", set, "Which comes first in dates such as 01/02/2024, if no day is above 12")
      .one_of({"day", "month"});
}

inline void declare_gaps(Flags& flags, app::GapRequest& gaps) {
  flags.add_list("--fpr-levels", gaps.fpr_levels, "FPRs at which to compare the groups' negatives [0.125,0.25]")
      .form("A,B");
  flags
      .add_list("--tpr-levels", gaps.tpr_levels,
                "TPRs at which to compare their positives [0.125,0.25]; one flag alone leaves the other side out")
      .form("A,B");
  flags.add_list("--gamma", gaps.gamma, "An AUC constraint of your own: the weights of C1 to C5").form("W,W,W,W,W");
}

}  // namespace pairrank::cli
