#pragma once
// The library's walks over pairs as plain functions, so that engine.cpp compiles each once for all the commands. They
// pass on the samples' sessions and groups, and name the files in any error. Probes and a gallery that differ in
// precision are both scored in `double`.

#include <vector>

#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/identify_options.hpp>
#include <pairrank/roc/pair_roc_options.hpp>
#include <pairrank/roc/suspects.hpp>

#include "samples.hpp"

namespace pairrank::cli {

RocCurve count_pairs(const Samples& samples, PairRocOptions options);

Evaluation evaluate_pairs(const Samples& samples, EvaluateOptions options);

/// Without a gallery, each row is searched for among the rest.
Identification search_gallery(const Samples& samples, IdentifyOptions options);

Suspects suspects_among(const Samples& samples, const SuspectOptions& options);

Eigen::VectorXd score_pairs(const Samples& samples, const std::vector<RowPair>& pairs, int threads);

Evaluation evaluate_listed(const Samples& samples, const std::vector<RowPair>& pairs, const Eigen::VectorXd& scores,
                           const EvaluateOptions& options);

/// Warns if the scores are at the resolution of floating point. It comes after the work, which names any bad row.
void check_resolution(const Samples& samples, Findings& findings);

RocCurve curve_of_scores(const std::vector<double>& genuine, const std::vector<double>& impostor);

Identification search_scores(const std::vector<double>& scores, const std::vector<bool>& is_mate,
                             const std::vector<int>& probes, const IdentifyOptions& options);

}  // namespace pairrank::cli
