// Chooses a matcher on made-up people, and checks its threshold on others.

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/roc/pair_roc.hpp>

int main() try {
  using namespace pairrank;
  // Four rows for each of 400 people. The last four of the 16 columns are much noisier than the others.
  RowMatrix<float> rows(1600, 16);
  std::vector<int> identities;
  RandomStream noise(1);
  for (Index row = 0; row < rows.rows(); ++row) {
    identities.push_back(int(row / 4));
    RandomStream person(2, row / 4);
    for (Index k = 0; k < 16; ++k) rows(row, k) = float(person.normal() + (k < 12 ? 0.4 : 2) * noise.normal());
  }
  const RowSplit split = split_by_identity(identities, {.share = 0.5});

  const MatcherFit fit =
      fit_matcher(take_rows(rows, split.training), take_entries(identities, split.training), {.fpr = 1e-2});
  for (const std::string& warning : fit.warnings) std::cout << "warning: " << warning << '\n';
  std::cout << fit.name << ": held-out TPR " << fit.validation.tpr << ", cosine's " << fit.start_validation.tpr << '\n';

  const double threshold = fit.calibration.value().threshold;
  const RocCurve curve = pair_roc(take_rows(rows, split.held_out), take_entries(identities, split.held_out),
                                  Matcher(fit.model), {.thresholds = {threshold}});
  const OperatingPoint point = curve.at_threshold(threshold);
  std::cout << "on new people: FPR " << point.fpr << ", TPR " << point.tpr << '\n';
  return point.tpr > fit.start_validation.tpr ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
