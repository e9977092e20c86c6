#pragma once
// The parts in which a measurement is shown. Each is a pure function of the whole result, and is empty where the
// result has nothing of its kind.

#include <cstddef>
#include <string>
#include <vector>

#include "app/measurement.hpp"
#include "app/present/document.hpp"

namespace pairrank::app {

struct Part {
  ReportSection section{};  ///< Not shown without a heading.
  Json json = Json::object();
  std::vector<Json> at_points{};  ///< What it says in the JSON of each of the first points.
  std::vector<std::string> opening{};
  std::vector<std::string> in_brief{};
};

// curve.cpp
Part origin_part(const Measurement& result);
Part summary_part(const Measurement& result, const RenderOptions& options);
Part points_part(const Measurement& result);
Part sampling_part(const Measurement& result, const RenderOptions& options);
Part galleries_part(const Measurement& result);
Part costs_part(const Measurement& result);

// thresholds.cpp
Part saved_threshold_part(const Measurement& result);
Part folds_part(const Measurement& result);
Part transfers_part(const Measurement& result);
Part guards_part(const Measurement& result);

// gate.cpp
Part gate_part(const Measurement& result);

// intervals.cpp
Part intervals_part(const Measurement& result);
Part rival_part(const Measurement& result);

inline constexpr const char* kDifferencesCountEqually =
    "A few identities have most of the genuine pairs, so each identity counts once in the differences of TPRs.";

/// The TPR that a difference is taken of, and its name. `equally` says whether each identity counts once.
IntervalEstimate compared_tpr(const EvaluatedPoint& point, bool equally);
std::string compared_tpr_name(const ReportedPoints& points, std::size_t point, bool equally);

/// Whether a few identities have most of the genuine pairs, and the page therefore leads with other rates.
bool leads_with_equal_identities(const Measurement& result);

// groups.cpp
Part groups_part(const Measurement& result, const RenderOptions& options);
Part trial_groups_part(const Measurement& result);

/// With more groups, their matrix is too wide for a page and their curves run out of colours. The JSON has both.
inline constexpr std::size_t kMostGroupsDrawn = 8;

// worst.cpp
Part worst_pairs_part(const Measurement& result);
Part suspects_part(const Measurement& result);

/// So many sentences fit on a page's first screen.
inline constexpr std::size_t kMostSentences = 3;

}  // namespace pairrank::app
