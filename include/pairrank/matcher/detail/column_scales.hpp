#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/standardise.hpp>

namespace pairrank::detail {

/// The largest deviation of a column over the smallest, if it is so great that the small columns hardly count in a
/// cosine. Constant columns are left out.
template <Real Scalar>
std::optional<double> uneven_scales(const RowsRef<Scalar>& rows) {
  constexpr double kUneven = 10;  // the smaller column then has a hundredth of the larger's say
  const Eigen::VectorXd deviations = fit_standardiser(rows).model.deviation();
  double least = HUGE_VAL;
  double most = 0;
  for (Index column = 0; column < rows.cols(); ++column) {
    if ((rows.col(column).array() == rows(0, column)).all()) continue;
    least = std::min(least, deviations[column]);
    most = std::max(most, deviations[column]);
  }
  return most > kUneven * least ? std::optional(most / least) : std::nullopt;
}

inline std::string uneven_scales_warning(double ratio) {
  return concatenate("the columns' scales differ, by a factor of up to ", std::round(ratio),
                     ", so the large ones drown the others; unless that is meant, standardise them");
}

}  // namespace pairrank::detail
