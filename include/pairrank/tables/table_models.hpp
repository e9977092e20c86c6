#pragma once
// Models that read a table, with the options and the results of their fits.

#include <concepts>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/labelrank/ova.hpp>
#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/learn/svm.hpp>
#include <pairrank/tables/fit_encoder.hpp>

namespace pairrank {

using TableRanker = std::variant<OvoRanker<std::string, LinearScore>, OvoRanker<std::string, Network<float>>,
                                 SoftmaxClassifier<std::string, float>>;

/// Ranks labels by whichever ranker is held.
template <RealMatrix Matrix>
[[nodiscard]] LabelRankings<std::string> rank_labels(const Matrix& rows, const std::same_as<TableRanker> auto& ranker,
                                                     const RankLabelsOptions& options = {}) {
  return std::visit([&](const auto& held) { return rank_labels(rows, held, options); }, ranker);
}

/// A label ranker for the rows of a table. Use it through `rank_table`.
struct TableClassifier {
  TableEncoder encoder;
  TableRanker ranker;
  bool gives_odds = false;  ///< Whether its margins are known to be log odds of classes, as those of an SVM are not.
};

struct TableClassifierOptions {
  std::variant<LogisticLearner, SvmLearner, MlpLearner> learner{};
  bool softmax = false;            ///< One model of all the classes, in place of a duel for each two. Not for an SVM.
  TableEncoderOptions encoding{};  ///< The label is left out without being named here. Only its `rows` are learned.
  ClassifierOptions classifier{};
};

struct TableClassifierFit {
  TableClassifier model;
  FitStatus status = FitStatus::converged;
  std::vector<Warning> notes{};  ///< Those of `fit_table_encoder` and `TableEncoder::transform`.
};

struct TableRankings {
  LabelRankings<std::string> ranked{};
  std::vector<Warning> notes{};  ///< Those of `TableEncoder::transform`.
};

/// A score for the rows of a table: `item_scores(encoder.transform(table).rows, network)`.
struct TableScorer {
  TableEncoder encoder;
  Network<float> network;
};

struct FairTableOptions {
  /// Name the label in `ignore`. If `rows` is given, the labels and `training` refer to those rows alone, in that
  /// order. `ramps` is not read.
  TableEncoderOptions encoding{};
  std::vector<Index> ramps{0, 16, 64};  ///< The values of `TableEncoderOptions::ramps` to try.
  FairOptions training{};
  std::string start{};  ///< A column with the score of another model. Training starts from it, and repairs it.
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
  std::vector<Warning> notes{};        ///< Those of `fit_table_encoder` and `TableEncoder::transform`.
};

}  // namespace pairrank
