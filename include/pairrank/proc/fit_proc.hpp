#pragma once

#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/proc/loss.hpp>

namespace pairrank {
namespace detail {

template <Real Scalar>
EmbeddingFit<Network<Scalar>> fit_proc_network(const RowsRef<Scalar>& rows, const LabelRange auto& identities,
                                               const LossRef<Scalar>& penalty, const EmbeddingFitOptions& options) {
  const AnyEmbeddingLoss<Scalar> loss(solver_loss(options.fpr, options.max_fpr));
  return fit_network_embedding<Scalar>({"fit_proc", rows, identities, options}, rows, loss, penalty);
}

}  // namespace detail

/// Learns the similarity with the highest TPR at `options.fpr`, starting from cosine: `fit_embedding` with `ProcLoss`.
/// The threshold that meets the rate on held-out rows is the result's `validation.threshold`.
template <RealMatrix Matrix, LabelRange Identities>
[[nodiscard]] EmbeddingFit<Network<typename Matrix::Scalar>> fit_proc(const Matrix& rows, const Identities& identities,
                                                                      const EmbeddingFitOptions& options = {}) {
  return detail::fit_proc_network<typename Matrix::Scalar>(rows.matrix(), identities, {}, options);
}

/// The same with a penalty, which sees the scores of each batch's pairs, and its threshold. The learning rate is
/// searched for without it. The model is the last one, uncorrected for crowding; or cosine, if it loses 0.01 of TPR.
template <RealMatrix Matrix, LabelRange Identities, BatchLoss<typename Matrix::Scalar> Penalty>
[[nodiscard]] EmbeddingFit<Network<typename Matrix::Scalar>> fit_proc(const Matrix& rows, const Identities& identities,
                                                                      Penalty&& penalty,
                                                                      const EmbeddingFitOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  return detail::fit_proc_network<Scalar>(rows.matrix(), identities, detail::refer_to_loss<Scalar>(penalty), options);
}

}  // namespace pairrank
