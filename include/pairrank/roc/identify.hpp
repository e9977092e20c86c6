#pragma once
// 1:N search. No probe-by-gallery matrix is held: memory is linear in the rows and the candidates.

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <iterator>
#include <limits>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/trials.hpp>
#include <pairrank/roc/identification.hpp>

namespace pairrank {

struct IdentifyOptions {
  Index candidates = 1;  ///< How many of the best gallery rows each search lists. Ranks are exact beyond them too.
  int threads = 0;       ///< 0 means one for each core. No result depends on it.
  ProgressCallback progress{};
};

namespace detail {

inline bool is_better(const Candidate& a, const Candidate& b) {
  return a.score > b.score || (a.score == b.score && a.row < b.row);
}

/// Until `finish_searches`, the candidates are a heap with the worst in front.
inline void consider(ProbeSearch& search, const Candidate& candidate, bool is_mate, Index most) {
  if (!is_mate && search.mate_score && candidate.score >= *search.mate_score) ++*search.rank;
  std::vector<Candidate>& heap = search.candidates;
  if (std::ssize(heap) == most) {
    if (!is_better(candidate, heap.front())) return;
    std::ranges::pop_heap(heap, is_better);
    heap.pop_back();
  }
  heap.push_back(candidate);
  std::ranges::push_heap(heap, is_better);
}

inline void note_mate(ProbeSearch& search, double score) {
  search.mate_score = std::max(search.mate_score.value_or(score), score);
  search.rank = 1;
}

inline Identification finish_searches(std::vector<ProbeSearch> searches) {
  for (ProbeSearch& search : searches) std::ranges::sort_heap(search.candidates, is_better);
  return Identification(std::move(searches));
}

/// The mates first. Then a row matters only if it reaches its probe's mate or its worst candidate so far.
template <Real Score>
Identification search_gallery(const Scorer<Score>& scorer, std::span<const int> probes, std::span<const int> gallery,
                              const IdentifyOptions& options) {
  ThreadTeam team("identify", options.threads);
  std::vector<ProbeSearch> searches(probes.size());
  std::array<std::mutex, 64> locks;
  const auto lock_of = [&](Index probe) -> std::mutex& { return locks[probe % std::ssize(locks)]; };

  const PairSet mates = pairs_across(Cohort(probes), Cohort(gallery)).genuine;
  score_tiles(scorer, mates, {team, options.progress, "mates"}, [&](const Tile<Score>& tile, int) {
    tile.for_each_run([&](Index row, Index, std::span<const Score> run) {
      const std::scoped_lock lock(lock_of(mates.row_ids[row]));
      note_mate(searches[mates.row_ids[row]], std::ranges::max(run));
    });
  });

  std::vector<std::atomic<Score>> floors(probes.size());
  for (std::atomic<Score>& floor : floors) floor = -std::numeric_limits<Score>::infinity();
  const auto take = [&](std::span<const Hit<Score>> hits, int) {
    for (auto hit = hits.begin(); hit != hits.end();) {
      const Index probe = hit->row;
      ProbeSearch& search = searches[probe];
      const std::scoped_lock lock(lock_of(probe));
      for (; hit != hits.end() && hit->row == probe; ++hit)
        consider(search, {hit->column, hit->score}, probes[probe] == gallery[hit->column], options.candidates);
      if (std::ssize(search.candidates) == options.candidates)
        floors[probe] = Score(std::min(search.candidates.front().score, search.mate_score.value_or(HUGE_VAL)));
    }
  };
  find_pairs(
      scorer, probes_by_gallery(std::ssize(probes), std::ssize(gallery)), [&](Index row) { return floors[row].load(); },
      {team, options.progress, "searches"}, take);
  return finish_searches(std::move(searches));
}

inline Identification search_list(std::span<const Trial> trials, Index probes, Index candidates) {
  std::vector<ProbeSearch> searches(probes);
  for (const Trial& trial : trials)
    if (trial.genuine) note_mate(searches[trial.code], trial.score);
  for (Index row = 0; row < std::ssize(trials); ++row)
    consider(searches[trials[row].code], {row, trials[row].score}, trials[row].genuine, candidates);
  return finish_searches(std::move(searches));
}

}  // namespace detail

/// Searches the gallery for each probe. Probes whose identity is not in the gallery make the open-set figures.
/// @throws std::invalid_argument for no probe, no gallery, a row that cannot be scored, or lengths that differ.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, SampleLike<X> Y, LabelsLike<L> M, Similarity<X> S>
[[nodiscard]] Identification identify(const X& probes, const L& probe_identities, const Y& gallery,
                                      const M& gallery_identities, const S& similarity,
                                      const IdentifyOptions& options = {}) {
  detail::check_at_least("identify", "candidates", options.candidates, 1);
  const auto codes = detail::identity_codes("identify", probes, probe_identities, gallery, gallery_identities);
  if (codes.first.empty() || codes.second.empty())
    detail::reject("identify", codes.first.empty() ? "`probes`" : "`gallery`", " is empty; pass at least one row");
  return detail::with_scorer("identify", probes, gallery, similarity, [&](const auto& scorer) {
    return detail::search_gallery(scorer, codes.first, codes.second, options);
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
  if (trials.empty()) detail::reject("identify", "`scores` is empty; pass at least one comparison");
  return detail::search_list(trials, std::ssize(encoded.classes), options.candidates);
}

}  // namespace pairrank
