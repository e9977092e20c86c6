#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// What was drawn with a bias, and so what a row's weight w belongs to. An impostor pair weighs w w' either way.
enum class WeightsOf {
  rows,    ///< Each row was drawn by itself, as from fixed classes. A genuine pair weighs w w' too.
  people,  ///< Each identity was drawn once, with all its rows, as by sex or country. A genuine pair weighs w.
};

namespace detail {

/// What the second row of a genuine pair multiplies the first row's weight by.
inline double mate_weight(WeightsOf drawn, double weight) {
  return drawn == WeightsOf::people ? double(weight > 0) : weight;
}

/// What checked `weights`, one for each of `identities` or none, belong to. Rows of weight 0 are in no pair, and so say
/// nothing of it.
inline WeightsOf checked_weights_of(std::string_view function, std::optional<WeightsOf> given,
                                    std::span<const int> identities, std::span<const double> weights) {
  if (weights.empty() || given == WeightsOf::rows) return WeightsOf::rows;
  const RowsByClass people = RowsByClass::of(identities);
  double first_seen = 0;
  bool all_equal = true;
  for (Index person = 0; person < people.classes(); ++person) {
    double own = 0;
    for (const Index row : people.rows_of(person)) {
      if (own == 0) own = weights[row];
      if (weights[row] == 0 || weights[row] == own) continue;
      if (!given) return WeightsOf::rows;
      reject(function, option("weights_of"), " is people, but one identity weighs ", own, " and, ", at_row(row), ", ",
             weights[row], cure("give all its rows one weight"), cure("set ", option("weights_of"), " to rows"));
    }
    if (first_seen == 0) first_seen = own;
    all_equal = all_equal && (own == 0 || own == first_seen);
  }
  if (given || all_equal) return given.value_or(WeightsOf::rows);
  reject(
      function, option("weights"), " are constant within each identity, so a genuine pair could weigh w or w squared",
      cure("set ", option("weights_of"), " to people if the identities were drawn with a bias, as by sex or country"),
      cure("to rows if the rows of fixed classes were"));
}

}  // namespace detail
}  // namespace pairrank
