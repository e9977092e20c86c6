#pragma once

#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/suspect_finder.hpp>
#include <pairrank/roc/suspects.hpp>

namespace pairrank {

/// Lists likely labelling mistakes, each once: rows that are unlike their own identity, and pairs of identities that
/// look like one person. The worst pairs of `evaluate` show one bad row again with each of its mates.
///
/// Medians are over at most 32 evenly spaced rows of an identity. The most typical rows of all identities are compared
/// first, and the highest of those pairs (1,000, or 10 times `count`) are then ranked by their medians. So time is
/// linear in the rows, plus one screened pass over the pairs of identities.
/// @throws std::invalid_argument for a single identity, a row that cannot be scored, or lengths that differ.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, Similarity<X> S>
[[nodiscard]] Suspects find_suspects(const X& embeddings, const L& identities, const S& similarity,
                                     const SuspectOptions& options = {}) {
  const detail::Roll roll = detail::identity_roll("find_suspects", embeddings, identities);
  return detail::with_scorer("find_suspects", embeddings, similarity,
                             [&](const auto& scorer) { return detail::SuspectFinder(scorer, roll, options).find(); });
}

/// The same for probes that are unlike their mates in the gallery, and for identities of probes that look like another
/// one of the gallery.
template <Sample X, LabelRange L, SampleLike<X> Y, LabelsLike<L> M, Similarity<X> S>
[[nodiscard]] Suspects find_suspects(const X& probes, const L& probe_identities, const Y& gallery,
                                     const M& gallery_identities, const S& similarity,
                                     const SuspectOptions& options = {}) {
  const detail::Roll roll =
      detail::identity_roll("find_suspects", probes, probe_identities, gallery, gallery_identities);
  return detail::with_scorer("find_suspects", probes, gallery, similarity,
                             [&](const auto& scorer) { return detail::SuspectFinder(scorer, roll, options).find(); });
}

}  // namespace pairrank
