#pragma once
// The two ways through `fit_proc_score`: with the library's own network, and with a user's model.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/learn/detail/holdout/verdict.hpp>
#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/proc/loss.hpp>
#include <pairrank/roc/roc_curve.hpp>

namespace pairrank {

/// For `fit_proc_score`. A size or a rate left at 0 is chosen from the data.
struct ScoreFitOptions {
  double fpr = 1e-2;            ///< The false-positive rate to aim at, and to return a threshold for.
  double max_fpr = 0;           ///< If above `fpr`, the whole range between them is aimed at.
  std::vector<Index> hidden{};  ///< Widths of ReLU layers added beside the linear score.

  Index steps = 1000;
  Index batch_size = 0;      ///< By default, 256 positives and enough negatives for 32 above the threshold.
  double learning_rate = 0;  ///< Adam's at the first step; it decays to 0. By default, found on validation rows.
  double weight_decay = 0;

  double validation_share = 0.2;
  std::vector<Index> validation{};  ///< Your own validation rows, in place of the share.
  std::vector<double> weights{};    ///< One for each row, or none.

  std::uint64_t seed = 0;
  ProgressCallback progress{};
};

namespace detail {

/// The steps of `fit_proc_score` that are the same for any model: who is held out, the two losses, and the verdict. It
/// refers to the options. Each `rows` below has all the rows of the data, as the model takes them.
class ScoreTask {
 public:
  static constexpr std::string_view kName = "fit_proc_score";
  static constexpr Index kLogisticSteps = 300;

  ScoreTask(std::vector<bool> is_positive, const ScoreFitOptions& options)
      : is_positive_(std::move(is_positive)),
        options_(options),
        target_(kName, options.fpr, options.max_fpr),
        weights_(weights_or_ones(kName, options.weights, std::ssize(is_positive_))),
        split_(checked_split()),
        training_(by_class(split_.training, "training")),
        held_out_(by_class(split_.held_out, "validation")) {
    target_.check_resolved(kName, held_negatives(), "negatives");
  }

  [[nodiscard]] const ScoreFitOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  [[nodiscard]] const RowSplit& split() const { return split_; }

  /// Minimises the logistic loss with both classes weighing the same. The pointwise loss is flat far from its threshold
  /// and not convex, so it needs such a start. A `validated` run gives its best checkpoint, and not its last.
  template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
  [[nodiscard]] Fit<Model> warm_up(const RowsRef<typename Model::Scalar>& rows, const Model& start, double rate,
                                   bool validated) const {
    TrainingPlan chosen = plan(kPositivesDrawn, kPositivesDrawn);
    if (validated) chosen.validation = split_.held_out;
    LossRef<Scalar> loss;
    loss.add = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
      return add_logistic_loss(batch, gradient);
    };
    const TrainOptions common{.seed = options_.seed, .progress = options_.progress};
    return fit_batches(kName, rows, chosen, start, loss, {}, decaying_run(common, rate, kLogisticSteps));
  }

  /// Minimises the pointwise loss from `start`, unless the warm-up ended as `stopped`.
  template <DifferentiableModel Model>
  [[nodiscard]] ValidatedFit<Model> descend(const RowsRef<typename Model::Scalar>& rows, const Model& start,
                                            FitStatus warm_up_status) const {
    if (warm_up_status == FitStatus::stopped) return {{.model = start, .status = warm_up_status}};
    return fit_at_best_rate<Model>(
        options_.learning_rate, lowest_rate(rows.cols()), options_.steps, false,
        [&](double rate, Index steps, bool) { return descend_at(rows, start, rate, steps); });
  }

  /// Sets the threshold, and falls back on `start` unless the held-out rows show a clear gain.
  template <DifferentiableModel Model>
  [[nodiscard]] ValidatedFit<Model> conclude(const RowsRef<typename Model::Scalar>& rows, Model start,
                                             ValidatedFit<Model> fit) const {
    const RocCurve before = held_out_curve(rows, start);
    const RocCurve after = held_out_curve(rows, fit.model);
    fit.validation = at_quantile(after, rows, fit.model);
    fit.start_validation = at_quantile(before, rows, start);
    fit.validation_rows = split_.held_out;
    if (fit.status != FitStatus::stopped && !is_clear_gain(figures_of(before), figures_of(after)))
      fall_back(fit, std::move(start));
    return fit;
  }

