#include <pairrank/backends/fit_llr.hpp>

#include "app/engine/ratios.hpp"

namespace pairrank::app {

FittedRatios fit_ratios(const RowMatrix<double>& scores, const std::vector<bool>& genuine, double fit_prior) {
  const LlrFit fit = fit_llr(scores, genuine, {.fit_prior = fit_prior});
  return {
      fit.model, {std::string(to_string(fit.status)), fit.separable, fit_prior}, fit.status == FitStatus::converged};
}

}  // namespace pairrank::app
