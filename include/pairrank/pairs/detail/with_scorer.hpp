#pragma once
// Checks the data, picks the scorer that suits a similarity, and lends it to the caller.

#include <string_view>
#include <type_traits>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/pairs/detail/bit_scorer.hpp>
#include <pairrank/pairs/detail/input_rows.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/packed_scorer.hpp>
#include <pairrank/pairs/detail/user_scorers.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank::detail {

struct WithEmbed {
  int embed;
};
template <class S>
struct AlsoWithEmbed : S, WithEmbed {};

/// True for any member of that name, which is ambiguous in `AlsoWithEmbed`: an `embed` that cannot take the rows must
/// fail to compile, not be passed over.
template <class S, class T>
concept Embeds = requires(const S& similarity, const RowsRef<T>& rows) { similarity.embed(rows); } ||
                 (!std::is_final_v<S> && !requires { &AlsoWithEmbed<S>::embed; });

/// The rows that the kernels compare: the embeddings where the similarity has some, else the rows in place.
template <Real T, PackedSimilarity S>
decltype(auto) compared_rows(std::string_view function, std::string_view name, const RowsRef<T>& rows,
                             const S& similarity) {
  if constexpr (Embeds<S, T>) {
    check_finite<T>(function, name, rows);
    RowMatrix<typename std::remove_cvref_t<decltype(similarity.embed(rows))>::Scalar> embedded = similarity.embed(rows);
    if (embedded.rows() != rows.rows())
      reject(function, "the similarity embeds ", rows.rows(), " rows as ", embedded.rows(),
             cure("return one for each"));
    return embedded;
  } else {
    return rows;
  }
}

struct WithRowTerms {
  int row_terms;
};
template <class S>
struct AlsoWithRowTerms : S, WithRowTerms {};

/// As for `Embeds`, any member of that name counts.
template <class S, class T>
concept HasRowTerms = requires(const S& similarity, const RowsRef<T>& rows) { similarity.row_terms(rows); } ||
                      (!std::is_final_v<S> && !requires { &AlsoWithRowTerms<S>::row_terms; });

template <PackedSimilarity S>
PairForm form_of(std::string_view function, const S& similarity, Index depth) {
  PairForm form{similarity.comparison()};
  if constexpr (requires { similarity.negative_coordinates(); })
    if (form.comparison == Comparison::dot) form.negative_coordinates = similarity.negative_coordinates();
  if (form.negative_coordinates < 0 || form.negative_coordinates > depth)
    reject(function, "the similarity has ", form.negative_coordinates, " negative coordinates",
           cure("give it 0 to ", depth));
  return form;
}

/// One argument, made ready for the scorer of `S`.
template <class S, class X>
struct Prepared {
  Prepared(std::string_view function, std::string_view name, const X& sample, const S& /*similarity*/) : items(sample) {
    if constexpr (RealMatrix<X>) check_finite<typename X::Scalar>(function, name, items.storage());
  }
  SampleView<X> items;
};

template <class S, class X>
  requires(ScoresByTile<S, X> && !ScoresByKernel<S, X>)
struct Prepared<S, X> {
  Prepared(std::string_view function, std::string_view name, const X& sample, const S& /*similarity*/)
      : input(function, name, sample) {
    check_finite<typename X::Scalar>(function, name, input.rows);
  }
  InputRows<typename X::Scalar> input;
};

template <class S, class X>
  requires ScoresByKernel<S, X>
struct Prepared<S, X> {
  using T = PrecisionOf<X>;
  using Compared = decltype(compared_rows<T>({}, {}, std::declval<const RowsRef<T>&>(), std::declval<const S&>()));
  using Score = typename std::remove_cvref_t<Compared>::Scalar;

  Prepared(std::string_view function, std::string_view name, const X& sample, const S& similarity)
      : input(function, name, sample),
        compared(compared_rows<T>(function, name, input.rows, similarity)),
        packed(function, name, compared, similarity.comparison()) {
    // After the rows have passed their checks, so that the similarity's own code never meets a bad one.
    if constexpr (HasRowTerms<S, Score>)
      packed.set_terms({function, name, similarity.row_terms(RowsRef<Score>(compared)), compared.rows()});
  }

  InputRows<T> input;
  Compared compared;
  PackedRows<Score> packed;
};

