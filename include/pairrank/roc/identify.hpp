#pragma once
// 1:N search. No probe-by-gallery matrix is held: memory is linear in the rows and the candidates.

#include <algorithm>
#include <iterator>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/detail/count/best_candidates.hpp>
#include <pairrank/roc/detail/gallery_search.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/detail/trials.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/identify_options.hpp>

namespace pairrank {
namespace detail {

inline Identification search_list(std::span<const Trial> trials, Index probes, const IdentifyOptions& options) {
  if (options.rank_by_identity || has_sessions(options))
    reject("identify", "a list of scores names no gallery identities or sessions",
           cure("leave ", option("rank_by_identity"), " and ", option("sessions"), " unset"));
  std::vector<int> probe_codes;
  for (const Trial& trial : trials) probe_codes.push_back(trial.code);
  const RowsByClass by_probe(probe_codes, probes);
  std::vector<ProbeSearch> searches(probes);
  std::vector<std::vector<Index>> mate_ranks(probes);
  for (Index probe = 0; probe < probes; ++probe) {
    Shortlist shortlist(options.candidates);
    std::vector<double> mates;
    std::vector<double> others;
    for (const Index row : by_probe.rows_of(probe)) {
      shortlist.offer({row, trials[row].score});
      (trials[row].genuine ? mates : others).push_back(trials[row].score);
    }
    searches[probe].candidates = shortlist.sorted();
    if (mates.empty()) continue;
    sort_ascending(mates);
    sort_ascending(others);
    for (const double mate : std::views::reverse(mates)) {
      const Index others_reaching = others.end() - std::ranges::lower_bound(others, mate);
      mate_ranks[probe].push_back(others_reaching + std::ssize(mate_ranks[probe]) + 1);
    }
    searches[probe].mate_score = mates.back();
    searches[probe].rank = mate_ranks[probe].front();
  }
  if (!options.retrieval) mate_ranks.clear();
  return {std::move(searches), std::move(mate_ranks)};
}

}  // namespace detail

/// Searches the gallery for each probe. Probes whose identity is not in the gallery make the open-set figures.
/// @throws std::invalid_argument for no probe, no gallery, a row that cannot be scored, or lengths that differ.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, SampleLike<X> Y, LabelsLike<L> M, Similarity<X> S>
[[nodiscard]] Identification identify(const X& probes, const L& probe_identities, const Y& gallery,
                                      const M& gallery_identities, const S& similarity,
                                      const IdentifyOptions& options = {}) {
  return detail::on_workers(options.workers, [&](detail::Cluster& cluster) {
    const detail::SearchPlan plan(
        detail::identity_roll("identify", probes, probe_identities, gallery, gallery_identities), options);
    return detail::with_scorer("identify", probes, gallery, similarity, [&](const auto& scorer) {
      return detail::search_gallery(scorer, plan, options, cluster);
    });
  });
}

/// Searches for each row among all the others.
template <Sample X, LabelRange L, Similarity<X> S>
[[nodiscard]] Identification identify(const X& embeddings, const L& identities, const S& similarity,
                                      const IdentifyOptions& options = {}) {
  return detail::on_workers(options.workers, [&](detail::Cluster& cluster) {
    const detail::SearchPlan plan(detail::identity_roll("identify", embeddings, identities), options);
    return detail::with_scorer("identify", embeddings, embeddings, similarity, [&](const auto& scorer) {
      return detail::search_gallery(scorer, plan, options, cluster);
    });
  });
}

/// The same from listed comparisons: for each, its score, whether it is with a mate (1) or not (0), and the name of its
/// probe. The searches come in ascending order of those names.
/// @throws std::invalid_argument for an empty list, a NaN score, another flag, or lengths that differ.
template <NumberRange R, NumberRange G, LabelRange L>
[[nodiscard]] Identification identify(const R& scores, const G& is_mate, const L& probes,
                                      const IdentifyOptions& options = {}) {
  detail::check_at_least("identify", "candidates", options.candidates, 1);
  const auto encoded = encode_labels(probes);
  const auto trials = detail::list_trials("identify", scores, "is_mate", is_mate, "probes", encoded.codes);
  if (trials.empty()) reject("identify", option("scores"), " is empty", cure("pass at least one comparison"));
  return detail::search_list(trials, std::ssize(encoded.classes), options);
}

}  // namespace pairrank
