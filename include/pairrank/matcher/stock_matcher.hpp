#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <pairrank/core/checks.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/pairs/hamming.hpp>
#include <pairrank/pairs/stock_similarities.hpp>

namespace pairrank {

/// The names that `stock_matcher` takes.
inline constexpr std::array kStockMatchers{"cosine", "dot", "euclidean", "hamming"};

/// The stock similarity of that name. @throws std::invalid_argument for a name that is not in `kStockMatchers`.
template <std::same_as<Matcher> Result = Matcher>  // a template, so that only callers compile the scorers
[[nodiscard]] Result stock_matcher(std::string_view name) {
  if (name == "cosine") return Result(Cosine{});
  if (name == "dot") return Result(Dot{});
  if (name == "euclidean") return Result(Euclidean{});
  if (name == "hamming") return Result(Hamming{});
  reject("stock_matcher", "there is no similarity named '", name, "'", cure("pass cosine, dot, euclidean or hamming"));
}

}  // namespace pairrank
