#pragma once
// The mates are scored first. Then a row matters only if it reaches its probe's mates or its worst candidate so far.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/tile_driver.hpp>
#include <pairrank/roc/detail/count/best_candidates.hpp>
#include <pairrank/roc/detail/count/mate_ranks.hpp>
#include <pairrank/roc/detail/fingerprint.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/pass/reducer.hpp>
#include <pairrank/roc/detail/pass/source.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/identify_options.hpp>

namespace pairrank::detail {

/// Which probe meets which gallery row. Without a gallery, each row meets all the others.
struct SearchPlan {
  Roll identities;
  PairSet mates;
  PairSet all;  ///< The probes are in their own order.
  std::vector<int> column_identities;

  SearchPlan(Roll roll, const IdentifyOptions& options) : identities(std::move(roll)) {
    check_at_least("identify", "candidates", options.candidates, 1);
    const Cohort probes(identities.of_rows());
    const Cohort gallery(identities.of_columns());
    if (!identities.gallery_start && probes.size() < 2)
      reject("identify", option("embeddings"), " has no two rows to compare", cure("pass at least two"));
    if (probes.size() == 0 || gallery.size() == 0)
      reject("identify", probes.size() == 0 ? "`probes`" : "`gallery`", " is empty", cure("pass at least one row"));
    mates = pairs_across(probes, gallery).genuine;
    all = probes_by_gallery(probes.size(), gallery.size());
    if (options.rank_by_identity) all.column_ids = gallery.rows;
    column_identities = values_at<int>(identities.of_columns(), all.column_ids);
    leave_out_own_sessions(options);
    if (options.retrieval && mates.pairs() > options.max_genuine_pairs)
      reject("identify", "there are ", mates.pairs(), " mates to rank, each kept in memory, and ",
             option("max_genuine_pairs"), " is ", options.max_genuine_pairs, cure("keep fewer rows of each identity"),
             cure("raise that limit"));
  }

 private:
  /// A row without a session is alone in one, which also keeps it from finding itself.
  void leave_out_own_sessions(const IdentifyOptions& options) {
    if (!has_sessions(options) && identities.gallery_start) return;
    Roll keys{std::vector<int>(identities.codes.size())};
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

/// The best mate of each probe, and with `retrieval` all its mates.
template <Real Score>
std::pair<MateScores<Score>, MateScores<Score>> score_mates(const Scorer<Score>& scorer, const PairSet& set,
                                                            bool retrieval, const Walk& walk) {
  std::vector<std::vector<Score>> by_probe(set.row_ids.size());
  std::mutex mutex;
  score_tiles(scorer, set, walk, [&](const Tile<Score>& tile, int) {
    const std::scoped_lock lock(mutex);
    for (Index row = tile.rows.begin; row < tile.rows.end; ++row) {
      std::vector<Score>& scores = by_probe[set.row_ids[row]];
      set.for_each_piece(row, tile.columns_of(row), [&](Span piece) {
        scores.insert(scores.end(), tile.at(row, piece.begin), tile.at(row, piece.end));
      });
      if (!retrieval && scores.size() > 1) scores = {std::ranges::max(scores)};
    }
  });
  MateScores<Score> best;
  MateScores<Score> all;
  for (std::vector<Score>& scores : by_probe) {
    sort_ascending(scores);
    std::ranges::reverse(scores);
    best.add_probe(std::span(scores).first(scores.empty() ? 0 : 1));
    all.add_probe(retrieval ? scores : std::span<Score>());
    scores = std::vector<Score>();
  }
  return {std::move(best), std::move(all)};
}

template <Real Score>
Identification search_gallery(const Scorer<Score>& scorer, const SearchPlan& plan, const IdentifyOptions& options,
                              Cluster& cluster) {
  Passes passes("identify", options, cluster);
  const auto mates = score_mates(scorer, plan.mates, options.retrieval, passes.walk("mates"));
  const MateScores<Score>& best_mates = mates.first;
  passes.check_same_input(0, [&] {
    Digest digest;
    digest.add(options.candidates, options.retrieval, options.rank_by_identity);
    add_all(digest, plan.identities.codes);
    add_all(digest, best_mates.scores);
    add_scoring(digest, scorer, plan.all);
    add_pairs(digest, scorer, plan.all, passes.team());
    return Fingerprint{digest.value()};
  });

  const std::span<const int> probes = plan.identities.of_rows();
  const Rivals rivals = options.rank_by_identity ? Rivals::identities : Rivals::rows;
  BestCandidates<Score> candidates(plan.all, options.candidates, passes.threads());
  MateRanks<Score> best_ranks(best_mates, probes, plan.column_identities, rivals, passes.threads());
  MateRanks<Score> all_ranks(mates.second, probes, plan.column_identities, Rivals::rows, passes.threads());
  Reducers<Score> reducers{&candidates, &best_ranks};
  if (options.retrieval) reducers.push_back(&all_ranks);
  passes.run("searches", Source<Score>::of_tiles(scorer, plan.all), reducers);
  passes.journal().check_none_left();

  std::vector<ProbeSearch> searches(probes.size());
  std::vector<std::vector<Index>> mate_ranks;
  for (Index probe = 0; probe < std::ssize(searches); ++probe) {
    searches[probe].candidates = candidates.best_first(probe);
    if (searches[probe].candidates.empty())
      reject("identify", "the probe ", at_row(probe), " shares its identity and session with the whole gallery",
             cure("add other rows to the gallery"));
    if (options.retrieval) mate_ranks.push_back(all_ranks.ranks_of(probe));
    if (best_mates.of(probe).empty()) continue;
    searches[probe].mate_score = best_mates.of(probe).front();
    searches[probe].rank = best_ranks.ranks_of(probe).front();
  }
  return {std::move(searches), std::move(mate_ranks)};
}

}  // namespace pairrank::detail
