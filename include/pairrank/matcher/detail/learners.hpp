#pragma once
// Each learner of `fit_validated`, fitted on the training rows of one split. None of them sets a threshold.

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/fairness/fit_fair_similarity.hpp>
#include <pairrank/learn/detail/holdout/held_out_split.hpp>
#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/matcher/learner_options.hpp>
#include <pairrank/matcher/matcher_fit.hpp>
#include <pairrank/metric/class_losses.hpp>
#include <pairrank/metric/fit_mmc.hpp>
#include <pairrank/metric/pair_losses.hpp>
#include <pairrank/proc/fit_bilinear.hpp>
#include <pairrank/proc/loss.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/fit_tree.hpp>

namespace pairrank::detail {

inline constexpr std::string_view kFitValidated = "fit_validated";

inline bool trains_network(LearnerKind kind) { return kind <= LearnerKind::center; }

template <Real Scalar>
AnyEmbeddingLoss<Scalar> loss_of(const LearnerOptions& options, Index classes) {
  using Loss = AnyEmbeddingLoss<Scalar>;
  switch (options.kind) {
    case LearnerKind::contrastive:
      return Loss(ContrastiveLoss{.comparison = options.comparison});
    case LearnerKind::triplet:
      return Loss(TripletLoss{.comparison = options.comparison});
    case LearnerKind::softmax:
      return Loss(ClassifierLoss<Scalar>(classes));
    case LearnerKind::center:
      return Loss(CenterLoss<Scalar>(classes));
    default:
      return Loss(ProcLoss{
          .fpr = options.embedding.fpr, .max_fpr = options.embedding.max_fpr, .comparison = options.comparison});
  }
}

/// The network's fit finds the same split from the same options, and falls back on its start by itself.
template <Real Scalar>
MatcherFit fit_network(const RowsRef<Scalar>& rows, const HeldOutSplit& held, const LearnerOptions& options) {
  const auto loss = loss_of<Scalar>(options, RowsByClass::of(held.codes).classes());
  const auto train = [&]() -> EmbeddingFit<Network<Scalar>> {
    if (options.groups.empty())
      return fit_network_embedding<Scalar>(kFitValidated, rows, held.codes, loss, {}, options.embedding);
    const FairSimilarityFit<Scalar> fair =
        fit_fair_network<Scalar>(rows, held.codes, options.groups, loss, options.parity, options.embedding);
    return static_cast<const EmbeddingFit<Network<Scalar>>&>(fair);
  };
  EmbeddingFit<Network<Scalar>> fit = train();
  return {.model = std::move(fit.model),
          .status = fit.status,
          .history = std::move(fit.history),
          .details = {{"steps", double(fit.step)}, {"learning_rate", fit.learning_rate}}};
}

/// The learners that neither hold out nor validate. They work in `Double`, which is a parameter so that only callers
/// compile them.
template <Real Double>
class PlainLearners {
 public:
  PlainLearners(RowMatrix<Double> training_rows, const HeldOutSplit& held, const LearnerOptions& options)
      : rows_(std::move(training_rows)),
        codes_(take_entries(held.codes, held.split.training)),
        options_(options),
        common_(options.embedding) {}

  [[nodiscard]] MatcherFit bilinear(std::optional<double> multiplier) const {
    auto fit = fit_bilinear(
        rows_, codes_, {.level = options_.level.value_or(0), .multiplier = multiplier, .threads = common_.threads});
    if (fit.status == FitStatus::infeasible)
      reject(kFitValidated, "no bilinear similarity meets this ", option("level"),
             cure("the smallest feasible one is ", fit.smallest_level));
    MatcherFit result{.model = std::move(fit.model),
                      .details = {{"genuine_mean", fit.genuine_risk}, {"impostor_mean", fit.impostor_risk}}};
    if (multiplier) result.details["multiplier"] = *multiplier;
    return result;
  }

  [[nodiscard]] MatcherFit mmc() const {
    auto fit = fit_mmc(
        rows_, codes_,
        {.ridge = options_.ridge, .seed = common_.seed, .threads = common_.threads, .progress = common_.progress});
    return {.model = std::move(fit.model), .status = fit.status, .details = {{"steps", double(fit.step)}}};
  }

  [[nodiscard]] MatcherFit tree() const {
    auto fit = fit_similarity_tree(rows_, codes_, grown(TreeOptions{}));
    return {.model = std::move(fit.model), .status = fit.status};
  }

  [[nodiscard]] MatcherFit forest() const {
    auto fit = fit_similarity_forest(rows_, codes_, grown(ForestOptions{.trees = options_.trees}));
    return {.model = std::move(fit.model), .status = fit.status, .details = {{"trees", double(options_.trees)}}};
  }

 private:
  template <class Options>
  [[nodiscard]] Options grown(Options growth) const {
    growth.depth = options_.depth.value_or(growth.depth);
    growth.min_leaf = options_.min_leaf.value_or(growth.min_leaf);
    growth.max_pairs = options_.max_pairs.value_or(growth.max_pairs);
    growth.seed = common_.seed;
    growth.threads = common_.threads;
    growth.progress = common_.progress;
    return growth;
  }

  RowMatrix<Double> rows_;
  std::vector<int> codes_;
  const LearnerOptions& options_;
  const EmbeddingFitOptions& common_;
};

}  // namespace pairrank::detail
