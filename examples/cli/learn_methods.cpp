#include <variant>

#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/matcher/fit_validated.hpp>

#include "learn_methods.hpp"

namespace pairrank::cli {

MatcherFit fit_stored(const StoredMatrix& rows, const std::vector<std::string>& identities,
                      const MatcherFitOptions& options) {
  return std::visit([&](const auto& matrix) { return fit_matcher(matrix, identities, options); }, rows);
}

MatcherFit fit_stored(const StoredMatrix& rows, const std::vector<std::string>& identities,
                      const LearnerOptions& options) {
  return std::visit([&](const auto& matrix) { return fit_validated(matrix, identities, options); }, rows);
}

void save_similarity(const std::string& path, const StoredSimilarity& similarity) { save_model(path, similarity); }

}  // namespace pairrank::cli
