#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/keyed_permutation.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/treerank/detail/row_scoring.hpp>
#include <pairrank/treerank/options.hpp>
#include <pairrank/treerank/similarity.hpp>

namespace pairrank::detail {

inline constexpr Index kMaxTreeExamples = Index(1) << 30;

/// An example as one tree sees it, with a weight above 0.
struct TreeDraw {
  std::uint32_t example;
  bool positive;
  double weight;
};

inline ClassMasses masses_of(std::span<const TreeDraw> draws) {
  ClassMasses masses;
  for (const TreeDraw& draw : draws) {
    masses.positive += draw.weight * double(draw.positive);
    masses.negative += draw.weight * double(!draw.positive);
  }
  return masses;
}

inline bool has_both_classes(ClassMasses masses) { return masses.positive > 0 && masses.negative > 0; }

/// What trees are grown on. An item is kept as a row paired with itself and is its own identity, so that resampling
/// and folds treat items and pairs alike. Features are made on demand.
struct TreeExamples {
  RowMatrix<float> rows{};
  std::vector<int> identities{};
  std::optional<PairMap> map{};  ///< None for items.
  Index features = 0;
  std::vector<RowPair> pairs{};
  std::vector<TreeDraw> draws{};  ///< One for each of `pairs`.

  [[nodiscard]] RowMatrix<float> features_of(std::span<const Index> examples) const {
    if (!map) {
      RowMatrix<float> block(std::ssize(examples), features);
      for (Index i = 0; i < block.rows(); ++i) std::copy_n(&rows(pairs[examples[i]].first, 0), features, &block(i, 0));
      return block;
    }
    std::vector<RowPair> listed(examples.size());
    std::ranges::transform(examples, listed.begin(), [&](Index example) { return pairs[example]; });
    RowMatrix<float> block = map->features(rows, rows, listed);
    if (block.cols() != features)
      reject("PairMap", "the map gave ", features, " features, then ", block.cols(), cure("keep to one length"));
    return block;
  }

  [[nodiscard]] RowMatrix<float> features_of(std::span<const TreeDraw> drawn) const {
    std::vector<Index> examples(drawn.size());
    std::ranges::transform(drawn, examples.begin(), &TreeDraw::example);
    return features_of(examples);
  }

  [[nodiscard]] Index positives() const { return std::ranges::count(draws, true, &TreeDraw::positive); }
  [[nodiscard]] Index negatives() const { return std::ssize(draws) - positives(); }

