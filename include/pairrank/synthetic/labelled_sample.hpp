#pragma once

#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::synthetic {

/// Points drawn from one of the thesis's distributions.
struct LabelledSample {
  RowMatrix<double> rows{};
  std::vector<int> labels{};  ///< One for each row, counted from 0. Of two classes, 1 is the positive one.
};

}  // namespace pairrank::synthetic
