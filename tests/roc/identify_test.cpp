#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/identify.hpp>

#include "oracle.hpp"
#include "support/instruction_sets.hpp"

namespace pairrank::testing {
namespace {

ProbeSearch search_by_sorting(const RowMatrix<double>& scores, Index probe, int identity,
                              const std::vector<int>& gallery, Index candidates) {
  ProbeSearch search;
  for (Index row = 0; row < scores.cols(); ++row) search.candidates.push_back({row, scores(probe, row)});
  std::ranges::sort(search.candidates, {}, [](const Candidate& one) { return std::pair(-one.score, one.row); });
  const auto is_mate = [&](const Candidate& candidate) { return gallery[candidate.row] == identity; };
  if (const auto mate = std::ranges::find_if(search.candidates, is_mate); mate != search.candidates.end()) {
    search.mate_score = mate->score;
    search.rank = 1 + std::ranges::count_if(search.candidates, [&](const Candidate& other) {
                    return !is_mate(other) && other.score >= mate->score;
                  });
  }
  search.candidates.resize(std::min(candidates, scores.cols()));
  return search;
}

}  // namespace

TEST_CASE("identify equals a sort of each probe's scores, screened or not") {
  constexpr Index kProbes = 70;
  std::vector<int> gallery = random_labels(1300, 700, 1);
  RowMatrix<float> rows = clustered_rows<float>(gallery, 16, 0.7, 2);
  if (GENERATE(false, true)) rows = rows.array().round();  // ties
  const std::vector<int> probes(gallery.end() - kProbes, gallery.end());
  gallery.resize(gallery.size() - kProbes);
  const RowMatrix<float> probe_rows = rows.bottomRows(kProbes);
  rows.conservativeResize(std::ssize(gallery), Eigen::NoChange);
  const RowMatrix<double> scores = score_matrix(probe_rows, rows, Dot{});
  const Index candidates = GENERATE(1, 7, 5000);
  with_screening(GENERATE(detail::Screening::never, detail::Screening::always), [&] {
    const Identification found =
        identify(probe_rows, probes, rows, gallery, Dot{}, {.candidates = candidates, .threads = 3});
    CHECK((found.mated_probes() > 10 && found.non_mated_probes() > 5));
    for (Index probe = 0; probe < kProbes; ++probe) {
      const ProbeSearch expected = search_by_sorting(scores, probe, probes[probe], gallery, candidates);
      const ProbeSearch& search = found.searches()[probe];
      CHECK((search.mate_score == expected.mate_score && search.rank == expected.rank &&
             search.candidates == expected.candidates));
    }
  });
}

TEST_CASE("edge case open-set: the FPIR counts probes without a mate, and a hit needs rank and threshold") {
  const Identification found =
      identify(std::array{9, 1, 8, 6, 1, 4, 7, 6, 2, 3}, std::array{1, 0, 0, 1, 0, 1, 0, 0, 0, 0},
               std::array{0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
  CHECK(found.at_threshold(5).fpir == 0.5);
  CHECK(found.at_threshold(5).fnir == 2.0 / 3);
  CHECK(found.at_threshold(5, 2).fnir == 1.0 / 3);
  CHECK(found.cmc(3) == std::vector{2.0 / 3, 1.0, 1.0});
  CHECK(found.at_fpir(0).threshold == 9);
  CHECK(found.at_fpir(0.1).below_resolution);
  CHECK(found.at_fpir(0.5).threshold == 4);
  CHECK(found.at_fpir(0.5).fnir == 1.0 / 3);
  CHECK(found.at_fpir(0.5, 2).fnir == 0);
}

TEST_CASE("identify: undefined rates and bad input") {
  const std::vector<std::string> one{"p", "p"};
  const Identification closed = identify(std::array{1, 1}, std::array{1, 0}, one);
  CHECK(closed.searches()[0].rank == 2);
  CHECK_FALSE(closed.at_threshold(0).fpir);
  CHECK_THROWS_WITH(closed.at_fpir(0.1), says("every probe has a mate"));
  CHECK_THROWS_WITH(identify(std::array{1, 1}, std::array{0, 0}, one).cmc(1), says("no probe has a mate"));
  CHECK_THROWS_WITH(identify(std::array{1, 1}, std::array{1, -1}, one), says("`is_mate` is -1 at row 1"));
  const RowMatrix<float> row = RowMatrix<float>::Ones(1, 2);
  const std::vector<int> label{0};
  CHECK_THROWS_WITH(identify(row, label, RowMatrix<float>(0, 2), std::vector<int>{}, Dot{}),
                    says("`gallery` is empty"));
  CHECK_THROWS_WITH(identify(row, label, row, label, Dot{}, {.candidates = 0}), says("`candidates` is 0"));
}

}  // namespace pairrank::testing
