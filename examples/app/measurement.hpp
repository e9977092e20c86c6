#pragma once
// The result of `verify` and of `scores`: one curve, and all that was asked about it.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/input_record.hpp>
#include <pairrank/roc/choose_threshold.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/galleries.hpp>
#include <pairrank/roc/guarded_threshold.hpp>
#include <pairrank/roc/sampling_intervals.hpp>
#include <pairrank/roc/trials.hpp>

#include "app/context.hpp"
#include "app/curve.hpp"
#include "app/evaluation.hpp"

namespace pairrank::app {

struct Document;
struct RenderOptions;

struct CostAtPrior {
  DetectionCostOptions setting{};
  DetectionCost least{};
  std::optional<DetectionCost> actual{};  ///< Only if the scores can be read as likelihood ratios.
};

struct Costs {
  std::vector<CostAtPrior> at_priors{};
  std::optional<double> cllr{};
  std::optional<double> min_cllr{};
  bool through_model = false;  ///< Whether the actual costs read the scores through a model, or as they stand.
};

struct SetSize {
  std::int64_t genuine = 0;
  std::int64_t impostor = 0;
  std::int64_t failed = 0;
};

/// Thresholds that were chosen on a second set of scores.
struct Transfers {
  SetSize development{};
  SetSize evaluation{};
  std::vector<ThresholdOptions> choices{};
  std::vector<TransferredThreshold> thresholds{};  ///< One for each choice.
};

struct WrittenScores {
  std::string path{};
  Index pairs = 0;
};

struct Measurement {
  CurveOrigin origin{};
  std::shared_ptr<const RocCurve> curve{};  ///< Null for a list of pairs without labels, which is only scored.
  ReportedPoints points{};
  std::optional<Costs> costs{};
  std::vector<GuardedThreshold> guards{};  ///< One for each target FPR, if they were asked for.
  std::shared_ptr<const Evaluated> evaluated{};

  // Of embeddings.
  std::optional<SummaryIntervals>
      exact_summary{};                     ///< Where the figures of an exact count lie, if these are estimates.
  std::optional<RocCurve> random_pairs{};  ///< For the plot of distributions, where the curve keeps no scores.
  std::string checkpoint{};
  bool resumed = false;
  std::optional<WrittenScores> written_scores{};
  std::optional<FoldAccuracy> folds{};
  std::vector<std::vector<GalleryFpir>> galleries{};  ///< At each point, for each size.

  // Of scores.
  std::optional<LeftOut> left_out{};
  std::string identities_from{};
  std::optional<Transfers> transfers{};
  std::vector<TrialGroups> trial_groups{};  ///< At each point, where the groups' rates can have no intervals.

  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};

  /// Whether any requirements are shown to be met.
  [[nodiscard]] bool passed() const {
    return !evaluated || !evaluated->judgement || evaluated->judgement->verdict == Verdict::met;
  }
};

/// Reads a curve that is already counted, such as that of an earlier result at other points.
Measurement measure_curve(std::shared_ptr<const RocCurve> curve, const CurveOrigin& origin, const CurveRequest& request,
                          const Context& context = {});

Document render(const Measurement& result, const RenderOptions& options);

}  // namespace pairrank::app
