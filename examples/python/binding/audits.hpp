#pragma once

#include <string>
#include <vector>

#include <pairrank/fairness/audit.hpp>

namespace pairrank::python {

/// An audit, with what its findings and its plots need.
struct AuditedScores {
  FairnessAudit audit;
  AuditOptions options;
  GroupedScores scores;
  std::vector<std::string> names;  ///< Of the groups.
};

}  // namespace pairrank::python
