#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank::detail {

/// What the kernels compute.
struct PairForm {
  Comparison comparison = Comparison::dot;
  Index negative_coordinates = 0;

  [[nodiscard]] simd::Chain chain() const {
    if (comparison == Comparison::euclidean) return simd::Chain::euclidean;
    return comparison == Comparison::cosine ? simd::Chain::clamped_dot : simd::Chain::dot;
  }
};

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

/// Checked rows, viewed in place. Cosine keeps one factor a row and not a normalised copy.
///
/// Scaling rounds each coordinate, which would split the exact ties of codes such as signs or bytes. So the cosine of
/// two "whole" rows, whose entries are all integers, is taken from their exact product instead.
template <Real T>
class PackedRows {
 public:
  /// `rows` must outlive this.
  PackedRows(std::string_view function, std::string_view name, const RowsRef<T>& rows, Comparison comparison)
      : data_(rows.data()), rows_(rows.rows()), stride_(rows.outerStride()), depth_(rows.cols()) {
    if (depth_ == 0 && rows.rows() > 0)
      reject(function, option(name), " has no column", cure("pass one sample in each row"));
    if (comparison == Comparison::cosine) scales_.resize(rows.rows());
    for (Index row = 0; row < rows.rows(); ++row) {
      const double squares = simd::kernels<T>().sum_of_squares(data_ + row * stride_, depth_);
      const double length = std::sqrt(squares);
      if (!is_sound(length, comparison)) {
        check_finite<T>(function, name, rows);
        if (std::count(data_ + row * stride_, data_ + row * stride_ + depth_, T(0)) == depth_)
          reject(function, option(name), " is a zero vector ", at_row(row), ", which has no cosine",
                 cure("drop that row"), cure("use the dot or Euclidean similarity"));
        reject(function, option(name), " is too ", length < 1 ? "small " : "large ", at_row(row), " to be scored in ",
               sizeof(T) == 4 ? "float" : "double", cure("rescale the features"));
      }
      if (comparison == Comparison::cosine) {
        scales_[row] = T(1 / length);
        note_if_whole(row, squares);
      }
      longest_ = comparison == Comparison::cosine ? 1 : std::max(longest_, length);
    }
  }

  [[nodiscard]] Index depth() const { return depth_; }
  /// The greatest length of a row, once scaled.
  [[nodiscard]] double longest() const { return longest_; }
  [[nodiscard]] simd::ScaledRow<T> operator[](Index row) const {
    return {data_ + row * stride_, scales_.empty() ? T(1) : scales_[row]};
  }
  [[nodiscard]] const CheckedTerms<T>& terms() const { return terms_; }
  void set_terms(CheckedTerms<T> terms) {
    terms_ = std::move(terms);
    for (Index row = 0; row < rows_ && terms_.differ_by_role(); ++row) {
      Digest digest;
      for (const T value : std::span(data_ + row * stride_, depth_)) digest.add(value + T(0));
      keys_.push_back(digest.value());
    }
  }

  /// A hash of the row's values, if its terms differ by its role.
  [[nodiscard]] std::uint64_t key(Index row) const { return keys_[row]; }

  /// The number of whole rows, which only the cosine tells apart.
  [[nodiscard]] Index whole_rows() const { return whole_rows_; }
  [[nodiscard]] bool is_all_whole() const { return whole_rows_ == rows_; }
  /// The `whole_norm` of a whole row, and 0 for any other.
  [[nodiscard]] double whole_norm(Index row) const { return whole_norms_.empty() ? 0 : whole_norms_[row]; }
  /// Whether the whole rows are so short that `T` holds every partial sum of their products.
  [[nodiscard]] bool whole_sums_fit() const { return greatest_whole_squares_ < kFirstInexact<T>; }
  /// Whether their entries fit 16 bits, and those sums 32.
  [[nodiscard]] bool fits_words() const { return greatest_whole_squares_ < 0x1p30; }

 private:
  template <Real Sum>
  static constexpr double kFirstInexact = double(std::int64_t(1) << std::numeric_limits<Sum>::digits);

  void note_if_whole(Index row, double squares) {
    if (squares >= kFirstInexact<double>) return;
    for (const T value : std::span(data_ + row * stride_, depth_))
      if (value != T(std::int64_t(value))) return;
    whole_norms_.resize(scales_.size());
    whole_norms_[row] = simd::portable::whole_norm<T>(squares);
    greatest_whole_squares_ = std::max(greatest_whole_squares_, squares);
    ++whole_rows_;
  }

  /// Whether no score of this row can overflow, nor its scale lose precision. False for NaN.
  static bool is_sound(double length, Comparison comparison) {
    using Limits = std::numeric_limits<T>;
    if (comparison != Comparison::cosine) return length <= std::sqrt(double(Limits::max())) / 4;
    const double least = std::max(double(Limits::min()), 0x1p-480);
    return length >= least && length <= 1 / least;
  }

  const T* data_;
  Index rows_;
  Index stride_;
  Index depth_;
  std::vector<T> scales_;
  double longest_ = 0;
  CheckedTerms<T> terms_;
  std::vector<std::uint64_t> keys_;
  std::vector<double> whole_norms_;
  Index whole_rows_ = 0;
  double greatest_whole_squares_ = 0;
};

/// Which of two rows of one set is the probe: a fair coin that their keys toss, so that their order has no bearing on
/// it.
inline bool is_probe_of(std::uint64_t key, std::uint64_t other) { return (key < other) != (((key ^ other) & 1U) == 1); }

/// The two sides of the pair matrix, which are one object for the pairs within one set.
template <Real T>
struct KernelOperands {
  const PackedRows<T>& left;
  const PackedRows<T>& right;
  PairForm form;

  [[nodiscard]] bool whole_sums_fit() const { return left.whole_sums_fit() && right.whole_sums_fit(); }
  [[nodiscard]] bool has_terms() const { return !left.terms().empty() && !right.terms().empty(); }
  /// Whether a score depends on which of two rows of one set is the probe.
  [[nodiscard]] bool order_matters() const { return &left == &right && left.terms().differ_by_role(); }

  [[nodiscard]] RowPair probe_first(RowPair pair) const {
    const bool is_reversed = order_matters() && is_probe_of(left.key(pair.second), left.key(pair.first));
    return is_reversed ? RowPair{pair.second, pair.first} : pair;
  }
};

}  // namespace pairrank::detail
