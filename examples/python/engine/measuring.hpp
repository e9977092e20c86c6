#pragma once
// The library's measures as plain functions, so that measuring.cpp compiles each once. Where there is a `gallery`, it
// has the precision of the probes; where it is null, the rows are compared with each other.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/pairs/resolution.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/identify_options.hpp>
#include <pairrank/roc/pair_roc_options.hpp>
#include <pairrank/roc/suspects.hpp>

#include "engine/rows.hpp"

namespace pairrank::python {

Matcher matcher_named(std::string_view name);

RocCurve count_pairs(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                     PairRocOptions options);

RocCurve count_weighted_pairs(const LabelledRows& own, std::span<const double> weights, const Matcher& matcher,
                              PairRocOptions options);

Evaluation evaluate_pairs(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                          EvaluateOptions options);

/// `groups` may be empty.
Evaluation evaluate_listed(std::span<const double> scores, std::span<const RowPair> pairs,
                           const std::vector<int>& identities, const std::vector<std::string>& groups,
                           const EvaluateOptions& options);

Identification search_gallery(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                              IdentifyOptions options);

Suspects suspects_among(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                        const SuspectOptions& options);

Eigen::VectorXd score_pairs(const LabelledRows& own, const LabelledRows* gallery, std::span<const RowPair> pairs,
                            const Matcher& matcher, const RunOptions& options);

/// None if it cannot be measured.
std::optional<ScoreResolution> measure_resolution(const Rows& rows, const Matcher& matcher);

FairnessAudit audit(std::span<const double> scores, const GroupedLabels& labels, const AuditOptions& options);

}  // namespace pairrank::python
