// What intervals and groups cost, beside the plain curve; 1:N search beside its unscreened self; long trial lists.

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <benchmark/benchmark.h>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/trials.hpp>

#include "roc/counting.hpp"
#include "support/memory.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

struct GroupedRows {
  LabelledRows data;
  std::vector<int> groups;
};

/// LFW, grown to `factor` times its pairs. Each further copy has identities of its own, and is turned by moving its
/// coordinates round, so that it holds other people with the same sizes, groups and errors.
std::optional<GroupedRows> lfw_times(benchmark::State& state, double factor) {
  const auto lfw = lfw_embeddings(state);
  if (!lfw) return std::nullopt;
  const auto folder = std::filesystem::path(PAIRRANK_DATA_DIR) / "lfw";
  const std::vector<int> groups =
      encode_labels(
          read_embeddings(folder / "embeddings.npy", {.labels = folder / "labels.csv", .group = "group"}).groups)
          .codes;
  const Index size = lfw->rows.rows();
  const Index depth = lfw->rows.cols();
  const Eigen::RowVectorXf mean = lfw->rows.colwise().mean();
  GroupedRows grown{{RowMatrix<float>(Index(std::ceil(double(size) * std::sqrt(factor))), depth), {}}, {}};
  for (Index row = 0; row < grown.data.rows.rows(); ++row) {
    const Index copy = row / size;
    const Index source = row % size;
    for (Index k = 0; k < depth; ++k) {
      const Index from = (k + copy) % depth;
      grown.data.rows(row, k) = copy == 0 ? lfw->rows(source, k) : mean[k] + lfw->rows(source, from) - mean[from];
    }
    grown.data.identities.push_back(lfw->identities[source] + int(copy * size));
    grown.groups.push_back(groups[source]);
  }
  return grown;
}

/// The arguments are the factor of pairs, the decades of `max_fpr` under 1, and the threads. There is a point at each
/// power of ten from there, or from 0.1, down to 1e-6.
EvaluateOptions options_of(const benchmark::State& state) {
  EvaluateOptions options{.fprs = {}, .max_fpr = 1 / std::pow(10, state.range(1)), .threads = int(state.range(2))};
  for (const double fpr : {1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6})
    if (fpr <= options.max_fpr) options.fprs.push_back(fpr);
  return options;
}

auto evaluating(const GroupedRows& rows, const EvaluateOptions& options) {
  return [&rows, options] {
    benchmark::DoNotOptimize(
        evaluate(rows.data.rows, rows.data.identities, rows.groups, Cosine{}, options).points.data());
  };
}

void evaluation_against_curve(benchmark::State& state) {
  const EvaluateOptions options = options_of(state);
  if (const auto rows = lfw_times(state, double(state.range(0))))
    report_ratio(state, evaluating(*rows, options),
                 counting(rows->data, {.max_fpr = options.max_fpr, .threads = options.threads}));
}

/// Run each of these alone, by its name.
void evaluation_memory(benchmark::State& state) {
  const EvaluateOptions options = options_of(state);
  const auto rows = lfw_times(state, double(state.range(0)));
  if (!rows) return;
  for ([[maybe_unused]] auto turn : state)
    state.counters["megabytes"] =
        state.range(3) != 0
            ? megabytes_of(evaluating(*rows, options))
            : megabytes_of(counting(rows->data, {.max_fpr = options.max_fpr, .threads = options.threads}));
}

/// From the list of pairs to the curve, minDCF and fold accuracy.
void listed_trials_memory(benchmark::State& state) {
  const Index count = state.range(0);
  const LabelledRows data = synthetic_embeddings(32768, 128);
  std::vector<RowPair> pairs(count);
  std::vector<bool> genuine(count);
  std::vector<int> folds(count);
  RandomStream random(1);
  for (Index k = 0; k < count; ++k) {
    const Index row = random.below(data.rows.rows());
    pairs[k] = {row, k % 2 == 0 ? row ^ (1 + random.below(7)) : random.below(data.rows.rows())};
    genuine[k] = data.identities[row] == data.identities[pairs[k].second];
    folds[k] = int(10 * k / count);
  }
  for ([[maybe_unused]] auto turn : state)
    state.counters["bytes_per_trial"] =
        1e6 / double(count) * megabytes_of([&] {
          const Eigen::VectorXd scores = pair_scores(data.rows, pairs, Cosine{});
          benchmark::DoNotOptimize(min_dcf(labelled_roc_curve(scores, genuine, true)).value);
          benchmark::DoNotOptimize(fold_accuracy(scores, genuine, folds).mean);
        });
}

/// 4,096 probes, half of them with a mate, in a gallery of 65,536, beside the same search in floats alone.
void search_against_floats(benchmark::State& state) {
  constexpr Index kProbes = 4096;
  constexpr Index kGallery = 65536;
  LabelledRows gallery = synthetic_embeddings(kGallery + kProbes, state.range(0));
  LabelledRows probes{gallery.rows.bottomRows(kProbes), {gallery.identities.end() - kProbes, gallery.identities.end()}};
  for (Index probe = 0; probe < kProbes; probe += 2) {
    const Index row = 16 * probe;
    probes.rows.row(probe).swap(gallery.rows.row(row));
    std::swap(probes.identities[probe], gallery.identities[row]);
    gallery.identities[row] = -1;
  }
  gallery.rows.conservativeResize(kGallery, Eigen::NoChange);
  gallery.identities.resize(kGallery);
  const auto searching = [&](detail::Screening screening) {
    return [&, screening] {
      detail::chosen_screening() = screening;
      benchmark::DoNotOptimize(identify(probes.rows, probes.identities, gallery.rows, gallery.identities, Cosine{},
                                        {.candidates = state.range(1), .threads = 1})
                                   .mated_probes());
    };
  };
  report_ratio(state, searching(detail::Screening::where_it_pays), searching(detail::Screening::never));
}

}  // namespace

BENCHMARK(evaluation_against_curve)
    ->ArgNames({"pairs", "decades", "threads"})
    ->ArgsProduct({{1, 10}, {0, 3, 4}, {1, 2}})
    ->Apply(in_turns<3>);
BENCHMARK(evaluation_memory)
    ->ArgNames({"pairs", "decades", "threads", "evaluate"})
    ->ArgsProduct({{1, 10}, {0}, {2}, {0, 1}})
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(listed_trials_memory)->Arg(1'000'000)->Arg(10'000'000)->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(search_against_floats)
    ->ArgNames({"depth", "candidates"})
    ->ArgsProduct({{128, 512}, {1, 20}})
    ->Apply(in_turns<3>);

}  // namespace pairrank::bench
