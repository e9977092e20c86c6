#pragma once
// The part of `verify` that reads and measures a list of pairs.

#include <string>

#include <pairrank/io/pair_list.hpp>
#include <pairrank/roc/curve.hpp>

#include "samples.hpp"

namespace pairrank::cli {

class ListedPairFlags {
 public:
  std::string path;

  /// Gives the flag --pairs.
  Flag declare(Flags& flags);

  [[nodiscard]] PairList read(const Samples& samples, Findings& findings) const;

  /// Intervals, groups and comparisons take a pair's label from its identities, so the list must agree with them.
  void check_identities(const PairList& list, const Samples& samples) const;

  [[nodiscard]] RocCurve curve(const PairList& list, const Eigen::VectorXd& scores) const;

  /// Adds the accuracy over folds, if the list has several.
  void add_any_folds(Findings& findings, const PairList& list, const Eigen::VectorXd& scores) const;

 private:
  PairListOptions options_;
};

}  // namespace pairrank::cli
