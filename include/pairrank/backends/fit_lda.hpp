#pragma once
// Linear discriminant analysis, followed by a cosine or by PLDA.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string_view>
#include <utility>

#include <Eigen/Eigenvalues>

#include <pairrank/backends/detail/affine_map.hpp>
#include <pairrank/backends/detail/projections.hpp>
#include <pairrank/backends/fit_whitening.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/plda.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank {
namespace detail {

// Two-covariance PLDA by expectation and maximisation, from unit covariances. Each round works in the basis where the
// noise is white and the people's covariance diagonal, so that no identity needs a matrix inverse.

/// `Square` is a parameter so that only programs that fit PLDA compile the decomposition.
template <Real Scalar, class Square = Eigen::MatrixXd>
class PldaTrainer {
 public:
  /// `points` already have the length sqrt(d).
  PldaTrainer(const RowMatrix<Scalar>& points, const RowsByClass& identities, ThreadTeam& team)
      : identities_(identities),
        means_(class_means<Scalar>(points, identities)),
        centre_(means_.colwise().mean()),
        transform_(RowMatrix<double>::Identity(points.cols(), points.cols())),
        between_(Eigen::ArrayXd::Ones(points.cols())) {
    Index code = 0;
    const auto residual = [&](Index position, Eigen::Map<Eigen::RowVectorXd> vector) {
      if (position == identities.positions(code).end) ++code;
      vector = points.row(identities.rows[position]).template cast<double>() - means_.row(code);
    };
    scatter_ = scatter_matrix(points.rows(), points.cols(), residual, team);
    means_.rowwise() -= centre_;
  }

  void improve() {
    const RowMatrix<double> means = product(means_, transform_.transpose());
    RowMatrix<double> people(means.rows(), means.cols());  // each identity's expected vector
    RowMatrix<double> misses(means.rows(), means.cols());  // how far its rows' mean lies from that, times sqrt(rows)
    Eigen::ArrayXd doubt = Eigen::ArrayXd::Zero(means.cols());  // the variances of those vectors, summed
    Eigen::ArrayXd doubt_by_row = doubt;
    for (Index code = 0; code < means.rows(); ++code) {
      const auto count = double(identities_.positions(code).size());
      const Eigen::ArrayXd variances = between_ / (1 + count * between_);
      people.row(code) = count * variances.transpose() * means.row(code).array();
      misses.row(code) = std::sqrt(count) * (means.row(code) - people.row(code));
      doubt += variances;
      doubt_by_row += count * variances;
    }
    RowMatrix<double> between = product(people.transpose(), people);
    between.diagonal().array() += doubt;
    RowMatrix<double> within = in_basis(transform_, scatter_) + product(misses.transpose(), misses);
    within.diagonal().array() += doubt_by_row;
    diagonalise(between / double(means.rows()), within / double(std::ssize(identities_.rows)));
  }

  /// With the share `doubt` of the people's covariance counted as noise.
  [[nodiscard]] Plda<Scalar> model(double doubt) const {
    RowMatrix<double> transform = transform_;
    Eigen::VectorXd between(between_.size());
    for (Index k = 0; k < between.size(); ++k) {
      const double noise = 1 + doubt * between_[k];
      transform.row(k) /= std::sqrt(noise);
      between[k] = (1 - doubt) * between_[k] / noise;
    }
    return {centre_.transpose(), std::move(transform), std::move(between)};
  }

 private:
  static RowMatrix<double> in_basis(const RowMatrix<double>& basis, const RowMatrix<double>& covariance) {
    return product(product(basis, covariance), basis.transpose());
  }

  void diagonalise(const RowMatrix<double>& between, const RowMatrix<double>& within) {
    const Eigen::SelfAdjointEigenSolver<Square> noise{Square(within)};
    const Eigen::VectorXd gains = noise.eigenvalues().cwiseSqrt().cwiseInverse();
    const RowMatrix<double> whitening = gains.asDiagonal() * noise.eigenvectors().transpose();
    const Eigen::SelfAdjointEigenSolver<Square> people{Square(in_basis(whitening, between))};
    transform_ = product(product(people.eigenvectors().transpose(), whitening), transform_);
    between_ = people.eigenvalues().cwiseMax(0);
  }

