#pragma once

#include <concepts>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/model.hpp>

namespace pairrank {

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
