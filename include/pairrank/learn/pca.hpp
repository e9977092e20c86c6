#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Eigenvalues>

#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/standardise.hpp>

namespace pairrank {

struct PcaOptions {
  Index components = 0;       ///< How many to keep. With 0, `variance_share` decides.
  double variance_share = 1;  ///< Keep the fewest components that hold this share of the variance.
  bool whiten = false;        ///< Give each component variance 1.
  int threads = 0;
};

/// A projection on principal components.
class Pca {
 public:
  /// `axes` has a unit row for each component, and `variances` the variance along it.
  /// @throws std::invalid_argument unless the sizes agree, all is finite and each variance is above 0.
  Pca(Eigen::VectorXd mean, RowMatrix<double> axes, Eigen::VectorXd variances, bool whiten)
      : mean_(std::move(mean)), axes_(std::move(axes)), variances_(std::move(variances)), whiten_(whiten) {
    if (axes_.size() == 0 || !detail::all_finite(axes_))
      reject("Pca", option("axes"), " is empty or not finite", cure("pass finite numbers"));
    detail::check_length("Pca", "variances", variances_.size(), "axes", axes_.rows());
    if (mean_.size() != axes_.cols() || !detail::all_finite(mean_))
      reject("Pca", option("mean"), " must hold ", axes_.cols(), " finite numbers, one for each column of ",
             option("axes"));
    for (const double variance : std::span(variances_.data(), variances_.size()))
      detail::check_above_zero("Pca", "variances", variance);
  }

  [[nodiscard]] Index components() const { return axes_.rows(); }
  [[nodiscard]] const Eigen::VectorXd& mean() const { return mean_; }
  [[nodiscard]] const RowMatrix<double>& axes() const { return axes_; }
  [[nodiscard]] const Eigen::VectorXd& variances() const { return variances_; }
  [[nodiscard]] bool whitens() const { return whiten_; }

  /// The components of each row, in the rows' precision.
  template <RealMatrix Matrix, class Scalar = typename Matrix::Scalar>
  [[nodiscard]] RowMatrix<Scalar> transform(const Matrix& rows) const {
    const RowsRef<Scalar> data(rows.matrix());
    detail::check_model_width("Pca::transform", data.cols(), mean_.size());
    detail::check_finite<Scalar>("Pca::transform", "rows", data);
    RowMatrix<Scalar> map(axes_.cols(), components());
    for (Index k = 0; k < components(); ++k)
      map.col(k) = (axes_.row(k).transpose() / (whiten_ ? std::sqrt(variances_[k]) : 1.0)).template cast<Scalar>();
    constexpr Index kBlockRows = 512;
    RowMatrix<Scalar> result(data.rows(), components());
    RowMatrix<Scalar> centred;
    for (Index first = 0; first < data.rows(); first += kBlockRows) {
      centred.resize(std::min(kBlockRows, data.rows() - first), data.cols());
      for (Index i = 0; i < centred.rows(); ++i)
        centred.row(i) = (data.row(first + i).template cast<double>() - mean_.transpose()).template cast<Scalar>();
      detail::multiply(centred, map, result.middleRows(first, centred.rows()));
    }
    return result;
  }

 private:
  Eigen::VectorXd mean_;
  RowMatrix<double> axes_;
  Eigen::VectorXd variances_;
  bool whiten_;
};

namespace detail {

/// How many of the descending `spectrum` to keep. Values at the level of rounding are no direction of the data.
Index kept_components(const RealMatrix auto& spectrum, const PcaOptions& options) {
  const double noise = spectrum[0] * double(spectrum.size()) * 8 * std::numeric_limits<double>::epsilon();
  const Index rank = (spectrum.array() > noise).count();
  if (rank == 0) reject("fit_pca", "every row is the same", cure("pass rows that vary"));
  if (options.components > rank)
    reject("fit_pca", option("components"), " is ", options.components, " but the rows vary in only ", rank,
           " directions", cure("pass at most ", rank));
  if (options.components > 0) return options.components;
  const double spare = (1 - options.variance_share) * spectrum.head(rank).sum();
  Index kept = rank;
  for (double dropped = spectrum[kept - 1]; kept > 1 && dropped <= spare; dropped += spectrum[kept - 1]) --kept;
  return kept;
}

/// The leading directions of the rows about `centre`, from the smaller of the two Gram matrices.
template <Real Scalar, class Square = Eigen::MatrixXd>
Pca principal_axes(const RowsRef<Scalar>& rows, const Eigen::VectorXd& centre, const PcaOptions& options) {
  ThreadTeam team("fit_pca", options.threads);
  const bool wide = rows.cols() > rows.rows();
  const auto fill = [&](Index i, Eigen::Map<Eigen::RowVectorXd> vector) {
    if (wide) {
      vector = rows.col(i).transpose().template cast<double>().array() - centre[i];
    } else {
      vector = rows.row(i).template cast<double>() - centre.transpose();
    }
  };
  const Square scatter =
      scatter_matrix(std::max(rows.rows(), rows.cols()), std::min(rows.rows(), rows.cols()), fill, team);
  if (!scatter.allFinite())
    reject("fit_pca", "the squares of ", option("rows"), " overflow", cure("scale the rows down"));
  const Eigen::SelfAdjointEigenSolver<Square> solver(scatter);
  const Eigen::VectorXd spectrum = solver.eigenvalues().reverse();
  RowMatrix<double> axes(kept_components(spectrum, options), spectrum.size());
  for (Index k = 0; k < axes.rows(); ++k) axes.row(k) = solver.eigenvectors().col(spectrum.size() - 1 - k);
  if (wide) axes = product(axes, RowMatrix<double>(rows.template cast<double>().rowwise() - centre.transpose()), team);
  for (Index k = 0; k < axes.rows(); ++k) {
    Index largest = 0;
    axes.row(k).cwiseAbs().maxCoeff(&largest);
    axes.row(k) /= std::copysign(axes.row(k).norm(), axes(k, largest));
  }
  Eigen::VectorXd variances = spectrum.head(axes.rows()) / double(rows.rows() - 1);
  return {centre, std::move(axes), std::move(variances), options.whiten};
}

}  // namespace detail

/// Principal components of n rows of d features, in O(n d m + m^3) time for m = min(n, d). Variances divide by n - 1,
/// and each axis has its largest coordinate positive.
/// @throws std::invalid_argument if more components are asked for than the rows have directions.
template <RealMatrix Matrix>
[[nodiscard]] Fit<Pca> fit_pca(const Matrix& rows, const PcaOptions& options = {}) {
  using Scalar = typename Matrix::Scalar;
  const RowsRef<Scalar> data(rows.matrix());
  detail::check_training_rows<Scalar>("fit_pca", "rows", data, 2);
  detail::check_at_least("fit_pca", "components", options.components, 0);
  detail::check_above_zero("fit_pca", "variance_share", options.variance_share);
  detail::check_rate("fit_pca", "variance_share", options.variance_share);
  const Eigen::VectorXd mean = detail::column_means<Scalar>(data, std::vector(data.rows(), 1.0));
  return {.model = detail::principal_axes<Scalar>(data, mean, options)};
}

}  // namespace pairrank
