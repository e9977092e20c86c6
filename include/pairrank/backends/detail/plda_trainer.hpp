#pragma once
// Two-covariance PLDA by expectation and maximisation, from unit covariances. Each round works in the basis where the
// noise is white and the people's covariance diagonal, so that no identity needs a matrix inverse.

#include <cmath>
#include <iterator>
#include <utility>

#include <Eigen/Eigenvalues>

#include <pairrank/backends/detail/affine_map.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/detail/scatter.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/plda.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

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

  [[nodiscard]] Plda<Scalar> model() const { return {centre_.transpose(), transform_, between_}; }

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
  return {std::move(network), trainer.model()};
}

}  // namespace pairrank::detail