  void add(RowPair pair, bool positive, double weight) {
    if (weight < std::numeric_limits<double>::min()) return;
    draws.push_back({std::uint32_t(pairs.size()), positive, weight});
    pairs.push_back(pair);
  }
};

/// A weight for each row, scaled so that the largest is at most 1 and no sum or product overflows.
inline std::vector<double> tree_row_weights(std::string_view function, std::span<const double> weights, Index rows) {
  std::vector<double> scaled(rows, 1.0);
  if (weights.empty()) return scaled;
  check_length(function, "weights", std::ssize(weights), "rows", rows);
  check_weights(function, "weights", weights);
  int exponent = 0;
  std::frexp(std::ranges::max(weights), &exponent);
  std::ranges::transform(weights, scaled.begin(), [&](double weight) { return std::ldexp(weight, -exponent); });
  return scaled;
}

inline void check_example_count(std::string_view function, std::string_view name, Index count) {
  if (count > kMaxTreeExamples)
    reject(function, option(name), " comes to ", count, " examples", cure("trees take at most ", kMaxTreeExamples));
}

inline TreeExamples item_examples(std::string_view function, RowMatrix<float> rows, const std::vector<bool>& positive,
                                  std::span<const double> weights) {
  const Index count = rows.rows();
  check_length(function, "labels", std::ssize(positive), "rows", count);
  check_feature_count(function, "the number of columns", rows.cols());
  check_example_count(function, "rows", count);
  const std::vector<double> scaled = tree_row_weights(function, weights, count);
  TreeExamples examples{.rows = std::move(rows), .identities = std::vector<int>(count)};
  examples.features = examples.rows.cols();
  std::iota(examples.identities.begin(), examples.identities.end(), 0);
  for (Index row = 0; row < count; ++row) examples.add({row, row}, positive[row], scaled[row]);
  if (examples.positives() == 0 || examples.negatives() == 0)
    reject(function, "there is no ", examples.positives() == 0 ? "positive" : "negative", " row with a weight above 0",
           cure("pass both classes, and check ", option("positive")));
  return examples;
}

/// Every pair if there are at most `limit`. Otherwise `limit` distinct pairs, uniform within each kind: half of each,
/// unless one kind has fewer than that. Rows of weight 0 are left out first, so that they use none of the limit.
inline std::vector<RowPair> training_pairs(std::span<const int> identities, std::span<const double> weights,
                                           Index limit, std::uint64_t seed) {
  std::vector<Index> kept = all_rows(std::ssize(identities));
  std::erase_if(kept, [&](Index row) { return weights[row] == 0; });
  const std::vector<int> kept_identities = values_at<int>(identities, kept);
  const GenuinePairSampler genuine(kept_identities);
  const ImpostorPairSampler impostor(kept_identities);
  const Index genuine_count = std::min<Index>(genuine.size(), std::max<Index>(limit / 2, limit - impostor.size()));
  const Index impostor_count = std::min<Index>(impostor.size(), limit - genuine_count);
  std::vector<RowPair> pairs;
  pairs.reserve(genuine_count + impostor_count);
  const auto take = [&](const auto& sampler, Index count, std::uint64_t kind) {
    if (count == 0) return;
    const KeyedPermutation shuffled(sampler.size(), RandomStream(seed, 0x70616972, kind));
    for (Index i = 0; i < count; ++i) pairs.push_back(sampler[count == sampler.size() ? i : Index(shuffled[i])]);
  };
  take(genuine, genuine_count, 0);
  take(impostor, impostor_count, 1);
  for (RowPair& pair : pairs) pair = {kept[pair.first], kept[pair.second]};
  return pairs;
}

/// `options` is a `TreeOptions` or a `ForestOptions`.
TreeExamples pair_examples(std::string_view function, RowMatrix<float> rows, std::vector<int> identities,
                           const PairMap& map, const auto& options) {
  const Index count = rows.rows();
  check_length(function, "identities", std::ssize(identities), "rows", count);
  check_feature_count(function, "the number of columns", rows.cols());
  check_at_least(function, "max_pairs", options.max_pairs, 2);
  check_example_count(function, "max_pairs", options.max_pairs);
  check_example_count(function, "pairs", std::ssize(options.pairs));
  const std::vector<double> weights = tree_row_weights(function, options.weights, count);
  const WeightsOf drawn = checked_weights_of(function, options.weights_of, identities, options.weights);
  std::vector<RowPair> chosen;
  if (options.pairs.empty()) chosen = training_pairs(identities, weights, options.max_pairs, options.seed);
  const std::vector<RowPair>& pairs = options.pairs.empty() ? chosen : options.pairs;
  TreeExamples examples{.rows = std::move(rows), .identities = std::move(identities), .map = map};
  examples.pairs.reserve(pairs.size());
  examples.draws.reserve(pairs.size());
  for (const auto [first, second] : pairs) {
    if (first < 0 || first >= count || second < 0 || second >= count || first == second)
      reject(function, option("pairs"), " holds (", first, ", ", second, ")",
             cure("pass two different rows below ", count));
    const bool is_genuine = examples.identities[first] == examples.identities[second];
    examples.add({first, second}, is_genuine,
                 weights[first] * (is_genuine ? mate_weight(drawn, weights[second]) : weights[second]));
  }
  if (examples.positives() == 0)
    reject(function, "there is no genuine pair with a weight above 0", cure("pass an identity with two rows"));
  if (examples.negatives() == 0)
    reject(function, "there is no impostor pair with a weight above 0", cure("pass at least two identities"));
  examples.features = map.features(examples.rows, examples.rows, std::span(examples.pairs).first(1)).cols();
  check_feature_count(function, "the map's number of features", examples.features);
  return examples;
}

template <RealMatrix Rows>
RowMatrix<float> training_input(std::string_view function, const Rows& rows) {
  return tree_input<typename Rows::Scalar>(function, rows.matrix());
}

template <RealMatrix Rows, LabelRange Labels>
TreeExamples labelled_examples(std::string_view function, const Rows& rows, const Labels& labels,
                               const LabelOf<Labels>& positive, std::span<const double> weights) {
  std::vector<bool> matches;
  matches.reserve(std::size(labels));
  for (const auto& label : labels) matches.push_back(LabelOf<Labels>(label) == positive);
  return item_examples(function, training_input(function, rows), matches, weights);
}

/// A fit on the features of pairs, as a fit of the similarity of their rows.
template <TreeRanker Ranker>
TreeFit<MappedSimilarity<Ranker>> as_similarity_fit(const TreeExamples& examples, TreeFit<Ranker> fit) {
  return {{examples.rows.cols(), *examples.map, std::move(fit.model)},
          fit.status,
          std::move(fit.history),
          fit.positives,
          fit.negatives};
}

}  // namespace pairrank::detail
