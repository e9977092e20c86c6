#pragma once
// `fit_batches` on workers (thesis 7.2.2). Every process knows the labels and the plan of all the rows, but has only
// its shard of the rows themselves.

#include <algorithm>
#include <functional>
#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/repartition.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/learn/detail/optimise/repartitioned_loss.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/ustat/detail/held_sample.hpp>

namespace pairrank::detail {

/// The rows of a list, as `RowsAt`. It refers to the list.
inline auto listed(std::span<const Index> rows) {
  return [rows](std::span<Index> places) {
    for (Index& place : places) place = rows[place];
  };
}

/// Stands in for `OneProcess`. Its calls are collective, and their `shard` is this process's part of the rows.
struct OnWorkers {
  Cluster& cluster;
  const Shards& shards;
  Index batch_size;
  double unit = 1;                  ///< The rows are divided by it.
  std::span<const int> together{};  ///< For each row, a code whose rows go to one worker. Or none.
  /// Draws positions in the list of the rows that a worker holds; or is empty if those are of no use. By default,
  /// draws are uniform.
  std::function<BatchSampler(std::span<const Index> held)> sampler_of{};

  [[nodiscard]] int workers() const { return cluster.size(); }
  [[nodiscard]] int processes() const { return cluster.processes(); }

  /// Each process takes its own of the listed rows through the model, and only the outputs travel.
  template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
  [[nodiscard]] RowMatrix<Scalar> outputs(const RowsRef<typename Model::Scalar>& shard, std::span<const Index> rows,
                                          const Model& model) const {
    std::vector<int> owners;
    std::vector<Index> own;
    for (const Index row : rows) {
      owners.push_back(shards.owner(row));
      if (owners.back() == cluster.process()) own.push_back(row - shards.own().begin);
    }
    RowMatrix<Scalar> inputs = take_rows(shard, own);
    inputs /= Scalar(unit);
    const RowMatrix<Scalar> mine = own.empty() ? inputs : model_outputs(inputs, model);
    const std::vector<Scalar> gathered = cluster.gather(std::span(mine.data(), mine.size()));
    RowMatrix<Scalar> all(std::ssize(rows), std::ssize(gathered) / std::ssize(rows));
    const RowsByClass by_owner(owners);
    for (Index k = 0; k < all.rows(); ++k)
      std::copy_n(&gathered[k * all.cols()], all.cols(), &all(by_owner.rows[k], 0));
    return all;
  }

  template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
  Fit<Model> fit(std::string_view function, const RowsRef<typename Model::Scalar>& shard, const TrainingPlan& plan,
                 Model start, const LossRef<typename Model::Scalar>& loss,
                 const LossRef<typename Model::Scalar>& penalty, const TrainOptions& options) const;
};

/// The `RepartitionedLoss` of batches drawn within workers, as an `Objective`. It refers to its arguments. A process's
/// workers take turns, since a loss may keep state. No worker sees every batch, so `observe` is not called.
template <DifferentiableModel Model>
class DealtBatches {
  using Scalar = typename Model::Scalar;
  using Vector = Eigen::VectorX<Scalar>;

 public:
  DealtBatches(const OnWorkers& place, std::string_view function, const RowsRef<Scalar>& shard,
               const TrainingPlan& plan, const LossRef<Scalar>& loss, const LossRef<Scalar>& penalty,
               std::uint64_t seed)
      : place_(place),
        function_(function),
        shard_(shard),
        plan_(plan),
        loss_(loss),
        penalty_(penalty),
        seed_(seed),
        heaviest_(plan.weights.empty() ? 1 : greatest(plan.weights)),
        lots_(lots_of(place.together, plan.training)),
        held_({shard}),
        mean_(place.cluster, function, 1, steps_of_a_round(), 1, [this](Index round) { return deal(round); }) {
    held_.locate(place.cluster, function);
  }

  double operator()(const Model& model, Index step, Vector& gradient) {
    const std::optional<double> loss =
        mean_(step, gradient, [&](const Turn& turn, Vector& sum) { return add_batch(model, step, turn, sum); });
    if (!loss)
      reject(function_, "at step ", step, " none of the ", place_.workers(), " workers holds both kinds of pair",
             cure("use fewer workers"));
    return *loss;
  }

  std::optional<double> validate(const Model& model, Index step) {
    if (plan_.validation.empty()) return std::nullopt;
    const RowMatrix<Scalar> outputs = place_.outputs(shard_, plan_.validation, model);
    return all_finite(outputs) ? loss_.validate(batch_of(step, plan_.validation, outputs)) : kNotFinite;
  }

  bool adapt(const Model& model, Index step) {
    if (!penalty_.adapt) return false;
    std::vector<Index> rows = plan_.adaptation_size > 0 ? std::vector<Index>(plan_.adaptation_size) : plan_.adaptation;
    RandomStream random(seed_, step, kAdaptationDraw);
    for (Index i = 0; i < plan_.adaptation_size; ++i)
      rows[i] = plan_.adaptation[random.below(std::ssize(plan_.adaptation))];
    const RowMatrix<Scalar> outputs = place_.outputs(shard_, rows, model);
    if (all_finite(outputs)) penalty_.adapt(batch_of(step, rows, outputs));
    return true;
  }

 private:
  static constexpr double kNotFinite = std::numeric_limits<double>::quiet_NaN();

  struct Hand {
    Index first;  // its place in `rows_`
    BatchSampler sampler;
  };

