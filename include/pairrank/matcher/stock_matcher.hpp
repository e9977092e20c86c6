#pragma once

#include <array>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/pairs/hamming.hpp>
#include <pairrank/pairs/stock_similarities.hpp>

namespace pairrank {

/// The names that `stock_matcher` takes.
inline constexpr std::array kStockMatchers{"cosine", "dot", "euclidean", "hamming"};

/// The stock similarity of that name. @throws std::invalid_argument for a name that is not in `kStockMatchers`.
[[nodiscard]] inline Matcher stock_matcher(std::string_view name) {
  if (name == "cosine") return Matcher(Cosine{});
  if (name == "dot") return Matcher(Dot{});
  if (name == "euclidean") return Matcher(Euclidean{});
  if (name == "hamming") return Matcher(Hamming{});
  reject("stock_matcher", "there is no similarity named '", name, "'", cure("pass cosine, dot, euclidean or hamming"));
}

}  // namespace pairrank
