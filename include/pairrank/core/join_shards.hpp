#pragma once

#include <concepts>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/workers.hpp>

namespace pairrank {

/// The labels or weights of every process's shard, joined in process order. All the processes call it together.
template <class Values, Workers W>
  requires NumberRange<Values> || LabelRange<Values>
[[nodiscard]] auto join_shards(const Values& own, const W& workers) {
  return detail::on_workers(workers, [&](detail::Cluster& cluster) {
    if constexpr (NumberRange<Values>) {
      using Given = detail::ElementOf<Values>;
      using Number = std::conditional_t<std::same_as<Given, bool>, int, Given>;
      return cluster.gather<Number>(std::vector<Number>(std::begin(own), std::end(own)));
    } else {
      std::string letters;
      std::vector<std::size_t> lengths;
      for (const auto& label : own) {
        letters += std::string_view(label);
        lengths.push_back(std::string_view(label).size());
      }
      const std::vector<char> all_letters = cluster.gather<char>(letters);
      std::vector<std::string> labels;
      const char* next = all_letters.data();
      for (const std::size_t length : cluster.gather<std::size_t>(lengths)) {
        labels.emplace_back(next, next + length);
        next += length;
      }
      return labels;
    }
  });
}

}  // namespace pairrank
