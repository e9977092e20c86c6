#pragma once
// NumPy arrays, in and out.

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "app/calls.hpp"
#include "binding/binding.hpp"

namespace pairrank::python {

template <class T>
using VectorIn = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
using MatrixIn = nb::ndarray<const T, nb::ndim<2>, nb::device::cpu>;

/// The array's own memory, since a converted copy would not outlive this call.
template <class T>
std::span<const T> span_of(nb::handle array) {
  const auto values = nb::cast<VectorIn<T>>(array, /*convert=*/false);
  return {values.data(), values.size()};
}

template <class T>
std::vector<T> vector_of(nb::handle array) {
  const std::span<const T> values = span_of<T>(array);
  return {values.begin(), values.end()};
}

/// An array that takes over the storage of `values`.
template <class Storage>
nb::object array_owning(Storage values, std::initializer_list<std::size_t> shape) {
  auto kept = std::make_unique<Storage>(std::move(values));
  auto* const data = kept->data();
  const nb::capsule owner(kept.release(), [](void* storage) noexcept { delete static_cast<Storage*>(storage); });
  return nb::ndarray<nb::numpy, typename Storage::value_type>(data, shape, owner).cast();
}

nb::object vector_out(auto values) {
  const auto size = std::size_t(values.size());
  return array_owning(std::move(values), {size});
}

/// For a matrix that is stored row by row.
nb::object matrix_out(auto values) {
  const auto rows = std::size_t(values.rows());
  const auto columns = std::size_t(values.cols());
  return array_owning(std::move(values), {rows, columns});
}

inline nb::object rows_out(app::OwnedRows rows) {
  return std::visit([](auto& matrix) { return matrix_out(std::move(matrix)); }, rows);
}

}  // namespace pairrank::python
