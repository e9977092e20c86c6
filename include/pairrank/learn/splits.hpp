#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/core/sort.hpp>

namespace pairrank {

/// Two disjoint lists of rows, each ascending and neither empty, that together hold every row.
struct RowSplit {
  std::vector<Index> training{};
  std::vector<Index> held_out{};
};

struct SplitOptions {
  double share = 0.2;  ///< The share of the identities, or of each class's rows, to hold out.
  std::uint64_t seed = 0;
};

struct FoldOptions {
  Index folds = 5;
  std::uint64_t seed = 0;
};

namespace detail {

/// Gives each identity's rows its place in an order by size, random among equals. Dealing along that order shares
/// out the large identities, which hold most of the genuine pairs.
inline std::vector<Index> places_by_identity(const RowsByClass& identities, RandomStream& random) {
  std::vector<Index> order = all_rows(identities.classes());
  random.shuffle(order);
  sort_by_key(order, [&](Index identity) { return -identities.positions(identity).size(); });
  std::vector<Index> places(identities.rows.size());
  for (Index place = 0; place < std::ssize(order); ++place)
    for (const Index row : identities.rows_of(order[place])) places[row] = place;
  return places;
}

/// Gives each row its place in an order by class, random within a class.
inline std::vector<Index> places_by_row(RowsByClass classes, RandomStream& random) {
  for (Index code = 0; code < classes.classes(); ++code)
    random.shuffle(std::span(classes.rows).subspan(classes.offsets[code], classes.positions(code).size()));
  std::vector<Index> places(classes.rows.size());
  for (Index place = 0; place < std::ssize(places); ++place) places[classes.rows[place]] = place;
  return places;
}

/// Holds out evenly spaced places from a random start: `share` of the `count`, but at least one and never all.
inline RowSplit hold_out_places(std::string_view function, std::string_view units, std::span<const Index> places,
                                Index count, double share, RandomStream& random) {
  check_level(function, "share", share);
  if (count < 2) reject(function, "a split needs 2 ", units, " or more, and there are ", count);
  const Index held = std::clamp<Index>(std::llround(share * double(count)), 1, count - 1);
  const Index start = random.below(count);
  RowSplit split;
  for (Index row = 0; row < std::ssize(places); ++row)
    ((start + places[row] * held) % count < held ? split.held_out : split.training).push_back(row);
  return split;
}

inline std::vector<RowSplit> deal_places(std::string_view function, std::string_view units,
                                         std::span<const Index> places, Index count, Index folds) {
  check_at_least(function, "folds", folds, 2);
  if (count < folds)
    reject(function, option("folds"), " is ", folds, " but there are ", count, " ", units, cure("pass fewer folds"));
  std::vector<RowSplit> splits(folds);
  for (Index fold = 0; fold < folds; ++fold)
    for (Index row = 0; row < std::ssize(places); ++row)
      (places[row] % folds == fold ? splits[fold].held_out : splits[fold].training).push_back(row);
  return splits;
}

inline void check_row_numbers(std::string_view function, std::string_view name, std::span<const Index> rows,
                              Index count) {
  for (const Index row : rows)
    if (row < 0 || row >= count)
      reject(function, option(name), " names row ", row, " but there are ", count, " rows", cure("count rows from 0"));
}

}  // namespace detail

/// Holds out whole identities, large and small ones in proportion, so that none is on both sides.
[[nodiscard]] RowSplit split_by_identity(const LabelRange auto& identities, const SplitOptions& options = {}) {
  const auto classes = detail::RowsByClass::of(identities);
  RandomStream random(options.seed);
  const auto places = detail::places_by_identity(classes, random);
  return detail::hold_out_places("split_by_identity", "identities", places, classes.classes(), options.share, random);
}

/// Holds out the same share of each class's rows, to within one row.
[[nodiscard]] RowSplit split_within_classes(const LabelRange auto& labels, const SplitOptions& options = {}) {
  RandomStream random(options.seed);
  const auto places = detail::places_by_row(detail::RowsByClass::of(labels), random);
  return detail::hold_out_places("split_within_classes", "rows", places, std::ssize(places), options.share, random);
}

/// Splits for cross-validation. Each identity is held out, whole, in exactly one.
[[nodiscard]] std::vector<RowSplit> folds_by_identity(const LabelRange auto& identities,
                                                      const FoldOptions& options = {}) {
  const auto classes = detail::RowsByClass::of(identities);
  RandomStream random(options.seed);
  return detail::deal_places("folds_by_identity", "identities", detail::places_by_identity(classes, random),
                             classes.classes(), options.folds);
}

/// Splits for cross-validation. Each row is held out in exactly one, and each class is dealt evenly.
[[nodiscard]] std::vector<RowSplit> folds_within_classes(const LabelRange auto& labels,
                                                         const FoldOptions& options = {}) {
  RandomStream random(options.seed);
  const auto places = detail::places_by_row(detail::RowsByClass::of(labels), random);
  return detail::deal_places("folds_within_classes", "rows", places, std::ssize(places), options.folds);
}

/// A copy of the rows of `matrix` that `rows` names, in that order.
template <DenseExpression Matrix>
[[nodiscard]] RowMatrix<typename Matrix::Scalar> take_rows(const Matrix& matrix, std::span<const Index> rows) {
  const RowsRef<typename Matrix::Scalar> source(matrix.matrix());
  detail::check_row_numbers("take_rows", "rows", rows, source.rows());
  RowMatrix<typename Matrix::Scalar> taken(std::ssize(rows), source.cols());
  for (Index i = 0; i < taken.rows(); ++i) taken.row(i) = source.row(rows[i]);
  return taken;
}

/// A copy of the entries of `values` (labels, weights or groups) that `rows` names, in that order.
template <detail::SizedRange Range>
[[nodiscard]] std::vector<detail::ElementOf<Range>> take_entries(const Range& values, std::span<const Index> rows) {
  detail::check_row_numbers("take_entries", "rows", rows, Index(std::size(values)));
  std::vector<detail::ElementOf<Range>> taken;
  taken.reserve(rows.size());
  for (const Index row : rows) taken.push_back(std::begin(values)[row]);
  return taken;
}

}  // namespace pairrank
