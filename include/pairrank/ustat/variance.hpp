#pragma once
// Closed forms of each estimator's variance, for samples of `rows` rows. They are exact for kernels of two arguments;
// for more, `interaction` is taken at its worst, so they are upper bounds.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/workers.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank {

/// The parameters of a distributed estimator.
struct DistributedDesign {
  int workers = 1;                       ///< N.
  std::int64_t rounds = 1;               ///< T, the number of partitions.
  std::optional<std::int64_t> tuples{};  ///< B, drawn by each worker in each round; none for all its tuples.
  PartitionScheme scheme = PartitionScheme::prop_swor;
};

namespace detail {

inline void check_design(std::string_view function, const DistributedDesign& design) {
  check_at_least(function, "workers", design.workers, 1);
  check_at_least(function, "rounds", design.rounds, 1);
  if (design.tuples) check_at_least(function, "tuples", *design.tuples, 1);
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
        excess_(complete_.size()) {}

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
      add_excess(weight * weight, own);
      round_weight += weight;
      squared_weights += weight * weight;
    }
    // Disjoint workers are independent; resampled ones are so only given the data.
    add_excess(resampled_ ? -squared_weights : -round_weight * round_weight, complete_);
    weight_ += round_weight;
  }

  [[nodiscard]] double weight() const { return weight_; }

  /// If the rounds so far are made `repeats` times over.
  [[nodiscard]] VarianceWeights total(double repeats = 1) const {
    VarianceWeights weights = complete_;
    for (Index k = 0; k < std::ssize(weights); ++k) weights[k] += excess_[k] / (weight_ * weight_) / repeats;
    return weights;
  }

 private:
  void add_excess(double factor, const VarianceWeights& weights) {
    for (Index k = 0; k < std::ssize(weights); ++k) excess_[k] += factor * weights[k];
  }

  Shapes whole_;
  bool resampled_;
  std::optional<std::int64_t> draws_;
  VarianceWeights complete_;
  VarianceWeights excess_;
  double weight_ = 0;
};

/// The share that `worker` holds, on average where that is random.
inline Shapes typical_share(Shapes shapes, const DistributedDesign& design, int worker) {
  for (auto& [rows, degree] : shapes) {
    const auto whole = double(rows);
    rows = even_share(rows, design.workers, worker).size();
    if (design.scheme == PartitionScheme::prop_swr && degree > 1)  // repeats are dropped
      rows = std::llround(-whole * std::expm1(double(rows) * std::log1p(-1 / whole)));
  }
  return shapes;
}

inline double distributed_variance(std::string_view function, const HoeffdingComponents& components,
                                   const Shapes& shapes, const DistributedDesign& design) {
  check_design(function, design);
  std::vector<Shapes> shares;
  shares.reserve(design.workers);
  for (int worker = 0; worker < design.workers; ++worker) shares.push_back(typical_share(shapes, design, worker));
  RoundVariance round(shapes, design.scheme, design.tuples);
  round.add_round(shares);
  if (round.weight() == 0)
    reject(function, "none of the ", design.workers, " workers holds a whole tuple", cure("use fewer workers"));
  return weigh(round.total(double(design.rounds)), components);
}

}  // namespace detail

/// Var(U_n) (thesis Corollary 4.7 and section 6.3.3).
[[nodiscard]] inline double complete_variance(const HoeffdingComponents& components, const std::vector<Index>& rows) {
  return detail::weigh(detail::complete_weights(detail::checked_shapes("complete_variance", components, rows)),
                       components);
}

/// Var(U_B), B being `tuples` (Theorem 4.11, and its counterpart without replacement).
[[nodiscard]] inline double incomplete_variance(const HoeffdingComponents& components, const std::vector<Index>& rows,
                                                std::int64_t tuples, Replacement replacement = Replacement::with) {
  const detail::Shapes shapes = detail::checked_shapes("incomplete_variance", components, rows);
  detail::check_draws("incomplete_variance", shapes, tuples, replacement);
  return detail::weigh(detail::sampled_weights(detail::complete_weights(shapes), shapes, tuples, replacement),
                       components);
}

/// The variance of `distributed_u_statistic` (Theorems 6.5, 6.6, 6.8 and 6.9, for uneven shares too).
/// Shares of random size (`swor`, and `prop_swr` above degree 1) are taken at their mean, which is slightly optimistic.
[[nodiscard]] inline double distributed_variance(const HoeffdingComponents& components, const std::vector<Index>& rows,
                                                 const DistributedDesign& design) {
  return detail::distributed_variance("distributed_variance", components,
                                      detail::checked_shapes("distributed_variance", components, rows), design);
}

}  // namespace pairrank
