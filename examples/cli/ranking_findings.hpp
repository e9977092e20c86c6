#pragma once

#include <string>
#include <vector>

#include <pairrank/labelrank/label_rankings.hpp>

#include "findings.hpp"

namespace pairrank::cli {

/// Prints the top-k errors that the rankings can show, and returns them as JSON.
inline Json report_errors(const LabelRankings<std::string>& ranked, const std::vector<std::string>& labels,
                          const std::vector<double>& weights, Output& output) {
  Json json{{"rows", labels.size()}};
  TextTable table({"true label is not in", "share of rows"});
  for (const Index k : {1, 2, 5}) {
    if (k >= std::ssize(ranked.classes) || k > std::ssize(ranked.rankings.at(0))) break;
    const double error = top_k_error(ranked, labels, weights, k);
    json["top_" + std::to_string(k) + "_error"] = error;
    table.add({"the top " + std::to_string(k), rate_text(error)});
  }
  output.text << table;
  return json;
}

}  // namespace pairrank::cli
