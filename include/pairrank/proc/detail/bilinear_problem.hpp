#pragma once
// Thesis 7.2.1: maximise <P, A> subject to <N, A> <= bound and |A| <= 1, in the Frobenius norm.

#include <algorithm>
#include <cmath>

#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/detail/scatter.hpp>

namespace pairrank::detail {

inline double frobenius(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) { return a.cwiseProduct(b).sum(); }

struct BilinearProblem {
  Eigen::MatrixXd genuine;   ///< P: the mean of (x y' + y x') / 2 over the genuine pairs.
  Eigen::MatrixXd impostor;  ///< N: the same over the impostor pairs.

  /// The best A under the bound, or if there is none the one that comes nearest to it.
  [[nodiscard]] Eigen::MatrixXd constrained(double bound) const {
    constexpr double kParallel = 1e-12;
    const double reach = impostor.stableNorm();
    const Eigen::MatrixXd against = unit(impostor);
    if (bound <= -reach && reach > 0) return -against;
    Eigen::MatrixXd towards = unit(genuine);
    if (reach == 0 || frobenius(impostor, towards) <= bound) return towards;
    // The constraint is tight, which fixes the part along N. The rest of the norm goes to what P has across N.
    const double along = bound / reach;
    Eigen::MatrixXd across = towards - frobenius(towards, against) * against;
    across -= frobenius(across, against) * against;  // one pass leaves rounding along N when the two nearly align
    if (across.norm() <= kParallel) return along * against;
    return along * against + std::sqrt(std::max(0.0, 1 - along * along)) * unit(across);
  }

  [[nodiscard]] Eigen::MatrixXd penalised(double multiplier) const { return unit(genuine - multiplier * impostor); }

 private:
  static Eigen::MatrixXd unit(const Eigen::MatrixXd& matrix) {
    const double norm = matrix.stableNorm();
    return matrix / (norm > 0 ? norm : 1);
  }
};

/// P and N from the sums of the classes, in O(n d^2).
inline BilinearProblem bilinear_problem(const RowsRef<double>& rows, const RowsByClass& identities, ThreadTeam& team) {
  const auto scatter = [&](const RowsRef<double>& vectors) {
    return scatter_matrix(vectors.rows(), vectors.cols(), [&](Index i, auto vector) { vector = vectors.row(i); }, team);
  };
  const PairCounts counts(identities);
  const RowMatrix<double> sums = class_sums(rows, identities);
  const Eigen::MatrixXd by_class = scatter(sums);
  return {(by_class - scatter(rows)) / (2 * counts.genuine),
          (scatter(RowMatrix<double>(sums.colwise().sum())) - by_class) / (2 * counts.impostor)};
}

}  // namespace pairrank::detail
