#pragma once
// NumPy arrays, in and out.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/pairs/row_pair.hpp>

#include "binding/binding.hpp"
#include "engine/rows.hpp"

namespace pairrank::python {

template <class T>
using VectorIn = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
using MatrixIn = nb::ndarray<const T, nb::ndim<2>, nb::device::cpu>;

using PairsIn = nb::ndarray<const std::int64_t, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const VectorIn<T>& values) {
  return {values.data(), values.size()};
}

template <class T>
std::vector<T> vector_of(const VectorIn<T>& values) {
  return {values.data(), values.data() + values.size()};
}

/// The package has made sure that each row is contiguous.
template <Real T>
RowsView<T> view_of(const MatrixIn<T>& rows) {
  const auto count = Index(rows.shape(0));
  const auto columns = Index(rows.shape(1));
  // NumPy leaves the stride of a single row undefined.
  return {rows.data(), count, columns, Eigen::OuterStride<>(count > 1 ? rows.stride(0) : columns)};
}

inline std::vector<RowPair> pairs_of(const PairsIn& listed) {
  std::vector<RowPair> pairs(listed.shape(0));
  for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = {listed(k, 0), listed(k, 1)};
  return pairs;
}

/// An array that takes over the storage of `values`.
template <class Storage>
nb::object array_owning(Storage values, std::initializer_list<std::size_t> shape) {
  auto kept = std::make_unique<Storage>(std::move(values));
  auto* const data = kept->data();
  const nb::capsule owner(kept.release(), [](void* storage) noexcept { delete static_cast<Storage*>(storage); });
  return nb::ndarray<nb::numpy, typename Storage::value_type>(data, shape, owner).cast();
}

template <class Vector>
nb::object vector_out(Vector values) {
  const auto size = std::size_t(values.size());
  return array_owning(std::move(values), {size});
}

template <class T>
nb::object matrix_out(RowMatrix<T> values) {
  const auto rows = std::size_t(values.rows());
  const auto columns = std::size_t(values.cols());
  return array_owning(std::move(values), {rows, columns});
}

}  // namespace pairrank::python
