#pragma once

#include <array>
#include <iterator>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/matcher/detail/choice.hpp>
#include <pairrank/matcher/detail/column_scales.hpp>
#include <pairrank/matcher/detail/conclusion.hpp>
#include <pairrank/matcher/detail/learners.hpp>
#include <pairrank/matcher/learner_options.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/matcher/matcher_fit.hpp>
#include <pairrank/pairs/stock_similarities.hpp>

namespace pairrank {
namespace detail {

/// One call of `fit_validated`. It refers to the rows and the options.
template <Real Scalar>
class ValidatedLearner {
  // Dependent, so that only callers compile the learners.
  using Float = std::conditional_t<Real<Scalar>, float, void>;
  using Double = std::conditional_t<Real<Scalar>, double, void>;

 public:
  ValidatedLearner(const RowsRef<Scalar>& rows, std::vector<int> codes, const LearnerOptions& options)
      : rows_(rows),
        options_(options),
        held_(kFitValidated, std::move(codes), options.embedding),
        groups_(encode_groups(options.groups)) {
    check_training_rows<Scalar>(kFitValidated, "rows", rows, 4);
    if (options.groups.empty()) return;
    if (options.kind != LearnerKind::proc)
      reject(kFitValidated, "only proc can equalise ", option("groups"), cure("use that"));
    check_groups(kFitValidated, groups_);
  }

  [[nodiscard]] MatcherFit fit() const {
    const bool is_network = trains_network(options_.kind);
    MatcherFit fit = is_network ? fit_network<Float>(rows_.template cast<Float>(), held_, options_) : fit_plain();
    fit.name = kLearnerNames.at(int(options_.kind));
    fit.start_name = is_network && options_.comparison == Comparison::euclidean ? "euclidean" : "cosine";
    if (is_network && options_.embedding.dimensions > 0) fit.start_name += " after projection";
    fit.training_rows = std::ssize(held_.split.training);
    const Matcher start = is_network ? network_start() : Matcher(Cosine{});
    conclude(fit, held_.curve(rows_, start), held_.curve(rows_, Matcher(fit.model)), held_.target.low, groups_);
    warn(fit);
    return fit;
  }

 private:
  [[nodiscard]] Matcher network_start() const {
    auto start =
        start_embedding<Float>(kFitValidated, rows_.template cast<Float>(), held_.split.training, held_.options);
    return Matcher(EmbeddingSimilarity(std::move(start), loss_of<Float>(options_, 2).comparison()));
  }

  [[nodiscard]] MatcherFit fit_plain() const {
    const PlainLearners<Double> learners(take_rows(rows_, held_.split.training).template cast<Double>(), held_,
                                         options_);
    if (options_.kind == LearnerKind::mmc) return learners.mmc();
    if (options_.kind == LearnerKind::tree) return learners.tree();
    if (options_.kind == LearnerKind::forest) return learners.forest();
    if (options_.level || options_.multiplier) return learners.bilinear(options_.multiplier);
    // Closest together near 1, where the two mean scores nearly cancel and the form changes fastest.
    constexpr std::array kMultipliers{0.0, 0.5, 0.8, 0.9, 0.97, 1.0, 1.03, 1.1, 1.25, 2.0, 4.0};
    std::vector<MatcherFit> best;
    for (const double multiplier : kMultipliers) {
      MatcherFit next = learners.bilinear(multiplier);
      next.validation = held_.curve(rows_, Matcher(next.model)).at_fpr(held_.target.low);
      if (best.empty() || next.validation.tpr > best.back().validation.tpr) best = {std::move(next)};
    }
    return std::move(best.back());
  }

  void warn(MatcherFit& fit) const {
    auto& warnings = fit.warnings;
    if (fit.status == FitStatus::diverged)
      warnings.emplace_back("training diverged, and the model is the last sound one; lower `learning_rate`");
    if (fit.status == FitStatus::no_improvement && trains_network(options_.kind))
      warnings.push_back("learning did not beat " + fit.start_name +
                         " on the held-out rows, so the model is that itself");
    if (options_.kind == LearnerKind::bilinear && fit.validation.tpr < fit.start_validation.tpr)
      warnings.emplace_back("a bilinear similarity is meant for rows of length 1");
    if (options_.kind == LearnerKind::tree && !fit.calibration)
      warnings.emplace_back("a tree has few distinct scores; raise `depth`, or grow a forest");
    // Trees and MMC are blind to the columns' scales.
    if (options_.kind <= LearnerKind::bilinear)
      if (const auto ratio = uneven_scales(rows_)) warnings.push_back(uneven_scales_warning(*ratio));
    if (!options_.groups.empty()) warn_of_groups(fit);
  }

  void warn_of_groups(MatcherFit& fit) const {
    const double limit = options_.parity.max_ratio;
    if (fit.status == FitStatus::constraint_unmet) {
      fit.warnings.push_back(concatenate("the constraint is not met: the groups' rates are not within ", limit,
                                         "x; raise `strength` or `steps`, or add people to the small groups"));
    } else if (worst_ratio(fit.by_group.disparity, options_.parity) > limit) {
      fit.warnings.push_back(concatenate("the groups' rates are within ", limit,
                                         "x on the training rows, but the held-out rows have too few errors to "
                                         "confirm it; check on more people"));
    }
  }

  const RowsRef<Scalar>& rows_;
  const LearnerOptions& options_;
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
  return detail::ValidatedLearner<Scalar>(data, detail::identity_codes(detail::kFitValidated, rows, identities),
                                          options)
      .fit();
}

}  // namespace pairrank
