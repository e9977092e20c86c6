#pragma once
// The mean distance of impostor pairs and its gradient with respect to the points, in a fixed order of summation.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/sum.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/fit_objective.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/pca.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {
namespace detail {

/// Over the pairs listed. `slopes` arrives as zeros.
template <Real T>
double mean_listed_distance(const RowMatrix<T>& points, std::span<const RowPair> pairs, RowMatrix<T>& slopes) {
  const double share = 1 / double(pairs.size());
  Eigen::RowVectorX<T> difference(points.cols());
  CompensatedSum total;
  for (const RowPair pair : pairs) {
    difference = points.row(pair.first) - points.row(pair.second);
    const double distance = difference.norm();
    if (distance == 0) continue;
    total += distance;
    slopes.row(pair.first) += share / distance * difference;
    slopes.row(pair.second) -= share / distance * difference;
  }
  return share * total.value();
}

/// Over all `pairs` of rows whose identities differ. Each task takes some rows against all, so none shares a write.
template <Real T>
double mean_impostor_distance(const RowMatrix<T>& points, std::span<const int> identities, double pairs,
                              RowMatrix<T>& slopes, ThreadTeam& team) {
  constexpr Index kRows = 96;
  constexpr Index kColumns = 256;
  constexpr double kRounding = 1e-13;  // of the expanded square
  const Index count = points.rows();
  const Eigen::VectorX<T> squares = points.rowwise().squaredNorm();
  Eigen::VectorX<T> row_totals = Eigen::VectorX<T>::Zero(count);
  team.for_each(divide_up(count, kRows), [&](Index task, int) {
    const Index top = task * kRows;
    const auto block = points.middleRows(top, std::min(kRows, count - top));
    for (Index left = 0; left < count; left += kColumns) {
      const auto others = points.middleRows(left, std::min(kColumns, count - left));
      RowMatrix<T> pulls = product(block, others.transpose());
      for (Index i = 0; i < pulls.rows(); ++i) {
        for (Index j = 0; j < pulls.cols(); ++j) {
          const double size = squares[top + i] + squares[left + j];
          const double square = size - 2 * pulls(i, j);
          const bool counts = identities[top + i] != identities[left + j] && square > kRounding * size;
          const double distance = counts ? std::sqrt(square) : 0;
          row_totals[top + i] += distance;
          pulls(i, j) = counts ? -1 / (pairs * distance) : 0;
        }
        slopes.row(top + i) -= pulls.row(i).sum() * points.row(top + i);
      }
      multiply(pulls, others, slopes.middleRows(top, block.rows()), Into::add);
    }
  });
  return row_totals.sum() / (2 * pairs);
}

}  // namespace detail

/// The impostor pairs over which MMC takes its mean. A sample is drawn once.
enum class MmcImpostors {
  all,     ///< O(n^2 d) time at each step.
  pairs,   ///< Uniform pairs, with replacement.
  tuples,  ///< Tuples of one row from each identity, with all their pairs: every two identities weigh the same.
};

struct MmcOptions {
  MmcImpostors impostors = MmcImpostors::pairs;
  Index draws = 0;   ///< Of pairs or tuples. By default, enough for 10 pairs a row, and at least 50,000 pairs.
  double ridge = 0;  ///< Adds ridge * trace(A) * a feature's mean variance to the constraint. Needed if d > n.
  Index steps = 500;
  double tolerance = 1e-4;  ///< Converged when no entry of the gradient is larger.
  std::uint64_t seed = 0;
  int threads = 0;
  ProgressCallback progress{};
};

