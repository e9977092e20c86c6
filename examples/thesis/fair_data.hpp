#pragma once
// The four tables of the thesis's section 10.5.3, prepared as its author did.

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <pairrank/fairness/constraints.hpp>
#include <pairrank/io/fit_table_encoder.hpp>
#include <pairrank/io/grouped_table.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::thesis {

struct FairDataSet {
  const char* name;
  const char* file;
  GroupedColumns columns;
  AucParity parity;
  std::vector<std::string> left_out{};
  double test_share = 0.2;
  const char* test_file = nullptr;  ///< In place of that share.
};

inline const std::array<FairDataSet, 4> kFairDataSets{
    {{"German",
      "german/german.data",
      {"credit", "1", "personal_status_sex", {"A91", "A93", "A94"}},
      AucParity::fnr,
      {},
      0.4},
     {"Adult", "adult/adult.data", {"income", ">50K", "sex"}, AucParity::xauc, {"fnlwgt"}, 0, "adult/adult.test"},
     {"COMPAS", "compas/compas.csv", {"is_recid", "1", "race", {"African-American"}}, AucParity::fpr, {"sex"}},
     {"Bank",
      "bank/bank-additional-full.csv",
      {"y", "yes", "age", {}, Interval{25, 60}},
      AucParity::xauc,
      {"marital"}}}};

struct FairRows {
  RowMatrix<float> rows;
  GroupedLabels labels;
};

struct FairSplit {
  FairRows fitting;
  FairRows test;
};

inline FairSplit read_fair_split(const FairDataSet& set, const std::filesystem::path& folder, std::uint64_t seed) {
  const Table table = read_table(folder / set.file);
  const GroupedLabels labels = grouped_labels_in(table, set.columns).labels;
  const RowSplit split = set.test_file ? RowSplit{} : split_within_classes(labels.cells(), {set.test_share, seed});
  TableEncoderOptions options{.ignore = set.left_out, .rows = split.training};
  options.ignore.push_back(set.columns.label);
  const TableEncoder encoder = fit_table_encoder(table, options).model;
  const RowMatrix<float> rows = encoder.transform(table).rows.cast<float>();
  if (!set.test_file)
    return {{take_rows(rows, split.training), labels.subset(split.training)},
            {take_rows(rows, split.held_out), labels.subset(split.held_out)}};
  const Table test = read_table(folder / set.test_file);
  GroupedColumns columns = set.columns;
  columns.positive += '.';  // as Adult's test file spells it
  return {{rows, labels}, {encoder.transform(test).rows.cast<float>(), grouped_labels_in(test, columns).labels}};
}

}  // namespace pairrank::thesis
