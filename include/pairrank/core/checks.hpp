#pragma once

#include <cmath>
#include <concepts>
#include <iterator>
#include <limits>
#include <string>
#include <string_view>

#include <pairrank/core/error.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

inline std::string at_row(Index row) { return concatenate("at row ", row, " (counting from 0)"); }

inline void check_length(std::string_view function, std::string_view name, Index length, std::string_view other,
                         Index other_length) {
  if (length != other_length)
    reject(function, option(name), " has ", length, " entries but ", option(other), " has ", other_length, " rows",
           cure("pass one entry for each row"));
}

inline void check_at_least(std::string_view function, std::string_view name, Index value, Index least) {
  if (value < least) reject(function, option(name), " is ", value, cure("pass at least ", least));
}

/// For a rate that may be 0 or 1.
inline void check_rate(std::string_view function, std::string_view name, double value) {
  if (std::isnan(value) || value < 0 || value > 1)
    reject(function, option(name), " is ", value, cure("pass a rate from 0 to 1"));
}

/// For a level or a confidence, which may be neither 0 nor 1.
inline void check_level(std::string_view function, std::string_view name, double value) {
  if (std::isnan(value) || value <= 0 || value >= 1)
    reject(function, option(name), " is ", value, cure("pass a value strictly between 0 and 1"));
}

template <Real Scalar>
void check_finite(std::string_view function, std::string_view name, const RowsRef<Scalar>& rows) {
  for (Index row = 0; row < rows.rows(); ++row) {
    if ((rows.row(row) * Scalar(0)).sum() == 0) continue;  // NaN unless all are finite; vectorises
    Index column = 0;
    while (column + 1 < rows.cols() && std::isfinite(rows(row, column))) ++column;
    reject(function, option(name), " is ", std::isnan(rows(row, column)) ? "NaN " : "infinite ", at_row(row),
           ", column ", column, cure("drop or repair that row"));
  }
}

/// Whether `value` is a negative number that wrapped round in an unsigned type, as minus a distance does. Such a number
/// has the whole upper half of its bits set. Types narrower than `int` are promoted before they are negated.
template <class T>
constexpr bool has_wrapped_round([[maybe_unused]] const T& value) {
  if constexpr (std::unsigned_integral<T> && sizeof(T) >= sizeof(int)) {
    constexpr int kHalf = std::numeric_limits<T>::digits / 2;
    return (T(~value) >> kHalf) == 0;
  } else {
    return false;
  }
}

[[gnu::cold]] inline Diagnostic wrapped_round() {
  Diagnostic fault = cure("convert to double before negating or subtracting");
  fault.cause = phrase(", a negative number that wrapped round in an unsigned type");
  return fault;
}

/// What a user's callable returned, as a `Score`. The check costs nothing unless the type is unsigned.
template <Real Score, class T>
Score returned_score(std::string_view function, std::string_view callable, const T& value) {
  if constexpr (std::unsigned_integral<T>)
    if (has_wrapped_round(value)) reject(function, "the ", callable, " returned ", +value, wrapped_round());
  return Score(value);
}

/// Infinite scores have a rank, so they pass.
void check_scores(std::string_view function, std::string_view name, const NumberRange auto& scores) {
  Index row = 0;
  for (const auto score : scores) {
    if (std::isnan(double(score)))
      reject(function, option(name), " is NaN ", at_row(row), cure("drop or impute that row"));
    if constexpr (std::unsigned_integral<ElementOf<decltype(scores)>>)
      if (has_wrapped_round(score)) reject(function, option(name), " is ", +score, " ", at_row(row), wrapped_round());
    ++row;
  }
}

void check_weights(std::string_view function, std::string_view name, const NumberRange auto& weights) {
  Index row = 0;
  for (const auto weight : weights) {
    if (!std::isfinite(double(weight)) || double(weight) < 0)
      reject(function, option(name), " is ", double(weight), " ", at_row(row),
             cure("pass finite weights of 0 or more"));
    ++row;
  }
}

}  // namespace pairrank::detail
