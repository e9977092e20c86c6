#pragma once
// The job `fair`: learn a score for a table's rows under a fairness constraint.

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
  FairTableOptions options{};  ///< Its weights, threads and progress callback are not read.
  bool linear = false;         ///< Whether to have no hidden layer.
};

struct FairResult {
  FairTableFit fit;
  std::string out{}, constraint{};
  Index rows = 0;
  std::string group{};  ///< Its column.
  std::vector<std::string> groups{};
  bool group_is_feature = false;
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};
};

std::vector<std::string> constraint_names();

FairResult fair(const FairRequest& request, const Context& context);

Document render(const FairResult& result, const RenderOptions& options);

}  // namespace pairrank::app
