#include <algorithm>
#include <cmath>

#include "app/checks/direction.hpp"
#include "app/engine/curves.hpp"
#include "app/engine/stored_model.hpp"
#include "app/present/figures.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

bool is_only_zeros_and_ones(std::span<const double> values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return value == 0 || value == 1; });
}

/// The name of the stock similarity whose range the scores have, if any.
std::string scale_of(const Samples& samples) {
  if (!samples.model) return samples.matcher_name;
  const std::optional<Comparison> comparison = plain_comparison(*samples.model);
  if (comparison == Comparison::cosine) return "cosine";
  return comparison == Comparison::euclidean ? "euclidean" : "";
}

}  // namespace

std::vector<Warning> check_direction(const RocCurve& curve, const Diagnostic& mend, bool as_listed) {
  constexpr double kFarUnderHalf = 0.4;
  constexpr double kDeviationsOfLuck = 2;
  const double auc = known_auc(curve).value_or(1);
  if (auc >= 0.5 || as_listed) return {};
  const auto genuine = double(curve.genuine_pairs());
  const auto impostor = double(curve.impostor_pairs());
  const double deviation = std::sqrt((genuine + impostor + 1) / (12 * genuine * impostor));  // Mann and Whitney's
  if (auc < std::min(kFarUnderHalf, 0.5 - kDeviationsOfLuck * deviation))
    refuse("the AUC is ", fixed_text(auc), ", far below 0.5, so the scores or the labels are reversed", mend,
           cure("pass ", option("as_listed"), " if they are not"));
  return {Warning("the AUC is below 0.5, so these scores do no better than chance", mend)};
}

void check_not_labels(const ByClass<double>& scores) {
  const auto& [first, second] = scores;
  if (first.size() != second.size() || !is_only_zeros_and_ones(first) || is_only_zeros_and_ones(second)) return;
  const auto ones = std::count(first.begin(), first.end(), 1.0);
  if (ones > 0 && ones < std::ssize(first))
    refuse(option("genuine"), " is all 0 and 1, as labels are", cure("for labels and scores, use labelled_roc_curve"),
           cure("pass ", option("as_listed"), " if they are scores"));
}

void check_reachable(const char* name, std::span<const double> thresholds, const Samples& samples) {
  const std::string scale = scale_of(samples);
  for (const double threshold : thresholds) {
    if (!std::isfinite(threshold)) continue;
    if (scale == "euclidean" && threshold > 0)
      refuse(option(name), " is ", threshold, ", which no score can reach, since each is minus a squared distance",
             cure("for a distance of ", threshold, " pass ", -threshold * threshold));
    if (scale == "hamming" && threshold > 0)
      refuse(option(name), " is ", threshold, ", which no score can reach, since each is minus a number of bits",
             cure("to allow so many differing bits pass ", -threshold));
    if (scale == "cosine" && std::abs(threshold) > 1)
      refuse(option(name), " is ", threshold, ", but each score is a cosine", cure("pass a value from -1 to 1"));
  }
}

}  // namespace pairrank::app