  /// What is dealt: the training rows of one code, or each by itself.
  static RowsByClass lots_of(std::span<const int> together, std::span<const Index> training) {
    if (!together.empty()) return RowsByClass::of(together, training);
    RowsByClass lots({}, 0);
    lots.rows.assign(training.begin(), training.end());
    lots.offsets = all_rows(std::ssize(training) + 1);
    return lots;
  }

  /// Until the workers have drawn about as many rows as they hold, so that moving rows costs no more than reading them.
  [[nodiscard]] Index steps_of_a_round() const {
    constexpr Index kFewest = 25;
    return std::max(kFewest, std::ssize(plan_.training) / (place_.workers() * place_.batch_size));
  }

  [[nodiscard]] BatchSampler sampler_of(std::span<const Index> held) const {
    if (held.empty()) return {};
    if (place_.sampler_of) return place_.sampler_of(held);
    return [count = std::ssize(held), size = place_.batch_size](RandomStream& random, std::vector<Index>& drawn) {
      while (std::ssize(drawn) < size) drawn.push_back(random.below(count));
    };
  }

  std::vector<double> deal(Index round) {
    const Span own = place_.cluster.local_workers();
    const Deal dealt(lots_.classes(), 1, place_.workers(), own, {.seed = seed_, .round = round});
    std::vector<Index> lots = all_rows(dealt.size());
    dealt(lots);
    rows_.clear();
    hands_.clear();
    std::vector<double> weights;
    for (Index worker = 0; worker < own.size(); ++worker) {
      const Index first = std::ssize(rows_);
      for (Index at = dealt.hand(worker).begin; at < dealt.hand(worker).end; ++at)
        for (const Index row : lots_.rows_of(lots[at])) rows_.push_back(row);
      hands_.push_back({first, sampler_of(std::span(rows_).subspan(first))});
      weights.push_back(hands_.back().sampler ? 1 : 0);
    }
    held_.reach(std::ssize(rows_), listed(rows_));
    return weights;
  }

  /// It is valid until the next call.
  Batch<Scalar> batch_of(Index step, std::span<const Index> rows, const RowMatrix<Scalar>& outputs) {
    weights_.clear();
    for (const Index row : rows) weights_.push_back(plan_.weights.empty() ? 1 : plan_.weights[row] / heaviest_);
    return {.step = step, .rows = rows, .weights = weights_, .scores = outputs};
  }

  double add_batch(const Model& model, Index step, const Turn& turn, Vector& gradient) {
    const Hand& hand = hands_[turn.worker];
    RandomStream random(seed_, turn.number, kTrainingDraw);
    std::vector<Index> places;
    hand.sampler(random, places);
    for (Index& place : places) place += hand.first;
    const std::vector<Index> rows = values_at<Index>(rows_, places);
    held_.find(places, listed(rows_));
    RowMatrix<Scalar> inputs = take_rows(RowsRef<Scalar>(held_.reached().sample), places);
    inputs /= Scalar(place_.unit);

    const RowMatrix<Scalar> outputs = model.forward(inputs, tape_);
    if (!all_finite(outputs)) return kNotFinite;
    const Batch<Scalar> batch = batch_of(step, rows, outputs);
    slope_.scores.setZero(outputs.rows(), outputs.cols());
    double value = loss_.add(batch, slope_);
    if (penalty_.add) value += penalty_.add(batch, slope_);
    model.backward(inputs, std::as_const(tape_), slope_.scores, gradient);
    return value;
  }

  const OnWorkers& place_;
  std::string_view function_;
  const RowsRef<Scalar>& shard_;
  const TrainingPlan& plan_;
  const LossRef<Scalar>& loss_;
  const LossRef<Scalar>& penalty_;
  std::uint64_t seed_;
  double heaviest_;
  RowsByClass lots_;
  HeldRows<Scalar> held_;
  RepartitionedLoss<Scalar> mean_;
  std::vector<Index> rows_;  // that the local workers hold, hand after hand
  std::vector<Hand> hands_;
  std::vector<double> weights_;
  typename Model::Tape tape_{};
  BatchGradient<Scalar> slope_;
};

template <DifferentiableModel Model, class Scalar>
Fit<Model> OnWorkers::fit(std::string_view function, const RowsRef<typename Model::Scalar>& shard,
                          const TrainingPlan& plan, Model start, const LossRef<typename Model::Scalar>& loss,
                          const LossRef<typename Model::Scalar>& penalty, const TrainOptions& options) const {
  Digest settings;
  settings.add(batch_size, plan.adaptation_size);
  for (const Index row : plan.training) settings.add(row);
  for (const double weight : plan.weights) settings.add(weight);
  check_same_run(cluster, function, options, start.parameters(), settings);
  DealtBatches<Model> objective(*this, function, shard, plan, loss, penalty, options.seed);
  return fit_objective(std::move(start), objective, options);
}

/// Collective. `labels` are those of all the shards, as codes.
template <Real Scalar>
Shards checked_shards(Cluster& cluster, std::string_view function, const RowsRef<Scalar>& shard,
                      std::span<const int> labels, Digest settings) {
  check_training_rows<Scalar>(function, "rows", shard, 0);
  Shards shards(cluster, shard.rows());
  if (std::ssize(labels) != shards.rows())
    reject(function, "there are ", labels.size(), " labels but the shards have ", shards.rows(), " rows in all",
           cure("pass every process the labels of all the rows, which join_shards gives"));
  for (const int label : labels) settings.add(label);
  check_same_settings(cluster, function, settings);
  return shards;
}

}  // namespace pairrank::detail
