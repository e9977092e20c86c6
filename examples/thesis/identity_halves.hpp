#pragma once
// A labelled set of embeddings, cut in two so that a model can be tested on people whom it never saw.

#include <array>
#include <cmath>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/npy.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {

struct IdentityHalf {
  RowMatrix<float> rows;
  std::vector<int> identities;
  std::vector<std::string> groups;  ///< Empty unless they were asked for.

  /// The TPR of all the pairs at `fpr`, and their FPR at `threshold` as a multiple of `fpr`.
  [[nodiscard]] std::pair<double, double> test(const Matcher& matcher, double fpr, int threads,
                                               double threshold = HUGE_VAL) const {
    const RocCurve curve =
        pair_roc(rows, identities, matcher, {.max_fpr = fpr, .thresholds = {threshold}, .threads = threads});
    return {curve.at_fpr(fpr).tpr, curve.at_threshold(threshold).fpr / fpr};
  }

  /// Adds the TPR, women's FPR over men's and their two FNRs to `table`, at an overall FPR of `fpr`.
  EvaluatedPoint test_by_sex(const Matcher& matcher, double fpr, int threads, TextTable& table,
                             const std::string& name) const {
    const EvaluateOptions asked{.fprs = {fpr}, .max_fpr = fpr, .reference_group = "M", .threads = threads};
    EvaluatedPoint point = evaluate(rows, identities, groups, matcher, asked).points.front();
    const GroupErrors& women = point.groups[0];
    table.add({name, fixed(point.tpr, 3), fixed(women.fpr_ratio.value.value(), 2), fixed(women.fnr.value.value(), 3),
               fixed(point.groups[1].fnr.value.value(), 3)});
    return point;
  }
};

inline constexpr std::array kHalfNames{"even", "odd"};

/// The even identity numbers and the odd ones, from the folder's embeddings.npy and labels.csv. With `by_split`, the
/// rows whose `split` is "background" and the others.
inline std::array<IdentityHalf, 2> read_identity_halves(const std::filesystem::path& folder, bool with_groups = false,
                                                        bool by_split = false) {
  const RowMatrix<float> rows = read_npy<float>(folder / "embeddings.npy");
  const Table labels = read_table(folder / "labels.csv");
  std::array<IdentityHalf, 2> halves;
  std::array<std::vector<Index>, 2> members;
  for (Index row = 0; row < labels.rows(); ++row) {
    const int identity = int(labels.number(row, labels.column("identity")));
    const int half = by_split ? int(labels.cell(row, labels.column("split")) != "background") : identity % 2;
    members.at(half).push_back(row);
    halves.at(half).identities.push_back(identity);
    if (with_groups) halves.at(half).groups.emplace_back(labels.cell(row, labels.column("group")));
  }
  for (const int half : {0, 1}) halves[half].rows = take_rows(rows, members[half]);
  return halves;
}

}  // namespace pairrank::thesis
