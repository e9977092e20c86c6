#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/holdout/verdict.hpp>
#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/proc/loss.hpp>
#include <pairrank/proc/score_fit.hpp>
#include <pairrank/roc/roc_curve.hpp>

namespace pairrank::detail {

/// One call of `fit_proc_score`. It refers to the rows and the options.
template <Real Scalar>
class ScoreTrainer {
 public:
  ScoreTrainer(const RowsRef<Scalar>& rows, std::vector<bool> is_positive, const ScoreFitOptions& options)
      : rows_(rows),
        is_positive_(std::move(is_positive)),
        options_(options),
        target_(kName, options.fpr, options.max_fpr),
        weights_(weights_or_ones(kName, options.weights, rows.rows())),
        split_(checked_split()),
        training_(by_class(split_.training, "training")),
        held_out_(by_class(split_.held_out, "validation")),
        standardiser_(
            fit_standardiser(take_rows(rows, split_.training), take_entries(weights_, split_.training)).model),
        standardised_(standardiser_.transform(rows)) {
    target_.check_resolved(kName, held_negatives(), "negatives");
  }

  [[nodiscard]] ScoreFit fit() const {
    const Fit<Network<Scalar>> warm = logistic_score();
    const Network<Scalar> start = widened(warm.model);
    RatedFit<Network<Scalar>> run{{.model = start, .status = warm.status}};
    if (warm.status != FitStatus::stopped)
      run = fit_at_best_rate<Network<Scalar>>(
          options_.learning_rate, 1e-3 / std::sqrt(double(rows_.cols())), options_.steps, false,
          [&](double rate, Index steps, bool) { return descend(start, rate, steps); });
    ScoreFit fit{.model = on_raw_rows(std::move(run.fit.model)),
                 .status = run.fit.status,
                 .history = std::move(run.fit.history),
                 .step = run.fit.step,
                 .learning_rate = run.rate,
                 .validation_rows = split_.held_out};
    fit.validation = point_of(fit.model);
    fit.start_validation = point_of(on_raw_rows(start));
    if (fit.status != FitStatus::stopped && !is_clear_gain(figures_of(on_raw_rows(start)), figures_of(fit.model)))
      fall_back(fit, on_raw_rows(start));
    return fit;
  }

 private:
  static constexpr std::string_view kName = "fit_proc_score";
  static constexpr Index kPositivesDrawn = 256;
  using ByClass = std::array<std::vector<Index>, 2>;  // negatives, then positives

  [[nodiscard]] RowSplit checked_split() const {
    check_training_rows<Scalar>(kName, "rows", rows_, 4);
    check_at_least(kName, "steps", options_.steps, 1);
    if (options_.batch_size != 0) check_at_least(kName, "batch_size", options_.batch_size, 4);
    check_zero_or_more(kName, "learning_rate", options_.learning_rate);
    check_level(kName, "validation_share", options_.validation_share);
    RowSplit split = options_.validation.empty()
                         ? split_within_classes(std::vector<int>(is_positive_.begin(), is_positive_.end()),
                                                {options_.validation_share, options_.seed})
                         : split_at_rows(kName, options_.validation, rows_.rows());
    drop_weightless_rows(split, weights_);
    return split;
  }

  [[nodiscard]] ByClass by_class(std::span<const Index> rows, std::string_view name) const {
    ByClass classes;
    for (const Index row : rows) classes[is_positive_[row] ? 1 : 0].push_back(row);
    if (classes[0].empty() || classes[1].empty())
      reject(kName, "the ", name, " rows hold no ", classes[0].empty() ? "negative" : "positive",
             "; pass more rows of both classes, and check `positive`");
    return classes;
  }

  [[nodiscard]] double held_negatives() const { return double(held_out_[0].size()); }

  // Each class has its own quota, so a rare one is in every batch.
  [[nodiscard]] TrainingPlan plan(Index negatives, Index positives) const {
    const auto draw = [this, quotas = std::array{negatives, positives}](RandomStream& random,
                                                                        std::vector<Index>& rows) {
      for (const int side : {0, 1})
        for (Index i = 0; i < quotas[side]; ++i)
          rows.push_back(training_[side][random.below(std::ssize(training_[side]))]);
    };
    return {.training = split_.training, .weights = weights_, .sampler = draw};
  }

