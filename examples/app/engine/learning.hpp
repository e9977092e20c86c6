#pragma once
// The library's fits of similarities as plain functions, so that learning.cpp compiles each once.

#include <optional>
#include <string>

#include <pairrank/io/embedding_data.hpp>
#include <pairrank/matcher/fit_options.hpp>
#include <pairrank/matcher/index_vectors.hpp>
#include <pairrank/matcher/matcher_fit.hpp>

namespace pairrank::app {

/// `fit_matcher`, with any `cohort` in the place of that of the options.
MatcherFit choose_similarity(const Embeddings& data, const Embeddings* cohort, MatcherFitOptions options);

/// `fit_validated`.
MatcherFit train_similarity(const Embeddings& data, const LearnerOptions& options);

IndexVectors embed_rows(const StoredMatrix& rows, const AnySimilarity& model, std::optional<PairSide> side);

void save_similarity(const std::string& path, const StoredSimilarity& similarity);

}  // namespace pairrank::app
