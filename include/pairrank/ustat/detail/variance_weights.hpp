#pragma once
// The variance of each estimator is linear in the Hoeffding components, so it is kept as their weights.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/ustat/components.hpp>

namespace pairrank::detail {

using Shapes = std::vector<SampleShape>;

/// A weight for each sample's `single`, then one for `interaction`.
using VarianceWeights = Eigen::ArrayXd;

inline double weigh(const VarianceWeights& weights, const HoeffdingComponents& components) {
  double variance = weights[weights.size() - 1] * components.interaction;
  for (Index sample = 0; sample < weights.size() - 1; ++sample) variance += weights[sample] * components.single[sample];
  return variance;
}

inline void check_shapes(std::string_view function, const Shapes& shapes) {
  for (Index sample = 0; const auto [rows, degree] : shapes) {
    if (rows < degree)
      reject(function, shapes.size() == 1 ? "the sample" : concatenate("sample ", sample, " (counting from 0)"),
             " has ", rows, rows == 1 ? " row" : " rows", " but the kernel takes ", degree, " from it",
             cure("pass at least ", degree));
    ++sample;
  }
}

/// The shapes of samples of `rows` rows, for components that a user has given.
inline Shapes checked_shapes(std::string_view function, const HoeffdingComponents& components,
                             std::span<const Index> rows) {
  if (rows.empty() || components.degrees.size() != rows.size() || components.single.size() != rows.size())
    reject(function, option("rows"), ", ", option("degrees"), " and ", option("single"), " have ", rows.size(), ", ",
           components.degrees.size(), " and ", components.single.size(), " entries",
           cure("pass one of each for each sample"));
  const auto check_component = [&](double component) {
    if (!std::isfinite(component) || component < 0)
      reject(function, "a component is ", component, cure("pass finite variances of 0 or more"));
  };
  check_component(components.interaction);
  Shapes shapes;
  for (Index sample = 0; sample < std::ssize(rows); ++sample) {
    check_component(components.single[sample]);
    check_at_least(function, "degrees", components.degrees[sample], 1);
    shapes.push_back({rows[sample], components.degrees[sample]});
  }
  check_shapes(function, shapes);
  return shapes;
}

inline void check_draws(std::string_view function, const Shapes& shapes, std::int64_t tuples, Replacement replacement) {
  check_at_least(function, "tuples", tuples, 1);
  if (replacement == Replacement::without && double(tuples) > count_tuples(shapes))
    reject(function, option("tuples"), " is ", tuples, " but there are only ", std::int64_t(count_tuples(shapes)),
           cure("draw fewer"), cure("with replacement"));
}

/// Of h on one tuple.
inline VarianceWeights tuple_weights(const Shapes& shapes) {
  VarianceWeights weights = VarianceWeights::Ones(std::ssize(shapes) + 1);
  for (Index sample = 0; sample < std::ssize(shapes); ++sample) weights[sample] = shapes[sample].degree;
  return weights;
}

/// Of the complete statistic. A term of the decomposition weighs the chance that a random tuple holds its rows.
/// `interaction` gets the greatest such chance: exact for two arguments, and an upper bound for more.
/// With `resampled_from`, the samples of degree 1 were drawn with replacement from samples of those shapes.
inline VarianceWeights complete_weights(const Shapes& shapes, const Shapes* resampled_from = nullptr) {
  VarianceWeights weights(std::ssize(shapes) + 1);
  double likeliest_row = 0;
  double likeliest_two = 0;
  for (Index sample = 0; sample < std::ssize(shapes); ++sample) {
    const auto [rows, degree] = shapes[sample];
    double chance = degree / double(rows);
    if (resampled_from != nullptr && degree == 1) chance += (1 - chance) / double((*resampled_from)[sample].rows);
    weights[sample] = degree * chance;
    likeliest_two = std::max(likeliest_two, chance * likeliest_row);
    if (degree > 1) likeliest_two = std::max(likeliest_two, chance * (degree - 1) / double(rows - 1));
    likeliest_row = std::max(likeliest_row, chance);
  }
  weights[std::ssize(shapes)] = likeliest_two;
  return weights;
}

/// Of the mean of `draws` random tuples, from those of the mean of all.
inline VarianceWeights sampled_weights(const VarianceWeights& complete, const Shapes& shapes, std::int64_t draws,
                                       Replacement replacement) {
  double noise = 1 / double(draws);
  if (replacement == Replacement::without) {
    const double all = count_tuples(shapes);
    noise *= double(draws) >= all ? 0 : 1 - double(draws - 1) / (all - 1);
  }
  return complete + noise * (tuple_weights(shapes) - complete);
}

/// The variance of a distributed estimate, given the sizes of the workers' shares. Rounds are independent given the
/// data, and each has the complete statistic as its mean, so each adds its own excess to that statistic's variance.
class RoundVariance {
 public:
  RoundVariance(Shapes whole, PartitionScheme scheme, std::optional<std::int64_t> draws)
      : whole_(std::move(whole)),
        resampled_(scheme == PartitionScheme::prop_swr),
        draws_(draws),
        complete_(complete_weights(whole_)),
        excess_(VarianceWeights::Zero(complete_.size())) {}

  /// A worker's estimate weighs its share of all tuples; so one with no tuple counts for nothing.
  [[nodiscard]] double weight_of(const Shapes& held) const {
    double weight = 1;
    for (Index sample = 0; sample < std::ssize(held); ++sample)
      for (int taken = 0; taken < held[sample].degree; ++taken)
        weight *= double(std::max<Index>(held[sample].rows - taken, 0)) / double(whole_[sample].rows - taken);
    return weight;
  }

  void add_round(std::span<const Shapes> workers) {
    double round_weight = 0;
    double squared_weights = 0;
    for (const Shapes& held : workers) {
      const double weight = weight_of(held);
      if (weight == 0) continue;
      VarianceWeights own = complete_weights(held, resampled_ ? &whole_ : nullptr);
      if (draws_) own = sampled_weights(own, held, *draws_, Replacement::with);
      excess_ += weight * weight * own;
      round_weight += weight;
      squared_weights += weight * weight;
    }
    // Disjoint workers are independent; resampled ones are so only given the data.
    excess_ -= (resampled_ ? squared_weights : round_weight * round_weight) * complete_;
    weight_ += round_weight;
  }

  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] const VarianceWeights& complete() const { return complete_; }
  [[nodiscard]] VarianceWeights excess() const { return excess_ / (weight_ * weight_); }

 private:
  Shapes whole_;
  bool resampled_;
  std::optional<std::int64_t> draws_;
  VarianceWeights complete_;
  VarianceWeights excess_;
  double weight_ = 0;
};

}  // namespace pairrank::detail
