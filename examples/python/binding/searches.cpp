// 1:N search and retrieval.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include <pairrank/roc/search_intervals.hpp>

#include "binding/arrays.hpp"
#include "binding/long_calls.hpp"
#include "binding/records.hpp"
#include "engine/measuring.hpp"

namespace pairrank::python {
namespace {

constexpr std::int64_t kNoCandidate = -1;

Identification searches_of(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                           const IdentifyOptions& options, nb::handle progress) {
  return run_long(options, progress, [&](const auto& all) { return search_gallery(own, gallery, matcher, all); });
}

nb::object open_set_record(const OpenSetPoint& point) {
  return record("OpenSetPoint", "fpir"_a = point.fpir, "fnir"_a = point.fnir, "threshold"_a = point.threshold,
                "below_resolution"_a = point.below_resolution);
}

nb::object retrieval_record(const Identification& found) {
  const Retrieval figures = found.retrieval();
  return record("Retrieval", "map"_a = figures.map, "minp"_a = figures.minp, "map_at_r"_a = figures.map_at_r,
                "r_precision"_a = figures.r_precision);
}

nb::object intervals_record(const Identification& found, const VectorIn<int>& identities,
                            const SearchIntervalOptions& options) {
  const SearchIntervals intervals = without_gil([&] { return search_intervals(found, span_of(identities), options); });
  return record("SearchIntervals", "cmc"_a = list_of(intervals.cmc, estimate_record),
                "fnirs"_a = list_of(intervals.fnirs, estimate_record), "map"_a = estimate_record(intervals.map),
                "minp"_a = estimate_record(intervals.minp), "map_at_r"_a = estimate_record(intervals.map_at_r),
                "r_precision"_a = estimate_record(intervals.r_precision));
}

nb::object searches_record(const Identification& found) {
  const std::vector<ProbeSearch>& searches = found.searches();
  const Index probes = std::ssize(searches);
  Index listed = 0;
  for (const ProbeSearch& search : searches) listed = std::max(listed, std::ssize(search.candidates));
  std::vector<double> mate_scores;
  std::vector<std::int64_t> ranks;
  RowMatrix<std::int64_t> rows = RowMatrix<std::int64_t>::Constant(probes, listed, kNoCandidate);
  RowMatrix<double> scores = RowMatrix<double>::Constant(probes, listed, NAN);
  for (Index probe = 0; probe < probes; ++probe) {
    const ProbeSearch& search = searches[probe];
    mate_scores.push_back(search.mate_score.value_or(NAN));
    ranks.push_back(search.rank.value_or(0));
    for (Index place = 0; place < std::ssize(search.candidates); ++place) {
      rows(probe, place) = search.candidates[place].row;
      scores(probe, place) = search.candidates[place].score;
    }
  }
  return record("ProbeSearches", vector_out(std::move(mate_scores)), vector_out(std::move(ranks)),
                matrix_out(std::move(rows)), matrix_out(std::move(scores)));
}

void restore_searches(Identification* place, const nb::tuple& state) {
  const nb::object arrays = state[0];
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
  new (place) Identification(std::move(searches), nb::cast<std::vector<std::vector<Index>>>(state[1]));
}

}  // namespace

void bind_searches(nb::module_& module) {
  nb::class_<IdentifyOptions>(module, "IdentifyOptions")
      .def(nb::init<>())
      .def_rw("candidates", &IdentifyOptions::candidates)
      .def_rw("retrieval", &IdentifyOptions::retrieval)
      .def_rw("rank_by_identity", &IdentifyOptions::rank_by_identity)
      .def_rw("max_genuine_pairs", &IdentifyOptions::max_genuine_pairs)
      .def_rw("threads", &IdentifyOptions::threads);
  nb::class_<SearchIntervalOptions>(module, "SearchIntervalOptions")
      .def(nb::init<>())
      .def_rw("ranks", &SearchIntervalOptions::ranks)
      .def_rw("fpirs", &SearchIntervalOptions::fpirs)
      .def_rw("open_set_rank", &SearchIntervalOptions::open_set_rank)
      .def_rw("confidence", &SearchIntervalOptions::confidence);

  using Found = Identification;
  nb::class_<Found>(module, "Identification")
      .def_prop_ro("mated_probes", &Found::mated_probes)
      .def_prop_ro("non_mated_probes", &Found::non_mated_probes)
      .def("cmc", [](const Found& found, Index max_rank) { return vector_out(found.cmc(max_rank)); })
      .def("at_fpir",
           [](const Found& found, double fpir, Index rank) { return open_set_record(found.at_fpir(fpir, rank)); })
      .def("at_threshold", [](const Found& found, double score,
                              Index rank) { return open_set_record(found.at_threshold(score, rank)); })
      .def("retrieval", retrieval_record)
      .def("searches", searches_record)
      .def("mate_ranks", &Found::mate_ranks)
      .def("intervals", intervals_record)
      .def("__getstate__",
           [](const Found& found) { return nb::make_tuple(searches_record(found), found.mate_ranks()); })
      .def("__setstate__", restore_searches);
  module.def("identify", searches_of, "own"_a, "gallery"_a.none(), "matcher"_a, "options"_a, "progress"_a.none());
}

}  // namespace pairrank::python
