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

  [[nodiscard]] bool writes_scores() const { return !scores_out_.empty(); }

  /// The list has no labels only if its scores are to be written.
  [[nodiscard]] PairList read(const Samples& samples, Findings& findings) const;

  /// Writes the file of --scores-out, if there is one.
  void write_any_scores(Findings& findings, const PairList& list, const Eigen::VectorXd& scores) const;

  /// Intervals, groups and comparisons take a pair's label from its identities, so the list must agree with them.
  void check_identities(const PairList& list, const Samples& samples) const;

  [[nodiscard]] RocCurve curve(const PairList& list, const Eigen::VectorXd& scores) const;

  /// Adds the accuracy over folds, if the list has several.
  void add_any_folds(Findings& findings, const PairList& list, const Eigen::VectorXd& scores) const;

 private:
  PairIds pair_ids_ = PairIds::detect;
  std::string scores_out_;
};

}  // namespace pairrank::cli
