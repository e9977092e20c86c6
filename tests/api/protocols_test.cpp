// Sessions, sampling, galleries, listed trials and retrieval, as a user calls them.

#include <vector>

#include "everything.hpp"

namespace user {

TEST_CASE("sampled pairs, sessions and workers as options") {
  const People people;
  const LocalWorkers workers;
  const RocCurve curve = pair_roc(people.rows, people.identities, Cosine{},
                                  PairRocOptions{.thresholds = {0.5},
                                                 .workers = WorkersRef(workers),
                                                 .sessions = Sessions(std::vector<std::string>(32)),
                                                 .gallery_sessions = {},
                                                 .false_accepts = 20,
                                                 .impostor_pairs = 300,
                                                 .lowest_fpr = 0.1,
                                                 .seed = 1});
  const PairSampling shares = curve.sampling().value();
  CHECK((shares.impostor_share < 1 && shares.genuine_share == 1));
  CHECK(tpr_sampling_interval(curve, 0.1, 0.9).high == 1);
  const SamplingIntervals limits = sampling_intervals_at(curve, 0.5, 0.9);
  CHECK((limits.fpr.low < limits.fpr.high && limits.tpr.low == 1));

  const EvaluateOptions options{.fprs = {0.1},
                                .on_checkpoint = {},
                                .resume_from = nullptr,
                                .workers = workers,
                                .sessions = {},
                                .gallery_sessions = {},
                                .false_accepts = 20,
                                .impostor_pairs = 300};
  CHECK(evaluate(people.rows, people.identities, people.rows, people.identities, Cosine{}, options)
            .points[0]
            .tpr_sampling_interval);
  CHECK(evaluate(people.rows, people.identities, people.groups, people.rows, people.identities, people.groups, Cosine{})
            .groups.size() == 2);
}

TEST_CASE("listed trials and retrieval") {
  const People people;
  const std::vector<RowPair> pairs{{0, 1}, {0, 9}};
  const std::vector<double> scores{2, 1};
  CHECK(evaluate_trials(scores, pairs, people.identities).auc.value == 1);
  CHECK(evaluate_trials(scores, pairs, people.identities, people.groups, {.max_fpr = 1}).groups.size() == 2);

  const Identification found = identify(people.rows, people.identities, Cosine{},
                                        IdentifyOptions{.retrieval = true,
                                                        .rank_by_identity = true,
                                                        .sessions = {},
                                                        .gallery_sessions = {},
                                                        .max_genuine_pairs = 1000,
                                                        .on_checkpoint = {},
                                                        .resume_from = nullptr,
                                                        .workers = {}});
  const Retrieval figures =
      Identification(found.searches(), found.mate_ranks()).of_probes(std::vector<Index>{0}).retrieval();
  CHECK((figures.map == 1 && figures.minp == 1 && figures.map_at_r == 1 && figures.r_precision == 1));
}

TEST_CASE("intervals of the EER, of minDCF, of the identity-weighted TPR and of a search") {
  const People people;
  static_assert(IdentityWeighting::never != IdentityWeighting::where_few_dominate);
  const Evaluation found =
      evaluate(people.rows, people.identities, Cosine{},
               {.fprs = {0.1}, .costs = {DetectionCostOptions{}}, .identity_weighting = IdentityWeighting::always});
  CHECK((found.eer.interval && found.min_dcfs.at(0).interval && found.points[0].identity_weighted_tpr.interval));

  const Identification searches = identify(people.rows, people.identities, Cosine{}, {.retrieval = true});
  const SearchIntervals limits =
      search_intervals(searches, people.identities,
                       SearchIntervalOptions{.ranks = {1}, .fpirs = {}, .open_set_rank = 1, .confidence = 0.9});
  CHECK((limits.cmc.at(0).interval && limits.fnirs.empty()));
  CHECK((limits.map.interval && limits.minp.interval && limits.map_at_r.interval && limits.r_precision.interval));
}

TEST_CASE("suspect rows and identities") {
  People people;
  people.identities[0] = 4;
  const SuspectOptions options{.count = 1, .threads = 1, .progress = {}};
  const Suspects suspects = find_suspects(people.rows, people.identities, Cosine{}, options);
  const SuspectRow row = suspects.rows.at(0);
  CHECK((row.row == 0 && row.mates == 4 && row.nearest_row < 4 && row.nearest_score > row.mate_score));
  const AlikeIdentities alike = suspects.identities.at(0);
  CHECK((alike.first_row < alike.second_row && alike.score < 1));
  CHECK(find_suspects(people.rows, people.identities, people.rows, people.identities, Cosine{}).rows.at(0).row == 0);
}

}  // namespace user
