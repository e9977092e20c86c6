#pragma once
// The flags that say what to report of a ROC curve.

#include <string>
#include <vector>

#include "app/verify.hpp"
#include "flags.hpp"

namespace pairrank::cli {

/// --fpr and --threshold.
void declare_points(Flags& flags, app::CurveRequest& curve);

/// Those, --curve and --curve-points.
void declare_curve(Flags& flags, app::CurveRequest& curve);

/// How many of all the pairs to score. `pairs` is --pairs, which leaves no choice.
void declare_pair_choice(Flags& flags, app::PairChoice& choice, Flag pairs);

Flag declare_checkpoint(Flags& flags, std::string& path);

/// It comes after --group.
Flag declare_reference_group(Flags& flags, std::string& name);

/// The flags that set the exit status from the intervals. They come after --group.
std::vector<Flag> declare_requirements(Flags& flags, app::EvaluationRequest& request);

/// The costs of errors, which are the same at each prior.
class CostFlags {
 public:
  void declare(Flags& flags, std::string& llr_model);
  /// For a command whose scores are likelihood ratios, which always reports its costs.
  void declare_for_ratios(Flags& flags);

  /// One for each prior, or none without --costs.
  [[nodiscard]] std::vector<DetectionCostOptions> settings() const;

 private:
  std::vector<Flag> declare_terms(Flags& flags);

  bool wanted_ = false;
  std::vector<double> priors_{DetectionCostOptions{}.target_prior};
  DetectionCostOptions terms_;
};

}  // namespace pairrank::cli
