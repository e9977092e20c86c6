#pragma once
// Doubts about what a table says of its rows' labels. Each function gives none, or one warning.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/core/types.hpp>

#include "app/ranking_quality.hpp"

namespace pairrank::app {

std::vector<Warning> lone_classes(const std::vector<std::string>& labels);

/// The columns of `places` follow `labels`.
std::vector<Warning> unordered_labels(const RowMatrix<double>& places, const std::vector<std::string>& labels);

/// `classes` are ascending. Refuses if none of the labels is among them.
std::vector<Warning> unknown_labels(const std::vector<std::string>& labels, const std::vector<std::string>& classes);

std::vector<Warning> missing_tau(const std::optional<RankingQuality>& quality);

}  // namespace pairrank::app
