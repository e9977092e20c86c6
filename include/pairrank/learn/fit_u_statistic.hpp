#pragma once

#include <concepts>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/learn/detail/optimise/dealt_tuples.hpp>
#include <pairrank/learn/fit_objective.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/ustat/detail/bound_kernel.hpp>
#include <pairrank/ustat/detail/held_sample.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank {

/// `kernel(items..., model, gradient)` returns the loss of one tuple under the model, and ADDS its gradient with
/// respect to the model's parameters to `gradient`. The items and the laws are those of a `GeneralisedKernel`.
template <class K, class Model, class... Parts>
concept RiskKernel = TrainableModel<Model> && sizeof...(Parts) > 0 &&
                     requires(const detail::AsGiven<K>& kernel, const detail::ArgumentsOf<Parts...>& items,
                              const Model& model, Eigen::VectorX<typename Model::Scalar>& gradient) {
                       { detail::call_with_items(kernel, items, model, gradient) } -> std::convertible_to<double>;
                     };

/// Minimises any risk that is a U-statistic, by repartitioned SGD (thesis 6.4). At each step every worker draws tuples
/// among the rows that it holds, and its gradient weighs as many tuples as it holds. `samples` is as for `u_statistic`.
///
/// Each process passes its own shard of each sample, and all get the same fit, which depends on the number of workers
/// but not on where they run. Ends as `step_limit`, `stopped`, or `diverged` if a loss is not finite.
/// @throws std::invalid_argument if a sample has fewer rows than its degree, if a probe finds that the kernel is
/// not symmetric or overwrites the gradient, or at a step where no worker holds a tuple. What one process throws, all
/// throw.
template <class... Parts, TrainableModel Model, RiskKernel<Model, Parts...> Kernel, Workers W>
[[nodiscard]] Fit<Model> fit_u_statistic(const std::tuple<Parts...>& samples, Model start, const Kernel& kernel,
                                         const W& workers, const UStatisticFitOptions& options = {}) {
  using Vector = Eigen::VectorX<typename Model::Scalar>;
  static constexpr std::string_view kName = "fit_u_statistic";
  constexpr Index kSecondProbe = 10;
  detail::check_parameters<Kernel, Parts...>();
  return detail::on_workers(workers, [&](detail::Cluster& cluster) {
    if (options.validation_positives.size() + options.validation_negatives.size() > 0)
      reject(kName, "only fit_auc validates", cure("drop ", option("validation_positives"), " and its negatives"));
    const TrainOptions train = detail::checked_train_options(cluster, kName, options, start.parameters());
    auto held = std::make_from_tuple<std::tuple<detail::HeldSample<Parts>...>>(samples);
    const auto locate = [&](auto&... sample) { return std::vector{detail::DealtSample(cluster, kName, sample)...}; };
    std::vector<detail::DealtSample> dealt = std::apply(locate, held);
    for (const detail::DealtSample& sample : dealt)
      if (const auto [rows, degree] = sample.shape; rows < degree)
        reject(kName, "a sample has ", rows, " rows but degree ", degree, cure("pass more rows"));
    detail::DealtTuples<typename Model::Scalar> loss(cluster, std::move(dealt), kName, options);

    const auto objective = [&](const Model& model, Index step, Vector& gradient) {
      return loss(step, gradient, [&](const detail::Turn& turn, std::span<Index> drawn, Vector& sum) {
        loss.find(turn.worker, drawn);
        const auto of_tuple = detail::wrapped_like(
            kernel, [&](const auto&... items) { return detail::as_given(kernel)(items..., model, sum); });
        const auto sum_over_held = [&](const auto&... sample) {
          const detail::BoundKernel bound(of_tuple, sample.reached()...);
          // Once more after the model has moved, since its start may hide a mistake.
          if (step == 0 || step == kSecondProbe)
            detail::check_risk(bound.erased(kName), std::span(sum.data(), sum.size()),
                               double(options.tuples) * double(options.steps) / 8);
          const double total = bound.sum_over(drawn);
          if (bound.kOrders > 1) sum /= typename Model::Scalar(bound.kOrders);
          return total;
        };
        return std::apply(sum_over_held, held);
      });
    };
    return fit_objective(std::move(start), objective, train);
  });
}

/// The same on one worker, which draws among all tuples.
template <class... Parts, TrainableModel Model, RiskKernel<Model, Parts...> Kernel>
[[nodiscard]] Fit<Model> fit_u_statistic(const std::tuple<Parts...>& samples, Model start, const Kernel& kernel,
                                         const UStatisticFitOptions& options = {}) {
  return fit_u_statistic(samples, std::move(start), kernel, LocalWorkers(1), options);
}

}  // namespace pairrank
