#pragma once
// Intervals for the figures of a 1:N search. They take the probes' identities as the independent units, and describe
// new people searched in a gallery like this one, and of its size.

#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/detail/infer/target_limits.hpp>
#include <pairrank/roc/error_rate.hpp>
#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

namespace pairrank {

struct SearchIntervalOptions {
  std::vector<Index> ranks{1};  ///< Each gives one of `cmc`.
  std::vector<double> fpirs{};  ///< Each gives one of `fnirs`.
  Index open_set_rank = 1;      ///< Within which a mate must come, for `fnirs`.
  double confidence = 0.95;
};

struct SearchIntervals {
  std::vector<IntervalEstimate> cmc{};    ///< The share of mated probes within each rank.
  std::vector<IntervalEstimate> fnirs{};  ///< At each FPIR, with the uncertainty of the threshold.
  // These four are empty unless every mate was ranked.
  IntervalEstimate map{};
  IntervalEstimate minp{};
  IntervalEstimate map_at_r{};
  IntervalEstimate r_precision{};
};

namespace detail {

/// Takes means over some probes of a value from 0 to 1, with their limits.
class ProbeMeans {
 public:
  ProbeMeans(const Identification& found, std::vector<int> identities, double confidence)
      : searches_(found.searches()), identities_(std::move(identities)), confidence_(confidence) {}

  /// Over the probes that have a mate, or over those that have none. `room` is what one failed search costs.
  [[nodiscard]] ReweighedRate over(bool mated, FunctionRef<double(Index probe)> value_of, double room = 1) const {
    std::vector<double> sums(greatest(identities_) + 1);
    std::vector<double> probes(sums.size());
    for (Index probe = 0; probe < std::ssize(searches_); ++probe) {
      if (searches_[probe].mate_score.has_value() != mated) continue;
      sums[identities_[probe]] += value_of(probe);
      ++probes[identities_[probe]];
    }
    IdentityCounts counts = genuine_counts(std::move(sums), std::move(probes));
    counts.least_room = room;
    return ReweighedRate(counts);
  }

  [[nodiscard]] IntervalEstimate over_mated(FunctionRef<double(Index probe)> value_of, double room = 1) const {
    return over(true, value_of, room).estimate(confidence_);
  }

 private:
  const std::vector<ProbeSearch>& searches_;
  std::vector<int> identities_;
  double confidence_;
};

inline IntervalEstimate fnir_at(const Identification& found, const ProbeMeans& means, double fpir,
                                const SearchIntervalOptions& options) {
  const Index rank = options.open_set_rank;
  const std::vector<ProbeSearch>& searches = found.searches();
  const OpenSetPoint point = found.at_fpir(fpir, rank);
  std::vector<double> strangers;
  for (const ProbeSearch& search : searches)
    if (!search.mate_score) strangers.push_back(search.candidates.front().score);
  sort_ascending(strangers);
  const Tally alarms = Tally::of_ascending(strangers);
  // Whether a score is above the first stranger that the rate does not allow.
  const auto passes_at = [&](double rate) {
    return [&alarms, allowed = alarms.entries_within(rate)](double score) {
      return allowed == alarms.size() || score > alarms.score(allowed);
    };
  };
  const auto misses_at = [&](double rate) {
    const auto passes = passes_at(rate);
    return means.over(true, [&](Index probe) {
      return passes(*searches[probe].mate_score) && *searches[probe].rank <= rank ? 0.0 : 1.0;
    });
  };
  const auto passes = passes_at(fpir);
  const ReweighedRate measured =
      means.over(false, [&](Index probe) { return passes(searches[probe].candidates.front().score) ? 1.0 : 0.0; });
  if (!measured.has_limits() || !misses_at(fpir).has_limits()) return {point.fnir};
  const ThresholdNoise noise(measured, score_of(options.confidence));
  return {point.fnir, noise.fnr_limits(fpir, point.below_resolution, misses_at)};
}

}  // namespace detail

/// The figures of `found` with their intervals. `identities` has the identity of each probe.
/// @throws std::invalid_argument as the figures themselves do, for lengths that differ, or an option out of range.
template <LabelRange L>
[[nodiscard]] SearchIntervals search_intervals(const Identification& found, const L& identities,
                                               const SearchIntervalOptions& options = {}) {
  detail::check_length("search_intervals", "identities", std::ssize(identities), "searches",
                       std::ssize(found.searches()));
  detail::check_confidence("search_intervals", options.confidence);
  if (found.mated_probes() == 0)
    reject("search_intervals", "no probe has a mate in the gallery", cure("check that both are labelled alike"));
  const detail::ProbeMeans means(found, encode_labels(identities).codes, options.confidence);
  SearchIntervals result;
  for (const Index rank : options.ranks) {
    detail::check_at_least("search_intervals", "ranks", rank, 1);
    result.cmc.push_back(
        means.over_mated([&](Index probe) { return *found.searches()[probe].rank <= rank ? 1.0 : 0.0; }));
  }
  for (const double fpir : options.fpirs) result.fnirs.push_back(detail::fnir_at(found, means, fpir, options));
  if (found.mate_ranks().empty()) return result;
  const auto mean_of = [&](double Retrieval::* figure, double room = 1) {
    return means.over_mated([&](Index probe) { return detail::retrieval_of(found.mate_ranks()[probe]).*figure; }, room);
  };
  result.map = mean_of(&Retrieval::map, 0.6);  // a mate that is not first is mostly second or third
  result.minp = mean_of(&Retrieval::minp);
  result.map_at_r = mean_of(&Retrieval::map_at_r);
  result.r_precision = mean_of(&Retrieval::r_precision);
  return result;
}

}  // namespace pairrank
