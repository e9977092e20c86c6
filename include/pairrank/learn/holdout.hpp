#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>

#include <pairrank/learn/splits.hpp>

namespace pairrank {

/// What a similarity is validated on.
enum class Holdout {
  automatic,   ///< `rows` if there are fewer identities than the average one has rows; otherwise `identities`.
  identities,  ///< New identities, as a matcher of people meets.
  rows,        ///< New rows of the same classes.
};

struct HoldoutOptions {
  double fpr = 1e-3;  ///< The lowest rate that will be measured on the held-out rows.
  Holdout holdout = Holdout::automatic;
  double share = 0.2;  ///< Lowered where it would hold out over 5000 rows and over 400 impostor pairs at `fpr`.
  std::uint64_t seed = 0;
};

namespace detail {

/// About how many rows give `accepts` false accepts at `fpr`.
inline double rows_for_false_accepts(double accepts, double fpr) { return std::sqrt(2 * accepts / fpr); }

inline Holdout resolve_holdout(Holdout holdout, Index identities, Index rows) {
  if (holdout != Holdout::automatic) return holdout;
  return identities * identities < rows ? Holdout::rows : Holdout::identities;
}

}  // namespace detail

/// The split on which `fit_embedding` validates, for use with the fits that do not validate by themselves.
[[nodiscard]] RowSplit split_for_validation(const LabelRange auto& identities, const HoldoutOptions& options = {}) {
  detail::check_level("split_for_validation", "fpr", options.fpr);
  detail::check_level("split_for_validation", "share", options.share);
  const auto encoded = encode_labels(identities);
  const Index rows = std::ssize(encoded.codes);
  const double enough = std::max(5000.0, detail::rows_for_false_accepts(400, options.fpr));
  const SplitOptions split{.share = std::min(options.share, enough / double(rows)), .seed = options.seed};
  if (detail::resolve_holdout(options.holdout, std::ssize(encoded.classes), rows) == Holdout::rows)
    return split_within_classes(encoded.codes, split);
  return split_by_identity(encoded.codes, split);
}

}  // namespace pairrank
