#pragma once
// The only loops that are compiled for each kernel.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/pairs/detail/callables.hpp>
#include <pairrank/ustat/detail/complete_pass.hpp>
#include <pairrank/ustat/detail/erased_kernel.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank::detail {

constexpr double orders_of(int items) { return items < 2 ? 1 : items * orders_of(items - 1); }

template <class Kernel, class... Parts>
constexpr void check_parameters() {
  []<class... Items>(std::type_identity<std::tuple<const Items&...>>) {
    check_row_parameters<AsGiven<Kernel>, Items...>();
  }(std::type_identity<ArgumentsOf<Parts...>>());
}

/// A kernel with views of its samples. The kernel and the samples must outlive it, and it what it returns.
template <class Kernel, class... Parts>
class BoundKernel {
 public:
  BoundKernel(const Kernel& kernel, const Parts&... parts) : kernel_(as_given(kernel)), views_(parts.sample...) {
    check_parameters<Kernel, Parts...>();
  }

  /// How many calls of the user's kernel a tuple takes.
  static constexpr double kOrders = std::same_as<Kernel, AsGiven<Kernel>> ? 1 : (orders_of(Parts::kDegree) * ...);
  static_assert(kOrders <= 5040, "pairrank: a tuple has too many orders to symmetrise; make the kernel symmetric");

  [[nodiscard]] ErasedKernel erased(std::string_view function) const {
    ErasedKernel kernel{
        .function = function,
        .shapes = std::apply([](const auto&... view) { return Shapes{{view.size(), Parts::kDegree}...}; }, views_),
        .evaluate = [this](const Index* rows, Index count, double* values) {
          for (Index i = 0; i < count; ++i) values[i] = call([&](Index slot) { return rows[slot * count + i]; });
        }};
    if constexpr (kCheap && kWidth == 2) kernel.sum_drawn = std::bind_front(&BoundKernel::sum_drawn, this);
    const auto& left = std::get<0>(views_);
    const auto& right = std::get<sizeof...(Parts) - 1>(views_);
    if constexpr (kWidth == 2 && !kNumbers && requires { use_tiles(kernel_, kernel, left.storage(), right.storage()); })
      use_tiles(kernel_, kernel, left.storage(), right.storage());
    return kernel;
  }

  [[nodiscard]] CompleteKernel complete(std::string_view function) const {
    CompleteKernel kernel{erased(function), kCheap};
    if constexpr (kWidth == 2 && kCheap) {
      kernel.row_terms = [this](Index row, Span columns, double centre, double* totals) {
        const auto value_at = [of_column = with_first(row), columns](Index at) {
          return of_column(columns.begin + at);
        };
        return sum_terms<true>(value_at, columns.size(), centre, totals);
      };
      if constexpr (sizeof...(Parts) == 2) {
        kernel.group_terms = [this](std::span<const Index> rows, Span columns, double* terms) {
          sum_over_rows([this](Index row) { return with_first(row); }, rows, columns, terms);
        };
      }
    } else if constexpr (kWidth == 2) {
      kernel.group_terms = [this](std::span<const Index> rows, Span columns, double* terms) {
        for (Index column = columns.begin; column < columns.end; ++column)
          *terms++ = call([&](Index slot) { return slot == 0 ? rows[0] : column; });
      };
    } else {
      kernel.evaluate_run = [this](const Index* tuple, Index count, double* values) {
        for (Index i = 0; i < count; ++i)
          values[i] = call([&](Index slot) { return tuple[slot] + (slot == 0 ? i : 0); });
      };
    }
    return kernel;
  }

  /// The sum over the tuples that `TupleSampler::draw` wrote, each visited in turn.
  [[nodiscard]] double sum_over(std::span<const Index> drawn) const {
    const Index count = std::ssize(drawn) / Index(kWidth);
    double sum = 0;
    for (Index i = 0; i < count; ++i) sum += call([&](Index slot) { return drawn[slot * count + i]; });
    return sum;
  }

 private:
  static constexpr std::size_t kWidth = (Parts::kDegree + ...);
  static constexpr bool kNumbers = (std::is_arithmetic_v<ItemOf<typename Parts::SampleType>> && ...);
  static constexpr bool kCheap = kNumbers && kOrders == 1;
  static constexpr auto kSampleOfSlot = [] {
    std::array<std::size_t, kWidth> samples{};
    std::size_t slot = 0;
    for (std::size_t sample = 0; const int degree : {Parts::kDegree...}) {
      for (int taken = 0; taken < degree; ++taken) samples[slot++] = sample;
      ++sample;
    }
    return samples;
  }();

  static double value_of(const auto& returned) { return returned_score<double>("u_statistic", "kernel", returned); }

  template <std::size_t Slot>
  [[nodiscard]] decltype(auto) item(Index row) const {
    return std::get<kSampleOfSlot[Slot]>(views_)[row];
  }

  [[nodiscard]] double call(const auto& row_of) const {
    if constexpr (kOrders == 1) {
      return call_in_order(row_of);
    } else {
      std::array<Index, kWidth> order{};
      std::iota(order.begin(), order.end(), 0);
      double sum = 0;
      do {
        sum += call_in_order([&](Index slot) { return row_of(order[slot]); });
      } while (next_order(order.data()));
      return sum / kOrders;
    }
  }

  /// Steps through the permutations of each sample's slots, as an odometer does. False after the last.
  static bool next_order(Index* order) {
    for (const int degree : {Parts::kDegree...}) {
      if (std::next_permutation(order, order + degree)) return true;
      order += degree;
    }
    return false;
  }

  [[nodiscard]] double call_in_order(const auto& row_of) const {
    return [&]<std::size_t... Slot>(std::index_sequence<Slot...>) {
      return value_of(kernel_(item<Slot>(row_of(Index(Slot)))...));
    }(std::make_index_sequence<kWidth>());
  }

  [[nodiscard]] ValueSums sum_drawn(const TwoChoices choices, Span draws, double centre) const {
    const auto value_at = [&](Index draw) {
      RowPair pair = choices[draw];
      if constexpr (sizeof...(Parts) == 1)  // as `settle_subsets` does
        pair = {std::min(pair.first, pair.second), pair.first <= pair.second ? pair.second + 1 : pair.first};
      return value_of(kernel_(item<0>(pair.first), item<1>(pair.second))) - centre;
    };
    using Two [[gnu::vector_size(16)]] = double;
    const Index odd = draws.size() % 2;
    Two sums{odd == 1 ? value_at(draws.begin) : 0, 0};
    Two squares = sums * sums;
    for (Index draw = draws.begin + odd; draw < draws.end; draw += 2) {
      const Two values{value_at(draw), value_at(draw + 1)};
      sums += values;
      squares += values * values;
    }
    return {sums[0] + sums[1], squares[0] + squares[1]};
  }

  /// h(row, .) as a function of the column.
  [[nodiscard]] auto with_first(Index row) const {
    return [this, first = item<0>(row)](Index column) { return value_of(kernel_(first, item<1>(column))); };
  }

  const AsGiven<Kernel>& kernel_;
  std::tuple<SampleView<typename Parts::SampleType>...> views_;
};

}  // namespace pairrank::detail
