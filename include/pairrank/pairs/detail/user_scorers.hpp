#pragma once
// Scorers for similarities that bring their own code.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/scorer.hpp>
#include <pairrank/pairs/row_pair.hpp>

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
      : function_(function), similarity_(similarity), left_(left), right_(right) {}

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

}  // namespace pairrank::detail
