#pragma once

#include <string>
#include <vector>

#include "app/audit.hpp"

namespace pairrank::app {

/// Scores with their rows' classes, groups and any weights, wherever they came from.
struct AuditedRows {
  std::vector<double> scores;
  GroupedLabels labels;
  std::vector<double> weights;
  std::string path{}, group{};
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};
};

/// The scores are multiplied by `sign`.
AuditedRows read_audited(const AuditRequest& request, double sign);

}  // namespace pairrank::app
