#pragma once

#include <optional>
#include <vector>

#include <pairrank/core/fit_status.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

/// The state of a run after `step` updates.
struct HistoryEntry {
  Index step = 0;
  double loss = 0;                     ///< Mean training loss since the last checkpoint, penalties included.
  std::optional<double> validation{};  ///< Loss on the validation rows, if there are any. Lower is better.
};

/// A fitted model and how it came about. A fit in closed form has no history.
template <class Model>
struct Fit {
  Model model;
  FitStatus status = FitStatus::converged;
  std::vector<HistoryEntry> history{};
  Index step = 0;  ///< The number of updates behind `model`: fewer than were made, if an earlier model was better.
};

}  // namespace pairrank
