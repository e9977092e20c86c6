#pragma once
// 1:N search. No probe-by-gallery matrix is held: memory is linear in the rows and the candidates.
// The mates are scored first. Then a row matters only if it reaches its probe's mates or its worst candidate so far.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/detail/count/best_candidates.hpp>
#include <pairrank/roc/detail/count/mate_ranks.hpp>
#include <pairrank/roc/detail/fingerprint.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/detail/trials.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/identify_options.hpp>

namespace pairrank {
namespace detail {

/// Which probe meets which gallery row. Without a gallery, each row meets all the others.
struct SearchPlan {
  RowCodes identities;
  PairSet mates;
  PairSet all;  ///< The probes are in their own order.
  std::vector<int> column_identities;

  SearchPlan(RowCodes coded, const IdentifyOptions& options) : identities(std::move(coded)) {
    check_at_least("identify", "candidates", options.candidates, 1);
    const RowsByIdentity probes(identities.of_rows());
    const RowsByIdentity gallery(identities.of_columns());
    if (!identities.gallery_start && probes.size() < 2)
      reject("identify", option("embeddings"), " has no two rows to compare", cure("pass at least two"));
    if (probes.size() == 0 || gallery.size() == 0)
      reject("identify", option(probes.size() == 0 ? "probes" : "gallery"), " is empty", cure("pass at least one row"));
    mates = pairs_across(probes, gallery).genuine;
    all = probes_by_gallery(probes.size(), gallery.size());
    if (options.rank_by_identity) all.column_ids = gallery.rows;
    column_identities = values_at<int>(identities.of_columns(), all.column_ids);
    leave_out_own_sessions(options);
    if (options.retrieval && mates.pairs() > options.max_genuine_pairs)
      reject("identify", "there are ", mates.pairs(), " mates to rank, each kept in memory, and ",
             option("max_genuine_pairs"), " is ", options.max_genuine_pairs, cure("keep fewer rows of each identity"),
             cure("raise ", option("max_genuine_pairs")));
  }

  [[nodiscard]] bool meets_nobody(Index probe) const {
    return all.has_holes() && std::count(all.column_keys.begin(), all.column_keys.end(), all.row_keys[probe]) ==
                                  std::ssize(all.column_keys);
  }

