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

#include <pairrank/backends/fit_whitening.hpp>
#include <pairrank/fairness/fit_fair_similarity.hpp>
#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/matcher/detail/choice.hpp>
#include <pairrank/matcher/detail/conclusion.hpp>
#include <pairrank/matcher/fit_options.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/matcher/matcher_fit.hpp>
#include <pairrank/metric/class_losses.hpp>
#include <pairrank/metric/fit_mmc.hpp>
#include <pairrank/metric/pair_losses.hpp>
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
  using Double = std::common_type_t<Scalar, double>;  // dependent, so that only callers compile the learners

 public:
  ValidatedLearner(const RowsRef<Scalar>& rows, const std::vector<int>& codes, const LearnerOptions& options)
      : rows_(rows),
        options_(options),
        common_(options.embedding),
        held_(kFitValidated, rows, codes, common_),
        groups_(encode_groups(options.groups)) {
    if (options.groups.empty()) return;
    if (options.kind != LearnerKind::proc)
      reject(kFitValidated, "only proc can equalise ", option("groups"), cure("use that"));
    check_groups(kFitValidated, groups_);
  }

  [[nodiscard]] MatcherFit fit() const {
    const bool is_network = options_.kind <= LearnerKind::center;
    const EmbeddingSimilarity<Network<Scalar>> start =
        is_network ? EmbeddingSimilarity(start_embedding<Scalar>(kFitValidated, rows_, held_.split.training, common_),
                                         network_loss().comparison())
                   : fit_centring(rows_, ColumnCentring::none).model;
    const bool is_projected = start.model().shape().outputs < rows_.cols();
    MatcherFit fit = is_network ? fit_network() : fit_plain();
    fit.name = kLearnerNames.at(int(options_.kind));
    fit.start_name = start.comparison() == Comparison::euclidean ? "euclidean" : "cosine";
    if (is_projected) fit.start_name += " after projection";
    fit.training_rows = std::ssize(held_.split.training);

    const HeldOutCurve before = held_.curve(rows_, start);
    HeldOutCurve after = held_.curve(rows_, Matcher(fit.model));
    const auto figures = [&](const auto& model, const HeldOutCurve& curve) {
      return held_.figures(rows_, model, curve.at_fpr(common_.fpr));
    };
    if (!is_network && !common_.insist && fit.status != FitStatus::stopped &&
        !HeldOutSplit::replaces(figures(start, before), figures(Matcher(fit.model), after), false)) {
      fit.model = start;
      fit.status = FitStatus::no_improvement;
      after = before;
    }
    if (fit.status == FitStatus::no_improvement) {
      if (options_.groups.empty()) fit.warnings.push_back(start_was_kept(fit.name, fit.start_name));
      fit.name = fit.start_name;
    }
    if (fit.status == FitStatus::no_improvement && !is_projected && common_.validation.empty()) {
      conclude_unlearned(fit, rows_, start, before, groups_, common_);
    } else {
      conclude(fit, before, after, common_.fpr, groups_);
      if (fit.calibration) fit.calibration->drift = drift_reference(rows_, after, Matcher(fit.model), common_.threads);
    }
    warn(fit);
    return fit;
  }

 private:
  [[nodiscard]] AnyEmbeddingLoss<Scalar> network_loss() const {
    using Loss = AnyEmbeddingLoss<Scalar>;
    const Index classes = std::ranges::max(held_.codes) + 1;
    if (options_.kind == LearnerKind::contrastive) return Loss(ContrastiveLoss{.comparison = options_.comparison});
    if (options_.kind == LearnerKind::triplet) return Loss(TripletLoss{.comparison = options_.comparison});
    if (options_.kind == LearnerKind::softmax) return Loss(ClassifierLoss<Scalar>(classes));
    if (options_.kind == LearnerKind::center) return Loss(CenterLoss<Scalar>(classes));
    return Loss(solver_loss(common_.fpr, common_.max_fpr, options_.comparison));
  }

  /// It has already fallen back on its start, if it had to.
  [[nodiscard]] MatcherFit fit_network() const {
    EmbeddingFit<Network<Scalar>> fit =
        options_.groups.empty()
            ? fit_network_embedding<Scalar>(held_, rows_, network_loss(), {})
            : fit_fair_network<Scalar>(held_, rows_, options_.groups, network_loss(), options_.parity);
    if (fit.holdout == Holdout::rows) fit.warnings.erase(fit.warnings.begin());  // `conclude` repeats that one
    return {.model = std::move(fit.model),
            .status = fit.status,
            .history = std::move(fit.history),
            .details = {{"steps", double(fit.step)}, {"learning_rate", fit.learning_rate}},
            .warnings = std::move(fit.warnings)};
  }

  /// The learners that neither hold out nor validate.
  [[nodiscard]] MatcherFit fit_plain() const {
    constexpr double kTieBreak = 0.25;  // without it, a tree's best leaf may hold more impostors than `fpr` allows
    const RowMatrix<Double> rows = take_rows(rows_, held_.split.training).template cast<Double>();
    const std::vector<int> codes = take_entries(held_.codes, held_.split.training);
    if (options_.kind == LearnerKind::mmc) {
      auto fit = fit_mmc(
          rows, codes,
          {.ridge = options_.ridge, .seed = common_.seed, .threads = common_.threads, .progress = common_.progress});
      return {.model = std::move(fit.model), .status = fit.status, .details = {{"steps", double(fit.step)}}};
    }
    if (options_.kind == LearnerKind::tree) {
      const auto fit = fit_similarity_tree(rows, codes, grown(TreeOptions{}));
      const SimilarityTree tree(rows.cols(), fit.model.map(), fit.model.ranker(), kTieBreak);
      return {.model = tree.with_lengths(lengths_of(rows_)), .status = fit.status};
    }
    if (options_.kind == LearnerKind::forest) {
      const auto fit = fit_similarity_forest(rows, codes, grown(ForestOptions{.trees = options_.trees}));
      return {.model = fit.model.with_lengths(lengths_of(rows_)),
              .status = fit.status,
              .details = {{"trees", double(options_.trees)}}};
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
    if (!common_.weights.empty()) growth.weights = take_entries(common_.weights, held_.split.training);
    growth.weights_of = common_.weights_of;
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
    if (options_.kind == LearnerKind::bilinear && fit.validation.tpr <= fit.start_validation.tpr)
      warnings.emplace_back("a bilinear similarity is meant for rows of length 1");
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
/// that part. A model that shows no clear gain gives way to cosine, or to a network's own start, as in `fit_embedding`.
/// The rows are taken as `float`. To have the similarity chosen, use `fit_matcher`.
/// @throws std::invalid_argument as the learner does, or if the held-out rows have too few impostor pairs for the rate.
template <RealMatrix Matrix, LabelRange Identities>
[[nodiscard]] MatcherFit fit_validated(const Matrix& rows, const Identities& identities,
                                       const LearnerOptions& options = {}) {
  using Float = std::conditional_t<RealMatrix<Matrix>, float, void>;  // dependent, so that only callers compile it
  const RowsRef<Float> data(rows.matrix().template cast<float>());
  return detail::ValidatedLearner<Float>(data, detail::identity_codes(detail::kFitValidated, rows, identities), options)
      .fit();
}

}  // namespace pairrank
