// 1:N search and retrieval.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "app/identify.hpp"
#include "binding/keywords.hpp"
#include "binding/pickles.hpp"

namespace pairrank::python {

template <>
nb::object to_python(const OpenSetPoint& value) {
  return record("OpenSetPoint", value.fpir, value.fnir, value.threshold, value.below_resolution);
}

template <>
nb::object to_python(const Retrieval& value) {
  return record("Retrieval", value.map, value.minp, value.map_at_r, value.r_precision);
}

namespace {

using app::Searches;

constexpr std::int64_t kNoCandidate = -1;

nb::tuple searches_of_probes(const nb::dict& keywords) {
  Keywords given(keywords);
  app::IdentifyRequest request{.samples = given.samples("probes")};
  request.only_lists = given.take("identities").is_none();
  given.read("candidates", request.asked.candidates);
  given.read("retrieval", request.retrieval);
  given.read("rank_by_identity", request.rank_by_identity);
  given.read("max_genuine_pairs", request.max_genuine_pairs);
  const Searches searches = given.run(app::search, request);
  return answer(result_object("Identification", searches), searches.origin.warnings);
}

nb::tuple searches_report(const Searches& searches, const nb::dict& keywords) {
  Keywords given(keywords);
  app::SearchQuestions asked;
  given.read("ranks", asked.ranks);
  given.read("fpirs", asked.fpirs);
  given.read("thresholds", asked.thresholds);
  given.read("candidates", asked.candidates);
  given.read("intervals", asked.intervals);
  given.read("confidence", asked.confidence);
  const auto read = [&](const auto& questions, const auto&) { return app::read_searches(searches, questions); };
  return answer(report_of(given.run(read, asked)));
}

nb::tuple intervals_of_searches(const Searches& searches, const nb::dict& keywords) {
  Keywords given(keywords);
  SearchIntervalOptions options;
  given.read("ranks", options.ranks);
  given.read("fpirs", options.fpirs);
  given.read("open_set_rank", options.open_set_rank);
  given.read("confidence", options.confidence);
  const auto estimate = [&](const auto& asked, const auto&) {
    return search_intervals(searches.found, searches.origin.identities, asked);
  };
  const SearchIntervals all = given.run(estimate, options);
  return answer(record("SearchIntervals", all.cmc, all.fnirs, all.map, all.minp, all.map_at_r, all.r_precision));
}

/// A probe that was not `kept` has no mate and no candidate.
nb::object searches_record(const Identification& found, const app::KeptRows& kept) {
  const std::vector<ProbeSearch>& searches = found.searches();
  const Index probes = kept.drops() ? kept.given : std::ssize(searches);
  Index listed = 0;
  for (const ProbeSearch& search : searches) listed = std::max(listed, std::ssize(search.candidates));
  std::vector<double> mate_scores(probes, NAN);
  std::vector<std::int64_t> ranks(probes);
  RowMatrix<std::int64_t> rows = RowMatrix<std::int64_t>::Constant(probes, listed, kNoCandidate);
  RowMatrix<double> scores = RowMatrix<double>::Constant(probes, listed, NAN);
  for (Index k = 0; k < std::ssize(searches); ++k) {
    const ProbeSearch& search = searches[k];
    const Index probe = kept.as_given(k);
    mate_scores[probe] = search.mate_score.value_or(NAN);
    ranks[probe] = search.rank.value_or(0);
    for (Index place = 0; place < std::ssize(search.candidates); ++place) {
      rows(probe, place) = search.candidates[place].row;
      scores(probe, place) = search.candidates[place].score;
    }
  }
  return record("ProbeSearches", vector_out(std::move(mate_scores)), vector_out(std::move(ranks)),
                matrix_out(std::move(rows)), matrix_out(std::move(scores)));
}

std::vector<std::vector<Index>> mate_ranks_as_given(const Searches& all) {
  const app::KeptRows& kept = all.origin.probes;
  const auto& ranks = all.found.mate_ranks();
  if (!kept.drops() || ranks.empty()) return ranks;
  std::vector<std::vector<Index>> given(kept.given);
  for (Index k = 0; k < std::ssize(ranks); ++k) given[kept.as_given(k)] = ranks[k];
  return given;
}

Identification unpickled_searches(nb::handle arrays, nb::handle mate_ranks) {
  const auto mate_scores = nb::cast<VectorIn<double>>(arrays[0]);
  const auto ranks = nb::cast<VectorIn<std::int64_t>>(arrays[1]);
  const auto rows = nb::cast<MatrixIn<std::int64_t>>(arrays[2]);
  const auto scores = nb::cast<MatrixIn<double>>(arrays[3]);
  const std::size_t probes = ranks.size();
  const bool same_probes = mate_scores.size() == probes && rows.shape(0) == probes && scores.shape(0) == probes;
  if (!same_probes || rows.shape(1) != scores.shape(1)) throw nb::value_error("the pickled searches are damaged");

  std::vector<ProbeSearch> searches(probes);
  for (std::size_t probe = 0; probe < probes; ++probe) {
    if (ranks(probe) > 0) searches[probe] = {.mate_score = mate_scores(probe), .rank = ranks(probe)};
    for (std::size_t k = 0; k < rows.shape(1) && rows(probe, k) != kNoCandidate; ++k)
      searches[probe].candidates.push_back({rows(probe, k), scores(probe, k)});
  }
  return Identification(std::move(searches), nb::cast<std::vector<std::vector<Index>>>(mate_ranks));
}

/// The members that searches in memory use.
void visit_origin(auto& origin, const auto& visit) {
  visit(origin.title, origin.opening, origin.similarity, origin.gallery_rows, origin.identities, origin.groups,
        origin.warnings, origin.has_model, origin.drift, origin.probes.given, origin.probes.rows);
}

nb::tuple searches_state(const Searches& searches) {
  nb::tuple origin;
  visit_origin(searches.origin, [&](auto&... members) { origin = nb::make_tuple(pickled(members)...); });
  return nb::make_tuple(searches_record(searches.found, {}), searches.found.mate_ranks(), origin);
}

void restore_searches(Searches* place, const nb::tuple& state) {
  app::SearchOrigin origin;
  std::size_t next = 0;
  visit_origin(origin, [&](auto&... members) { (unpickle(state[2][next++], members), ...); });
  origin.labelled = !origin.identities.empty();
  new (place) Searches{unpickled_searches(state[0], state[1]), std::move(origin)};
}

}  // namespace

void bind_searches(nb::module_& module) {
  nb::class_<Searches>(module, "Searches")
      .def_prop_ro("mated_probes", [](const Searches& all) { return all.found.mated_probes(); })
      .def_prop_ro("non_mated_probes", [](const Searches& all) { return all.found.non_mated_probes(); })
      .def_prop_ro("drift", [](const Searches& all) { return all.origin.drift; })
      .def("cmc", [](const Searches& all, Index max_rank) { return vector_out(all.found.cmc(max_rank)); })
      .def("at_fpir",
           [](const Searches& all, double fpir, Index rank) {
             const OpenSetPoint point = all.found.at_fpir(fpir, rank);
             return answer(to_python(point), app::doubts_at(all.found, point, fpir));
           })
      .def("at_threshold",
           [](const Searches& all, double score, Index rank) { return to_python(all.found.at_threshold(score, rank)); })
      .def("retrieval", [](const Searches& all) { return to_python(all.found.retrieval()); })
      .def("searches", [](const Searches& all) { return searches_record(all.found, all.origin.probes); })
      .def("mate_ranks", mate_ranks_as_given)
      .def("intervals", intervals_of_searches)
      .def("report", searches_report)
      .def("__getstate__", searches_state)
      .def("__setstate__", restore_searches);
  module.def("identify", searches_of_probes);
}

}  // namespace pairrank::python
