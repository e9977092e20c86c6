#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/learn/embedding_fit_options.hpp>
#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::detail {

/// Where the search for a learning rate starts: a nudge. Adam moves every entry by about the rate, so a step's effect
/// grows with the width.
inline double lowest_embedding_rate(Index columns) {
  constexpr double kStepsToChangeRow = 150;  // by its own length, if all steps pulled one way
  return 1 / (kStepsToChangeRow * double(columns));
}

/// The training loop over batches of identities. It refers to the rows, their codes and the options.
template <Real Scalar>
struct EmbeddingRun {
  std::string_view function;
  const RowsRef<Scalar>& rows;
  std::span<const int> codes;
  const EmbeddingFitOptions& options;
  TrainingPlan plan;
  /// The loss of the embeddings of the plan's validation rows, if it has some.
  std::function<double(const Batch<Scalar>&)> validate{};

  /// `loss` is a copy, so each run starts it afresh.
  template <DifferentiableModel Model>
  Fit<Model> operator()(const Model& start, AnyEmbeddingLoss<Scalar> loss, const LossRef<Scalar>& penalty, double rate,
                        Index steps) const {
    ThreadTeam team(function, options.threads);
    std::vector<int> identities;
    const auto labelled = [&](const Batch<Scalar>& batch) {
      identities = take_entries(codes, batch.rows);
      Batch<Scalar> copy = batch;
      copy.identities = identities;
      return copy;
    };
    LossRef<Scalar> total;
    total.add = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
      return loss.add(labelled(batch), gradient, penalty.add, team);
    };
    total.validate = validate;
    LossRef<Scalar> adaptation;
    if (penalty.adapt)
      adaptation.adapt = [&](const Batch<Scalar>& batch) { loss.show(labelled(batch), penalty.adapt, team); };
    const TrainOptions common{.optimiser = options.optimiser,
                              .batch_size = 0,
                              .weight_decay = options.weight_decay,
                              .adapt_every = options.adapt_every,
                              .seed = options.seed,
                              .progress = options.progress};
    return fit_batches(function, rows, plan, start, total, adaptation, decaying_run(common, rate, steps));
  }
};

}  // namespace pairrank::detail
