#pragma once
// The steps of `calibrate` that go over its trials, or read and write its model.

#include <optional>
#include <string>
#include <vector>

#include "app/calibrate.hpp"
#include "app/inputs/systems.hpp"

namespace pairrank::app {

LlrModel load_ratios(const std::string& path);
void save_ratios(const std::string& path, const LlrModel& model);

/// Systems that are named as the model's are put in its order. Any others go by position.
void match_systems_to(const LlrModel& model, const std::string& model_name, NamedSystems& systems);

/// Turns each `failed_score` into NaN.
void mark_failures(SystemScores& trials, std::optional<double> failed_score);

/// Sets the result's `model` and `fit`, with any warnings.
void fit_ratios(const SystemScores& trials, double fit_prior, CalibrateResult& result);

/// Sets the result's `llrs`, of `all` the trials, and gives those of the `sound` ones, which did not fail.
std::vector<double> apply_ratios(const SystemScores& all, const SystemScores& sound, CalibrateResult& result);

/// A comparison that failed keeps its row, with NaN. The file can be read again as `TrialFormat::csv`.
void write_ratios(const SystemScores& trials, const CalibrateResult& result);

}  // namespace pairrank::app
