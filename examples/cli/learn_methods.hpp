#pragma once
// The library's fits on rows of either precision. They are slow to compile, so the command does not include them.

#include <string>
#include <vector>

#include <pairrank/io/shared_rows.hpp>
#include <pairrank/matcher/fit_matcher_options.hpp>
#include <pairrank/matcher/learner_options.hpp>
#include <pairrank/matcher/matcher_fit.hpp>

namespace pairrank::cli {

MatcherFit fit_stored(const StoredMatrix& rows, const std::vector<std::string>& identities,
                      const MatcherFitOptions& options);
MatcherFit fit_stored(const StoredMatrix& rows, const std::vector<std::string>& identities,
                      const LearnerOptions& options);

void save_similarity(const std::string& path, const StoredSimilarity& similarity);

}  // namespace pairrank::cli
