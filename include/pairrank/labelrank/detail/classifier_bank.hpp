#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/detail/linear/weighted_classes.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

/// Many binary classifiers of the same rows.
template <class Classifier>
class ClassifierBank {
 public:
  ClassifierBank(std::string_view /*function*/, Index /*features*/, std::vector<Classifier> classifiers)
      : classifiers_(std::move(classifiers)) {}

  [[nodiscard]] Index size() const { return std::ssize(classifiers_); }
  [[nodiscard]] Classifier at(Index position) const { return classifiers_.at(position); }

  /// A row for each of `rows` and a column for each of `chosen`.
  template <Real Scalar>
  void margins(const RowsRef<Scalar>& rows, Span chosen, RowMatrix<double>& out) const {
    out.resize(rows.rows(), chosen.size());
    for (Index k = 0; k < chosen.size(); ++k)
      out.col(k) = margins_of<Scalar>("rank_labels", rows, classifiers_[chosen.begin + k]);
  }

 private:
  std::vector<Classifier> classifiers_;
};

/// Linear classifiers are the rows of one matrix, and give their margins as one product.
template <>
class ClassifierBank<LinearScore> {
 public:
  ClassifierBank(std::string_view function, Index features, std::vector<LinearScore>&& scores)
      : intercepts_(std::ssize(scores)) {
    for (const LinearScore& score : scores) check_model_width(function, features, score.coefficients().size());
    coefficients_.resize(size(), features);
    for (Index k = 0; k < size(); ++k) {
      std::copy_n(scores[k].coefficients().data(), features, coefficients_.data() + k * features);
      intercepts_[k] = scores[k].intercept();
    }
    scores.clear();
  }

  [[nodiscard]] Index size() const { return std::ssize(intercepts_); }
  [[nodiscard]] LinearScore at(Index position) const {
    Eigen::VectorXd own(coefficients_.cols());
    std::copy_n(coefficients_of(position), own.size(), own.data());
    return {std::move(own), intercepts_[position]};
  }

  template <Real Scalar>
  void margins(const RowsRef<Scalar>& rows, Span chosen, RowMatrix<double>& out) const {
    const RowsRef<double>& wide = rows.template cast<double>();
    out.resize(rows.rows(), chosen.size());
    multiply_strided(strided(wide), {coefficients_of(chosen.begin), wide.cols(), chosen.size(), 1, wide.cols()},
                     out.data(), out.cols(), Into::overwrite);
    for (Index row = 0; row < out.rows(); ++row)
      for (Index k = 0; k < out.cols(); ++k) out(row, k) += intercepts_[chosen.begin + k];
  }

 protected:
  [[nodiscard]] const double* coefficients_of(Index position) const { return &coefficients_(position, 0); }
  [[nodiscard]] double intercept_of(Index position) const { return intercepts_[position]; }

 private:
  RowMatrix<double> coefficients_;
  std::vector<double> intercepts_;
};

/// Lets `rank_labels` read a ranker's classifiers in place.
struct BankAccess {
  static const auto& of(const auto& ranker) { return ranker.bank_; }
};

/// What one classifier of this learner takes, as far as the learner tells.
template <Real Scalar, BinaryLearner<Scalar> Learner>
double classifier_bytes(const Learner& learner, Index features) {
  using Classifier = ClassifierOf<Learner, Scalar>;
  if constexpr (requires { learner.parameters(features); }) {
    const double number = DifferentiableModel<Classifier> ? sizeof(Scalar) : sizeof(double);
    return sizeof(Classifier) + number * double(learner.parameters(features));
  }
  return sizeof(Classifier);
}

/// Trains `count` classifiers in parallel. `train(position, thread, seed)` returns the `Fit` of one. The status is the
/// worst of theirs.
template <class Classifier>
Fit<std::vector<Classifier>> train_each(Index count, ThreadTeam& team, const ClassifierOptions& options, auto train) {
  std::vector<std::optional<Classifier>> slots(count);
  std::vector<FitStatus> endings(count);
  std::atomic<std::int64_t> done = 0;
  team.for_each(count, [&](Index position, int thread) {
    if (thread == 0) report_or_cancel(options.progress, {"classifiers", done, count});
    auto fit = train(position, thread, RandomStream(options.seed, 0, position).bits());
    slots[position].emplace(std::move(fit.model));
    endings[position] = fit.status;
    ++done;
  });
  const bool diverged = std::ranges::count(endings, FitStatus::diverged) > 0;
  Fit<std::vector<Classifier>> all{.model = {}, .status = diverged ? FitStatus::diverged : std::ranges::max(endings)};
  all.model.reserve(count);
  for (std::optional<Classifier>& slot : slots) all.model.push_back(std::move(*slot));
  return all;
}

}  // namespace pairrank::detail
