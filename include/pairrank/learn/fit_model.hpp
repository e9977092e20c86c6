#pragma once

#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/fit_objective.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/learn/train_options.hpp>

namespace pairrank {
namespace detail {

// Keys of random streams, far from the small ones that a loss may use under the same seed and step.
inline constexpr std::uint64_t kTrainingDraw = ~std::uint64_t(0);
inline constexpr std::uint64_t kAdaptationDraw = kTrainingDraw - 1;

/// One list of a plan, and the batch last gathered from it.
template <Real Scalar>
class BatchSource {
 public:
  BatchSource(std::string_view function, std::string_view name, const RowsRef<Scalar>& data,
              std::span<const double> weights, std::vector<Index> pool)
      : function_(function), data_(data), all_weights_(weights), pool_(std::move(pool)) {
    check_row_numbers(function, name, pool_, data.rows());
    CompensatedSum total;
    for (const Index row : pool_) total += weights[row];
    if (pool_.empty()) return;
    if (total.value() == 0)
      reject(function, "the ", option(name), " rows all have weight 0", cure("give some a weight above 0"));
    mean_weight_ = total.value() / double(pool_.size());
  }

  [[nodiscard]] bool empty() const { return pool_.empty(); }
  [[nodiscard]] const RowMatrix<Scalar>& inputs() const { return inputs_; }
  [[nodiscard]] Batch<Scalar> batch(Index step, const RowMatrix<Scalar>& scores) const {
    return {.step = step, .rows = rows_, .weights = weights_, .scores = scores};
  }

  /// Draws `size` rows with replacement, or takes them all if it is 0.
  void draw(Index size, RandomStream random) {
    if (size == 0 && !rows_.empty()) return;
    if (size == 0) rows_ = pool_;
    if (size > 0) rows_.resize(size);
    for (Index i = 0; i < size; ++i) rows_[i] = pool_[random.below(std::ssize(pool_))];
    gather();
  }

  void draw(const BatchSampler& sampler, RandomStream random) {
    rows_.clear();
    sampler(random, rows_);
    if (rows_.empty()) reject(function_, option("sampler"), " drew no rows", cure("append at least one"));
    check_row_numbers(function_, "sampler", rows_, data_.rows());
    gather();
  }

 private:
  void gather() {
    inputs_.resize(std::ssize(rows_), data_.cols());
    weights_.resize(rows_.size());
    for (Index i = 0; i < inputs_.rows(); ++i) {
      inputs_.row(i) = data_.row(rows_[i]);
      weights_[i] = all_weights_[rows_[i]] / mean_weight_;
    }
  }

  std::string_view function_;
  const RowsRef<Scalar>& data_;
  std::span<const double> all_weights_;
  std::vector<Index> pool_;
  double mean_weight_ = 1;
  std::vector<Index> rows_;
  std::vector<double> weights_;
  RowMatrix<Scalar> inputs_;
};

inline std::vector<Index> planned_training_rows(std::string_view function, const TrainingPlan& plan, Index count) {
  if (!plan.training.empty()) return plan.training;
  check_row_numbers(function, "validation", plan.validation, count);
  check_row_numbers(function, "adaptation", plan.adaptation, count);
  std::vector<bool> held(count);
  for (const Index row : plan.validation) held[row] = true;
  for (const Index row : plan.adaptation) held[row] = true;
  std::vector<Index> rows = all_rows(count);
  std::erase_if(rows, [&](Index row) { return bool(held[row]); });
  if (rows.empty()) reject(function, "every row is held out", cure("leave some to train on"));
  return rows;
}

/// The `Objective` of a loss and a penalty on a model's outputs over batches of rows. It refers to its arguments.
template <DifferentiableModel Model>
class BatchObjective {
  using Scalar = typename Model::Scalar;

 public:
  BatchObjective(std::string_view function, const RowsRef<Scalar>& data, const TrainingPlan& plan, LossRef<Scalar> loss,
                 LossRef<Scalar> penalty, const TrainOptions& options)
      : function_(function),
        plan_(plan),
        options_(options),
        loss_(std::move(loss)),
        penalty_(std::move(penalty)),
        weights_(weights_or_ones(function, plan.weights, data.rows())),
        training_(function, "training", data, weights_, planned_training_rows(function, plan, data.rows())),
        validation_(function, "validation", data, weights_, plan.validation),
        adaptation_(function, "adaptation", data, weights_, plan.adaptation) {
    check_at_least(function, "adaptation_size", plan.adaptation_size, 0);
    if (penalty_.adapt && adaptation_.empty())
      reject(function, "the penalty adapts but there are no rows for it to adapt on", cure("hold some out"));
    if (plan.sampler && options.optimiser == Optimiser::lbfgs)
      reject(function, option("lbfgs"), " needs the same loss at every step", cure("drop ", option("sampler")),
             cure("use ", option("adam"), " or ", option("sgd")));
  }
  BatchObjective(const BatchObjective&) = delete;
  BatchObjective& operator=(const BatchObjective&) = delete;

