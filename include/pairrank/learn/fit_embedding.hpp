#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/embedding/embedding_trainer.hpp>
#include <pairrank/learn/detail/embedding/start_embedding.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/embedding_fit_options.hpp>
#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

namespace pairrank {
namespace detail {

template <Real Scalar>
EmbeddingFit<Network<Scalar>> fit_network_embedding(std::string_view function, const RowsRef<Scalar>& rows,
                                                    std::vector<int> codes, const AnyEmbeddingLoss<Scalar>& loss,
                                                    const LossRef<Scalar>& penalty,
                                                    const EmbeddingFitOptions& options) {
  check_training_rows<Scalar>(function, "rows", rows, 4);
  [[maybe_unused]] const PackedRows<Scalar> can_be_scored(function, "rows", rows, loss.comparison());
  const EmbeddingTask task(function, std::move(codes), options);
  const EmbeddingSimilarity start(start_embedding<Scalar>(function, rows, task.split.training, options),
                                  loss.comparison());
  const double length = typical_length<Scalar>(rows, task.split.training);
  if (!(length > 0)) reject(function, "every training row is zero", cure("pass rows that vary"));
  auto run = train_embedding(task, RowMatrix<Scalar>(rows / Scalar(length)), start.model(), loss, penalty);
  undo_scaling(run.fit.model, length);
  return conclude_embedding(task, rows, start, std::move(run), bool(penalty.add));
}

template <DifferentiableModel Model, class Scalar = typename Model::Scalar>
EmbeddingFit<Model> fit_given_embedding(const RowsRef<typename Model::Scalar>& rows, std::vector<int> codes,
                                        Model start, const AnyEmbeddingLoss<Scalar>& loss,
                                        const LossRef<Scalar>& penalty, const EmbeddingFitOptions& options) {
  check_training_rows<Scalar>("fit_embedding", "rows", rows, 4);
  if (options.dimensions != 0 || options.rank != 0 || !options.hidden.empty())
    reject("fit_embedding", option("dimensions"), ", ", option("hidden"), " and ", option("rank"),
           " shape the default model", cure("drop them"), cure("drop ", option("start")));
  const EmbeddingTask task("fit_embedding", std::move(codes), options);
  auto run = train_embedding(task, rows, start, loss, penalty);
  return conclude_embedding(task, rows, EmbeddingSimilarity(std::move(start), loss.comparison()), std::move(run),
                            bool(penalty.add));
}

}  // namespace detail

/// Learns a similarity by minimising `loss` over batches of identities, from the rows' own similarity, and finds its
/// threshold for `options.fpr` on rows held out. Memory is O(rows * columns + batch_size^2).
/// Ends as `step_limit`, `converged`, `stopped`, `diverged`, or `no_improvement`, with the starting similarity.
/// @throws std::invalid_argument if the held-out rows have too few impostor pairs for `fpr`; it names the least rate.
template <RealMatrix Matrix, LabelRange Identities, EmbeddingLoss<typename Matrix::Scalar> Loss>
[[nodiscard]] EmbeddingFit<Network<typename Matrix::Scalar>> fit_embedding(const Matrix& rows,
                                                                           const Identities& identities, Loss loss,
                                                                           const EmbeddingFitOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  return detail::fit_network_embedding<Scalar>("fit_embedding", rows.matrix(),
                                               detail::identity_codes("fit_embedding", rows, identities),
                                               detail::AnyEmbeddingLoss<Scalar>(std::move(loss)), {}, options);
}

/// The same from a model of your own, in its precision. The rows reach it as they are.
template <RealMatrix Matrix, LabelRange Identities, DifferentiableModel Model,
          EmbeddingLoss<typename Model::Scalar> Loss>
[[nodiscard]] EmbeddingFit<Model> fit_embedding(const Matrix& rows, const Identities& identities, Model start,
                                                Loss loss, const EmbeddingFitOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::fit_given_embedding(rows.matrix().template cast<Scalar>(),
                                     detail::identity_codes("fit_embedding", rows, identities), std::move(start),
                                     detail::AnyEmbeddingLoss<Scalar>(std::move(loss)), {}, options);
}

/// The same with a penalty, which sees the batch as the loss does. The learning rate is searched for without it. The
/// model returned is then the last one, with no correction for crowding and no falling back on the start.
template <RealMatrix Matrix, LabelRange Identities, DifferentiableModel Model,
          EmbeddingLoss<typename Model::Scalar> Loss, BatchLoss<typename Model::Scalar> Penalty>
[[nodiscard]] EmbeddingFit<Model> fit_embedding(const Matrix& rows, const Identities& identities, Model start,
                                                Loss loss, Penalty&& penalty, const EmbeddingFitOptions& options = {}) {
  using Scalar = typename Model::Scalar;
  return detail::fit_given_embedding(rows.matrix().template cast<Scalar>(),
                                     detail::identity_codes("fit_embedding", rows, identities), std::move(start),
                                     detail::AnyEmbeddingLoss<Scalar>(std::move(loss)),
                                     detail::refer_to_loss<Scalar>(penalty), options);
}

}  // namespace pairrank
