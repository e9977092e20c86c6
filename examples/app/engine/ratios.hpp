#pragma once

#include <vector>

#include "app/calibrate.hpp"

namespace pairrank::app {

struct FittedRatios {
  LlrModel model;
  RatioFit fit;
  bool converged;
};

FittedRatios fit_ratios(const RowMatrix<double>& scores, const std::vector<bool>& genuine, double fit_prior);

}  // namespace pairrank::app
