#include <variant>

#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/matcher/fit_matcher.hpp>

#include "engine/learning.hpp"

namespace pairrank::python {

MatcherFit learn_matcher(const LabelledRows& data, MatcherFitOptions options) {
  options.groups = data.groups;
  return fit_matcher(std::get<RowsView<float>>(data.rows), data.identities, options);
}

Matcher matcher_of(const AnySimilarity& model) { return Matcher(model); }

IndexVectors embed_rows(const Rows& rows, const AnySimilarity& model, PairSide side) {
  return std::visit([&](const auto& view) { return index_vectors(view, model, side); }, rows);
}

LossAndGradient<float> proc_loss(const RowsView<float>& rows, std::span<const int> identities, ProcLoss loss,
                                 std::span<const double> weights) {
  return embedding_loss(rows, identities, loss, weights);
}

LossAndGradient<double> proc_loss(const RowsView<double>& rows, std::span<const int> identities, ProcLoss loss,
                                  std::span<const double> weights) {
  return embedding_loss(rows, identities, loss, weights);
}

LlrFit learn_llr(const RowsView<double>& scores, std::span<const int> is_genuine, const LlrOptions& options) {
  return fit_llr(scores, is_genuine, options);
}

}  // namespace pairrank::python
