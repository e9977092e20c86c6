#pragma once
// The options and the result of `fit_fair_table_score`.

#include <string>
#include <vector>

#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/io/fit_table_encoder.hpp>

namespace pairrank {

struct FairTableOptions {
  /// Name the label in `ignore`. If `rows` is given, the labels and `training` refer to those rows alone, in that
  /// order. `ramps` is not read.
  TableEncoderOptions encoding{};
  std::vector<Index> ramps{0, 16, 64};  ///< The values of `TableEncoderOptions::ramps` to try.
  FairOptions training{};
};

/// The validation AUC that one coding reaches with no constraint.
struct CodingTrial {
  Index ramps = 0;
  double auc = 0;
};

struct FairTableFit {
  TableEncoder encoder;
  FairFit<Network<float>> score;       ///< Its model takes the features of `encoder`.
  Index ramps = 0;                     ///< The value chosen.
  std::vector<CodingTrial> codings{};  ///< Ascending. Empty if there was nothing to choose.
  std::vector<std::string> notes{};    ///< Those of `fit_table_encoder` and `TableEncoder::transform`.
};

}  // namespace pairrank
