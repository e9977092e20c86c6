#pragma once
// Label ranking by one score for each class, to compare the duels with: one-versus-all, and softmax.

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/labelrank/detail/classifier_bank.hpp>
#include <pairrank/labelrank/label_rankings.hpp>
#include <pairrank/learn/softmax_classifier.hpp>

namespace pairrank {

/// For each class, a binary classifier of it against all others.
template <class Label, class Classifier>
class OvaRanker {
 public:
  /// @throws std::invalid_argument unless `classes` is strictly ascending and has one label for each classifier.
  OvaRanker(std::vector<Label> classes, Index columns, std::vector<Classifier> classifiers)
      : classes_(std::move(classes)), columns_(columns), bank_("OvaRanker", columns, std::move(classifiers)) {
    detail::check_classes("OvaRanker", classes_);
    detail::check_length("OvaRanker", "classifiers", bank_.size(), "classes", std::ssize(classes_));
  }

  [[nodiscard]] const std::vector<Label>& classes() const { return classes_; }
  [[nodiscard]] Index columns() const { return columns_; }

  /// A copy of the classifier of a position in `classes()`. @throws std::invalid_argument if there is none.
  [[nodiscard]] Classifier classifier(Index position) const {
    if (position < 0 || position >= bank_.size())
      reject("OvaRanker::classifier", "there is no class ", position, cure("pass 0 to ", bank_.size() - 1));
    return bank_.at(position);
  }

 private:
  friend detail::BankAccess;
  std::vector<Label> classes_;
  Index columns_;
  detail::ClassifierBank<Classifier> bank_;
};

/// Trains each class against all others, in parallel. It ends and throws as `fit_ovo` does.
template <RealMatrix Matrix, LabelRange L, NumberRange W, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] auto fit_ova(const Matrix& rows, const L& labels, const W& weights, const Learner& learner,
                           const ClassifierOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  using Classifier = ClassifierOf<Learner, Scalar>;
  const RowsRef<Scalar> data(rows.matrix());
  auto checked = detail::weighted_classes<Scalar>("fit_ova", data, labels, weights);
  const detail::WeightedClasses& sample = checked.second;
  detail::check_model_fits("fit_ova", sample.classes,
                           double(sample.classes) * detail::classifier_bytes<Scalar>(learner, data.cols()), options);
  const RowMatrix<Scalar> counted = take_rows(data, sample.rows);
  detail::ThreadTeam team("fit_ova", options.threads);
  auto all = detail::train_each<Classifier>(sample.classes, team, options, [&](Index own, int, std::uint64_t seed) {
    std::vector<int> positive = sample.codes;
    for (int& code : positive) code = int(code == own);
    return detail::as_fit(learner(BinarySample<Scalar>{counted, positive, sample.weights, seed}));
  });
  return Fit<OvaRanker<LabelOf<L>, Classifier>>{.model = {std::move(checked.first), data.cols(), std::move(all.model)},
                                                .status = all.status};
}

/// The same with every weight 1.
template <RealMatrix Matrix, LabelRange L, BinaryLearner<typename Matrix::Scalar> Learner>
[[nodiscard]] auto fit_ova(const Matrix& rows, const L& labels, const Learner& learner,
                           const ClassifierOptions& options = {}) {
  return fit_ova(rows, labels, std::vector(rows.rows(), 1.0), learner, options);
}

/// Ranks each row's labels by their margins, the lower label first among equals. Throws as for an `OvoRanker`.
template <RealMatrix Matrix, class Label, BinaryClassifier<typename Matrix::Scalar> Classifier>
[[nodiscard]] LabelRankings<Label> rank_labels(const Matrix& rows, const OvaRanker<Label, Classifier>& model,
                                               const RankLabelsOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  const auto standings_of = [&](const RowsRef<Scalar>& block, std::span<detail::Standings> standings) {
    RowMatrix<double> margins;
    detail::BankAccess::of(model).template margins<Scalar>(block, {0, std::ssize(model.classes())}, margins);
    detail::stand_by_score(margins, standings);
  };
  return detail::rank_blocks<Scalar>(rows.matrix(), model.columns(), model.classes(), false, standings_of, options);
}

/// Ranks each row's labels by their probabilities, likewise.
template <RealMatrix Matrix, class Label, Real Scalar>
[[nodiscard]] LabelRankings<Label> rank_labels(const Matrix& rows, const SoftmaxClassifier<Label, Scalar>& model,
                                               const RankLabelsOptions& options = {}) {
  const auto standings_of = [&](const RowsRef<Scalar>& block, std::span<detail::Standings> standings) {
    detail::stand_by_score(model.network().outputs(block), standings);
  };
  return detail::rank_blocks<Scalar>(rows.matrix().template cast<Scalar>(), model.columns(), model.classes(), false,
                                     standings_of, options);
}

}  // namespace pairrank
