// A matcher's scores become likelihood ratios, and a decision is judged on trials that the fit has not seen.

#include <iostream>
#include <vector>

#include <pairrank/backends/fit_llr.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/roc/choose_threshold.hpp>
#include <pairrank/roc/roc_curve.hpp>

int main() try {
  pairrank::RandomStream random(1);
  std::vector<int> is_genuine(20'000, 0);
  for (int trial = 0; trial < 20'000; trial += 10) is_genuine[trial] = 1;
  const auto draw_score = [&](pairrank::Index trial) { return 0.1 * random.normal() + 0.4 * is_genuine[trial]; };
  const Eigen::VectorXd development = Eigen::VectorXd::NullaryExpr(20'000, draw_score);
  const Eigen::VectorXd evaluation = Eigen::VectorXd::NullaryExpr(20'000, draw_score);

  const pairrank::LlrModel model = pairrank::fit_llr(development, is_genuine).model;
  const Eigen::VectorXd llrs = model.llrs(evaluation);
  const double probability = pairrank::match_probability(llrs[0], 0.1);
  const pairrank::RocCurve curve = pairrank::labelled_roc_curve(llrs, is_genuine, 1);
  const double cost = pairrank::actual_dcf(curve, {.target_prior = 0.05}).value;

  const auto errors = pairrank::transfer_threshold(pairrank::labelled_roc_curve(development, is_genuine, 1),
                                                   pairrank::labelled_roc_curve(evaluation, is_genuine, 1));

  std::cout << "The first trial is genuine with probability " << probability << ", and the actual DCF is " << cost
            << ".\nThe threshold of the development EER gives an FPR of " << errors.evaluation.fpr << " and an FNR of "
            << errors.evaluation.fnr << ".\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
