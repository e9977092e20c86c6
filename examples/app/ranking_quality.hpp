#pragma once

#include <map>
#include <optional>

#include <pairrank/core/types.hpp>

namespace pairrank::app {

/// How well rankings of labels agree with the truth, which is a label for each row or the places of several.
struct RankingQuality {
  Index rows = 0;
  bool against_places = false;
  std::map<Index, double> top_errors{};  ///< For each k, the share of rows whose label is not among the first k.
  std::optional<double> kendall_tau{};   ///< Empty if no row orders two labels.
};

}  // namespace pairrank::app
