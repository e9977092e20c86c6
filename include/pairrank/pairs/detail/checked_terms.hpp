#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank::detail {

enum class Role { probe, gallery };

/// The `RowTerms` of one sample, in the precision of its scores.
template <Real T>
class CheckedTerms {
 public:
  CheckedTerms() = default;

  CheckedTerms(std::string_view function, std::string_view name, const RowTerms& terms, Index rows) {
    const auto sizes = {terms.probe_scales.size(), terms.probe_offsets.size(), terms.gallery_scales.size(),
                        terms.gallery_offsets.size()};
    if (std::max(sizes) == 0) return;
    for (const Index size : sizes)
      if (size != rows)
        reject(function, "the similarity gives ", size, " terms for the ", rows, " rows of ", option(name),
               cure("return one for each row in all four vectors"));
    as_probe_ = checked(function, name, terms.probe_scales, terms.probe_offsets);
    as_gallery_ = checked(function, name, terms.gallery_scales, terms.gallery_offsets);
    if (as_gallery_ == as_probe_) as_gallery_ = std::vector<simd::Terms<T>>();
  }

  [[nodiscard]] bool empty() const { return as_probe_.empty(); }
  [[nodiscard]] bool differ_by_role() const { return !as_gallery_.empty(); }
  [[nodiscard]] simd::Terms<T> of(Index row, Role role) const {
    return role == Role::gallery && differ_by_role() ? as_gallery_[row] : as_probe_[row];
  }
  /// The greatest scale, and the greatest magnitude of an offset.
  [[nodiscard]] simd::Terms<T> largest() const { return largest_; }

 private:
  std::vector<simd::Terms<T>> checked(std::string_view function, std::string_view name, const Eigen::VectorXd& scales,
                                      const Eigen::VectorXd& offsets) {
    // The sum of two terms then stays finite, so that no score is NaN.
    constexpr double kMost = double(std::numeric_limits<T>::max()) / 2;
    std::vector<simd::Terms<T>> terms(scales.size());
    for (Index row = 0; row < scales.size(); ++row) {
      const bool sound = scales[row] >= 0 && scales[row] <= kMost && std::abs(offsets[row]) <= kMost;
      if (!sound)
        reject(function, "the similarity gives ", option(name), " the scale ", scales[row], " and the offset ",
               offsets[row], " ", at_row(row), cure("return finite terms, and scales of at least 0"));
      terms[row] = {T(scales[row]), T(offsets[row])};
      largest_ = {std::max(largest_.scale, terms[row].scale), std::max(largest_.offset, std::abs(terms[row].offset))};
    }
    return terms;
  }

  std::vector<simd::Terms<T>> as_probe_;
  std::vector<simd::Terms<T>> as_gallery_;  ///< Empty where they are the same.
  simd::Terms<T> largest_{};
};

}  // namespace pairrank::detail
