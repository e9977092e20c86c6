// Beyond the thesis: a face similarity whose one threshold gives women and men the same false-accept rate.

#include <array>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/fairness/fit_fair_similarity.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/proc/loss.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {
namespace {

struct FaceHalf {
  RowMatrix<float> rows;
  std::vector<int> identities;
  std::vector<std::string> groups;
};

/// The even identity numbers, and the odd ones.
std::array<FaceHalf, 2> read_face_halves(const Run& run) {
  const RowMatrix<float> rows = read_npy<float>(run.data / "lfw/embeddings.npy");
  const Table labels = read_table(run.data / "lfw/labels.csv");
  std::array<FaceHalf, 2> halves;
  std::array<std::vector<Index>, 2> members;
  for (Index row = 0; row < labels.rows(); ++row) {
    const int identity = int(labels.number(row, labels.column("identity")));
    members.at(identity % 2).push_back(row);
    halves.at(identity % 2).identities.push_back(identity);
    halves.at(identity % 2).groups.emplace_back(labels.cell(row, labels.column("group")));
  }
  for (const int half : {0, 1}) halves[half].rows = take_rows(rows, members[half]);
  return halves;
}

void run_fair_lfw(Run& run) {
  constexpr double kFpr = 1e-3;
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const std::array<FaceHalf, 2> halves = read_face_halves(run);
  const EmbeddingFitOptions options{.fpr = kFpr, .seed = run.seed, .threads = run.threads};
  for (int half = 0; half < run.size(1, 2); ++half) {
    const FaceHalf& fitting = halves[half];
    const FaceHalf& test = halves[1 - half];
    TextTable table({half == 0 ? "fitted on even identities" : "fitted on odd identities", "TPR", "women's FPR / men's",
                     "95% interval", "women's FNR", "men's FNR", "status"});
    const auto measure = [&](const char* name, const RowMatrix<float>& embeddings, std::string_view status) {
      const EvaluateOptions asked{.fprs = {kFpr}, .max_fpr = kFpr, .reference_group = "M", .threads = run.threads};
      const EvaluatedPoint point = evaluate(embeddings, test.identities, test.groups, Cosine{}, asked).points.front();
      const GroupErrors& women = point.groups[0];
      const Interval interval = women.fpr_ratio.interval.value();
      table.add({name, fixed(point.tpr, 3), fixed(women.fpr_ratio.value.value(), 2),
                 fixed(interval.low, 2) + " to " + fixed(interval.high, 2), fixed(women.fnr.value.value(), 3),
                 fixed(point.groups[1].fnr.value.value(), 3), std::string(status)});
      return point;
    };
    const auto measure_fair = [&](const char* name, const RateParity& parity) {
      const auto fit =
          fit_fair_similarity(fitting.rows, fitting.identities, fitting.groups, ProcLoss{.fpr = kFpr}, parity, options);
      return measure(name, fit.model.embed(test.rows), to_string(fit.status));
    };
    const EvaluatedPoint cosine = measure("cosine", test.rows, "");
    if (!run.quick) measure_fair("learned, no penalty", {.strength = 0});
    const EvaluatedPoint fair = measure_fair("equal FPR", {});
    if (!run.quick) measure_fair("equal FPR and FNR", {.fnr = true});
    std::cout << "  At an overall FPR of 1e-3, over all pairs of the other identities\n" << table;
    run.expect(fair.disparity.fpr.ratio.value() <= 1.5 && fair.tpr >= cosine.tpr,
               "the FPRs are within 1.5x, at no lower a TPR than cosine's");
  }
}

const Experiment fair_lfw_experiment("fair-lfw", "A face similarity with equal FPRs for women and men, on LFW",
                                     run_fair_lfw);

}  // namespace
}  // namespace pairrank::thesis
