#pragma once

#include <type_traits>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/matcher/detail/matcher_chooser.hpp>
#include <pairrank/matcher/fit_matcher_options.hpp>
#include <pairrank/matcher/matcher_fit.hpp>
#include <pairrank/roc/detail/identities.hpp>

namespace pairrank {

/// Chooses a similarity for new people at `options.fpr`, by cross-validation over identities: cosine, a back end, or
/// the pointwise-ROC solver from the best of those, with or without a correction of the scores. Cosine is kept unless
/// one is better beyond noise, and the simplest of equals wins. It is then fitted on all rows, in `float`, and its
/// threshold comes from the folds' scores of identities that their models never saw. Read its `warnings`.
///
/// Ends as `converged` (a back end), `step_limit` (the solver), `no_improvement` (cosine), `constraint_unmet` (the
/// groups' held-out rates are not within `parity`) or `stopped` (cosine). A seed gives one result on any threads.
/// @throws std::invalid_argument for a row that has no cosine, no genuine or no impostor pair, an option out of range,
/// or a `backend` that cannot be fitted and tested on these rows.
template <RealMatrix Matrix, LabelRange Identities>
[[nodiscard]] MatcherFit fit_matcher(const Matrix& rows, const Identities& identities,
                                     const MatcherFitOptions& options = {}) {
  using Float = std::conditional_t<RealMatrix<Matrix>, float, void>;  // dependent, so that only callers compile it
  return detail::choose_matcher<Float>(rows.matrix().template cast<float>(),
                                       detail::identity_codes("fit_matcher", rows, identities), options);
}

}  // namespace pairrank
