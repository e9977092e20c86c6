#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// A value with one vector of parameters, which training changes in place.
/// Optional: `m.add_weight_decay(strength, gradient) -> double` adds the gradient of strength / 2 * |weights|^2 and
/// returns that value. Without it, every parameter decays.
template <class M>
concept TrainableModel = std::copyable<M> && Real<typename M::Scalar> && requires(M& model) {
  { model.parameters() } -> std::same_as<Eigen::VectorX<typename M::Scalar>&>;
};

/// A differentiable map from rows to outputs: a scoring function if it gives one column, an embedding if more.
/// `forward` leaves in the `Tape` whatever `backward` needs. `backward` receives the loss's gradient with respect to
/// the outputs, which it may overwrite, and ADDS the gradient with respect to the parameters to `gradient`.
/// Laws: both are safe to call concurrently on different tapes, and each row has one row of outputs.
/// Optional, for a model whose training pass depends on the whole batch: `m.observe(tape)`, called after each
/// training pass, and `m.outputs(rows)`, the pass used once trained. Model: `Network`.
template <class M>
concept DifferentiableModel =
    TrainableModel<M> && std::default_initializable<typename M::Tape> &&
    requires(const M& model, const RowsRef<typename M::Scalar>& rows, typename M::Tape& tape,
             RowMatrix<typename M::Scalar>& output_gradient, Eigen::VectorX<typename M::Scalar>& gradient) {
      { model.forward(rows, tape) } -> std::convertible_to<RowMatrix<typename M::Scalar>>;
      model.backward(rows, std::as_const(tape), output_gradient, gradient);
    };

/// A trained model's outputs for rows of either precision, in the model's precision.
template <DifferentiableModel Model, RealMatrix Matrix>
[[nodiscard]] RowMatrix<typename Model::Scalar> model_outputs(const Matrix& rows, const Model& model) {
  using Scalar = typename Model::Scalar;
  const RowsRef<Scalar> data(rows.matrix().template cast<Scalar>());
  detail::check_finite<Scalar>("model_outputs", "rows", data);
  if constexpr (requires { model.outputs(data); }) {
    return model.outputs(data);
  } else {
    typename Model::Tape tape{};
    return model.forward(data, tape);
  }
}

/// A scoring function's score for each row, ready for `roc_curve`.
template <DifferentiableModel Model, RealMatrix Matrix>
[[nodiscard]] Eigen::VectorXd item_scores(const Matrix& rows, const Model& model) {
  const auto outputs = model_outputs(rows, model);
  if (outputs.cols() != 1)
    reject("item_scores", "the model has ", outputs.cols(), " outputs", cure("pass a model with one"));
  return outputs.col(0).template cast<double>();
}

/// A similarity with parameters, which need not compare embeddings. `s(a, b)` scores two rows, so it is also a
/// `PairCallable`. `s.add_gradient(a, b, slope, gradient)` ADDS to `gradient` the gradient of that score with respect
/// to the parameters, times `slope`.
/// Laws: s(a, b) = s(b, a), and concurrent calls of `s(a, b)` are safe.
template <class S>
concept DifferentiableSimilarity =
    TrainableModel<S> && requires(const S& similarity, const Row<typename S::Scalar>& row, typename S::Scalar slope,
                                  Eigen::VectorX<typename S::Scalar>& gradient) {
      { similarity(row, row) } -> std::convertible_to<double>;
      similarity.add_gradient(row, row, slope, gradient);
    };

}  // namespace pairrank
