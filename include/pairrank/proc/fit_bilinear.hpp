#pragma once
// Thesis 7.2.1: maximise <P, A> subject to <N, A> <= bound and |A| <= 1, in the Frobenius norm.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string_view>
#include <type_traits>

#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/pca.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/bilinear.hpp>
#include <pairrank/proc/level_fit.hpp>

namespace pairrank {
namespace detail {

double frobenius(const RealMatrix auto& a, const RealMatrix auto& b) { return a.cwiseProduct(b).sum(); }

template <Real T>
struct BilinearProblem {
  using Square = Eigen::MatrixX<T>;

  Square genuine;   ///< P: the mean of (x y' + y x') / 2 over the genuine pairs.
  Square impostor;  ///< N: the same over the impostor pairs.

  /// The best A under the bound, or if there is none the one that comes nearest to it.
  [[nodiscard]] Square constrained(double bound) const {
    constexpr double kParallel = 1e-12;
    const double reach = impostor.stableNorm();
    const Square against = unit(impostor);
    if (bound <= -reach && reach > 0) return -against;
    Square towards = unit(genuine);
    if (reach == 0 || frobenius(impostor, towards) <= bound) return towards;
    // The constraint is tight, which fixes the part along N. The rest of the norm goes to what P has across N.
    const double along = bound / reach;
    Square across = towards - frobenius(towards, against) * against;
    across -= frobenius(across, against) * against;  // one pass leaves rounding along N when the two nearly align
    if (across.norm() <= kParallel) return along * against;
    return along * against + std::sqrt(std::max(0.0, 1 - along * along)) * unit(across);
  }

  [[nodiscard]] Square penalised(double multiplier) const { return unit(genuine - multiplier * impostor); }

 private:
  static Square unit(const Square& matrix) {
    const double norm = matrix.stableNorm();
    return matrix / (norm > 0 ? norm : 1);
  }
};

/// P and N from the sums of the classes, in O(n d^2).
template <Real T>
BilinearProblem<T> bilinear_problem(const RowsRef<T>& rows, const RowsByClass& identities, ThreadTeam& team) {
  const auto scatter = [&](const RowsRef<T>& vectors) {
    return scatter_matrix(vectors.rows(), vectors.cols(), [&](Index i, auto vector) { vector = vectors.row(i); }, team);
  };
  const PairCounts counts(identities);
  const RowMatrix<T> sums = class_sums<T>(rows, identities);
  const Eigen::MatrixX<T> by_class = scatter(sums);
  return {(by_class - scatter(rows)) / (2 * counts.genuine),
          (scatter(RowMatrix<T>(sums.colwise().sum())) - by_class) / (2 * counts.impostor)};
}

template <Real Scalar>
LevelFit<Bilinear> solve_bilinear(const RowsRef<Scalar>& rows, const RowsByClass& identities,
                                  const LevelOptions& options) {
  constexpr std::string_view kName = "fit_bilinear";
  check_training_rows<Scalar>(kName, "rows", rows, 3);
  check_level_options(kName, options);
  check_decomposable(kName, rows.rows(), rows.cols());
  PairCounts(identities).check(kName, "the rows");
  if (rows.isZero(0)) reject(kName, "every row is zero", cure("pass rows that vary"));
  ThreadTeam team(kName, options.threads);
  // The solution lies in the span of the rows, so with more columns than rows it is sought there.
  std::optional<Pca> span;
  if (rows.cols() > rows.rows())
    span = principal_axes<Scalar>(rows, Eigen::VectorXd::Zero(rows.cols()), {.threads = options.threads});
  const auto problem = span ? bilinear_problem<Scalar>(span->transform(rows), identities, team)
                            : bilinear_problem<Scalar>(rows, identities, team);
  if (!problem.genuine.allFinite() || !problem.impostor.allFinite())
    reject(kName, "the squares of ", option("rows"), " overflow", cure("scale the rows down"));
  const double bound = 2 * (options.level + options.allowance) - 1;
  const double reach = problem.impostor.stableNorm();
  const Eigen::MatrixX<Scalar> matrix =
      options.multiplier ? problem.penalised(*options.multiplier) : problem.constrained(bound);
  Bilinear form(matrix);
  if (span) form = Bilinear(product(form.factor(), span->axes()), form.negative_coordinates());
  return {.model = form.with_lengths(lengths_of(rows)),
          .status = !options.multiplier && bound < -reach ? FitStatus::infeasible : FitStatus::converged,
          .genuine_risk = (1 + frobenius(problem.genuine, matrix)) / 2,
          .impostor_risk = (1 + frobenius(problem.impostor, matrix)) / 2,
          .smallest_level = (1 - reach) / 2 - options.allowance};
}

}  // namespace detail

/// The best similarity (1 + x'Ay) / 2 with a Frobenius norm of A at most 1 (thesis, 7.2.1), in closed form, in
/// O(n d m + m^3) time for m = min(n, d). It lies in [0, 1] for rows of length 1. The level and the risks are means of
/// it, not rates at a threshold. The model scores x'Ay, which ranks pairs alike.
/// @throws std::invalid_argument if a kind of pair is missing, or both n and d are over 4096.
template <RealMatrix Matrix, LabelRange Identities>
[[nodiscard]] LevelFit<Bilinear> fit_bilinear(const Matrix& rows, const Identities& identities,
                                              const LevelOptions& options = {}) {
  detail::check_length("fit_bilinear", "identities", Index(std::size(identities)), "rows", rows.rows());
  using Double = std::common_type_t<typename Matrix::Scalar, double>;  // dependent, so that only callers compile it
  return detail::solve_bilinear<Double>(rows.matrix().template cast<double>(), detail::RowsByClass::of(identities),
                                        options);
}

}  // namespace pairrank
