#pragma once
// Columns among the features that may only describe the row: a label, a face's box, a detector's score, an age.

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/shared_rows.hpp>

namespace pairrank {
namespace detail {

/// What rows spread over a matrix show of one of its columns.
struct ColumnTraits {
  double squared_size = 0;
  bool whole = true;    ///< numpy.savetxt writes the label 3 as 3.0e+00, so it is the value that tells.
  bool varies = false;  ///< Known only if it is `whole`.
};

template <Real Scalar>
std::vector<ColumnTraits> column_traits(const SharedRows<Scalar>& rows) {
  constexpr Index kRowsSampled = 1000;
  const Index sampled = std::min(rows.rows(), kRowsSampled);
  std::vector<ColumnTraits> traits(rows.cols());
  for (Index k = 0; k < sampled; ++k) {
    const std::span<const Scalar> values = row_values(rows, k * rows.rows() / sampled);
    for (Index column = 0; column < std::ssize(values); ++column) {
      const double value = values[column];
      ColumnTraits& own = traits[column];
      own.squared_size += value * value;
      if (!own.whole) continue;
      own.whole = value == std::floor(value);
      own.varies = own.varies || values[column] != rows.data()[column];
    }
  }
  // A value that is not finite is refused later, by its row.
  if (std::ranges::any_of(traits, [](const ColumnTraits& own) { return !std::isfinite(own.squared_size); })) return {};
  return traits;
}

/// Whole numbers are suspect if few columns hold them, or under half do and they stand at an end, as labels do.
inline std::vector<Index> whole_among_fractions(const std::vector<ColumnTraits>& traits) {
  constexpr Index kFractionsForEachWhole = 4;
  const Index width = std::ssize(traits);
  std::vector<Index> whole;
  Index fractional = 0;
  for (Index column = 0; column < width; ++column) {
    fractional += Index(!traits[column].whole);
    if (traits[column].whole && traits[column].varies) whole.push_back(column);
  }
  if (fractional <= std::ssize(whole)) return {};
  if (fractional < kFractionsForEachWhole * std::ssize(whole))
    std::erase_if(whole, [&](Index column) { return column > 0 && column < width - 1; });
  return whole;
}

/// The few columns above a wide gap in size. The columns of an embedding have no such gap.
inline std::vector<Index> far_larger_than_the_rest(const std::vector<ColumnTraits>& traits) {
  constexpr double kSquaredGap = 30 * 30;
  constexpr Index kMostColumns = 8;
  std::vector<double> sizes;
  sizes.reserve(traits.size());
  for (const ColumnTraits& column : traits) sizes.push_back(column.squared_size);
  std::vector<Index> taken, large;
  const auto largest = [&] { return std::max_element(sizes.begin(), sizes.end()); };
  while (std::ssize(taken) < std::min(kMostColumns, std::ssize(sizes) / 3)) {
    taken.push_back(largest() - sizes.begin());
    const double size = std::exchange(sizes[taken.back()], 0);
    if (*largest() > 0 && size > kSquaredGap * *largest()) large = taken;
  }
  return large;
}

/// Features without `names` go by their numbers. `kept` are those that the user vouched for.
inline void refuse_stray_features(const StoredMatrix& vectors, const std::vector<std::string>& names,
                                  const std::vector<std::string>& kept, bool any_scale) {
  constexpr Index kRowsOfEvidence = 10;
  constexpr Index kShortestRun = 4;  // x1, y1, x2, y2 are two runs of two, and no embedding
  constexpr std::size_t kMostShown = 16;
  const auto refuse_any = [&](const std::vector<Index>& columns, const char* trait) {
    std::vector<std::string> shown;
    for (const Index column : columns)
      if (std::string name = names.empty() ? std::to_string(column + 1) : names[column];
          std::ranges::count(kept, name) == 0)
        shown.push_back(std::move(name));
    const bool one = shown.size() == 1;
    if (!shown.empty())
      reject("check_features", one ? "column " : "columns ", quoted_list(shown, kMostShown), " (", trait, ") may be ",
             one ? "a label or another trait" : "labels or other traits", " of the row, and no part of its embedding",
             cure("leave ", one ? "it" : "them", " out with ", option("ignore")),
             cure("confirm ", one ? "it" : "them", " with ", option("keep")));
  };
  // Runs as long as the longest, such as mean_k and deviation_k, are all features.
  const std::vector<Index> runs = numbered_run_lengths(names);
  const Index longest = runs.empty() ? 0 : std::ranges::max(runs);
  std::vector<Index> strays;
  for (Index column = 0; column < std::ssize(runs); ++column)
    if (longest >= kShortestRun && runs[column] < longest) strays.push_back(column);
  refuse_any(strays, "beside a numbered run of features");
  const auto traits_of = [](const auto& rows) {
    return rows.rows() < kRowsOfEvidence ? std::vector<ColumnTraits>() : column_traits(rows);
  };
  const std::vector<ColumnTraits> traits = std::visit(traits_of, vectors);
  refuse_any(whole_among_fractions(traits), "whole numbers among fractions");
  if (!any_scale) refuse_any(far_larger_than_the_rest(traits), "far larger than the rest");
}

}  // namespace detail

/// Does for rows in memory what `read_embeddings` does for a file. It drops the columns in `ignore` and those with a
/// label's name, and then copies the rows. Columns without `feature_names` are named 1, 2, ...
/// @throws std::invalid_argument if a column that is not in `keep` stands beside a numbered run of features, holds
/// whole numbers among fractions, or, without `any_scale`, is 30 times larger than the rest.
inline void check_features(Embeddings& data, const std::vector<std::string>& ignore = {},
                           const std::vector<std::string>& keep = {}, bool any_scale = false) {
  if (data.columns() == 0 || (data.feature_names.empty() && ignore.empty() && keep.empty()))
    return detail::refuse_stray_features(data.vectors, {}, {}, any_scale);
  std::vector<std::string> names = data.feature_names;
  for (Index column = std::ssize(names); column < data.columns(); ++column) names.push_back(std::to_string(column + 1));
  for (const std::vector<std::string>* const list : {&ignore, &keep})
    for (const std::string& name : *list)
      if (std::ranges::count(names, name) == 0)
        reject("check_features", "there is no column ", excerpt(name), cure("choose among ", abridged_list(names, 8)));
  std::vector<Index> features;
  for (Index column = 0; column < data.columns(); ++column) {
    const std::string& name = names[column];
    const bool is_ignored = std::ranges::count(ignore, name) > 0;
    if (!is_ignored && (!detail::is_label_name(name) || std::ranges::count(keep, name) > 0)) {
      features.push_back(column);
    } else if (!data.inputs.empty()) {
      data.inputs[0].left_out.push_back({name, is_ignored ? "as asked" : "its name is that of a label"});
    }
  }
  if (features.empty())
    reject("check_features", "no column is left as a feature", cure("name some in ", option("keep")));
  if (std::ssize(features) < data.columns()) {
    data.vectors = detail::rearranged(data.vectors, detail::all_rows(data.rows()), features);
    data.feature_names = detail::taken_at(std::move(data.feature_names), features);
  }
  detail::refuse_stray_features(data.vectors, detail::taken_at(std::move(names), features), keep, any_scale);
}

}  // namespace pairrank
