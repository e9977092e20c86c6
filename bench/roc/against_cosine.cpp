// pair_roc on other similarities and other containers, beside the plain cosine of a float matrix.

#include <cmath>
#include <cstdint>
#include <vector>

#include <benchmark/benchmark.h>

#include "roc/counting.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

/// Terms of the size that a cohort gives, at no cost: each row's scores have a deviation near 1 / sqrt(depth), and a
/// mean that varies by a third of that.
struct Normalised : Cosine {
  bool one_sided = false;

  [[nodiscard]] RowTerms row_terms(const RowsRef<float>& rows) const {
    const double typical = std::sqrt(double(rows.cols()));
    const Eigen::VectorXd scales = typical * (rows.col(0).cast<double>() / 20).array().exp();
    const Eigen::VectorXd offsets = rows.col(1).cast<double>() / 6;
    if (one_sided) return {scales, offsets, 0 * scales, 0 * offsets};
    return {scales / 2, offsets / 2, scales / 2, offsets / 2};
  }
};

void against_cosine(benchmark::State& state, const LabelledRows& data, const auto& rows, const auto& similarity,
                    double max_fpr) {
  const PairRocOptions options{.max_fpr = max_fpr, .threads = 1};
  const auto count = [&] { benchmark::DoNotOptimize(pair_roc(rows, data.identities, similarity, options)); };
  report_ratio(state, count, counting(data, options));
}

constexpr Index kRows = 16384;

void terms_against_cosine(benchmark::State& state, double max_fpr, bool one_sided) {
  const LabelledRows data = synthetic_embeddings(kRows, state.range(0));
  against_cosine(state, data, data.rows, Normalised{{}, one_sided}, max_fpr);
}

void vectors_against_cosine(benchmark::State& state) {
  const LabelledRows data = synthetic_embeddings(kRows, state.range(0));
  std::vector<std::vector<float>> vectors;
  for (const auto& row : data.rows.rowwise()) vectors.emplace_back(row.begin(), row.end());
  against_cosine(state, data, vectors, Cosine{}, 1e-4);
}

void bytes_against_cosine(benchmark::State& state, double max_fpr) {
  const LabelledRows data = synthetic_embeddings(kRows, state.range(0));
  const float scale = 127 / data.rows.cwiseAbs().maxCoeff();
  const RowMatrix<std::int8_t> bytes = (data.rows * scale).array().round().cast<std::int8_t>();
  against_cosine(state, data, bytes, Cosine{}, max_fpr);
}

}  // namespace

BENCHMARK_CAPTURE(terms_against_cosine, symmetric_to_one_in_10000, 1e-4, false)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(terms_against_cosine, symmetric_whole_curve, 1.0, false)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(terms_against_cosine, one_sided_to_one_in_10000, 1e-4, true)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK(vectors_against_cosine)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(bytes_against_cosine, to_one_in_10000, 1e-4)->Apply(by_dimension)->Apply(in_turns);
BENCHMARK_CAPTURE(bytes_against_cosine, whole_curve, 1.0)->Apply(by_dimension)->Apply(in_turns);

}  // namespace pairrank::bench
