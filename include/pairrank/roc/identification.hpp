#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/roc/roc_curve.hpp>

namespace pairrank {

/// How well a search ranks all its mates, as retrieval and re-identification measure it. Below, a probe has R mates,
/// at the ranks r_1 < ... < r_R. Each figure is a mean over the probes that have a mate.
struct Retrieval {
  double map = 0;          ///< The average precision: the mean of j / r_j.
  double minp = 0;         ///< R / r_R, which shows how far one must look for the hardest mate.
  double map_at_r = 0;     ///< The sum of j / r_j over the ranks up to R, divided by R.
  double r_precision = 0;  ///< The share of the first R rows that are mates.
};

namespace detail {

/// Of one probe. `ranks` is not empty.
inline Retrieval retrieval_of(std::span<const Index> ranks) {
  const Index mates = std::ssize(ranks);
  Retrieval sums;
  for (Index found = 1; found <= mates; ++found) {
    const Index rank = ranks[found - 1];
    const double precision = double(found) / double(rank);
    sums.map += precision;
    if (rank > mates) continue;
    sums.map_at_r += precision;
    sums.r_precision += 1;
  }
  const auto count = double(mates);
  return {sums.map / count, count / double(ranks.back()), sums.map_at_r / count, sums.r_precision / count};
}

}  // namespace detail

struct Candidate {
  Index row = 0;  ///< Of the gallery, or of the list of scores.
  double score = 0;

  friend bool operator==(const Candidate&, const Candidate&) = default;
};

/// One probe's search. Its mates are the gallery rows of its identity.
struct ProbeSearch {
  std::optional<double> mate_score{};   ///< The best of its mates'; none for a probe that has no mate.
  std::optional<Index> rank{};          ///< 1 plus the number of other rows that reach that score, ties included.
  std::vector<Candidate> candidates{};  ///< The best rows, mates or not: best first, then the lower row. Never empty.
};

/// What happens when a search returns the candidates within some rank whose `score >= threshold`.
struct OpenSetPoint {
  std::optional<double> fpir{};       ///< Share of probes without a mate that get a candidate; none if there are none.
  std::optional<double> fnir{};       ///< Share of probes with a mate that do not get one; none if there are none.
  std::optional<double> threshold{};  ///< None when nothing is returned.
  bool below_resolution = false;      ///< The FPIR asked for is under 1 / probes without a mate.
};

/// The outcome of 1:N searches, from `identify`.
class Identification {
 public:
  /// `mate_ranks` has the ranks of all the mates of each search, or is empty.
  /// @throws std::invalid_argument if a search has no candidate, or a mate's score without a rank of 1 or more, or
  /// unless its `mate_ranks` rise from 1 or more, and it has some exactly if it has a mate.
  explicit Identification(std::vector<ProbeSearch> searches, std::vector<std::vector<Index>> mate_ranks = {})
      : searches_(std::move(searches)), mate_ranks_(std::move(mate_ranks)) {
    for (Index probe = 0; probe < std::ssize(searches_); ++probe) {
      const ProbeSearch& search = searches_[probe];
      if (search.candidates.empty() || (search.mate_score ? search.rank < 1 : search.rank.has_value()))
        reject("Identification", "the search ", detail::at_row(probe), " is incomplete",
               cure("give it a candidate, and a rank from 1 exactly if it has a mate's score"));
      mated_ += int(search.mate_score.has_value());
    }
    if (mate_ranks_.empty()) return;
    detail::check_length("Identification", "mate_ranks", std::ssize(mate_ranks_), "searches", std::ssize(searches_));
    for (Index probe = 0; probe < std::ssize(searches_); ++probe) {
      const std::vector<Index>& ranks = mate_ranks_[probe];
      const bool rise = ranks.empty() || (ranks[0] >= 1 && std::adjacent_find(ranks.begin(), ranks.end(),
                                                                              std::greater_equal{}) == ranks.end());
      if (!rise || ranks.empty() == searches_[probe].mate_score.has_value())
        reject("Identification", option("mate_ranks"), " does not fit the search ", detail::at_row(probe),
               cure("give each of its mates a rank, rising from 1"));
    }
  }

  /// For each probe, the ranks of all its mates among the gallery's rows. A mate stands after the rows that tie with
  /// it. Empty unless `IdentifyOptions::retrieval` was set.
  [[nodiscard]] const std::vector<std::vector<Index>>& mate_ranks() const { return mate_ranks_; }

