// Error rates with intervals, by group, and two matchers compared on the same people.

#include <iostream>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/requirements.hpp>

int main() try {
  // 1,000 people with four rows each. The outdoor rows are noisier.
  pairrank::RowMatrix<float> embeddings(4000, 32);
  std::vector<int> identities;
  std::vector<std::string> groups;
  pairrank::RandomStream noise(1);
  for (int row = 0; row < embeddings.rows(); ++row) {
    identities.push_back(row / 4);
    groups.emplace_back(row < 3000 ? "indoor" : "outdoor");
    pairrank::RandomStream person(2, row / 4);
    for (float& value : embeddings.row(row)) value = float(person.normal() + (row < 3000 ? 0.7 : 0.8) * noise.normal());
  }
  const auto show = [](const std::string& name, double value, const pairrank::Interval& interval) {
    std::cout << name << ": " << value << " [" << interval.low << ", " << interval.high << "]\n";
  };

  const pairrank::EvaluateOptions options{.fprs = {1e-3}, .guard = true};
  const auto cosine = pairrank::evaluate(embeddings, identities, groups, pairrank::Cosine{}, options);
  const auto& point = cosine.points[0];
  show("TPR at FPR 0.001", point.tpr, point.tpr_interval.value());
  for (std::size_t g = 0; g < cosine.groups.size(); ++g)
    show("FNR " + cosine.groups[g].name, *point.groups[g].fnr.value, point.groups[g].fnr.interval.value());
  if (point.guard->threshold) std::cout << "guarded threshold: " << *point.guard->threshold << '\n';
  for (const auto& warning : cosine.warnings) std::cout << "warning: " << warning.message << '\n';

  const auto euclidean = pairrank::evaluate(embeddings, identities, pairrank::Euclidean{}, options);
  const auto gain = pairrank::compare_matchers(cosine, euclidean).points[0].tpr_difference;
  show("cosine less Euclidean", *gain.value, gain.interval.value());

  const auto judgement = pairrank::judge(cosine, {.min_tpr = 0.8, .max_tpr_loss = 0.005}, &euclidean);
  std::cout << (judgement.verdict == pairrank::Verdict::met ? "fit to ship\n" : "not shown to be fit\n");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
