#pragma once
// A similarity whose type is forgotten. Its scorers are compiled where it is made, and not where it is used.

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank {
namespace detail {

/// What to do with a scorer. The similarity, and not the rows, decides which of the two is called.
struct ScorerUse {
  std::function<void(const Scorer<float>&)> in_float;
  std::function<void(const Scorer<double>&)> in_double;

  void operator()(const Scorer<float>& scorer) const { in_float(scorer); }
  void operator()(const Scorer<double>& scorer) const { in_double(scorer); }
};

class ErasedSimilarity {
 public:
  template <class S>
  ErasedSimilarity(std::in_place_t /*tag*/, S similarity)
      : held_(std::make_shared<const S>(std::move(similarity))),
        lend_float_(&lend_as<S, float>),
        lend_double_(&lend_as<S, double>) {}

  /// Returns `use(scorer)` for the pairs within `rows` or, if there is a `gallery`, for `rows` by it.
  template <Real T, class Use>
  friend auto lend_erased(const ErasedSimilarity& similarity, std::string_view function, const RowsRef<T>& rows,
                          const RowsRef<T>* gallery, Use&& use) {
    using Result = decltype(use(std::declval<const Scorer<double>&>()));
    if constexpr (std::is_void_v<Result>) {
      similarity.lend(function, rows, gallery, {std::ref(use), std::ref(use)});
    } else {
      std::optional<Result> result;
      const auto keep = [&](const auto& scorer) { result.emplace(use(scorer)); };
      similarity.lend(function, rows, gallery, {keep, keep});
      return std::move(result).value();
    }
  }

 private:
  template <Real T>
  using Lend = void (*)(const void*, std::string_view, const RowsRef<T>&, const RowsRef<T>*, const ScorerUse&);

  template <class S, Real T>
  static void lend_as(const void* held, std::string_view function, const RowsRef<T>& rows, const RowsRef<T>* gallery,
                      const ScorerUse& use) {
    const S& similarity = *static_cast<const S*>(held);
    if (gallery == nullptr) {
      with_scorer(function, rows, similarity, use);
    } else {
      with_scorer(function, rows, *gallery, similarity, use);
    }
  }

  template <Real T>
  void lend(std::string_view function, const RowsRef<T>& rows, const RowsRef<T>* gallery, const ScorerUse& use) const {
    if constexpr (std::is_same_v<T, float>) {
      lend_float_(held_.get(), function, rows, gallery, use);
    } else {
      lend_double_(held_.get(), function, rows, gallery, use);
    }
  }

  std::shared_ptr<const void> held_;
  Lend<float> lend_float_;
  Lend<double> lend_double_;
};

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
