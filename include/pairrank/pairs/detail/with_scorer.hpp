#pragma once
// Checks the data, picks the scorer that suits a similarity, and lends it to the caller.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/pairs/detail/bit_scorer.hpp>
#include <pairrank/pairs/detail/callables.hpp>
#include <pairrank/pairs/detail/packed_rows.hpp>
#include <pairrank/pairs/detail/packed_scorer.hpp>
#include <pairrank/pairs/number_rows.hpp>
#include <pairrank/pairs/similarity.hpp>

namespace pairrank::detail {

[[noreturn]] inline void reject_nan_score(std::string_view function, RowPair pair) {
  reject(function, "the similarity is NaN for rows ", pair.first, " and ", pair.second, " (counting from 0)",
         cure("repair those rows or the similarity"));
}

template <Real Score>
void check_tile(std::string_view function, const Tile<Score>& tile) {
  tile.for_each_run([&](Index row, Index column, std::span<const Score> scores) {
    const auto nan = std::ranges::find_if(scores, [](Score score) { return std::isnan(score); });
    if (nan != scores.end())
      reject_nan_score(function, {tile.set->row_ids[row], tile.set->column_ids[column + (nan - scores.begin())]});
  });
}

/// Scores stay `float` when the callable returns that.
template <class S, class View>
using CallableScore = std::conditional_t<
    std::same_as<std::invoke_result_t<const S&, decltype(std::declval<View>()[0]), decltype(std::declval<View>()[0])>,
                 float>,
    float, double>;

template <class S, class Left, class Right, bool OneSet, Real Score = CallableScore<S, Left>>
class CallableScorer final : public Scorer<Score> {
 public:
  CallableScorer(std::string_view function, const S& similarity, const Left& left, const Right& right)
      : function_(function), similarity_(similarity), left_(left), right_(right) {
    using Item = std::remove_cvref_t<decltype(left[0])>;
    check_row_parameters<S, Item, Item>();
  }

  [[nodiscard]] TileShape shape() const override { return {{.rows = 256, .columns = 128}, 16}; }

  [[nodiscard]] typename Scorer<Score>::Filler make_filler() const override {
    return [this](const Tile<Score>& tile) {
      tile.for_each_run([&](Index row, Index column, std::span<Score> scores) {
        score_run(tile.set->row_ids[row], &tile.set->column_ids[column], scores);
      });
      check_tile(function_, tile);
    };
  }

  void score_listed(std::span<const RowPair> pairs, double* scores) const override {
    for (const RowPair pair : pairs) {
      Score score = 0;
      score_run(pair.first, &pair.second, {&score, 1});
      if (std::isnan(score)) reject_nan_score(function_, pair);
      *scores++ = score;
    }
  }

 private:
  // The only place where the callable is inlined: a second copy could be contracted into other FMAs.
  [[gnu::noinline]] void score_run(Index row, const Index* columns, std::span<Score> scores) const {
    for (Index j = 0; j < std::ssize(scores); ++j) {
      const Index first = OneSet ? std::min(row, columns[j]) : row;
      const Index second = OneSet ? std::max(row, columns[j]) : columns[j];
      scores[j] = returned_score<Score>(function_, "similarity", similarity_(left_[first], right_[second]));
    }
  }

  std::string_view function_;
  const S& similarity_;
  const Left& left_;
  const Right& right_;
};

template <class S, Real T>
class TileScorer final : public Scorer<double> {
 public:
  TileScorer(std::string_view function, const S& similarity, const RowsRef<T>& left, const RowsRef<T>& right)
      : function_(function), similarity_(similarity), left_(left), right_(right) {}

  [[nodiscard]] TileShape shape() const override { return {{.rows = 384, .columns = 256}, 48}; }

  [[nodiscard]] Filler make_filler() const override {
    return [this, rows = RowMatrix<T>(), columns = RowMatrix<T>()](const Tile<double>& tile) mutable {
      const Span needed = tile.needed_columns();
      if (needed.empty()) return;
      gather(left_, tile.set->row_ids, tile.rows, rows);
      gather(right_, tile.set->column_ids, needed, columns);
      score(rows.topRows(tile.rows.size()), columns.topRows(needed.size()), tile.at(tile.rows.begin, needed.begin),
            tile.stride);
      check_tile(function_, tile);
    };
  }

  void score_listed(std::span<const RowPair> pairs, double* scores) const override {
    const std::span<double> out(scores, pairs.size());
    if constexpr (requires { similarity_.score_pairs(left_, right_, pairs, out); }) {
      similarity_.score_pairs(left_, right_, pairs, out);
    } else {
      for (const RowPair pair : pairs)
        score(left_.middleRows(pair.first, 1), right_.middleRows(pair.second, 1), scores++, 1);
    }
    for (Index i = 0; i < std::ssize(pairs); ++i)
      if (std::isnan(out[i])) reject_nan_score(function_, pairs[i]);
  }

 private:
  static void gather(const RowsRef<T>& from, std::span<const Index> ids, Span positions, RowMatrix<T>& to) {
    if (to.rows() < positions.size()) to.resize(positions.size(), from.cols());
    for (Index i = 0; i < positions.size(); ++i) to.row(i) = from.row(ids[positions.begin + i]);
  }

  void score(const RowsRef<T>& rows, const RowsRef<T>& columns, double* scores, Index stride) const {
    Eigen::Map<RowMatrix<double>, 0, Eigen::OuterStride<>> out(scores, rows.rows(), columns.rows(),
                                                               Eigen::OuterStride<>(stride));
    similarity_.score_tile(rows, columns, Eigen::Ref<RowMatrix<double>>(out));
  }

  std::string_view function_;
  const S& similarity_;
  const RowsRef<T>& left_;
  const RowsRef<T>& right_;
};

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
  Prepared(std::string_view function, std::string_view name, const X& sample, [[maybe_unused]] const S& similarity)
      : input(function, name, sample) {
    check_finite<typename X::Scalar>(function, name, input.rows);
    // Once for all the rows, since those of one tile may be of one unusual person.
    if constexpr (requires { similarity.check_scale(input.rows); }) similarity.check_scale(input.rows);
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
