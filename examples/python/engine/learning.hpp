#pragma once
// The library's fits and models as plain functions, so that learning.cpp compiles each once.

#include <span>

#include <pairrank/backends/fit_llr.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/matcher/fit_matcher_options.hpp>
#include <pairrank/matcher/index_vectors.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/matcher/matcher_fit.hpp>
#include <pairrank/proc/loss.hpp>

#include "engine/rows.hpp"

namespace pairrank::python {

/// The rows are `float`, in which every matcher is fitted.
MatcherFit learn_matcher(const LabelledRows& data, MatcherFitOptions options);

Matcher matcher_of(const AnySimilarity& model);

IndexVectors embed_rows(const Rows& rows, const AnySimilarity& model, PairSide side);

LossAndGradient<float> proc_loss(const RowsView<float>& rows, std::span<const int> identities, ProcLoss loss,
                                 std::span<const double> weights);
LossAndGradient<double> proc_loss(const RowsView<double>& rows, std::span<const int> identities, ProcLoss loss,
                                  std::span<const double> weights);

LlrFit learn_llr(const RowsView<double>& scores, std::span<const int> is_genuine, const LlrOptions& options);

}  // namespace pairrank::python
