// Measures a matcher over all pairs, learns a better one for a false-accept rate, and measures again on rows that
// learning never saw. Run it from the project's root, or give it the path of letter.csv.

#include <cstdio>
#include <exception>
#include <variant>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_proc.hpp>
#include <pairrank/roc/pair_roc.hpp>

int main(int argc, char** argv) try {
  using namespace pairrank;
  const Embeddings data = read_embeddings(argc > 1 ? argv[1] : "examples/data/letter.csv", {.identity = "letter"});
  const auto in_float = [](const auto& vectors) -> RowMatrix<float> { return vectors.template cast<float>(); };
  const RowMatrix<float> all_rows = std::visit(in_float, data.vectors);
  const RowSplit split = split_within_classes(data.identities);
  const auto rows = take_rows(all_rows, split.training);
  const auto identities = take_entries(data.identities, split.training);
  const auto new_rows = take_rows(all_rows, split.held_out);
  const auto new_identities = take_entries(data.identities, split.held_out);

  const RocCurve before = pair_roc(new_rows, new_identities, Cosine{});
  const auto fit = fit_proc(rows, identities, {.fpr = 1e-3, .hidden = {64}, .holdout = Holdout::rows});
  const double threshold = fit.validation.threshold.value();
  const RocCurve after = pair_roc(new_rows, new_identities, fit.model, {.thresholds = {threshold}});

  std::printf("%lld genuine and %lld impostor pairs of held-out rows\n", static_cast<long long>(after.genuine_pairs()),
              static_cast<long long>(after.impostor_pairs()));
  std::printf("cosine:   TPR %.3f at FPR 0.001, AUC %.3f\n", before.at_fpr(1e-3).tpr, before.auc());
  std::printf("learned:  TPR %.3f at FPR 0.001, AUC %.3f\n", after.at_fpr(1e-3).tpr, after.auc());
  std::printf("its threshold, %.4f, gives FPR %.5f and TPR %.3f\n", threshold, after.at_threshold(threshold).fpr,
              after.at_threshold(threshold).tpr);
  return after.at_fpr(1e-3).tpr > before.at_fpr(1e-3).tpr ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
