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

/// Turns each `failed_score` into NaN, and gives the trials that then have one.
std::vector<Index> mark_failures(SystemScores& trials, std::optional<double> failed_score);

/// Sets the result's `model` and `fit`, with any warnings.
void fit_ratios(const SystemScores& trials, double fit_prior, CalibrateResult& result);

/// Sets the result's `llrs`, and frees the scores.
void apply_ratios(RowMatrix<double> scores, CalibrateResult& result);

/// Puts a NaN at the place of each `failed` trial.
void restore_failures(std::vector<double>& llrs, const std::vector<Index>& failed);

/// A comparison that failed keeps its row, with NaN. The file can be read again as `TrialFormat::csv`.
void write_ratios(const SystemScores& trials, const CalibrateResult& result);

}  // namespace pairrank::app