  double operator()(Model& model, Index step, Eigen::VectorX<Scalar>& gradient) {
    const RandomStream random(options_.seed, step, kTrainingDraw);
    if (plan_.sampler) {
      training_.draw(plan_.sampler, random);
    } else {
      training_.draw(options_.optimiser == Optimiser::lbfgs ? 0 : options_.batch_size, random);
    }
    const RowsRef<Scalar> inputs(training_.inputs());
    const RowMatrix<Scalar> outputs = model.forward(inputs, tape_);
    if (outputs.rows() != inputs.rows())
      reject(function_, "the model gave ", outputs.rows(), " rows of outputs for ", inputs.rows(), " rows");
    if (!all_finite(outputs)) return kNotFinite;
    if constexpr (requires { model.observe(tape_); }) model.observe(std::as_const(tape_));
    const Batch<Scalar> batch = training_.batch(step, outputs);
    slope_.scores.setZero(outputs.rows(), outputs.cols());
    double value = loss_.add(batch, slope_);
    if (penalty_.add) value += penalty_.add(batch, slope_);
    model.backward(inputs, std::as_const(tape_), slope_.scores, gradient);
    return value;
  }

  std::optional<double> validate(const Model& model, Index step) {
    if (validation_.empty()) return std::nullopt;
    validation_.draw(0, RandomStream(0));
    const RowMatrix<Scalar> outputs = model_outputs(validation_.inputs(), model);
    if (!all_finite(outputs)) return kNotFinite;
    if (loss_.validate) return loss_.validate(validation_.batch(step, outputs));
    BatchGradient<Scalar> unused{.scores = RowMatrix<Scalar>::Zero(outputs.rows(), outputs.cols())};
    return loss_.add(validation_.batch(step, outputs), unused);
  }

  bool adapt(const Model& model, Index step) {
    if (!penalty_.adapt) return false;
    adaptation_.draw(plan_.adaptation_size, RandomStream(options_.seed, step, kAdaptationDraw));
    const RowMatrix<Scalar> outputs = model_outputs(adaptation_.inputs(), model);
    if (all_finite(outputs)) penalty_.adapt(adaptation_.batch(step, outputs));
    return true;
  }

 private:
  static constexpr double kNotFinite = std::numeric_limits<double>::quiet_NaN();

  static bool all_finite(const RowMatrix<Scalar>& values) { return (values * Scalar(0)).sum() == 0; }

  std::string_view function_;
  const TrainingPlan& plan_;
  const TrainOptions& options_;
  LossRef<Scalar> loss_;
  LossRef<Scalar> penalty_;
  std::vector<double> weights_;
  BatchSource<Scalar> training_;
  BatchSource<Scalar> validation_;
  BatchSource<Scalar> adaptation_;
  typename Model::Tape tape_{};
  BatchGradient<Scalar> slope_;
};

/// `fit_model` for the library's own fits, whose errors name `function`. `penalty` may be `{}`.
template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
Fit<Model> fit_batches(std::string_view function, const RowsRef<typename Model::Scalar>& rows, const TrainingPlan& plan,
                       Model start, LossRef<typename Model::Scalar> loss, LossRef<typename Model::Scalar> penalty,
                       const TrainOptions& options) {
  check_training_rows<Scalar>(function, "rows", rows, 1);
  check_train_options(function, options);
  BatchObjective<Model> objective(function, rows, plan, std::move(loss), std::move(penalty), options);
  return fit_objective(std::move(start), objective, options);
}

/// Where a solver's runs take place, unless it is given `OnWorkers`.
struct OneProcess {
  static int processes() { return 1; }
  static auto fit(const auto&... arguments) { return fit_batches(arguments...); }
  static auto outputs(const auto& rows, std::span<const Index> listed, const auto& model) {
    return model_outputs(take_rows(rows, listed), model);
  }
};

}  // namespace detail

/// Trains `start` on batches of `rows`, in the model's precision, to minimise `loss`. Ends as `fit_objective` does.
/// A step's time does not depend on the number of rows.
template <RealMatrix Matrix, DifferentiableModel Model, BatchLoss<typename Model::Scalar> Loss>
[[nodiscard]] Fit<Model> fit_model(const Matrix& rows, const TrainingPlan& plan, Model start, Loss&& loss,
                                   const TrainOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::fit_batches("fit_model", rows.matrix().template cast<Scalar>(), plan, std::move(start),
                             detail::refer_to_loss<Scalar>(loss), {}, options);
}

/// The same, with `penalty` added to the training loss. It is used in place, so its final state can be read.
template <RealMatrix Matrix, DifferentiableModel Model, BatchLoss<typename Model::Scalar> Loss,
          BatchLoss<typename Model::Scalar> Penalty>
[[nodiscard]] Fit<Model> fit_model(const Matrix& rows, const TrainingPlan& plan, Model start, Loss&& loss,
                                   Penalty&& penalty, const TrainOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::fit_batches("fit_model", rows.matrix().template cast<Scalar>(), plan, std::move(start),
                             detail::refer_to_loss<Scalar>(loss), detail::refer_to_loss<Scalar>(penalty), options);
}

}  // namespace pairrank
