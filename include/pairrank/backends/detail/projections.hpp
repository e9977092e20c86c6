#pragma once
// Whitening and LDA, from the spectrum of a covariance. One spectrum serves every shrinkage.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string_view>
#include <utility>

#include <pairrank/backends/detail/affine_map.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/class_sums.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/learn/pca.hpp>
#include <pairrank/learn/standardise.hpp>
#include <pairrank/pairs/product.hpp>

namespace pairrank::detail {

// The step that every back end begins with: centre and scale the columns if asked, then give each row length 1.

template <Real Scalar>
struct PreparedRows {
  Standardiser columns;
  RowMatrix<Scalar> units;
};

template <Real Scalar>
Standardiser fit_columns(std::string_view function, const RowsRef<Scalar>& rows, ColumnCentring centring) {
  check_training_rows<Scalar>(function, "rows", rows, 2);
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(rows.cols());
  if (centring == ColumnCentring::none) return {Eigen::VectorXd::Zero(rows.cols()), ones};
  Standardiser columns = fit_standardiser(rows).model;
  if (centring == ColumnCentring::mean) return {columns.mean(), ones};
  if (rows.cols() > kWidestSquareLayer)
    reject(function, "it can standardise at most ", kWidestSquareLayer, " columns, and there are ", rows.cols(),
           cure("standardise them beforehand"));
  return columns;
}

template <Real Scalar>
PreparedRows<Scalar> prepare_rows(std::string_view function, const RowsRef<Scalar>& rows, ColumnCentring centring) {
  Standardiser columns = fit_columns(function, rows, centring);
  RowMatrix<Scalar> units = columns.transform(rows);
  scale_to_unit_rows(units);
  return {std::move(columns), std::move(units)};
}

/// Makes a map that was fitted on prepared rows take the rows themselves. Their length needs no step, since a cosine
/// follows. A map of low rank has no room for deviations, which `fit_columns` leaves at 1 for rows that wide.
template <Affine Map, std::same_as<Standardiser> Columns>
Map on_raw_rows(Map map, const Columns& columns) {
  if (!map.has_low_rank()) map.matrix = columns.deviation().cwiseInverse().asDiagonal() * map.matrix;
  map.bias = image_of(-columns.mean().transpose(), map);
  return map;
}

AffineMap centring_map(const std::same_as<Standardiser> auto& columns) {
  const auto width = columns.mean().size();
  if (columns.deviation().isOnes(0))
    return {RowMatrix<double>::Zero(width, 1), RowMatrix<double>::Zero(1, width), -columns.mean().transpose()};
  return on_raw_rows(AffineMap{RowMatrix<double>::Identity(width, width), {}, Eigen::RowVectorXd::Zero(width)},
                     columns);
}

template <Real Scalar>
void check_varied(std::string_view function, const RowMatrix<Scalar>& deviations, std::string_view what) {
  if (deviations.isZero(0)) reject(function, what, " all point the same way", cure("pass rows that vary"));
}

/// The axes along which the rows `deviations`, which are already centred, vary.
template <Real Scalar>
Pca spectrum_of(std::string_view function, const RowMatrix<Scalar>& deviations, int threads) {
  check_decomposable(function, deviations.rows(), deviations.cols());
  return principal_axes<Scalar>(deviations, Eigen::VectorXd::Zero(deviations.cols()), {.threads = threads});
}

/// Each row less its identity's mean. An identity with one row has none.
template <Real Scalar>
RowMatrix<Scalar> within_deviations(std::string_view function, const RowMatrix<Scalar>& units,
                                    const RowsByClass& identities) {
  const PairCounts counts(identities);
  counts.check(function, "the rows");
  const RowMatrix<double> means = class_means<Scalar>(units, identities);
  RowMatrix<Scalar> residuals(Index(counts.mated_rows), units.cols());
  Index next = 0;
  for (Index code = 0; code < identities.classes(); ++code) {
    if (identities.positions(code).size() < 2) continue;
    for (const Index row : identities.rows_of(code))
      residuals.row(next++) = units.row(row) - means.row(code).cast<Scalar>();
  }
  check_varied(function, residuals, "the rows of each identity");
  return residuals;
}

/// Of a blend of two covariances, each scaled to a trace of 1: that of all rows has the weight `total_share`, and that
/// within identities has the rest.
template <Real Scalar>
Pca blended_spectrum(std::string_view function, const RowMatrix<Scalar>& units, const RowsByClass& identities,
                     double total_share, int threads) {
  check_rate(function, "total_share", total_share);
  if (total_share == 0) return spectrum_of(function, within_deviations(function, units, identities), threads);
  const Eigen::RowVectorX<Scalar> mean = fit_standardiser(units).model.mean().transpose().template cast<Scalar>();
  const RowMatrix<Scalar> total = units.rowwise() - mean;
  check_varied(function, total, "the rows");
  if (total_share == 1) return spectrum_of(function, total, threads);
  const RowMatrix<Scalar> within = within_deviations(function, units, identities);
  const auto trace_of = [](const RowMatrix<Scalar>& rows) { return rows.template cast<double>().squaredNorm(); };
  const double extra = (1 - total_share) / total_share * trace_of(total) / trace_of(within);
  // The total scatter is that within identities plus that of their means, so only the first needs stretching.
  const auto stretch = Scalar(std::sqrt(1 + extra) - 1);
  RowMatrix<Scalar> blend = total;
  Index next = 0;
  for (Index code = 0; code < identities.classes(); ++code) {
    if (identities.positions(code).size() < 2) continue;
    for (const Index row : identities.rows_of(code)) blend.row(row) += stretch * within.row(next++);
  }
  return spectrum_of(function, blend, threads);
}

/// A multiple of ((1 - r) C + r (trace C / d) I)^(-1/2), for the covariance C of `spectrum` and the shrinkage r.
template <Real T = double>
AffineMap whitening_map(std::string_view function, const std::same_as<Pca> auto& spectrum, double shrinkage) {
  constexpr double kFloor = 1e-6;  // of the largest variance, so that an empty direction is not stretched without end
  check_rate(function, "shrinkage", shrinkage);
  const Index width = spectrum.axes().cols();
  const double pull = shrinkage * spectrum.variances().sum() / double(width);
  const Eigen::ArrayX<T> shrunk = (1 - shrinkage) * spectrum.variances().array() + pull;
  const double floor = kFloor * shrunk.maxCoeff();
  // The directions that the spectrum lacks keep their length, and the others shrink beside them.
  const Eigen::VectorX<T> changes = (std::max(pull, floor) / shrunk.max(floor)).sqrt() - 1;
  AffineMap map{spectrum.axes().transpose(), changes.asDiagonal() * spectrum.axes(), Eigen::RowVectorXd::Zero(width)};
  if (width > kWidestSquareLayer) return map;
  RowMatrix<T> square = product(map.matrix, map.spread);
  square.diagonal().array() += 1;
  return {std::move(square), {}, std::move(map.bias)};
}

/// `map` with one more coordinate, which is constant. Beside it a cosine falls with the distance between two rows, and
/// so sees their lengths too, which matters where the columns are measurements. `length` is that of a mapped row.
template <Affine Map>
Map with_constant(Map map, double length) {
  constexpr double kLengths = 1.5;  // the TPR on glass fragments is flat from 1 to 2
  map.matrix.conservativeResize(Eigen::NoChange, map.matrix.cols() + 1);
  map.matrix.rightCols(1).setZero();
  map.bias.conservativeResize(map.bias.size() + 1);
  map.bias[map.bias.size() - 1] = kLengths * length;
  return map;
}

/// `whitening`, and then the directions in which the identities' means differ most, each weighing as its rows do.
template <Real Scalar>
AffineMap lda_map(std::string_view function, const RowMatrix<Scalar>& units, const RowsByClass& identities,
                  const AffineMap& whitening, Index dimensions, int threads) {
  constexpr Index kUsualDimensions = 150;  // as in the recipes for x-vectors
  check_at_least(function, "dimensions", dimensions, 0);
  RowMatrix<double> means = class_means<Scalar>(units, identities);
  means.rowwise() -= fit_standardiser(units).model.mean().transpose();
  for (Index code = 0; code < means.rows(); ++code)
    means.row(code) *= std::sqrt(double(identities.positions(code).size()));
  const RowMatrix<double> whitened = network_of<double>(whitening).outputs(means);
  check_varied(function, whitened, "the identities");
  const Pca between = spectrum_of(function, whitened, threads);
  const Index most = std::min(between.components(), identities.classes() - 1);
  if (dimensions > most)
    reject(function, option("dimensions"), " is ", dimensions, " but the identities differ in only ", most,
           " directions", cure("pass at most that"));
  const Index kept = dimensions > 0 ? dimensions : std::min(most, kUsualDimensions);
  return composed(whitening, AffineMap{between.axes().topRows(kept).transpose(), {}, Eigen::RowVectorXd::Zero(kept)});
}

}  // namespace pairrank::detail
