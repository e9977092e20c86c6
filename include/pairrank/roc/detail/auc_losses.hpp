#pragma once
// Each identity's part in 1 - AUC: the impostors above its genuine pairs, and the genuine pairs under its impostors.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/detail/beta.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/detail/genuine_bins.hpp>
#include <pairrank/roc/detail/identity_rates.hpp>
#include <pairrank/roc/detail/jackknife.hpp>
#include <pairrank/roc/detail/population.hpp>
#include <pairrank/roc/evaluation.hpp>

namespace pairrank::detail {

/// Limits on the logit scale, since a few hard identities carry the loss and skew it.
inline Influence auc_influence(const Jackknife& genuine, const Jackknife& impostor, double confidence) {
  const double loss = genuine.rate();
  if (!genuine.has_limits() || !impostor.has_limits() || loss <= 0 || loss >= 1) return {};
  std::vector<double> residuals = genuine.residuals();
  for (Index i = 0; i < std::ssize(residuals); ++i) residuals[i] += impostor.residuals()[i];
  const auto [variance, degrees_of_freedom] = ResidualVariance::of(residuals);
  if (!degrees_of_freedom) return {};
  const double centre = std::log((1 - loss) / loss);
  const double margin =
      student_quantile((1 + confidence) / 2, *degrees_of_freedom) * std::sqrt(variance) / (loss * (1 - loss));
  return {Interval{inverse_logit(centre - margin), inverse_logit(centre + margin)}, std::move(residuals)};
}

class AucLosses {
 public:
  /// `curve` is whole, with under 2^31 genuine pairs.
  AucLosses(const Population& people, const RocCurve& curve, int threads)
      : people_(people), data_(data_of(curve)), halves_below_(1), sums_(threads) {
    std::uint32_t below = 0;
    for_each_tie(data_.genuine, [&](double, Index count) {
      halves_below_.push_back(2 * below + std::uint32_t(count));
      below += std::uint32_t(count);
      halves_below_.push_back(2 * below);
    });
  }

  /// Impostor pairs, by their `GenuineBins`. Those under every genuine score cost nothing, and may be left out.
  void add(Index row, Index first_column, std::span<const std::uint32_t> bins, int thread) {
    std::vector<std::uint64_t>& sums = sums_[thread];
    sums.resize(people_.cohort.size());
    const std::uint32_t* halves = halves_below_.data();
    std::uint64_t* columns = &sums[first_column];
    std::uint64_t row_sum = 0;
#pragma GCC unroll 4
    for (std::size_t place = 0; place < bins.size(); ++place) {
      const std::uint64_t loss = halves[bins[place]];
      row_sum += loss;
      columns[place] += loss;
    }
    sums[row] += row_sum;
  }

  /// `genuine` is from `all_scores`.
  template <Real Score>
  [[nodiscard]] Influence finish(const GenuineBins<Score>& bins, const std::vector<Score>& genuine,
                                 double confidence) const {
    const std::vector<double> above = impostor_shares_above();
    std::vector<double> losses(people_.identities.size());
    people_.for_each_genuine_run(genuine, [&](Index position, std::span<const Score> run) {
      bins.for_each_stretch(run, [&](Index, std::span<const std::uint32_t> found) {
        for (const std::uint32_t bin : found) losses[people_.cohort.identities[position]] += above[bin / 2];
      });
    });
    return auc_influence(Jackknife(pooled_genuine(people_, std::move(losses))),
                         Jackknife(pooled_impostor(people_, impostor_losses())), confidence);
  }

 private:
  /// For each distinct genuine score from the lowest up, a tie counting one half.
  [[nodiscard]] std::vector<double> impostor_shares_above() const {
    std::vector<double> shares(halves_below_.size() / 2);
    auto edge = shares.rbegin();
    for_each_segment(data_, [&](const Vertex& before, const Vertex& after) {
      if (after.genuine > before.genuine) *edge++ = (before.impostor + after.impostor) / 2 / data_.impostor.total();
      return true;
    });
    return shares;
  }

  [[nodiscard]] std::vector<double> impostor_losses() const {
    std::vector<double> losses(people_.identities.size());
    for (Index position = 0; position < people_.cohort.size(); ++position) {
      std::uint64_t halves = 0;
      for (const std::vector<std::uint64_t>& sums : sums_) halves += sums.empty() ? 0 : sums[position];
      losses[people_.cohort.identities[position]] += double(halves) / (2 * data_.genuine.total());
    }
    return losses;
  }

  const Population& people_;
  const CurveData& data_;
  std::vector<std::uint32_t> halves_below_;  ///< For each bin, twice the genuine scores under it, plus those in it.
  std::vector<std::vector<std::uint64_t>> sums_;  ///< Of those, for each thread and position.
};

}  // namespace pairrank::detail
