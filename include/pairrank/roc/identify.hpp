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
#include <pairrank/roc/detail/fingerprint.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/detail/trials.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/identify_options.hpp>

namespace pairrank {
namespace detail {

// A mate's rank needs no sort of the gallery: it is enough to count the other rows that reach its score.

/// For each probe, the scores of some of its mates, best first.
struct MateScores {
  std::vector<double> scores{};
  std::vector<Index> offsets{0};

  [[nodiscard]] Index probes() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::span<const double> of(Index probe) const {
    return std::span(scores).subspan(offsets[probe], offsets[probe + 1] - offsets[probe]);
  }

  void add_probe(std::span<const double> best_first) {
    scores.insert(scores.end(), best_first.begin(), best_first.end());
    offsets.push_back(std::ssize(scores));
  }
};

/// What stands before a mate in a ranking.
enum class Rivals { rows, identities };

/// For each mate, counts the rivals that reach it and not the mate before it.
class MateRanks final : public Reducer {
 public:
  /// The spans have the identity of each row and column of the set, and must outlive this, as must `mates`. To count
  /// identities, the columns must be in their order, and each probe has only its best mate.
  MateRanks(const MateScores& mates, std::span<const int> row_identities, std::span<const int> column_identities,
            Rivals rivals, int threads)
      : Reducer(threads, -HUGE_VAL, std::ssize(mates.scores), mates.probes()),
        mates_(mates),
        row_identities_(row_identities),
        column_identities_(column_identities),
        rivals_(rivals),
        last_rivals_(threads) {
    for (Index probe = 0; probe < mates.probes(); ++probe)
      raise_floor(probe, mates.of(probe).empty() ? HUGE_VAL : mates.of(probe).back());
  }

  [[nodiscard]] std::span<const int> strip_identities() const override {
    return rivals_ == Rivals::identities ? column_identities_ : std::span<const int>();
  }

  void add_hits(std::span<const ScoredPair> hits, int thread) override {
    std::int64_t* counts = counters_of(thread);
    std::vector<int>& last_rival = last_rivals_[thread];
    if (rivals_ == Rivals::identities) last_rival.resize(mates_.probes(), -1);
    for (const auto& [probe, column, score] : hits) {
      const std::span<const double> mates = mates_.of(probe);
      const int rival = column_identities_[column];
      if (mates.empty() || score < mates.back() || rival == row_identities_[probe]) continue;
      // In a strip, a probe meets all the rows of one identity before those of the next.
      if (rivals_ == Rivals::identities && std::exchange(last_rival[probe], rival) == rival) continue;
      ++counts[mates_.offsets[probe] + mates_above(mates, score)];
    }
  }

  /// Of each mate of `probe`, best first, counting from 1.
  [[nodiscard]] std::vector<Index> ranks_of(Index probe) const {
    std::vector<Index> ranks;
    Index rank = 0;
    for (Index mate = mates_.offsets[probe]; mate < mates_.offsets[probe + 1]; ++mate) {
      rank += totals()[mate] + 1;
      ranks.push_back(rank);
    }
    return ranks;
  }

 private:
  /// A binary search with no branch on the scores, which would be guessed wrong half the time.
  static Index mates_above(std::span<const double> mates, double score) {
    Index above = 0;
    for (Index left = std::ssize(mates); left > 1; left -= left / 2)
      above += mates[above + left / 2 - 1] > score ? left / 2 : 0;
    return above;
  }

  const MateScores& mates_;
  std::span<const int> row_identities_;
  std::span<const int> column_identities_;
  Rivals rivals_;
  std::vector<std::vector<int>> last_rivals_;  ///< For each thread and probe.
};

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
std::vector<std::vector<double>> score_mates(const Scorer<Score>& scorer, const PairSet& set, bool retrieval,
                                             const Walk& walk) {
  std::vector<std::vector<double>> by_probe(set.row_ids.size());
  std::mutex mutex;
  score_tiles(scorer, set, walk, [&](const Tile<Score>& tile, int) {
    const std::scoped_lock lock(mutex);
    for (Index row = tile.rows.begin; row < tile.rows.end; ++row) {
      std::vector<double>& scores = by_probe[set.row_ids[row]];
      set.for_each_piece(row, tile.columns_of(row), [&](Span piece) {
        scores.insert(scores.end(), tile.at(row, piece.begin), tile.at(row, piece.end));
      });
      if (!retrieval && scores.size() > 1) scores = {greatest(scores)};
    }
  });
  return by_probe;
}

struct Mates {
  MateScores best;
  MateScores all;  ///< Of no mate, unless they are wanted for retrieval.

  Mates(std::vector<std::vector<double>> by_probe, bool retrieval) {
    for (std::vector<double>& scores : by_probe) {
      sort_ascending(scores);
      std::reverse(scores.begin(), scores.end());
      best.add_probe(std::span(scores).first(scores.empty() ? 0 : 1));
      all.add_probe(retrieval ? scores : std::span<double>());
      scores = std::vector<double>();
    }
  }
};

inline Identification rank_mates(Passes& passes, const Source& source, const SearchPlan& plan, const Mates& mates,
                                 const IdentifyOptions& options) {
  const MateScores& best_mates = mates.best;

  const std::span<const int> probes = plan.identities.of_rows();
  const Rivals rivals = options.rank_by_identity ? Rivals::identities : Rivals::rows;
  const std::span<const int> people = options.rank_by_identity ? plan.identities.of_columns() : std::span<const int>();
  BestCandidates candidates(plan.all, options.candidates, passes.threads(), people);
  MateRanks best_ranks(best_mates, probes, plan.column_identities, rivals, passes.threads());
  MateRanks all_ranks(mates.all, probes, plan.column_identities, Rivals::rows, passes.threads());
  Reducers reducers{&candidates, &best_ranks};
  if (options.retrieval) reducers.push_back(&all_ranks);
  passes.run("searches", source, reducers);
  passes.journal().check_none_left();

  std::vector<ProbeSearch> searches(probes.size());
  std::vector<std::vector<Index>> mate_ranks;
  for (Index probe = 0; probe < std::ssize(searches); ++probe) {
    searches[probe].candidates = candidates.best_first(probe);
    if (searches[probe].candidates.empty() && !plan.meets_nobody(probe)) refuse_overwritten();
    if (searches[probe].candidates.empty())
      reject("identify", "the probe ", at_row(probe), " shares its identity and session with the whole gallery",
             cure("add other rows to the gallery"));
    if (options.retrieval) mate_ranks.push_back(all_ranks.ranks_of(probe));
    if (best_mates.of(probe).empty()) continue;
    searches[probe].mate_score = best_mates.of(probe).front();
    searches[probe].rank = best_ranks.ranks_of(probe).front();
  }
  return Identification(std::move(searches), std::move(mate_ranks));
}

template <Real Score>
Identification search_gallery(const Scorer<Score>& scorer, const SearchPlan& plan, const IdentifyOptions& options,
                              Cluster& cluster) {
  Passes passes("identify", options, cluster);
  const Mates mates(score_mates(scorer, plan.mates, options.retrieval, passes.walk("mates")), options.retrieval);
  passes.check_same_input(0, [&] {
    Digest digest;
    digest.add(options.candidates, options.retrieval, options.rank_by_identity);
    // Some checkpoints hold lists of rows in place of people, which cannot be continued.
    if (options.rank_by_identity && options.candidates > 1) digest.add(true);
    add_all(digest, plan.identities.codes);
    add_all(digest, mates.best.scores);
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
