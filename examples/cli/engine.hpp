#pragma once
// The library's walks over pairs as plain functions, so that engine.cpp compiles each once for all the commands.

#include <string>
#include <vector>

#include <pairrank/io/shared_rows.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "launch.hpp"

namespace pairrank::cli {

RocCurve count_pairs(const StoredMatrix& rows, const std::vector<int>& identities, const Matcher& matcher,
                     const Ranks& ranks, const PairRocOptions& options);

/// `groups` may be empty.
Evaluation evaluate_pairs(const StoredMatrix& rows, const std::vector<int>& identities,
                          const std::vector<std::string>& groups, const Matcher& matcher,
                          const EvaluateOptions& options);

Eigen::VectorXd score_pairs(const StoredMatrix& rows, const std::vector<RowPair>& pairs, const Matcher& matcher,
                            int threads);

/// Where the probes and the gallery differ in precision, both are scored in `double`.
Identification search_gallery(const StoredMatrix& probes, const std::vector<std::string>& probe_identities,
                              const StoredMatrix& gallery, const std::vector<std::string>& gallery_identities,
                              const Matcher& matcher, const IdentifyOptions& options);

RocCurve curve_of_scores(const std::vector<double>& genuine, const std::vector<double>& impostor);

}  // namespace pairrank::cli
