#pragma once
// Fits or applies a likelihood ratio, of one system's scores or of several.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/backends/llr.hpp>

#include "app/inputs/sources.hpp"
#include "app/measurement.hpp"

namespace pairrank::app {

struct CalibrateRequest {
  SystemsSource systems{};
  std::string apply{};              ///< The file of a model to apply,
  std::optional<LlrModel> model{};  ///< or the model itself. With neither, one is fitted.
  double fit_prior = 0.5;
  std::optional<double> failed_score{};  ///< The score that marks a failed comparison. Such trials are left out.
  CurveRequest curve{};                  ///< What to report of labelled trials' ratios.
  std::string out{};                     ///< Where to save a fitted model.
  std::string scores_out{};              ///< Where to write each trial's ratio, and its probability
  double prior = 0.5;                    ///< where this share of trials is genuine.
};

/// How a fit ended.
struct RatioFit {
  std::string status{};
  bool separable = false;
  double fit_prior = 0;
};

struct CalibrateResult {
  std::vector<std::string> systems{};  ///< Their names.
  bool in_memory = false;
  std::vector<std::string> remarks{};  ///< On how the trials were chosen.
  LlrModel model{};
  std::optional<RatioFit> fit{};
  std::vector<double> llrs{};             ///< One for each trial. NaN marks a failed comparison.
  std::optional<Measurement> measured{};  ///< If the trials have labels.
  std::string out{}, scores_out{};
  double prior = 0;
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};

  [[nodiscard]] std::string first_file() const { return in_memory ? "" : systems[0]; }
};

CalibrateResult calibrate(const CalibrateRequest& request, const Context& context);

Document render(const CalibrateResult& result, const RenderOptions& options);

}  // namespace pairrank::app
