#pragma once
// What all that is said of operating points shares.

#include <cstddef>
#include <optional>
#include <string>

#include <pairrank/roc/curve.hpp>

#include "app/curve.hpp"
#include "app/present/document.hpp"

namespace pairrank::app {

/// "FPR 0.001" or "threshold 0.5".
std::string point_name(const ReportedPoints& points, std::size_t k);

Json point_json(const OperatingPoint& point, const ReportedPoints& points);

Json left_out_json(const LeftOut& left_out);

/// With a tilde before it, if it rests on a sampled body.
std::string marked(const std::string& figure, bool is_estimate);

std::string ratio_text(std::optional<double> ratio);

/// A share of the pairs, as a percentage.
std::string share_text(double share);

// For a reader who does not know the field's abbreviations.

/// "1 stranger in 10,000 is accepted"
std::string false_accepts_in_words(double fpr);

/// "21 in 100 genuine attempts are rejected"
std::string false_rejects_in_words(double fnr);

}  // namespace pairrank::app
