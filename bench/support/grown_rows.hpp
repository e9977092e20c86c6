#pragma once
// Any number of rows with the spectrum of a real set.

#include <algorithm>
#include <cmath>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/product.hpp>

#include "support/embeddings.hpp"

namespace pairrank::bench {

/// Draws from the normal law whose covariance is that of the rows of `deviations` over `freedom` degrees of freedom.
inline RowMatrix<float> draws_like(const RowMatrix<double>& deviations, Index freedom, Index count, int seed) {
  // A Cholesky factor that passes over the directions in which the real rows do not vary.
  RowMatrix<double> factor = detail::product(deviations.transpose(), deviations) / double(freedom);
  const double least = 1e-12 * factor.trace();
  for (Index k = 0; k < factor.rows(); ++k) {
    factor.row(k).head(k).setZero();
    factor.row(k) *= factor(k, k) > least ? 1 / std::sqrt(factor(k, k)) : 0;
    for (Index later = k + 1; later < factor.rows(); ++later) factor.row(later) -= factor(k, later) * factor.row(k);
  }
  RowMatrix<float> normals(count, factor.rows());
  RandomStream random(seed);
  for (float& value : normals.reshaped<Eigen::RowMajor>()) value = float(random.normal());
  return detail::product(normals, RowMatrix<float>(factor.cast<float>()));
}

/// Eight rows an identity, shuffled. Its centre is normal, with the mean and covariance of the real identities' means,
/// and its rows add normal noise with their pooled covariance within an identity.
inline LabelledRows grown_from(const LabelledRows& real, Index rows) {
  constexpr Index kRowsEach = 8;
  const Index people = std::ranges::max(real.identities) + 1;
  RowMatrix<double> within = real.rows.cast<double>();
  RowMatrix<double> means = RowMatrix<double>::Zero(people, within.cols());
  std::vector<double> sizes(people);
  for (const int identity : real.identities) ++sizes[identity];
  for (Index row = 0; row < within.rows(); ++row)
    means.row(real.identities[row]) += within.row(row) / sizes[real.identities[row]];
  for (Index row = 0; row < within.rows(); ++row) within.row(row) -= means.row(real.identities[row]);
  const Eigen::RowVectorXd mean = means.colwise().mean();
  means.rowwise() -= mean;

  const RowMatrix<float> centres = draws_like(means, people - 1, detail::divide_up(rows, kRowsEach), 1);
  LabelledRows grown{draws_like(within, within.rows() - people, rows, 2), {}};
  for (Index row = 0; row < rows; ++row) grown.identities.push_back(int(row / kRowsEach));
  RandomStream(3).shuffle(grown.identities);
  for (Index row = 0; row < rows; ++row) grown.rows.row(row) += centres.row(grown.identities[row]) + mean.cast<float>();
  return grown;
}

}  // namespace pairrank::bench
