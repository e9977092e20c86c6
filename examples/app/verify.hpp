#pragma once
// The ROC over all pairs of embeddings, over probes by a gallery, or over a list of pairs.

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <pairrank/roc/pair_roc_options.hpp>

#include "app/inputs/sources.hpp"
#include "app/measurement.hpp"

namespace pairrank::app {

/// How many of all the pairs to score. The members are as in `PairRocOptions` and `EvaluateOptions`.
struct PairChoice {
  /// With neither of these two and no sample, a run of over a billion pairs is exact up to an FPR of 1e-4.
  std::optional<double> max_fpr{};
  std::optional<double> exact_fpr{};  ///< It is raised to the highest target that is named.
  std::int64_t false_accepts = 0;
  std::int64_t impostor_pairs = 0;
  std::optional<double> lowest_fpr{};  ///< By default the lowest target.
  Index max_rows_per_identity = 0;
  std::uint64_t seed = 0;
  std::int64_t memory_limit = PairRocOptions{}.memory_limit;
  std::int64_t max_genuine_pairs = PairRocOptions{}.max_genuine_pairs;

  [[nodiscard]] bool samples_pairs() const { return false_accepts > 0 || impostor_pairs > 0; }
};

struct VerifyRequest {
  SamplesSource samples{};
  std::optional<std::span<const double>> weights{};  ///< One for each row, in place of any strata.
  std::optional<WeightsOf> weights_of{};
  RivalSource rival{};
  PairFile pairs{};          ///< If it has a path, only the pairs that it lists are scored.
  std::string scores_out{};  ///< Where to write the scores of those.
  PairChoice choice{};
  std::string checkpoint{};  ///< Where the counts are saved as they grow, and resumed from.
  CurveRequest curve{};
  EvaluationRequest evaluation{};
  std::vector<Index> gallery_sizes{};  ///< Each point gets the FPIR of a watch list of so many people.
};

Measurement verify(const VerifyRequest& request, const Context& context);

/// The same with any number of `rivals`, in place of the request's own.
Measurement verify_against(const VerifyRequest& request, std::span<const RivalSource> rivals, const Context& context);

}  // namespace pairrank::app
