#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/fairness/fit_fair_similarity.hpp>
#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/matcher/detail/choice.hpp>
#include <pairrank/matcher/detail/conclusion.hpp>
#include <pairrank/matcher/learner_options.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/matcher/matcher_fit.hpp>
#include <pairrank/metric/class_losses.hpp>
#include <pairrank/metric/fit_mmc.hpp>
#include <pairrank/metric/pair_losses.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_bilinear.hpp>
#include <pairrank/proc/loss.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/fit_tree.hpp>

namespace pairrank {
namespace detail {

inline constexpr std::string_view kFitValidated = "fit_validated";

/// One call of `fit_validated`. It refers to the rows and the options.
template <Real Scalar>
class ValidatedLearner {
  // Dependent, so that only callers compile the learners.
  using Float = std::conditional_t<Real<Scalar>, float, void>;
  using Double = std::conditional_t<Real<Scalar>, double, void>;

 public:
  ValidatedLearner(const RowsRef<Scalar>& rows, const LabelRange auto& identities, const LearnerOptions& options)
      : rows_(rows),
        options_(options),
        common_(options.embedding),
        held_(kFitValidated, rows, identities, common_),
        groups_(encode_groups(options.groups)) {
    if (options.groups.empty()) return;
    if (options.kind != LearnerKind::proc)
      reject(kFitValidated, "only proc can equalise ", option("groups"), cure("use that"));
    check_groups(kFitValidated, groups_);
  }

  [[nodiscard]] MatcherFit fit() const {
    const bool is_network = options_.kind <= LearnerKind::center;
    Matcher start(Cosine{});
    MatcherFit fit = is_network ? fit_network(start) : fit_plain();
    fit.name = kLearnerNames.at(int(options_.kind));
    fit.start_name = is_network && options_.comparison == Comparison::euclidean ? "euclidean" : "cosine";
    if (is_network && common_.dimensions > 0) fit.start_name += " after projection";
    fit.training_rows = std::ssize(held_.split.training);
    const Matcher model(fit.model);
    const HeldOutCurve curve = held_.curve(rows_, model);
    conclude(fit, held_.curve(rows_, start), curve, common_.fpr, groups_);
    if (fit.calibration) fit.calibration->drift = drift_reference(rows_, curve, model, fit.validation, common_.threads);
    if (fit.status == FitStatus::no_improvement && is_network)
      fit.warnings.emplace_back("learning did not beat ", fit.start_name,
                                " on the held-out rows, so the model is that itself");
    warn(fit);
    return fit;
  }

 private:
  [[nodiscard]] AnyEmbeddingLoss<Float> network_loss() const {
    using Loss = AnyEmbeddingLoss<Float>;
    const Index classes = std::ranges::max(held_.codes) + 1;
    if (options_.kind == LearnerKind::contrastive) return Loss(ContrastiveLoss{.comparison = options_.comparison});
    if (options_.kind == LearnerKind::triplet) return Loss(TripletLoss{.comparison = options_.comparison});
    if (options_.kind == LearnerKind::softmax) return Loss(ClassifierLoss<Float>(classes));
    if (options_.kind == LearnerKind::center) return Loss(CenterLoss<Float>(classes));
    return Loss(ProcLoss{.fpr = common_.fpr, .max_fpr = common_.max_fpr, .comparison = options_.comparison});
  }

  /// Also gives the network's `start`, on which it falls back by itself.
  [[nodiscard]] MatcherFit fit_network(Matcher& start) const {
    const RowsRef<Float> rows(rows_.template cast<Float>());
    const AnyEmbeddingLoss<Float> loss = network_loss();
    EmbeddingFit<Network<Float>> fit =
        options_.groups.empty() ? fit_network_embedding<Float>(held_, rows, loss, {})
                                : fit_fair_network<Float>(held_, rows, options_.groups, loss, options_.parity);
    start = Matcher(EmbeddingSimilarity(start_embedding<Float>(kFitValidated, rows, held_.split.training, common_),
                                        loss.comparison()));
    return {.model = std::move(fit.model),
            .status = fit.status,
            .history = std::move(fit.history),
            .details = {{"steps", double(fit.step)}, {"learning_rate", fit.learning_rate}},
            .warnings =
                fit.holdout == Holdout::rows ? std::vector<Warning>() : fit.warnings};  // `conclude` repeats that one
  }

