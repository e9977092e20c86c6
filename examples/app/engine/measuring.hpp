#pragma once
// The library's walks over pairs as plain functions, so that each is compiled once. They pass on the samples' sessions
// and groups, and name the files in any error. Probes and a gallery that differ in precision are scored in `double`.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/progress.hpp>
#include <pairrank/pairs/resolution.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/galleries.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/identify_options.hpp>
#include <pairrank/roc/pair_roc_options.hpp>
#include <pairrank/roc/suspects.hpp>

#include "app/inputs/samples.hpp"

namespace pairrank::app {

SharedRows<double> in_double(const StoredMatrix& rows);

RocCurve count_pairs(const Samples& samples, PairRocOptions options);

Evaluation evaluate_pairs(const Samples& samples, EvaluateOptions options);

/// Without a gallery, each row is searched for among the rest.
Identification search_gallery(const Samples& samples, IdentifyOptions options);

/// For samples with no gallery of their own.
std::vector<std::vector<GalleryFpir>> fpirs_of_galleries(const Samples& samples, const GalleryOptions& options);

Suspects suspects_among(const Samples& samples, const SuspectOptions& options);

/// With a gallery, the second of each pair is one of its rows.
Eigen::VectorXd score_pairs(const Samples& samples, std::span<const RowPair> pairs, const RunOptions& options);

/// Nothing if it cannot be measured.
std::optional<ScoreResolution> measure_resolution(const StoredMatrix& rows, const Matcher& matcher);

/// `pairs` are places in `identities`, and in `groups` unless that is empty.
Evaluation evaluate_listed(std::span<const double> scores, std::span<const RowPair> pairs,
                           const std::vector<int>& identities, const std::vector<std::string>& groups,
                           const EvaluateOptions& options);

/// The identities as numbers, in the order of their names.
std::vector<int> identity_codes(const std::vector<std::string>& identities);

RocCurve curve_of_scores(const ByClass<double>& scores, const ScoreWeights& weights = {});

Identification search_scores(const std::vector<double>& scores, const std::vector<bool>& is_mate,
                             const std::vector<int>& probes, const IdentifyOptions& options);

}  // namespace pairrank::app
