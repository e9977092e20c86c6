#pragma once
// The job `fair`: learn a score for a table's rows under a fairness constraint.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/tables/table_models.hpp>

#include "app/context.hpp"
#include "app/inputs/tables.hpp"
#include "app/present/document.hpp"

namespace pairrank::app {

struct FairRequest {
  GroupedFile table{};
  std::string out{};
  std::string constraint{};  ///< One of `constraint_names`.
  GapRequest gaps{};
  /// Its weights, spelling, threads and progress callback are not read.
  FairTableOptions options{.training = {.gap_share = 0.5}};
  bool linear = false;  ///< Whether to have no hidden layer.
};

struct FairResult {
  FairTableFit fit;
  std::string out{}, constraint{};
  Index rows = 0;
  std::string group{};  ///< Its column.
  std::vector<std::string> groups{};
  bool group_is_feature = false;
  std::string start{};                      ///< The column of the score that was repaired, if any,
  std::optional<TradeOff> start_figures{};  ///< and how that did on the held-out rows.
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};

  [[nodiscard]] bool passed() const {
    return fit.score.status != FitStatus::constraint_unmet && fit.score.status != FitStatus::diverged;
  }
};

std::vector<std::string> constraint_names();

FairResult fair(const FairRequest& request, const Context& context);

Document render(const FairResult& result, const RenderOptions& options);

}  // namespace pairrank::app