 private:
  /// A row without a session is alone in one, which also keeps it from finding itself.
  void leave_out_own_sessions(const IdentifyOptions& options) {
    if (!has_sessions(options) && identities.gallery_start) return;
    RowCodes keys{std::vector<int>(identities.codes.size())};
    std::iota(keys.codes.begin(), keys.codes.end(), 0);
    const std::int64_t mates_with_any_session = mates.pairs() - (identities.gallery_start ? 0 : std::ssize(keys.codes));
    if (has_sessions(options)) keys = session_keys("identify", identities, options.sessions, options.gallery_sessions);
    mates.make_holes(keys.of_rows(), keys.of_columns());
    all.make_holes(keys.of_rows(), keys.of_columns());
    if (mates_with_any_session > 0 && mates.pairs_that_count() == 0)
      reject("identify", option("sessions"), " leaves no probe a mate, since no identity has rows from two sessions",
             cure("check that it names videos or cameras, and not people"));
  }
};

/// The scores of each probe's mates, or without `retrieval` only that of the best.
template <Real Score>
MateScores<Score> score_mates(const Scorer<Score>& scorer, const PairSet& set, bool retrieval, const Walk& walk) {
  MateScores<Score> by_probe(set.row_ids.size());
  std::vector<std::mutex> locks(64);
  score_tiles(scorer, set, walk, [&](const Tile<Score>& tile, int) {
    for (Index row = tile.rows.begin; row < tile.rows.end; ++row) {
      const std::scoped_lock lock(locks[row % std::ssize(locks)]);
      std::vector<Score>& scores = by_probe[set.row_ids[row]];
      if (retrieval) scores.reserve(tile.region->columns[row].size());
      set.for_each_piece(row, tile.columns_of(row), [&](Span piece) {
        scores.insert(scores.end(), tile.at(row, piece.begin), tile.at(row, piece.end));
      });
      if (!retrieval && scores.size() > 1) scores = std::vector{greatest(scores)};
    }
  });
  walk.team.for_each(std::ssize(by_probe), [&](Index probe, int) {
    std::vector<Score>& scores = by_probe[probe];
    for (const Score score : scores)
      if (std::isnan(score)) refuse_overwritten();
    sort_ascending(scores);
    std::reverse(scores.begin(), scores.end());
  });
  return by_probe;
}

template <Real Score>
Identification rank_mates(Passes& passes, const Source& source, const SearchPlan& plan, const MateScores<Score>& mates,
                          const IdentifyOptions& options) {
  MateScores<Score> best_mates;
  for (const std::vector<Score>& own : mates) best_mates.emplace_back(own.begin(), own.begin() + (own.empty() ? 0 : 1));

  const std::span<const int> probes = plan.identities.of_rows();
  const Rivals rivals = options.rank_by_identity ? Rivals::identities : Rivals::rows;
  const std::span<const int> people = options.rank_by_identity ? plan.identities.of_columns() : std::span<const int>();
  BestCandidates candidates(plan.all, options.candidates, passes.threads(), people);
  MateRanks<Score> best_ranks(best_mates, probes, plan.column_identities, rivals, passes.threads());
  MateRanks<Score> all_ranks(mates, probes, plan.column_identities, Rivals::rows, passes.threads());
  Reducers reducers{&candidates, &best_ranks};
  if (options.retrieval) reducers.push_back(&all_ranks);
  passes.run("searches", source, reducers);
  passes.journal().check_none_left();

  std::vector<ProbeSearch> searches(probes.size());
  std::vector<std::vector<Index>> mate_ranks(options.retrieval ? probes.size() : 0);
  passes.team().for_each(std::ssize(searches), [&](Index probe, int) {
    searches[probe].candidates = candidates.best_first(probe);
    if (searches[probe].candidates.empty() && !plan.meets_nobody(probe)) refuse_overwritten();
    if (searches[probe].candidates.empty())
      reject("identify", "the probe ", at_row(probe), " shares its identity and session with the whole gallery",
             cure("add other rows to the gallery"));
    if (options.retrieval) mate_ranks[probe] = all_ranks.ranks_of(probe);
    if (mates[probe].empty()) return;
    searches[probe].mate_score = mates[probe].front();
    searches[probe].rank = best_ranks.ranks_of(probe).front();
  });
  return Identification(std::move(searches), std::move(mate_ranks));
}

template <Real Score>
Identification search_gallery(const Scorer<Score>& scorer, const SearchPlan& plan, const IdentifyOptions& options,
                              Cluster& cluster) {
  Passes passes("identify", options, cluster);
  const MateScores<Score> mates = score_mates(scorer, plan.mates, options.retrieval, passes.walk("mates"));
  passes.check_same_input(0, [&] {
    Digest digest;
    digest.add(options.candidates, options.retrieval, options.rank_by_identity);
    // Some checkpoints hold lists of rows in place of people, which cannot be continued.
    if (options.rank_by_identity && options.candidates > 1) digest.add(true);
    add_all(digest, plan.identities.codes);
    std::vector<double> best_scores;
    for (const std::vector<Score>& own : mates)
      if (!own.empty()) best_scores.push_back(own.front());
    add_all(digest, best_scores);
    add_scoring(digest, scorer, plan.all);
    add_pairs(digest, scorer, plan.all, passes.team());
    return Fingerprint{digest.value()};
  });
  return rank_mates(passes, Source::of_tiles(scorer, plan.all), plan, mates, options);
}
PAIRRANK_COMPILED_ONCE(search_gallery);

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
    for (Index place = 1; place <= std::ssize(mates); ++place) {
      const Index others_reaching = std::ssize(others) - first_reaching(others, mates[mates.size() - place]);
      mate_ranks[probe].push_back(others_reaching + place);
    }
    searches[probe].mate_score = mates.back();
    searches[probe].rank = mate_ranks[probe].front();
  }
  if (!options.retrieval) mate_ranks.clear();
  return Identification(std::move(searches), std::move(mate_ranks));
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
        detail::coded_identities("identify", probes, probe_identities, gallery, gallery_identities), options);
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
    const detail::SearchPlan plan(detail::coded_identities("identify", embeddings, identities), options);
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
