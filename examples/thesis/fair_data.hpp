#pragma once
// The four tables of the thesis's section 10.5.3, prepared as its author did.

#include <array>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/fairness/constraints.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/tables/fit_encoder.hpp>
#include <pairrank/tables/groups.hpp>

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
      0.3},
     {"Adult", "adult/adult.data", {"income", ">50K", "sex"}, AucParity::xauc, {"fnlwgt"}, 0, "adult/adult.test"},
     {"COMPAS", "compas/compas.csv", {"is_recid", "1", "race", {"African-American"}}, AucParity::fpr, {"sex"}},
     {"Bank",
      "bank/bank-additional-full.csv",
      {"y", "yes", "age", {}, Interval{25, 60}},
      AucParity::xauc,
      {"marital"}}}};

/// Some rows of a table, with their classes and groups.
struct FairRows {
  Table table;
  std::vector<Index> rows;
  GroupedLabels labels;

  [[nodiscard]] RowMatrix<float> features(const TableEncoder& encoder) const {
    return take_rows(encoder.transform(table).rows.cast<float>(), rows);
  }
};

struct FairSplit {
  FairRows fitting;
  FairRows test;
  TableEncoderOptions encoding;  ///< For the rows of `fitting`.
};

inline FairRows read_fair_rows(const std::filesystem::path& path, const GroupedColumns& columns) {
  Table table = read_table(path);
  GroupedLabels labels = grouped_labels_in(table, columns).labels;
  std::vector<Index> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return {std::move(table), std::move(rows), std::move(labels)};
}

inline FairSplit read_fair_split(const FairDataSet& set, const std::filesystem::path& folder, std::uint64_t seed) {
  const FairRows all = read_fair_rows(folder / set.file, set.columns);
  TableEncoderOptions encoding{.ignore = set.left_out};
  encoding.ignore.push_back(set.columns.label);
  if (set.test_file) {
    GroupedColumns columns = set.columns;
    columns.positive += '.';  // as Adult's test file spells it
    return {all, read_fair_rows(folder / set.test_file, columns), encoding};
  }
  const RowSplit split = split_within_classes(all.labels.cells(), {set.test_share, seed});
  encoding.rows = split.training;
  return {{all.table, split.training, all.labels.subset(split.training)},
          {all.table, split.held_out, all.labels.subset(split.held_out)},
          encoding};
}

}  // namespace pairrank::thesis
