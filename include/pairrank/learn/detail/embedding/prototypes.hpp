#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/learn/crowding.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::detail {

/// The centres of `count` clusters of unit rows, by Lloyd's method on the sphere from a random choice of the rows.
template <Real Scalar>
RowMatrix<Scalar> cluster_centres(const RowMatrix<Scalar>& units, Index count, std::uint64_t seed) {
  constexpr int kRounds = 8;
  constexpr Index kBlockRows = 192;
  std::vector<Index> chosen = all_rows(units.rows());
  RandomStream(seed).shuffle(chosen);
  RowMatrix<Scalar> centres = take_rows(units, std::span(chosen).first(count));
  for (int round = 0; round < kRounds; ++round) {
    RowMatrix<Scalar> sums = Scalar(1e-3) * centres;  // so that a centre with no row stays where it is
    for (Index first = 0; first < units.rows(); first += kBlockRows) {
      const RowMatrix<Scalar> cosines =
          product(units.middleRows(first, std::min(kBlockRows, units.rows() - first)), centres.transpose());
      for (Index i = 0; i < cosines.rows(); ++i) {
        Index nearest = 0;
        cosines.row(i).maxCoeff(&nearest);
        sums.row(nearest) += units.row(first + i);
      }
    }
    scale_to_unit_rows(sums);
    centres = std::move(sums);
  }
  return centres;
}

/// The mean direction of each identity that has rows; of at most `limit` of them, evenly spaced. `embed` maps a list
/// of rows to their embeddings.
template <Real Scalar, class Embed>
RowMatrix<Scalar> identity_directions(const RowsByClass& identities, Index limit, Embed embed) {
  constexpr Index kRowsEach = 8;
  std::vector<Index> rows;
  std::vector<Index> owners;
  const Index stride = divide_up(identities.classes(), limit);
  for (Index code = 0; code < identities.classes(); code += stride) {
    const auto own = identities.rows_of(code);
    for (const Index row : own.first(std::min(std::ssize(own), kRowsEach))) {
      rows.push_back(row);
      owners.push_back(code / stride);
    }
  }
  RowMatrix<Scalar> units = embed(rows);
  scale_to_unit_rows(units);
  RowMatrix<Scalar> directions = RowMatrix<Scalar>::Zero(owners.back() + 1, units.cols());
  for (Index i = 0; i < units.rows(); ++i) directions.row(owners[i]) += units.row(i);
  scale_to_unit_rows(directions);
  return directions;
}

}  // namespace pairrank::detail
