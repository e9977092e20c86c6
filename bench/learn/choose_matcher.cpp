// What choosing a matcher costs beside one run of the solver, and at ten times the rows; and what its models cost to
// count.

#include <pairrank/backends/fit_lda.hpp>
#include <pairrank/backends/fit_score_norm.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/proc/fit_proc.hpp>

#include "roc/counting.hpp"
#include "support/grown_rows.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr double kFaceFpr = 1e-4;

auto choosing(const LabelledRows& data) {
  return [&data] {
    benchmark::DoNotOptimize(fit_matcher(data.rows, data.identities, {.fpr = kFaceFpr, .threads = 1}).folds);
  };
}

void choice_over_solver(benchmark::State& state) {
  const auto faces = lfw_embeddings(state);
  if (!faces) return;
  report_ratio(state, choosing(*faces), [&] {
    benchmark::DoNotOptimize(fit_proc(faces->rows, faces->identities, {.fpr = kFaceFpr, .threads = 1}).step);
  });
}
BENCHMARK(choice_over_solver)->Apply(in_turns<1>);

void choice_with_ten_times_the_rows(benchmark::State& state) {
  const auto faces = lfw_embeddings(state);
  if (!faces) return;
  const LabelledRows few = grown_from(*faces, faces->rows.rows());
  const LabelledRows many = grown_from(*faces, 10 * faces->rows.rows());
  report_ratio(state, choosing(many), choosing(few));
}
BENCHMARK(choice_with_ten_times_the_rows)->Apply(in_turns<1>);

/// Scores rows that a model has embedded, with the terms that it has already found for them.
struct KnownTerms {
  Comparison how;
  RowTerms terms;

  [[nodiscard]] Comparison comparison() const { return how; }
  [[nodiscard]] RowTerms row_terms(const RowsRef<float>& /*rows*/) const { return terms; }
};

void backend_over_cosine(benchmark::State& state, bool plda, double max_fpr) {
  constexpr Index kRows = 32768;
  const auto faces = lfw_embeddings(state);
  if (!faces) return;
  const auto centred = fit_centring(faces->rows).model;
  const auto model = plda ? fit_plda(faces->rows, faces->identities, {.lda = {.shrinkage = 0.5}}).model
                          : fit_score_norm(faces->rows, faces->identities, centred).model;
  const LabelledRows data = grown_from(*faces, kRows);
  const RowMatrix<float> embedded = model.embed(data.rows);
  const KnownTerms known{model.comparison(), model.row_terms(embedded)};
  const PairRocOptions options{.max_fpr = max_fpr, .threads = 1};
  const auto count = [&] { benchmark::DoNotOptimize(pair_roc(embedded, data.identities, known, options)); };
  report_ratio(state, count, counting(data, options));
}
BENCHMARK_CAPTURE(backend_over_cosine, s_norm_to_one_in_10000, false, 1e-4)->Apply(in_turns<3>);
BENCHMARK_CAPTURE(backend_over_cosine, plda_to_one_in_10000, true, 1e-4)->Apply(in_turns<3>);
BENCHMARK_CAPTURE(backend_over_cosine, s_norm_whole_curve, false, 1.0)->Apply(in_turns<1>);
BENCHMARK_CAPTURE(backend_over_cosine, plda_whole_curve, true, 1.0)->Apply(in_turns<1>);

}  // namespace
}  // namespace pairrank::bench
