#pragma once
// Holding out once: for every fit of a similarity that is too slow to be repeated in folds.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/detail/holdout/held_out_curve.hpp>
#include <pairrank/learn/detail/holdout/target_rates.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/roc/detail/identities.hpp>

namespace pairrank::detail {

/// Who is held out, settled from the labels and the options alone. It refers to the options.
struct HeldOutSplit {
  std::string_view function;
  const EmbeddingFitOptions& options;
  std::vector<int> codes;
  std::vector<int> sessions;
  TargetRates target;
  RowSplit split;
  RowsByClass training;
  Holdout holdout;           ///< `identities` if no held-out identity is trained on.
  HeldOutPairs calibration;  ///< The held-out rows that set the threshold: as a rule, all.
  HeldOutPairs monitor;      ///< Few enough of them to measure often, with no identity dominating.

  template <Real Scalar, LabelRange Identities>
  HeldOutSplit(std::string_view name, const RowsRef<Scalar>& rows, const Identities& identities,
               const EmbeddingFitOptions& settings)
      : function(name),
        options(settings),
        codes(identity_codes(name, rows, identities)),
        sessions(checked_sessions(name, codes, options.sessions)),
        target(name, options.fpr, options.max_fpr),
        split(checked_split(rows)),
        training(RowsByClass::of(codes, split.training)),
        holdout(shares_an_identity() ? Holdout::rows : Holdout::identities),
        calibration(pairs_of(calibration_rows())),
        monitor(pairs_of(thinned_rows(RowsByClass::of(codes, split.held_out), monitor_limit(), options.seed))) {
    PairCounts(training).check(function, "the training rows");
    const PairCounts held_out(RowsByClass::of(codes, split.held_out));
    held_out.check(function, "the validation rows");
    if (!sessions.empty() && monitor.genuine() == 0)
      reject(function, "no identity of the validation rows has two sessions",
             cure("add people who were recorded twice"));
    target.check_resolved(function, held_out.impostor, "impostor pairs");
  }
  HeldOutSplit(const HeldOutSplit&) = delete;
  HeldOutSplit& operator=(const HeldOutSplit&) = delete;

  [[nodiscard]] const std::vector<Index>& monitored_rows() const { return monitor.folds().front().judged; }

  /// The curve of all held-out rows, up to the target. `rows` are those of the whole data, here and in the next.
  template <RealMatrix X, Similarity<RowMatrix<typename X::Scalar>> S>
  [[nodiscard]] HeldOutCurve curve(const X& rows, const S& similarity) const {
    return HeldOutCurve(calibration, target.low, 1).of(rows, similarity, options.threads);
  }

  /// What `is_clear_gain` needs, where `point` is that of `curve` at the target.
  template <RealMatrix X, Similarity<RowMatrix<typename X::Scalar>> S>
  [[nodiscard]] HeldOutFigures figures(const X& rows, const S& similarity, const OperatingPoint& point) const {
    const TargetRates::Rates rates = target.widened().rates(monitored_impostors());
    const HeldOutCurve blank(monitor, reach_for_figures(rates.back()), kSpareForFigures);
    HeldOutFigures figures = blank.of(rows, similarity, options.threads).figures(target.low, rates);
    figures.tpr = point.tpr;
    return figures;
  }

  /// Whether a model may replace its start. It must gain clearly or, if it has a penalty to serve, lose little.
  [[nodiscard]] static bool replaces(const HeldOutFigures& start, const HeldOutFigures& model, bool penalised) {
    if (penalised) return model.loss <= start.loss + kTolerableHarm;
    // Among few identities the noise is itself poorly known.
    return is_clear_gain(start, model, std::ssize(start.losses_without) < kNoiseBlocks ? margin_among_many(start) : 1);
  }

  /// Says what `fit` was validated on and sets its threshold. It falls back on `start` unless its model is `sound` and
  /// `replaces` that. Returns whether the model stays.
  template <RealMatrix X, class S>
  bool judge(ValidatedFit<S>& fit, const X& rows, const S& start, bool sound = true, bool penalised = false) const {
    fit.start_validation = curve(rows, start).at_fpr(target.low);
    fit.validation_rows = split.held_out;
    fit.holdout = holdout;
    if (holdout == Holdout::rows) fit.warnings.push_back(known_classes_warning());
    if (sound) {
      fit.validation = curve(rows, fit.model).at_fpr(target.low);
      if (options.insist || fit.status == FitStatus::stopped) return true;
      if (replaces(figures(rows, start, fit.start_validation), figures(rows, fit.model, fit.validation), penalised))
        return true;
    }
    fall_back(fit, start);
    if (penalised) fit.warnings.push_back(start_was_kept("learning under the penalty", "its start"));
    if (holdout == Holdout::identities && may_be_classes(std::ranges::max(codes) + 1, std::ssize(codes)))
      fit.warnings.emplace_back("the ", calibration.identities(),
                                " held-out identities show no clear gain for new people", cure(if_classes()));
    return false;
  }

