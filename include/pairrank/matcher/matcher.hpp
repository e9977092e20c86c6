#pragma once

#include <utility>
#include <variant>

#include <pairrank/core/types.hpp>
#include <pairrank/matcher/detail/erased_similarity.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {
namespace detail {

template <class S, class Scalar>
concept ComparesRowsOf = PackedSimilarity<S> || TileSimilarity<S, Scalar> || PairCallable<S, Row<Scalar>>;

template <class S>
concept HeldByMatcher = ComparesRowsOf<S, float> && ComparesRowsOf<S, double>;

}  // namespace detail

/// Any similarity on rows of numbers, chosen at run time: a stock one, a learned one or your own. It goes wherever a
/// similarity does, with the same scores and the same speed, and the call is compiled once for all that it may hold.
/// Copies share the similarity, which never changes.
class Matcher : public detail::ErasedSimilarity {
 public:
  template <detail::HeldByMatcher S>
  explicit Matcher(S similarity) : ErasedSimilarity(std::in_place, std::move(similarity)) {}

  /// Holds the one that is in the variant, such as the `model` that `load_similarity` gives.
  template <detail::HeldByMatcher... S>
  explicit Matcher(std::variant<S...> similarity)
      : Matcher(std::visit([](auto& held) { return Matcher(std::move(held)); }, similarity)) {}
};

}  // namespace pairrank