namespace detail {

inline std::vector<RowPair> mmc_sample(const RowsByClass& identities, std::span<const int> codes,
                                       const MmcOptions& options) {
  constexpr Index kMostPairs = Index(1) << 28;
  if (options.impostors == MmcImpostors::all) return {};
  const Index classes = identities.classes();
  const Index each = options.impostors == MmcImpostors::tuples ? classes * (classes - 1) / 2 : 1;
  const Index draws =
      options.draws > 0 ? options.draws : divide_up(std::max<Index>(50'000, 10 * std::ssize(codes)), each);
  if (draws > kMostPairs / each)
    reject("fit_mmc", draws, " draws of ", each, " pairs are over ", kMostPairs, " pairs", cure("draw fewer"),
           cure("single pairs"));
  if (options.impostors == MmcImpostors::pairs) return ImpostorPairSampler(codes).draw(draws, options.seed);
  std::vector<RowPair> pairs;
  std::vector<Index> deck = identities.rows;
  std::vector<Index> tuple(classes);
  for (Index draw = 0; draw < draws; ++draw) {
    RandomStream random(options.seed, 0, draw);
    for (Index code = 0; code < classes; ++code) {
      // Rows are dealt like cards. Using each as often as the others removes most of a sample's variance.
      const Span own = identities.positions(code);
      const Index next = own.begin + draw % own.size();
      std::swap(deck[next], deck[next + random.below(own.end - next)]);
      tuple[code] = deck[next];
      for (Index earlier = 0; earlier < code; ++earlier) pairs.push_back({tuple[earlier], tuple[code]});
    }
  }
  return pairs;
}

/// The map after which the genuine pairs' differences have the identity as their mean square, so that the constraint
/// on a further map L is |L| <= 1. Directions in which the rows do not vary are dropped.
template <Real Scalar>
RowMatrix<Scalar> genuine_whitening(const RowsRef<Scalar>& rows, const Pca& pca, const RowsByClass& identities,
                                    std::span<const int> codes, double ridge, ThreadTeam& team) {
  const RowMatrix<Scalar> points = pca.transform(rows);
  const RowMatrix<Scalar> sums = class_sums(points, identities);
  const auto deviation = [&](Index row, auto vector) {
    const auto size = double(identities.positions(codes[row]).size());
    vector = std::sqrt(size) * (points.row(row) - sums.row(codes[row]) / size);
  };
  Eigen::MatrixX<Scalar> squares =
      scatter_matrix(points.rows(), points.cols(), deviation, team) / PairCounts(identities).genuine;
  squares.diagonal() += ridge * pca.variances().sum() / double(rows.cols()) * pca.variances().cwiseInverse();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixX<Scalar>> spectrum(squares);
  if (const Index free = (spectrum.eigenvalues().array() < 1e-10).count(); free > 0)
    reject("fit_mmc", "in ", free, " of ", points.cols(),
           " directions the rows vary but no genuine pair does, so the distance is unbounded",
           cure("set ", option("ridge"), ", such as 0.1"));
  RowMatrix<Scalar> first = pca.axes().transpose();
  RowMatrix<Scalar> second = spectrum.eigenvectors();
  first.array().rowwise() /= pca.variances().transpose().array().sqrt();
  second.array().rowwise() /= spectrum.eigenvalues().transpose().array().sqrt();
  return product(first, second);
}

template <Real Scalar>
Fit<EmbeddingSimilarity<Network<Scalar>>> solve_mmc(const RowsRef<Scalar>& rows, std::span<const int> codes,
                                                    const MmcOptions& options) {
  constexpr std::string_view kName = "fit_mmc";
  const TrainOptions loop{.optimiser = Optimiser::lbfgs,
                          .steps = options.steps,
                          .check_every = 5,
                          .tolerance = options.tolerance,
                          .progress = options.progress};
  check_training_rows<Scalar>(kName, "rows", rows, 3);
  check_train_options(kName, loop);
  check_at_least(kName, "draws", options.draws, 0);
  check_zero_or_more(kName, "ridge", options.ridge);
  check_decomposable(kName, rows.rows(), rows.cols());
  const RowsByClass identities = RowsByClass::of(codes);
  const PairCounts counts(identities);
  counts.check(kName, "the rows");
  const std::vector<RowPair> sample = mmc_sample(identities, codes, options);
  ThreadTeam team(kName, options.threads);
  const Pca pca = fit_pca(rows, {.whiten = true, .threads = options.threads}).model;
  const RowMatrix<Scalar> whitening = genuine_whitening(rows, pca, identities, codes, options.ridge, team);
  const RowMatrix<Scalar> points = product(RowMatrix<Scalar>(rows.rowwise() - pca.mean().transpose()), whitening, team);

  // The mean distance is homogeneous in L, so dividing it by |L| takes the place of the constraint.
  const auto objective = [&](const Network<Scalar>& map, Index, Eigen::VectorX<Scalar>& gradient) {
    const RowMatrix<Scalar> mapped = product(points, map.weights(0), team);
    RowMatrix<Scalar> slopes = RowMatrix<Scalar>::Zero(mapped.rows(), mapped.cols());
    const double mean = sample.empty() ? mean_impostor_distance(mapped, codes, counts.impostor, slopes, team)
                                       : mean_listed_distance(mapped, sample, slopes);
    const double norm = map.parameters().norm();
    const RowMatrix<Scalar> rise = product(points.transpose(), slopes, team);
    gradient = (mean / (norm * norm) * map.parameters() - rise.template reshaped<Eigen::RowMajor>()) / norm;
    return -mean / norm;
  };
  Network<Scalar> start({.inputs = points.cols(), .outputs = points.cols(), .biases = false});
  start.weights(0).diagonal().setConstant(1 / std::sqrt(double(points.cols())));
  Fit<Network<Scalar>> fit = fit_objective(std::move(start), objective, loop);

  Network<Scalar> map({.inputs = rows.cols(), .outputs = points.cols(), .biases = false});
  map.weights(0) = product(whitening, fit.model.weights(0)) / fit.model.parameters().norm();
  return {guarding_scale(EmbeddingSimilarity(std::move(map), Comparison::euclidean), rows), fit.status,
          std::move(fit.history), fit.step};
}

}  // namespace detail

/// MMC (Xing, Ng, Jordan and Russell, 2002): the Mahalanobis distance under which the impostor pairs' mean distance is
/// greatest while the mean squared distance of all genuine pairs is 1. The model scores minus the squared distance,
/// and the history's loss is minus the mean distance. Ends as `converged`, `step_limit` or `stopped`.
/// @throws std::invalid_argument if the problem is unbounded, a kind of pair is missing, or n and d are over 4096.
template <RealMatrix Matrix, LabelRange Identities>
[[nodiscard]] Fit<EmbeddingSimilarity<Network<double>>> fit_mmc(const Matrix& rows, const Identities& identities,
                                                                const MmcOptions& options = {}) {
  using Double = std::common_type_t<typename Matrix::Scalar, double>;  // dependent, so that only callers compile it
  detail::check_length("fit_mmc", "identities", Index(std::size(identities)), "rows", rows.rows());
  return detail::solve_mmc<Double>(rows.matrix().template cast<double>(), encode_labels(identities).codes, options);
}

}  // namespace pairrank