  /// The loss of the monitored rows' `embeddings`, or NaN if they have vanished or overflowed.
  template <Real Scalar>
  [[nodiscard]] double monitored_loss(const RowMatrix<Scalar>& embeddings, Comparison comparison) const {
    if (!can_be_compared(embeddings, comparison)) return std::numeric_limits<double>::quiet_NaN();
    const TargetRates::Rates rates = target.rates(monitored_impostors());
    return HeldOutCurve(monitor, rates.back(), 1)
        .of_judged(embeddings, Compared{comparison}, options.threads)
        .loss(rates);
  }

 private:
  struct Compared {
    Comparison how;
    [[nodiscard]] Comparison comparison() const { return how; }
  };

  template <Real Scalar>
  static bool can_be_compared(const RowMatrix<Scalar>& embeddings, Comparison comparison) {
    constexpr Scalar kLargestSquare = std::numeric_limits<Scalar>::max() / 32;  // half of what the kernels take
    const Scalar least = comparison == Comparison::cosine ? std::numeric_limits<Scalar>::min() : 0;
    const Eigen::ArrayX<Scalar> squares = embeddings.rowwise().squaredNorm();
    return (squares >= least && squares < kLargestSquare).all();
  }

  template <Real Scalar>
  [[nodiscard]] RowSplit checked_split(const RowsRef<Scalar>& rows) const {
    check_training_rows<Scalar>(function, "rows", rows, 4);
    check_level(function, "validation_share", options.validation_share);
    const std::vector<double> weights = weights_or_ones(function, options.weights, std::ssize(codes));
    checked_weights_of(function, options.weights_of, codes, options.weights);
    PairCounts(RowsByClass::of(codes)).check(function, "the rows");
    if (const int people = std::ranges::max(codes) + 1;
        people < 4 && options.holdout != Holdout::rows && options.validation.empty())
      reject(function, "there are ", people, " identities, too few to test a model on people whom it never saw",
             cure("add people"), cure(if_classes()));
    RowSplit sides =
        options.validation.empty()
            ? split_for_validation(codes, {options.fpr, options.holdout, options.validation_share, options.seed})
            : split_at_rows(function, options.validation, std::ssize(codes));
    drop_weightless_rows(sides, weights);
    drop_repeats_of_one_session(sides.training, codes, sessions);
    return sides;
  }

  /// Two large identities may be far more rows than were asked for, and every genuine pair is kept in memory.
  [[nodiscard]] std::vector<Index> calibration_rows() const {
    const Index enough = enough_held_out(target.low);
    if (!options.validation.empty() || std::ssize(split.held_out) < enough * 3 / 2) return split.held_out;
    return thinned_rows(RowsByClass::of(codes, split.held_out), enough, options.seed);
  }

  [[nodiscard]] bool shares_an_identity() const {
    std::vector<bool> trained(codes.size());
    for (const Index row : split.training) trained[codes[row]] = true;
    return std::ranges::any_of(split.held_out, [&](Index row) { return bool(trained[codes[row]]); });
  }

  [[nodiscard]] HeldOutPairs pairs_of(std::vector<Index> judged) const {
    const WeightsOf drawn = options.weights_of.value_or(WeightsOf::rows);
    return {{Fold{.judged = std::move(judged)}}, codes, options.weights, holdout, sessions, drawn};
  }

  [[nodiscard]] double monitored_impostors() const {
    return PairCounts(RowsByClass::of(codes, monitored_rows())).impostor;
  }

  [[nodiscard]] Index monitor_limit() const {
    constexpr double kFalseAccepts = 50;  // they fix a threshold's FPR to about 15%
    constexpr Index kFewestRows = 2000;   // for the genuine pairs' sake
    return std::max(kFewestRows, rows_for_false_accepts(kFalseAccepts, target.low));
  }
};

}  // namespace pairrank::detail