  /// The mean FNR of the held-out rows around the target.
  template <DifferentiableModel Model>
  [[nodiscard]] double held_out_loss(const RowsRef<typename Model::Scalar>& rows, const Model& model) const {
    return figures_of(held_out_curve(rows, model)).loss;
  }

  /// Where a search for the learning rate starts: a step that barely turns a vector of length 1.
  static double lowest_rate(Index columns) {
    constexpr double kSmallTurn = 1e-3;
    return kSmallTurn / std::sqrt(double(columns));
  }

 private:
  static constexpr Index kPositivesDrawn = 256;
  using ByClass = std::array<std::vector<Index>, 2>;  // negatives, then positives

  [[nodiscard]] RowSplit checked_split() const {
    check_at_least(kName, "steps", options_.steps, 1);
    if (options_.batch_size != 0) check_at_least(kName, "batch_size", options_.batch_size, 4);
    check_zero_or_more(kName, "learning_rate", options_.learning_rate);
    check_level(kName, "validation_share", options_.validation_share);
    RowSplit split = options_.validation.empty()
                         ? split_within_classes(std::vector<int>(is_positive_.begin(), is_positive_.end()),
                                                {options_.validation_share, options_.seed})
                         : split_at_rows(kName, options_.validation, std::ssize(is_positive_));
    drop_weightless_rows(split, weights_);
    return split;
  }

  [[nodiscard]] ByClass by_class(std::span<const Index> rows, std::string_view name) const {
    ByClass classes;
    for (const Index row : rows) classes[is_positive_[row] ? 1 : 0].push_back(row);
    if (classes[0].empty() || classes[1].empty())
      reject(kName, "the ", name, " rows hold no ", classes[0].empty() ? "negative" : "positive",
             cure("pass more rows of both classes, and check ", option("positive")));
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

  /// The mean of the two classes' mean losses, so that the held-out rows are judged as a batch is.
  template <Real Scalar>
  double add_logistic_loss(const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) const {
    const auto positives =
        double(std::ranges::count_if(batch.rows, [&](Index row) { return bool(is_positive_[row]); }));
    const double negatives = double(batch.rows.size()) - positives;
    double sum = 0;
    for (Index i = 0; i < batch.scores.rows(); ++i) {
      const bool positive = is_positive_[batch.rows[i]];
      const double sign = positive ? 1 : -1;
      const double share = batch.weights[i] / (2 * (positive ? positives : negatives));
      const double margin = sign * double(batch.scores(i, 0));
      sum += share * (std::max(0.0, -margin) + std::log1p(std::exp(-std::abs(margin))));
      gradient.scores(i, 0) -= Scalar(share * sign / (1 + std::exp(margin)));
    }
    return sum;
  }

  [[nodiscard]] TrainingPlan descent_plan() const {
    constexpr double kBeyondThreshold = 32;  // negatives on its thinner side, for a steady gradient through it
    constexpr Index kFewestNegatives = 3 * kPositivesDrawn;
    const double thinner_side = std::min(target_.low, 1 - target_.high);
    const double wanted = std::min(kBeyondThreshold / thinner_side, double(training_[0].size()));
    const Index given = options_.batch_size;
    const Index positives = given > 0 ? given / 4 : kPositivesDrawn;
    const Index negatives = given > 0 ? given - positives : std::max(kFewestNegatives, Index(wanted));
    TrainingPlan chosen = plan(negatives, positives);
    chosen.validation = split_.held_out;
    return chosen;
  }

  template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
  [[nodiscard]] Fit<Model> descend_at(const RowsRef<typename Model::Scalar>& rows, const Model& start, double rate,
                                      Index steps) const {
    LossRef<Scalar> loss;
    loss.add = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
      return add_item_proc_loss<Scalar>(kName, batch, is_positive_, {options_.fpr, options_.max_fpr}, gradient, {});
    };
    loss.validate = [&](const Batch<Scalar>& batch) {
      const Eigen::VectorX<Scalar> scores = batch.scores.col(0);
      return figures_of(curve_of(scores)).loss;
    };
    const TrainOptions common{
        .weight_decay = options_.weight_decay, .seed = options_.seed, .progress = options_.progress};
    return fit_batches(kName, rows, descent_plan(), start, loss, {}, decaying_run(common, rate, steps));
  }

