#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

/// How a `fit_*` call ended. Each function documents the values that it can return.
enum class FitStatus {
  converged,         ///< The optimum was reached, exactly or within the tolerance.
  step_limit,        ///< All the steps allowed were taken.
  early_stopped,     ///< Validation stopped improving; the model is the best one seen.
  stopped,           ///< The progress callback asked to stop.
  diverged,          ///< The loss stopped being finite; the model is the last sound one.
  no_improvement,    ///< Nothing beat the starting model on validation data, so that one is returned.
  infeasible,        ///< No model of the family meets the level asked for.
  constraint_unmet,  ///< Training ended with its constraint violated.
  stalled,  ///< No step helps, yet this is no minimum: the gradient is wrong, there is a kink, or a layer is all zero.
};

/// The enumerator's name.
[[nodiscard]] constexpr std::string_view to_string(FitStatus status) {
  constexpr std::array kNames{"converged",      "step_limit", "early_stopped",    "stopped", "diverged",
                              "no_improvement", "infeasible", "constraint_unmet", "stalled"};
  static_assert(kNames.size() == std::size_t(FitStatus::stalled) + 1);
  return kNames.at(std::size_t(status));
}

}  // namespace pairrank