  // The pointwise loss is flat far from its threshold and not convex, so it needs a sensible start.
  [[nodiscard]] Fit<Network<Scalar>> logistic_score() const {
    constexpr double kRate = 0.1;
    constexpr Index kSteps = 300;
    const auto loss = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
      const auto count = double(batch.rows.size());
      double sum = 0;
      for (Index i = 0; i < batch.scores.rows(); ++i) {
        const double sign = is_positive_[batch.rows[i]] ? 1 : -1;
        const double margin = sign * batch.scores(i, 0);
        sum += batch.weights[i] * (std::max(0.0, -margin) + std::log1p(std::exp(-std::abs(margin))));
        gradient.scores(i, 0) -= batch.weights[i] * sign / (1 + std::exp(margin)) / count;
      }
      return sum / count;
    };
    return fit_batches(kName, standardised_, plan(kPositivesDrawn, kPositivesDrawn),
                       Network<Scalar>({.inputs = rows_.cols()}), refer_to_loss<Scalar>(loss), {},
                       decaying_run({.seed = options_.seed, .progress = options_.progress}, kRate, kSteps));
  }

  // The loss ignores the scores' scale; at length 1, one set of rates serves all data.
  [[nodiscard]] Network<Scalar> widened(const Network<Scalar>& linear) const {
    const bool deep = !options_.hidden.empty();
    Network<Scalar> network = random_network<Scalar>(
        {.inputs = rows_.cols(), .hidden = options_.hidden, .shortcut = deep ? Shortcut::linear : Shortcut::none},
        {.seed = options_.seed});
    network.weights(deep ? network.layers() : 0) = linear.weights(0).normalized();
    return network;
  }

  [[nodiscard]] Fit<Network<Scalar>> descend(const Network<Scalar>& start, double rate, Index steps) const {
    const double wanted = std::min(32 / std::min(target_.low, 1 - target_.high), double(training_[0].size()));
    const Index positives = options_.batch_size > 0 ? options_.batch_size / 4 : kPositivesDrawn;
    const Index negatives =
        options_.batch_size > 0 ? options_.batch_size - positives : std::max<Index>(768, Index(wanted));
    TrainingPlan chosen = plan(negatives, positives);
    chosen.validation = split_.held_out;
    LossRef<Scalar> loss;
    loss.add = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
      return add_item_proc_loss<Scalar>(kName, batch, is_positive_, {options_.fpr, options_.max_fpr}, gradient, {});
    };
    loss.validate = [&](const Batch<Scalar>& batch) {
      return target_.validation_loss(curve_of(batch.scores.col(0)), held_negatives());
    };
    const TrainOptions common{
        .weight_decay = options_.weight_decay, .seed = options_.seed, .progress = options_.progress};
    return fit_batches(kName, standardised_, chosen, start, loss, {}, decaying_run(common, rate, steps));
  }

  [[nodiscard]] RocCurve curve_of(const Eigen::VectorXd& held_scores) const {
    std::vector<int> classes;
    classes.reserve(split_.held_out.size());
    for (const Index row : split_.held_out) classes.push_back(int(is_positive_[row]));
    return labelled_roc_curve(held_scores, classes, 1, take_entries(weights_, split_.held_out));
  }

  [[nodiscard]] OperatingPoint point_of(const Network<Scalar>& model) const {
    return curve_of(item_scores(take_rows(rows_, split_.held_out), model)).at_fpr(target_.low);
  }

  [[nodiscard]] HeldOutFigures figures_of(const Network<Scalar>& model) const {
    const RocCurve curve = curve_of(item_scores(take_rows(rows_, split_.held_out), model));
    return {curve.at_fpr(target_.low).tpr, target_.validation_loss(curve, held_negatives()),
            double(held_out_[1].size())};
  }

  /// Moves the standardisation into the layers that read the rows.
  [[nodiscard]] Network<Scalar> on_raw_rows(Network<Scalar> network) const {
    const auto absorb = [&](Index layer, Index layer_of_biases) {
      auto weights = network.weights(layer);
      for (Index k = 0; k < weights.rows(); ++k) {
        weights.row(k) /= standardiser_.deviation()[k];
        network.biases(layer_of_biases) -= standardiser_.mean()[k] * weights.row(k).transpose();
      }
    };
    absorb(0, 0);
    if (network.shape().shortcut == Shortcut::linear) absorb(network.layers(), network.layers() - 1);
    return network;
  }

  const RowsRef<Scalar>& rows_;
  std::vector<bool> is_positive_;
  const ScoreFitOptions& options_;
  TargetRates target_;
  std::vector<double> weights_;
  RowSplit split_;
  ByClass training_;
  ByClass held_out_;
  Standardiser standardiser_;
  RowMatrix<Scalar> standardised_;
};

}  // namespace pairrank::detail