  const RowsByClass& identities_;
  RowMatrix<double> means_;
  Eigen::RowVectorXd centre_;
  RowMatrix<double> scatter_;  ///< Of the rows about their identities' means.
  RowMatrix<double> transform_;
  Eigen::ArrayXd between_;
};

/// As many as Kaldi takes. Stopping early also keeps a covariance from few people near the identity.
inline constexpr Index kPldaRounds = 10;

/// From few rows, LDA finds directions in which these people differ only by chance, and PLDA then takes new people's
/// noise for identity. This is how much to doubt: nothing from four repeated rows for each column, and all from none.
inline double plda_doubt(const RowsByClass& identities, Index columns) {
  constexpr double kEnoughForAColumn = 4;
  const double repeated = double(std::ssize(identities.rows) - identities.classes()) / double(columns);
  return std::max(0.0, (1 - repeated / kEnoughForAColumn) / (1 + repeated));
}

/// PLDA on the rows as `reduction` maps them.
template <Real Scalar>
EmbeddingSimilarity<Network<Scalar>> plda_after(const AffineMap& reduction, const RowsRef<Scalar>& rows,
                                                const RowsByClass& identities, Index rounds, int threads) {
  Network<Scalar> network = network_of<Scalar>(reduction);
  RowMatrix<Scalar> points = network.outputs(rows);
  scale_to_unit_rows(points);
  points *= Scalar(std::sqrt(double(points.cols())));
  ThreadTeam team("fit_plda", threads);
  PldaTrainer<Scalar> trainer(points, identities, team);
  for (Index round = 0; round < rounds; ++round) trainer.improve();
  return {std::move(network), trainer.model(plda_doubt(identities, rows.cols()))};
}

}  // namespace detail

struct LdaOptions {
  Index dimensions = 0;  ///< To keep. By default, all in which the identities differ, up to 150.
  double shrinkage = 0;  ///< As in `WhiteningOptions`. Raise it unless there are many more rows than columns.
  ColumnCentring centring = ColumnCentring::mean;
  int threads = 0;
};

struct PldaOptions {
  LdaOptions lda{};                    ///< The reduction that comes first.
  Index rounds = detail::kPldaRounds;  ///< Of expectation and maximisation.
};

namespace detail {

template <Real Scalar>
AffineMap fit_lda_map(std::string_view function, const RowsRef<Scalar>& rows, const RowsByClass& identities,
                      const LdaOptions& options) {
  check_length(function, "identities", std::ssize(identities.rows), "rows", rows.rows());
  const auto [columns, units] = prepare_rows(function, rows, options.centring);
  const Pca within = spectrum_of(function, within_deviations(function, units, identities), options.threads);
  const AffineMap whitening = whitening_map(function, within, options.shrinkage);
  return on_raw_rows(lda_map(function, units, identities, whitening, options.dimensions, options.threads), columns);
}

}  // namespace detail

/// The cosine of the whitened rows, in the directions in which the identities' means differ most.
/// @throws std::invalid_argument as `fit_whitening` does, or for more `dimensions` than there are such directions.
template <RealMatrix Matrix, LabelRange Identities, class Scalar = typename Matrix::Scalar>
[[nodiscard]] BackendFit<Scalar> fit_lda(const Matrix& rows, const Identities& identities,
                                         const LdaOptions& options = {}) {
  const auto classes = detail::RowsByClass::of(identities);
  const detail::AffineMap reduction = detail::fit_lda_map<Scalar>("fit_lda", rows.matrix(), classes, options);
  return {.model = detail::guarding_scale(detail::cosine_after<Scalar>(reduction), rows.matrix())};
}

/// The same reduction, and then a `Plda`, whose score is a log-likelihood ratio. It throws as `fit_lda` does.
template <RealMatrix Matrix, LabelRange Identities, class Scalar = typename Matrix::Scalar>
[[nodiscard]] BackendFit<Scalar> fit_plda(const Matrix& rows, const Identities& identities,
                                          const PldaOptions& options = {}) {
  detail::check_at_least("fit_plda", "rounds", options.rounds, 1);
  const RowsRef<Scalar> data(rows.matrix());
  const auto classes = detail::RowsByClass::of(identities);
  const detail::AffineMap reduction = detail::fit_lda_map("fit_plda", data, classes, options.lda);
  return {.model = detail::guarding_scale(
              detail::plda_after(reduction, data, classes, options.rounds, options.lda.threads), data),
          .step = options.rounds};
}

}  // namespace pairrank