template <class S, class X>
  requires ScoresByBits<S, X>
struct Prepared<S, X> {
  Prepared(std::string_view function, std::string_view name, const X& sample, const S& /*similarity*/)
      : input(function, name, sample), bits(function, name, input.rows) {}

  InputRows<CoordinateOf<X>> input;
  PackedBits bits;
};

template <bool OneSet, class S, class X, class Y>
auto lend_scorer(std::string_view function, const Prepared<S, X>& left, const Prepared<S, Y>& right,
                 const S& similarity, auto&& use) {
  if constexpr (ScoresByKernel<S, X>) {
    using Score = typename Prepared<S, X>::Score;
    const PackedScorer<Score> scorer(left.packed, right.packed, form_of(function, similarity, left.packed.depth()));
    return use(static_cast<const Scorer<Score>&>(scorer));
  } else if constexpr (ScoresByBits<S, X>) {
    const BitScorer scorer(left.bits, right.bits);
    return use(static_cast<const Scorer<float>&>(scorer));
  } else if constexpr (ScoresByTile<S, X>) {
    const TileScorer<S, typename X::Scalar> scorer(function, similarity, left.input.rows, right.input.rows);
    return use(static_cast<const Scorer<double>&>(scorer));
  } else {
    const CallableScorer<S, SampleView<X>, SampleView<Y>, OneSet> scorer(function, similarity, left.items, right.items);
    return use(static_cast<const Scorer<CallableScore<S, SampleView<X>>>&>(scorer));
  }
}

/// Returns `use(scorer)` for the pairs within `embeddings`, where `scorer` is a `Scorer<float>` or `Scorer<double>`.
template <Sample X, Similarity<X> S>
  requires(!ScoresAtRunTime<S, X>)
auto with_scorer(std::string_view function, const X& embeddings, const S& similarity, auto&& use) {
  const Prepared<S, X> prepared(function, "embeddings", embeddings, similarity);
  return lend_scorer<true>(function, prepared, prepared, similarity, use);
}

inline void check_same_columns(std::string_view function, Index probes, Index gallery) {
  if (probes != gallery)
    reject(function, option("probes"), " has ", probes, " columns but ", option("gallery"), " has ", gallery,
           cure("pass embeddings from one model"));
}

/// The same for probes (rows of the pair matrix) by gallery (its columns).
template <Sample X, SampleLike<X> Y, Similarity<X> S>
  requires(!ScoresAtRunTime<S, X>)
auto with_scorer(std::string_view function, const X& probes, const Y& gallery, const S& similarity, auto&& use) {
  if constexpr (DenseExpression<X> && DenseExpression<Y>) {
    if (!X::IsVectorAtCompileTime) check_same_columns(function, probes.cols(), gallery.cols());
  } else if constexpr (ScoresByKernel<S, X> || ScoresByBits<S, X>) {
    if (item_count(probes) > 0 && item_count(gallery) > 0)
      check_same_columns(function, first_row_length(probes), first_row_length(gallery));
  }
  return lend_scorer<false>(function, Prepared<S, X>(function, "probes", probes, similarity),
                            Prepared<S, Y>(function, "gallery", gallery, similarity), similarity, use);
}

/// A similarity that was chosen at run time comes back to the two above with the one that it holds. The constraints
/// exclude each other, since Clang runs out of memory when it must rank two overloads by them.
template <Sample X, Similarity<X> S>
  requires ScoresAtRunTime<S, X>
auto with_scorer(std::string_view function, const X& embeddings, const S& similarity, auto&& use) {
  const InputRows<PrecisionOf<X>> input(function, "embeddings", embeddings);
  return lend_erased(similarity, function, input.rows, decltype(&input.rows){}, use);
}

template <Sample X, SampleLike<X> Y, Similarity<X> S>
  requires ScoresAtRunTime<S, X>
auto with_scorer(std::string_view function, const X& probes, const Y& gallery, const S& similarity, auto&& use) {
  const InputRows<PrecisionOf<X>> left(function, "probes", probes);
  const InputRows<PrecisionOf<X>> right(function, "gallery", gallery);
  return lend_erased(similarity, function, left.rows, &right.rows, use);
}

}  // namespace pairrank::detail