  /// @throws std::invalid_argument unless `IdentifyOptions::retrieval` was set, and some probe has a mate.
  [[nodiscard]] Retrieval retrieval() const {
    check_some_mate("retrieval");
    if (mate_ranks_.empty())
      reject("retrieval", "only each probe's best mate was ranked", cure("set ", option("retrieval")));
    Retrieval sums;
    for (const std::vector<Index>& ranks : mate_ranks_) {
      if (ranks.empty()) continue;
      const Retrieval own = detail::retrieval_of(ranks);
      sums = {sums.map + own.map, sums.minp + own.minp, sums.map_at_r + own.map_at_r,
              sums.r_precision + own.r_precision};
    }
    const auto count = double(mated_);
    return {sums.map / count, sums.minp / count, sums.map_at_r / count, sums.r_precision / count};
  }

  /// The searches of the listed probes alone, such as those of one group.
  /// @throws std::invalid_argument for a probe out of range.
  [[nodiscard]] Identification of_probes(std::span<const Index> probes) const {
    for (const Index probe : probes)
      if (probe < 0 || probe >= std::ssize(searches_))
        reject("of_probes", option("probes"), " has ", probe,
               cure("pass probes from 0 to ", std::ssize(searches_) - 1));
    return Identification(
        detail::values_at<ProbeSearch>(searches_, probes),
        mate_ranks_.empty() ? mate_ranks_ : detail::values_at<std::vector<Index>>(mate_ranks_, probes));
  }

  /// One for each probe.
  [[nodiscard]] const std::vector<ProbeSearch>& searches() const { return searches_; }
  [[nodiscard]] Index mated_probes() const { return mated_; }
  [[nodiscard]] Index non_mated_probes() const { return std::ssize(searches_) - mated_; }

  /// The cumulative match characteristic: entry r - 1 is the share of mated probes whose rank is at most r.
  /// @throws std::invalid_argument if no probe has a mate.
  [[nodiscard]] std::vector<double> cmc(Index max_rank) const {
    detail::check_at_least("cmc", "max_rank", max_rank, 1);
    check_some_mate("cmc");
    std::vector<double> shares(max_rank);
    for (const ProbeSearch& search : searches_)
      if (search.rank && *search.rank <= max_rank) ++shares[*search.rank - 1];
    std::partial_sum(shares.begin(), shares.end(), shares.begin());
    for (double& share : shares) share /= double(mated_);
    return shares;
  }

  /// The open-set rates at `threshold`, where a mate must also come within `rank`. O(probes).
  [[nodiscard]] OpenSetPoint at_threshold(double threshold, Index rank = 1) const {
    if (std::isnan(threshold)) reject("at_threshold", option("threshold"), " is NaN", cure("pass a score"));
    detail::check_at_least("at_threshold", "rank", rank, 1);
    Index hits = 0;
    Index alarms = 0;
    for (const ProbeSearch& search : searches_) {
      hits += int(search.mate_score && *search.mate_score >= threshold && *search.rank <= rank);
      alarms += int(!search.mate_score && search.candidates.front().score >= threshold);
    }
    OpenSetPoint point{.threshold = threshold};
    if (non_mated_probes() > 0) point.fpir = double(alarms) / double(non_mated_probes());
    if (mated_ > 0) point.fnir = double(mated_ - hits) / double(mated_);
    return point;
  }

  /// The least FNIR among thresholds whose FPIR is at most `fpir`, at the highest threshold that reaches it.
  /// @throws std::invalid_argument unless there are probes both with and without a mate.
  [[nodiscard]] OpenSetPoint at_fpir(double fpir, Index rank = 1) const {
    detail::check_rate("at_fpir", "fpir", fpir);
    detail::check_at_least("at_fpir", "rank", rank, 1);
    check_some_mate("at_fpir");
    if (non_mated_probes() == 0)
      reject("at_fpir", "every probe has a mate, so the FPIR is undefined", cure("add probes of other identities"));
    std::vector<double> hits;
    std::vector<double> alarms;
    for (const ProbeSearch& search : searches_) {
      if (!search.mate_score) alarms.push_back(search.candidates.front().score);
      if (search.mate_score && *search.rank <= rank) hits.push_back(*search.mate_score);
    }
    const auto threshold = hits.empty() ? std::nullopt : roc_curve(hits, alarms).at_fpr(fpir).threshold;
    OpenSetPoint point = threshold ? at_threshold(*threshold, rank) : OpenSetPoint{.fpir = 0.0, .fnir = 1.0};
    point.below_resolution = fpir < 1 / double(non_mated_probes());
    return point;
  }

 private:
  void check_some_mate(std::string_view function) const {
    if (mated_ == 0) reject(function, "no probe has a mate in the gallery", cure("check that both are labelled alike"));
  }

  std::vector<ProbeSearch> searches_;
  std::vector<std::vector<Index>> mate_ranks_;
  Index mated_ = 0;
};

}  // namespace pairrank
