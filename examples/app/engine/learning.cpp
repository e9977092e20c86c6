#include <variant>

#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/matcher/fit_validated.hpp>

#include "app/engine/learning.hpp"

namespace pairrank::app {

MatcherFit choose_similarity(const Embeddings& data, const Embeddings* cohort, MatcherFitOptions options) {
  if (cohort != nullptr)
    std::visit([&](const auto& rows) { options.cohort = rows.template cast<float>(); }, cohort->vectors);
  return std::visit([&](const auto& rows) { return fit_matcher(rows, data.identities, options); }, data.vectors);
}

MatcherFit train_similarity(const Embeddings& data, const LearnerOptions& options) {
  return std::visit([&](const auto& rows) { return fit_validated(rows, data.identities, options); }, data.vectors);
}

IndexVectors embed_rows(const StoredMatrix& rows, const AnySimilarity& model, std::optional<PairSide> side) {
  return std::visit([&](const auto& matrix) { return index_vectors(matrix, model, side); }, rows);
}

void save_similarity(const std::string& path, const StoredSimilarity& similarity) { save_model(path, similarity); }

}  // namespace pairrank::app
