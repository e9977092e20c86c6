#pragma once

#include <ranges>
#include <type_traits>
#include <utility>

#include <pairrank/core/types.hpp>

namespace pairrank {

/// What a kernel or a similarity is computed over. The callable receives scalars from an Eigen vector, a `Row` from
/// an Eigen matrix, and the elements of any other random-access range.
template <class T>
concept Sample = DenseExpression<T> || (std::ranges::random_access_range<const T> && std::ranges::sized_range<const T>);

namespace detail {

/// Uniform, cheap access to the items of a sample, which must outlive the view.
template <Sample T>
class SampleView {
 public:
  explicit SampleView(const T& range) : first_(std::ranges::begin(range)), size_(Index(std::ranges::size(range))) {}
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] decltype(auto) operator[](Index item) const { return first_[item]; }

 private:
  std::ranges::iterator_t<const T> first_;
  Index size_;
};

template <Sample T>
  requires DenseExpression<T>
class SampleView<T> {
  using Scalar = typename T::Scalar;
  static constexpr bool kScalars = T::IsVectorAtCompileTime;
  using Storage =
      std::conditional_t<kScalars, Eigen::Ref<const Eigen::Vector<Scalar, Eigen::Dynamic>>, RowsRef<Scalar>>;

 public:
  explicit SampleView(const T& expression) : items_(expression.matrix()) {}
  // A copied Eigen::Ref would point into the original's repacked rows.
  SampleView(const SampleView&) = delete;
  SampleView& operator=(const SampleView&) = delete;

  [[nodiscard]] Index size() const { return items_.rows(); }
  [[nodiscard]] auto operator[](Index item) const {
    if constexpr (kScalars) {
      return items_.data()[item];
    } else {
      return Row<Scalar>(items_.data() + item * items_.outerStride(), items_.cols());
    }
  }
  [[nodiscard]] const Storage& storage() const { return items_; }

 private:
  Storage items_;
};

}  // namespace detail

/// The type that a callable receives for one item of a sample.
template <Sample T>
using ItemOf = std::remove_cvref_t<decltype(std::declval<const detail::SampleView<T>&>()[0])>;

}  // namespace pairrank
