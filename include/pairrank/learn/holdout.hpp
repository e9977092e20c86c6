#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank {
namespace detail {

/// At most about `limit` of the rows, with no identity dominating. Identities keep two rows if they can.
inline std::vector<Index> thinned_rows(const RowsByClass& identities, Index limit, std::uint64_t seed) {
  // An identity's pairs grow as the square of its rows. It keeps twice its share of the limit, or else this many.
  constexpr Index kRowsEach = 20;
  const Index limit_each = std::max(kRowsEach, 2 * limit / std::max<Index>(identities.classes(), 1));
  std::vector<Index> order = all_rows(identities.classes());
  RandomStream random(seed);
  random.shuffle(order);
  // So that there is a genuine pair.
  const auto repeated = std::ranges::find_if(order, [&](Index code) { return identities.positions(code).size() > 1; });
  if (repeated != order.end()) std::iter_swap(order.begin(), repeated);
  const double share = std::min(1.0, double(limit) / double(identities.rows.size()));
  std::vector<Index> rows;
  for (Index taken = 0; taken < std::ssize(order) && (taken < 2 || std::ssize(rows) < limit); ++taken) {
    std::vector<Index> own(identities.rows_of(order[taken]).begin(), identities.rows_of(order[taken]).end());
    random.shuffle(own);
    const Index wanted = std::clamp<Index>(Index(share * double(own.size())), 2, limit_each);
    rows.insert(rows.end(), own.begin(), own.begin() + std::min(wanted, std::ssize(own)));
  }
  std::ranges::sort(rows);
  return rows;
}

}  // namespace detail

/// What a similarity is validated on.
enum class Holdout {
  automatic,   ///< The same as `identities`: a model that is validated on known classes can harm new people.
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
inline Index rows_for_false_accepts(double accepts, double fpr) {
  constexpr double kMoreThanAnyData = 1e9;
  return Index(std::min(std::sqrt(2 * accepts / fpr), kMoreThanAnyData));
}

inline Warning known_classes_warning() {
  return Warning("it was validated on other rows of the identities that it was trained on, so its figures and its ",
                 "threshold hold for those known classes and not for new people",
                 cure("for new people, hold out identities"));
}

/// Whether there are fewer identities than the average one has rows.
inline bool may_be_classes(Index identities, Index rows) { return identities * identities < rows; }

inline Phrase if_classes() {
  return phrase("if these are fixed classes and not people, set ", option("holdout"), " to rows");
}

/// More held-out rows than this would hardly sharpen a threshold for `fpr`.
inline Index enough_held_out(double fpr) {
  constexpr Index kEnoughRows = 5000;
  constexpr double kEnoughFalseAccepts = 400;  // they fix a threshold's FPR to about 5%
  return std::max(kEnoughRows, rows_for_false_accepts(kEnoughFalseAccepts, fpr));
}

/// The rows that are not in `held_out`, and those that are.
inline RowSplit split_at_rows(std::string_view function, std::span<const Index> held_out, Index count) {
  check_row_numbers(function, "validation", held_out, count);
  std::vector<bool> held(count);
  for (const Index row : held_out) held[row] = true;
  RowSplit split;
  for (Index row = 0; row < count; ++row) (held[row] ? split.held_out : split.training).push_back(row);
  return split;
}

inline void drop_weightless_rows(RowSplit& split, std::span<const double> weights) {
  for (auto* side : {&split.training, &split.held_out})
    std::erase_if(*side, [&](Index row) { return weights[row] == 0; });
}

}  // namespace detail

/// The split on which `fit_embedding` validates, for use with the fits that do not validate by themselves.
[[nodiscard]] RowSplit split_for_validation(const LabelRange auto& identities, const HoldoutOptions& options = {}) {
  detail::check_level("split_for_validation", "fpr", options.fpr);
  detail::check_level("split_for_validation", "share", options.share);
  const auto encoded = encode_labels(identities);
  const Index rows = std::ssize(encoded.codes);
  const double share = std::min(options.share, double(detail::enough_held_out(options.fpr)) / double(rows));
  if (options.holdout == Holdout::rows) return split_within_classes(encoded.codes, {share, options.seed});
  // An impostor pair takes two identities, on either side.
  const auto people = double(encoded.classes.size());
  return split_by_identity(encoded.codes, {people < 4 ? share : std::max(share, 2 / people), options.seed});
}

}  // namespace pairrank
