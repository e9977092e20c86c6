#pragma once
// The step that every back end begins with: centre and scale the columns if asked, then give each row length 1.

#include <string_view>
#include <utility>

#include <pairrank/backends/column_centring.hpp>
#include <pairrank/backends/detail/affine_map.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/detail/unit_rows.hpp>
#include <pairrank/learn/network_shape.hpp>
#include <pairrank/learn/standardise.hpp>

namespace pairrank::detail {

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
inline AffineMap on_raw_rows(AffineMap map, const Standardiser& columns) {
  if (!map.has_low_rank()) map.matrix = columns.deviation().cwiseInverse().asDiagonal() * map.matrix;
  map.bias = image_of(-columns.mean().transpose(), map);
  return map;
}

inline AffineMap centring_map(const Standardiser& columns) {
  if (columns.deviation().isOnes(0)) return translation_by(-columns.mean().transpose());
  const Index width = columns.mean().size();
  return on_raw_rows({RowMatrix<double>::Identity(width, width), {}, Eigen::RowVectorXd::Zero(width)}, columns);
}

}  // namespace pairrank::detail
