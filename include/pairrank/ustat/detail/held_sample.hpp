#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/repartition.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank::detail {

/// Items as a `BoundKernel` takes them.
template <int Degree, class View>
struct HeldItems {
  static constexpr int kDegree = Degree;
  using SampleType = View;
  View sample;
};

/// A process's shard of a sample, and the items of any shard that its workers hold in this round.
template <class Part>
class HeldSample {
  using T = typename Part::SampleType;
  using Item = ItemOf<T>;
  static constexpr bool kMatrix = DenseExpression<T> && DenseExpression<Item>;
  static constexpr bool kPlainBytes = std::is_trivially_copy_constructible_v<Item> &&
                                      std::is_trivially_destructible_v<Item> &&
                                      alignof(Item) <= alignof(std::max_align_t);

 public:
  explicit HeldSample(const Part& part) : shard_(part.sample) {}

  /// Collective, and the first call. Returns the shape of the whole sample.
  SampleShape locate(Cluster& cluster, std::string_view function) {
    if constexpr (kMatrix) {
      check_same_everywhere(cluster, function, phrase("the number of columns"), shard_.storage().cols());
      if (shard_.storage().cols() == 0) reject(function, "a sample has no columns", cure("pass at least one"));
    } else if (!kPlainBytes && cluster.processes() > 1) {
      reject(function, "items of this type cannot be sent between processes",
             cure("pass numbers, a matrix or plain structs"));
    }
    return {shards_.emplace(cluster, shard_.size()).rows(), Part::kDegree};
  }

  /// Collective. Replaces what is held with the items wanted at the places 0 to `count` - 1.
  void fetch(Index count, RowsAt rows_at) {
    if constexpr (kMatrix) {
      fetch_rows(count, rows_at);
    } else {
      held_.clear();
      held_.reserve(count);
      shards_->for_each_slice(count, rows_at, sizeof(Item), [&](std::span<const Index> rows) { append_items(rows); });
    }
  }

  [[nodiscard]] auto held(Span places) const {
    if constexpr (kMatrix) {
      return view_of(held_.middleRows(places.begin, places.size()));
    } else {
      const std::ranges::subrange items(held_.begin() + places.begin, held_.begin() + places.end);
      return HeldItems<Part::kDegree, std::remove_const_t<decltype(items)>>{items};
    }
  }

  // A reader of a few items needs no copy of them if there is one process. It calls `reach` in place of `fetch`, and
  // finds an item in `reached()` at the position that `find` gives for its place.

  void reach(Index count, RowsAt rows_at) {
    if (shards_->processes() > 1) return fetch(count, rows_at);
    if constexpr (!kMatrix)
      if (held_.empty()) fetch(shard_.size(), [](std::span<Index>) {});
  }

  [[nodiscard]] auto reached() const {
    if constexpr (kMatrix) {
      return shards_->processes() > 1 ? view_of(held_) : view_of(shard_.storage());
    } else {
      return held({0, std::ssize(held_)});
    }
  }

  void find(std::span<Index> places, RowsAt rows_at) const {
    if (shards_->processes() == 1) rows_at(places);
  }

 private:
  static auto no_items() {
    if constexpr (kMatrix) {
      return RowMatrix<typename T::Scalar>();
    } else {
      return std::vector<Item>();
    }
  }

  static auto view_of(const auto& rows) {
    using View = Eigen::Map<const RowMatrix<typename T::Scalar>, 0, Eigen::OuterStride<>>;
    return HeldItems<Part::kDegree, View>{{rows.data(), rows.rows(), rows.cols(), {rows.outerStride()}}};
  }

  void fetch_rows(Index count, RowsAt rows_at) {
    held_.resize(count, shard_.storage().cols());
    const std::size_t bytes = held_.cols() * sizeof(typename T::Scalar);
    Index next = 0;
    const auto address_of = [&](Index row) { return shard_[row].data(); };
    const auto take = [&](const void* row) { std::memcpy(&held_(next++, 0), row, bytes); };
    shards_->for_each_slice(count, rows_at, Index(bytes), [&](std::span<const Index> rows) {
      if (shards_->processes() > 1) return shards_->fetch(rows, bytes, address_of, take);
      for (const Index row : rows) take(address_of(row));
    });
  }

  void append_items(std::span<const Index> rows) {
    if (shards_->processes() == 1) {
      for (const Index row : rows) held_.push_back(shard_[row]);
    } else if constexpr (kPlainBytes) {
      std::optional<Item> item;
      shards_->fetch(
          rows, sizeof(Item), [&](Index row) { return &item.emplace(shard_[row]); },
          [&](const std::byte* bytes) { held_.push_back(*reinterpret_cast<const Item*>(bytes)); });
    }
  }

  SampleView<T> shard_;
  std::optional<Shards> shards_;
  decltype(no_items()) held_;
};

template <Real Scalar>
using HeldRows = HeldSample<WithDegree<1, RowsRef<Scalar>>>;

}  // namespace pairrank::detail
