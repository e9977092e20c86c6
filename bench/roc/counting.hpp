#pragma once
// The work that the benchmarks of pair_roc time, and their real data.

#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include <benchmark/benchmark.h>

#include <pairrank/core/labels.hpp>
#include <pairrank/io/embeddings.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/embeddings.hpp"

namespace pairrank::bench {

/// The cosine curve of `data`, with the AUC if it is whole and else the last TPR.
inline auto counting(const LabelledRows& data, const PairRocOptions& options) {
  return [&data, options] {
    const RocCurve curve = pair_roc(data.rows, data.identities, Cosine{}, options);
    benchmark::DoNotOptimize(options.max_fpr < 1 ? curve.at_fpr(options.max_fpr).tpr : curve.auc());
  };
}

inline LabelledRows in_floats(const Embeddings& read) {
  return {std::visit([](const auto& rows) -> RowMatrix<float> { return rows.template cast<float>(); }, read.vectors),
          encode_labels(read.identities).codes};
}

inline LabelledRows letter_rows() {
  return in_floats(read_embeddings(PAIRRANK_SOURCE_DIR "/examples/data/letter.csv", {.identity = "letter"}));
}

/// None, with the benchmark marked as skipped, if the data is not there.
inline std::optional<LabelledRows> real_embeddings(benchmark::State& state, const std::string& name) {
  const auto folder = std::filesystem::path(PAIRRANK_DATA_DIR) / name;
  if (exists(folder)) return in_floats(read_embeddings(folder / "embeddings.npy", {.labels = folder / "labels.csv"}));
  state.SkipWithError(("there is no " + name + " folder under PAIRRANK_DATA_DIR").c_str());
  return std::nullopt;
}

inline std::optional<LabelledRows> lfw_embeddings(benchmark::State& state) { return real_embeddings(state, "lfw"); }

inline void by_dimension(benchmark::internal::Benchmark* run) { run->ArgName("dimension")->Arg(512)->Arg(128); }

}  // namespace pairrank::bench