  /// The learners that neither hold out nor validate.
  [[nodiscard]] MatcherFit fit_plain() const {
    const RowMatrix<Double> rows = take_rows(rows_, held_.split.training).template cast<Double>();
    const std::vector<int> codes = take_entries(held_.codes, held_.split.training);
    if (options_.kind == LearnerKind::mmc) {
      auto fit = fit_mmc(
          rows, codes,
          {.ridge = options_.ridge, .seed = common_.seed, .threads = common_.threads, .progress = common_.progress});
      return {.model = std::move(fit.model), .status = fit.status, .details = {{"steps", double(fit.step)}}};
    }
    if (options_.kind == LearnerKind::tree) {
      auto fit = fit_similarity_tree(rows, codes, grown(TreeOptions{}));
      return {.model = std::move(fit.model), .status = fit.status};
    }
    if (options_.kind == LearnerKind::forest) {
      auto fit = fit_similarity_forest(rows, codes, grown(ForestOptions{.trees = options_.trees}));
      return {.model = std::move(fit.model), .status = fit.status, .details = {{"trees", double(options_.trees)}}};
    }
    if (options_.level || options_.multiplier) return bilinear(rows, codes, options_.multiplier);
    // Closest together near 1, where the two mean scores nearly cancel and the form changes fastest.
    constexpr std::array kMultipliers{0.0, 0.5, 0.8, 0.9, 0.97, 1.0, 1.03, 1.1, 1.25, 2.0, 4.0};
    std::optional<MatcherFit> best;
    for (const double multiplier : kMultipliers) {
      MatcherFit next = bilinear(rows, codes, multiplier);
      next.validation = held_.curve(rows_, Matcher(next.model)).at_fpr(common_.fpr);
      if (!best || next.validation.tpr > best->validation.tpr) best = std::move(next);
    }
    return std::move(*best);
  }

  [[nodiscard]] MatcherFit bilinear(const RowMatrix<Double>& rows, const std::vector<int>& codes,
                                    std::optional<double> multiplier) const {
    auto fit = fit_bilinear(
        rows, codes, {.level = options_.level.value_or(0), .multiplier = multiplier, .threads = common_.threads});
    if (fit.status == FitStatus::infeasible)
      reject(kFitValidated, "no bilinear similarity meets this ", option("level"),
             cure("the smallest feasible one is ", fit.smallest_level));
    MatcherFit result{.model = std::move(fit.model),
                      .details = {{"genuine_mean", fit.genuine_risk}, {"impostor_mean", fit.impostor_risk}}};
    if (multiplier) result.details["multiplier"] = *multiplier;
    return result;
  }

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

  void warn(MatcherFit& fit) const {
    auto& warnings = fit.warnings;
    if (fit.status == FitStatus::diverged)
      warnings.emplace_back("training diverged, and the model is the last sound one",
                            cure("lower ", option("learning_rate")));
    if (options_.kind == LearnerKind::bilinear && fit.validation.tpr < fit.start_validation.tpr)
      warnings.emplace_back("a bilinear similarity is meant for rows of length 1");
    if (options_.kind == LearnerKind::tree && !fit.calibration)
      warnings.emplace_back("a tree has few distinct scores", cure("raise ", option("depth")), cure("grow a forest"));
    // Trees and MMC are blind to the columns' scales.
    if (options_.kind <= LearnerKind::bilinear)
      if (const auto ratio = uneven_scales(rows_)) warnings.push_back(uneven_scales_warning(*ratio));
    if (options_.groups.empty()) return;
    const double limit = options_.parity.max_ratio;
    if (fit.status == FitStatus::constraint_unmet) {
      warnings.emplace_back("the constraint is not met: the groups' rates are not within ", limit, "x",
                            cure("raise ", option("strength"), " or ", option("steps")),
                            cure("add people to the small groups"));
    } else if (worst_ratio(fit.by_group.disparity, options_.parity) > limit) {
      warnings.emplace_back("the groups' rates are within ", limit,
                            "x on the training rows, but the held-out rows have too few errors to confirm it",
                            cure("check on more people"));
    }
  }

  const RowsRef<Scalar>& rows_;
  const LearnerOptions& options_;
  const EmbeddingFitOptions& common_;
  HeldOutSplit held_;
  EncodedLabels<std::string> groups_;
};

}  // namespace detail

/// Runs one named learner: it holds out part of the data, fits on the rest, and sets the threshold and its interval on
/// that part. A network that shows no clear gain gives way to its start, as in `fit_embedding`. The other learners have
/// no start, so their model is returned as asked for, with a warning if it is worse than cosine. Networks are trained
/// in `float`, and the others in `double`. To have the similarity chosen, use `fit_matcher`.
/// @throws std::invalid_argument as the learner does, or if the held-out rows have too few impostor pairs for the rate.
template <RealMatrix Matrix, LabelRange Identities>
[[nodiscard]] MatcherFit fit_validated(const Matrix& rows, const Identities& identities,
                                       const LearnerOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  const RowsRef<Scalar> data(rows.matrix());
  return detail::ValidatedLearner<Scalar>(data, identities, options).fit();
}

}  // namespace pairrank
