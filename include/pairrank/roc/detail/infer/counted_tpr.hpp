#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>

namespace pairrank::detail {

/// The most false accepts whose share is at most `fpr`.
inline std::int64_t allowed_accepts(const RocCurve& curve, double fpr) {
  const std::int64_t pairs = curve.impostor_pairs();
  return last_where(pairs, [&](std::int64_t count) { return double(count) / double(pairs) <= fpr; });
}

/// The TPR at `fpr`, if the counts reach that far. They go some way past `max_fpr()`, and their last entry holds all
/// the impostors that were not counted.
inline std::optional<double> counted_tpr(const RocCurve& curve, double fpr) {
  if (fpr <= curve.max_fpr()) return curve.at_fpr(fpr).tpr;
  const CurveData& data = data_of(curve);
  const Index allowed = data.impostor.entries_within(fpr);
  if (allowed == data.impostor.size()) return 1;
  const double first_refused = data.impostor.score(allowed);
  if (first_refused > -HUGE_VAL) return data.genuine.weight_above(first_refused) / data.genuine.total();
  return curve.at_fpr(curve.max_fpr()).tpr == 1 ? std::optional(1.0) : std::nullopt;
}

}  // namespace pairrank::detail