  template <Real Scalar>
  [[nodiscard]] RocCurve curve_of(const Eigen::VectorX<Scalar>& held_scores) const {
    std::vector<int> classes;
    classes.reserve(split_.held_out.size());
    for (const Index row : split_.held_out) classes.push_back(int(is_positive_[row]));
    return labelled_roc_curve(held_scores, classes, 1, take_entries(weights_, split_.held_out));
  }

  template <DifferentiableModel Model>
  [[nodiscard]] RocCurve held_out_curve(const RowsRef<typename Model::Scalar>& rows, const Model& model) const {
    return curve_of(item_scores(take_rows(rows, split_.held_out), model));
  }

  /// The curve's own threshold is a positive's score, which may lie far above the negatives' quantile.
  template <DifferentiableModel Model>
  [[nodiscard]] OperatingPoint at_quantile(const RocCurve& curve, const RowsRef<typename Model::Scalar>& rows,
                                           const Model& model) const {
    const OperatingPoint best = curve.at_fpr(target_.low);
    if (!best.threshold) return best;
    const Eigen::VectorXd scores = item_scores(take_rows(rows, held_out_[0]), model);
    std::vector<double> descending(scores.data(), scores.data() + scores.size());
    std::ranges::sort(descending, std::greater{});
    const auto cut = std::ranges::partition_point(
        descending, [&](double score) { return curve.at_threshold(score).fpr <= target_.low; });
    return curve.at_threshold(
        std::min(*best.threshold, just_above(*cut, cut == descending.begin() ? *cut : *std::prev(cut))));
  }

  [[nodiscard]] HeldOutFigures figures_of(const RocCurve& curve) const {
    return {curve.at_fpr(target_.low).tpr, target_.validation_loss(curve, held_negatives()),
            double(held_out_[1].size())};
  }

