#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/repartition.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank::detail {

/// A process's shard of a sample, and the items that its workers hold in this round.
template <class Part>
class HeldSample {
  using T = typename Part::SampleType;
  using Item = ItemOf<T>;
  static constexpr bool kMatrix = DenseExpression<T> && DenseExpression<Item>;
  static constexpr bool kPlainBytes = std::is_trivially_copy_constructible_v<Item> &&
                                      std::is_trivially_destructible_v<Item> &&
                                      alignof(Item) <= alignof(std::max_align_t);

  static auto no_items() {
    if constexpr (kMatrix) {
      return RowMatrix<typename T::Scalar>();
    } else {
      return std::vector<Item>();
    }
  }

 public:
  using Items = decltype(no_items());

  explicit HeldSample(const Part& part) : shard_(part.sample) {}

  /// Collective.
  [[nodiscard]] SampleShape checked_shape(Cluster& cluster, std::string_view function) const {
    if constexpr (kMatrix) {
      check_same_everywhere(cluster, function, phrase("the number of columns"), shard_.storage().cols());
      if (shard_.storage().cols() == 0) reject(function, "a sample has no columns", cure("pass at least one"));
    } else if (!kPlainBytes && cluster.processes() > 1) {
      reject(function, "items of this type cannot be sent between processes",
             cure("pass numbers, a matrix or plain structs"));
    }
    return {shard_.size(), Part::kDegree};
  }

  /// Collective.
  void move(Cluster& cluster, const Deal& deal) {
    held_.clear();
    if constexpr (kMatrix) {
      held_ = move_rows<typename T::Scalar>(cluster, deal, shard_.storage());
    } else if (cluster.processes() == 1) {
      for (const std::vector<Index>& rows : deal) {
        held_.emplace_back().reserve(rows.size());
        for (const Index row : rows) held_.back().push_back(shard_[row]);
      }
    } else if constexpr (kPlainBytes) {
      std::optional<Item> item;
      for (const Message& bytes :
           move_row_bytes(cluster, deal, sizeof(Item), [&](Index row) { return &item.emplace(shard_[row]); })) {
        const auto* first = reinterpret_cast<const Item*>(bytes.data());
        held_.emplace_back(first, first + bytes.size() / sizeof(Item));
      }
    }
  }

  [[nodiscard]] WithDegree<Part::kDegree, Items> of(Index local_worker) const { return {held_[local_worker]}; }

  /// How many items each local worker holds.
  [[nodiscard]] std::vector<Index> sizes() const {
    std::vector<Index> counts;
    counts.reserve(held_.size());
    for (const Items& items : held_) counts.push_back(SampleView<Items>(items).size());
    return counts;
  }

 private:
  SampleView<T> shard_;
  std::vector<Items> held_;
};

}  // namespace pairrank::detail
