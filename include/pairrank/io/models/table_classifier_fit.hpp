#pragma once
// The options and the result of `fit_table_classifier`.

#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/fit_table_encoder.hpp>
#include <pairrank/io/models/table_classifier_file.hpp>
#include <pairrank/labelrank/label_rankings.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/svm.hpp>

namespace pairrank {

struct TableClassifierOptions {
  std::variant<LogisticLearner, SvmLearner, MlpLearner> learner{};
  bool softmax = false;            ///< One model of all the classes, in place of a duel for each two. Not for an SVM.
  TableEncoderOptions encoding{};  ///< The label is left out without being named here. `rows` is not read.
  double validation_share = 0.2;   ///< The rows held out of a second fit, which is measured. 0 for none.
  ClassifierOptions classifier{};
};

struct TableClassifierFit {
  TableClassifier model;  ///< Fitted on all the rows.
  FitStatus status = FitStatus::converged;
  double effective_rows = 0;         ///< What the rows are worth under their weights.
  std::vector<std::string> notes{};  ///< What a user should be told, such as a class that is spelt in two ways.
  /// How the second fit ranks each row held out of it: the first five labels, or all for a fit from places. Empty if
  /// there was no such fit.
  LabelRankings<std::string> held_out_rankings{};
  std::vector<std::string> held_out_labels{};
  std::vector<double> held_out_weights{};
  RowMatrix<double> held_out_places{};  ///< For a fit from places, in place of `held_out_labels`.
};

}  // namespace pairrank
