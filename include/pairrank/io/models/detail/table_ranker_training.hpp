#pragma once
// Trains a `TableRanker` on some rows of a table: on a matrix of their features, or without one if it would be sparse.

#include <concepts>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/io/detail/coded_table.hpp>
#include <pairrank/io/models/table_classifier_fit.hpp>
#include <pairrank/learn/detail/sparse_learning.hpp>

namespace pairrank::detail {

template <class Learner>
auto train_sparse_duels(std::string_view function, const SparseRows& rows, const Duels& duels, const Learner& learner,
                        const ClassifierOptions& options) {
  check_duels_fit<float>(function, duels.classes, rows.cols(), learner, options);
  ThreadTeam team(function, options.threads);
  const auto train = [&](Index position, int /*thread*/, std::uint64_t seed) {
    const DuelRows own = duels.rows_of(DuelCursor(position));
    return train_learner(learner, SparseSample{rows.subset(own.rows), own.positive, own.weights, seed});
  };
  return train_each<ClassifierOf<Learner, float>>(duel_count(duels.classes), team, options, train);
}

/// The rows of `duels` are positions in `rows`.
inline Fit<TableRanker> train_table_duels(const CodedTable& coded, std::span<const Index> rows,
                                          const std::vector<std::string>& classes, const Duels& duels,
                                          const TableClassifierOptions& options) {
  constexpr std::string_view kName = "fit_ovo";
  const auto with = [&]<class Learner>(const Learner& learner) {
    auto all = coded.is_sparse(std::ssize(rows))
                   ? train_sparse_duels(kName, coded.sparse(rows), duels, learner, options.classifier)
                   : train_duels<float>(kName, coded.dense(rows), duels, learner, options.classifier);
    using Ranker = OvoRanker<std::string, ClassifierOf<Learner, float>>;
    return Fit<TableRanker>{Ranker(classes, coded.width(), std::move(all.model)), all.status};
  };
  return std::visit(with, options.learner);
}

/// The rows of `sample` are positions in `rows`.
inline Fit<TableRanker> train_table_softmax(const CodedTable& coded, std::span<const Index> rows,
                                            const std::vector<std::string>& classes, const WeightedClasses& sample,
                                            const TableClassifierOptions& options) {
  const std::vector<Index> counted = take_entries(rows, sample.rows);
  const auto with = [&]<class Learner>(const Learner& learner) -> Fit<TableRanker> {
    if constexpr (std::same_as<Learner, SvmLearner>) {
      reject("fit_softmax", "an SVM has no softmax form", cure("fit duels"), cure("choose another learner"));
    } else {
      check_logits_fit<float, Learner>(sample, coded.width(), options.classifier);
      auto fit = coded.is_sparse(std::ssize(counted))
                     ? fit_logits<float>(coded.sparse(counted), sample, learner, options.classifier)
                     : fit_logits<float>(RowsRef<float>(coded.dense(counted)), sample, learner, options.classifier);
      return {SoftmaxClassifier<std::string, float>(classes, std::move(fit.model)), fit.status};
    }
  };
  return std::visit(with, options.learner);
}

}  // namespace pairrank::detail