  std::vector<bool> is_positive_;
  const ScoreFitOptions& options_;
  TargetRates target_;
  std::vector<double> weights_;
  RowSplit split_;
  ByClass training_;
  ByClass held_out_;
};

/// Adds any hidden layers beside a linear score. The loss ignores the scores' scale, so the linear part is given length
/// 1, at which one set of rates serves all data.
template <Real Scalar>
Network<Scalar> widened_score(const Network<Scalar>& linear, const ScoreFitOptions& options) {
  const bool deep = !options.hidden.empty();
  Network<Scalar> network = random_network<Scalar>(
      {.inputs = linear.shape().inputs, .hidden = options.hidden, .shortcut = deep ? Shortcut::linear : Shortcut::none},
      {.seed = options.seed});
  network.weights(deep ? network.layers() : 0) = linear.weights(0).normalized();
  return network;
}

/// Moves the standardisation into the layers that read the rows.
template <Real Scalar>
Network<Scalar> on_raw_rows(Network<Scalar> network, const Standardiser& standardiser) {
  const auto absorb = [&](Index layer, Index layer_of_biases) {
    auto weights = network.weights(layer);
    for (Index k = 0; k < weights.rows(); ++k) {
      weights.row(k) /= standardiser.deviation()[k];
      network.biases(layer_of_biases) -= standardiser.mean()[k] * weights.row(k).transpose();
    }
  };
  absorb(0, 0);
  if (network.shape().shortcut == Shortcut::linear) absorb(network.layers(), network.layers() - 1);
  return network;
}

template <Real Scalar>
ValidatedFit<Network<Scalar>> fit_network_score(const RowsRef<Scalar>& rows, std::vector<bool> is_positive,
                                                const ScoreFitOptions& options) {
  constexpr double kLogisticRate = 0.1;  // it suits any standardised features
  check_training_rows<Scalar>(ScoreTask::kName, "rows", rows, 4);
  const ScoreTask task(std::move(is_positive), options);
  const std::vector<Index>& training = task.split().training;
  const Standardiser standardiser =
      fit_standardiser(take_rows(rows, training), take_entries(task.weights(), training)).model;
  const RowMatrix<Scalar> standardised = standardiser.transform(rows);

  const auto linear = task.warm_up(standardised, Network<Scalar>({.inputs = rows.cols()}), kLogisticRate, false);
  const Network<Scalar> start = widened_score(linear.model, options);
  ValidatedFit<Network<Scalar>> run = task.descend(standardised, start, linear.status);
  run.model = on_raw_rows(std::move(run.model), standardiser);
  return task.conclude(rows, on_raw_rows(start, standardiser), std::move(run));
}

template <DifferentiableModel Model>
ValidatedFit<Model> fit_given_score(const RowsRef<typename Model::Scalar>& rows, std::vector<bool> is_positive,
                                    const Model& given, const ScoreFitOptions& options) {
  check_training_rows<typename Model::Scalar>(ScoreTask::kName, "rows", rows, 4);
  if (!options.hidden.empty())
    reject(ScoreTask::kName, option("hidden"), " shapes the default model", cure("drop it"),
           cure("drop ", option("start")));
  const ScoreTask task(std::move(is_positive), options);
  const auto outputs = model_outputs(take_rows(rows, task.split().held_out), given);
  if (outputs.cols() != 1)
    reject(ScoreTask::kName, option("start"), " has ", outputs.cols(), " outputs", cure("pass a model with one"));
  if (!outputs.allFinite())
    reject(ScoreTask::kName, option("start"), " gives a score that is not finite", cure("pass a sound model"));

  const auto warm_up = [&](double rate, Index, bool) { return task.warm_up(rows, given, rate, true); };
  const double lowest = ScoreTask::lowest_rate(rows.cols());
  const Fit<Model> warm = fit_at_best_rate<Model>(0, lowest, ScoreTask::kLogisticSteps, false, warm_up);
  // A model that comes trained for the target may be better there than its logistic version.
  const Model& start = task.held_out_loss(rows, warm.model) < task.held_out_loss(rows, given) ? warm.model : given;
  return task.conclude(rows, start, task.descend(rows, start, warm.status));
}

}  // namespace detail

/// Learns the score on items with the highest TPR at `options.fpr` (thesis, 7.2.2), starting from a logistic score,
/// and finds its threshold on rows held out. Features are standardised inside; the model takes the rows as they are.
/// Ends as `step_limit`, `stopped`, `diverged`, or `no_improvement`, with the logistic score.
/// @throws std::invalid_argument if the held-out rows have too few negatives for `fpr`; it names the least rate.
template <RealMatrix Matrix, LabelRange Labels>
[[nodiscard]] ValidatedFit<Network<double>> fit_proc_score(const Matrix& rows, const Labels& labels,
                                                           const LabelOf<Labels>& positive,
                                                           const ScoreFitOptions& options = {}) {
  using Double = std::common_type_t<typename Matrix::Scalar, double>;  // dependent, so that only callers compile it
  detail::check_length("fit_proc_score", "labels", Index(std::size(labels)), "rows", rows.rows());
  return detail::fit_network_score<Double>(rows.matrix().template cast<double>(),
                                           detail::positive_flags(labels, positive), options);
}

/// The same from a model of your own, in its precision. The rows reach it as they are, so standardise them first. It
/// is warmed up on the logistic loss, at a rate found by trial. The descent starts from the better of `start` and that
/// model, which is also what `start_validation` measures and what `no_improvement` returns.
template <RealMatrix Matrix, LabelRange Labels, DifferentiableModel Model>
[[nodiscard]] ValidatedFit<Model> fit_proc_score(const Matrix& rows, const Labels& labels,
                                                 const LabelOf<Labels>& positive, const Model& start,
                                                 const ScoreFitOptions& options = {}) {
  detail::check_length("fit_proc_score", "labels", Index(std::size(labels)), "rows", rows.rows());
  return detail::fit_given_score(rows.matrix().template cast<typename Model::Scalar>(),
                                 detail::positive_flags(labels, positive), start, options);
}

}  // namespace pairrank
