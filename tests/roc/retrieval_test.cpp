#include <algorithm>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/identify.hpp>

#include "roc/oracle.hpp"
#include "support/instruction_sets.hpp"

namespace pairrank::testing {
namespace {

struct SortedSearch {
  std::vector<Index> mate_ranks;
  Index rank_by_identity = 0;
  std::vector<double> scores_of_people;  ///< The best of each identity, from the highest.
};

/// Sorts the rows that are not of the query's identity and camera, with a mate after the rows that tie with it.
SortedSearch sort_the_rest(const RowMatrix<double>& scores, const std::vector<int>& identities,
                           const std::vector<int>& cameras, Index query) {
  const auto is_mate = [&](Index row) { return identities[row] == identities[query]; };
  std::vector<Index> rows = detail::all_rows(scores.cols());
  std::erase_if(rows, [&](Index row) { return is_mate(row) && cameras[row] == cameras[query]; });
  std::ranges::sort(rows, {}, [&](Index row) { return std::pair(-scores(query, row), is_mate(row)); });
  SortedSearch search;
  std::set<int> passed, listed;
  for (Index place = 0; place < std::ssize(rows); ++place) {
    if (search.mate_ranks.empty()) passed.insert(identities[rows[place]]);
    if (listed.insert(identities[rows[place]]).second) search.scores_of_people.push_back(scores(query, rows[place]));
    if (is_mate(rows[place])) search.mate_ranks.push_back(place + 1);
  }
  search.rank_by_identity = std::ssize(passed);
  return search;
}

}  // namespace

TEST_CASE("retrieval ranks every mate as a sort would, with ties and with queries that have no mate left") {
  std::vector<int> identities = random_labels(700, 150, 1);
  std::fill_n(identities.begin() + 200, GENERATE(280, 400), 7);  // wider than a block; with more, rows come whole
  RowMatrix<float> rows = clustered_rows<float>(identities, 8, 0.7, 2);
  if (GENERATE(false, true)) rows = rows.array().round();
  const bool with_cameras = GENERATE(false, true);
  std::vector<int> cameras = random_labels(700, 2, 3);
  if (!with_cameras) std::iota(cameras.begin(), cameras.end(), 0);
  const RowMatrix<double> scores = score_matrix(rows, rows, Dot{});
  const bool by_identity = GENERATE(false, true);
  with_screening(GENERATE(detail::Screening::never, detail::Screening::always), [&] {
    const Identification found = identify(rows, identities, Dot{},
                                          {.candidates = 4,
                                           .threads = 3,
                                           .retrieval = true,
                                           .rank_by_identity = by_identity,
                                           .sessions = with_cameras ? Sessions(cameras) : Sessions()});
    CHECK(found.non_mated_probes() > 5);
    Index wrong = 0;
    for (Index query = 0; query < 700; ++query) {
      const SortedSearch expected = sort_the_rest(scores, identities, cameras, query);
      const ProbeSearch& search = found.searches()[query];
      wrong += int(found.mate_ranks()[query] != expected.mate_ranks || search.candidates[0].row == query);
      for (Index place = 0; by_identity && place < 4; ++place)
        wrong += int(search.candidates.at(place).score != expected.scores_of_people[place]);
      if (!expected.mate_ranks.empty())
        wrong += int(search.rank != (by_identity ? expected.rank_by_identity : expected.mate_ranks[0]));
    }
    CHECK(wrong == 0);
  });
}

TEST_CASE("retrieval: a worked example from a list of scores") {
  // The first probe's mates stand at ranks 1, 3 and 5; the second's at 2; the third has none.
  const std::vector<double> scores{9, 8, 8, 6, 5, 2, 1, 4};
  const std::vector<int> is_mate{1, 1, 0, 0, 1, 0, 1, 0};
  const std::vector<int> probes{0, 0, 0, 0, 0, 1, 1, 2};
  const Identification found = identify(scores, is_mate, probes, {.retrieval = true});
  const Retrieval figures = found.retrieval();
  CHECK_THAT(figures.map, WithinRel(((1 + 2.0 / 3 + 3.0 / 5) / 3 + 0.5) / 2));
  CHECK_THAT(figures.minp, WithinRel((3.0 / 5 + 0.5) / 2));
  CHECK_THAT(figures.map_at_r, WithinRel((1 + 2.0 / 3) / 3 / 2));
  CHECK_THAT(figures.r_precision, WithinRel(2.0 / 3 / 2));
  CHECK(found.of_probes(std::vector<Index>{1, 2}).retrieval().map == 0.5);
  CHECK_THROWS_WITH(found.of_probes(std::vector<Index>{2}).retrieval(), says("no probe has a mate"));
  CHECK_THROWS_WITH(identify(scores, is_mate, probes).retrieval(), says("set `retrieval`"));
}

TEST_CASE("retrieval refuses sessions that leave no mate, and more mates than it may keep") {
  const std::vector<int> identities = random_labels(40, 5, 1);
  const RowMatrix<float> rows = clustered_rows<float>(identities, 4, 1, 2);
  CHECK_THROWS_WITH(identify(rows, identities, Dot{}, {.sessions = identities}), says("leaves no probe a mate"));
  CHECK_THROWS_WITH(identify(rows, identities, Dot{}, {.retrieval = true, .max_genuine_pairs = 9}),
                    says("mates to rank"));
}

}  // namespace pairrank::testing
