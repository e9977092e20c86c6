#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/beta.hpp>
#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/ranges.hpp>

namespace pairrank {

/// A threshold whose FPR on new data is at most a target with some confidence, or the reason why there is none.
struct GuardedThreshold {
  std::optional<double> threshold{};  ///< Accept at `score >= threshold`.
  std::optional<double> fpr{};        ///< At that threshold, on the data given.
  std::optional<double> tpr{};        ///< Likewise, if there were genuine scores.
  Warning refusal{};                  ///< Empty when there is a threshold.
};

struct NeymanPearsonOptions {
  double confidence = 0.95;
};

/// The lowest order statistic of `negatives` above which new negatives fall at a rate of at most `fpr`, with the
/// confidence asked for (Tong, Feng and Li). This holds for *independent* scores only: pairs that share identities
/// need the `guard` of `evaluate`. It refuses with fewer than about 3 / `fpr` scores at 95%. Linear time.
/// @throws std::invalid_argument for a NaN score, or an `fpr` or a confidence outside (0, 1).
template <NumberRange R>
[[nodiscard]] GuardedThreshold neyman_pearson_threshold(const R& negatives, double fpr,
                                                        const NeymanPearsonOptions& options = {}) {
  detail::check_scores("neyman_pearson_threshold", "negatives", negatives);
  detail::check_level("neyman_pearson_threshold", "fpr", fpr);
  detail::check_level("neyman_pearson_threshold", "confidence", options.confidence);
  const std::int64_t count = std::ssize(negatives);
  // The true FPR above the (k + 1)-th largest of n scores has the law Beta(k + 1, n - k).
  const std::int64_t allowed = detail::last_where(count - 1, [&](std::int64_t k) {
    return detail::beta_cdf(fpr, double(k + 1), double(count - k)) >= options.confidence;
  });
  if (allowed < 0)
    return {.refusal = Warning("an FPR of ", fpr, " needs at least ",
                               std::ceil(std::log1p(-options.confidence) / std::log1p(-fpr)),
                               " independent negatives, and there are ", count)};
  std::vector<double> scores(std::begin(negatives), std::end(negatives));
  std::ranges::nth_element(scores, scores.begin() + allowed, std::greater{});
  const double cut = scores[allowed];
  if (cut == HUGE_VAL)
    return {.refusal = Warning("too many impostor scores are infinite, and no threshold rejects those")};
  const auto accepted = std::ranges::count_if(scores, [&](double score) { return score > cut; });
  return {.threshold = std::nextafter(cut, HUGE_VAL), .fpr = double(accepted) / double(count)};
}

}  // namespace pairrank
