#pragma once
// Laws of random rankings (thesis 3.3.2).

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/labelrank/ranking.hpp>
#include <pairrank/learn/detail/row_checks.hpp>

namespace pairrank {

/// A ranking's probability is in proportion to exp(-concentration * its Kendall distance to the mode).
class Mallows {
 public:
  /// A concentration of 0 is the uniform law.
  /// @throws std::invalid_argument unless `mode` is a ranking and `concentration` is finite and at least 0.
  Mallows(Ranking mode, double concentration) : mode_(std::move(mode)), concentration_(concentration) {
    detail::checked_places("Mallows", mode_, std::ssize(mode_));
    detail::check_zero_or_more("Mallows", "concentration", concentration);
    double sum = 0;
    for (Index behind = 0; behind < std::ssize(mode_); ++behind) {
      sum += std::exp(-concentration * double(behind));
      cumulative_.push_back(sum);
      log_normaliser_ += std::log(sum);
    }
  }

  [[nodiscard]] const Ranking& mode() const { return mode_; }
  [[nodiscard]] double concentration() const { return concentration_; }

  /// Inserts the mode's items in turn, each ahead of v earlier ones with chance in proportion to exp(-v
  /// concentration).
  [[nodiscard]] Ranking draw(RandomStream& random) const {
    Ranking drawn;
    for (const int item : mode_) {
      const auto last = cumulative_.begin() + std::ssize(drawn);
      const Index behind = std::upper_bound(cumulative_.begin(), last, random.uniform() * *last) - cumulative_.begin();
      drawn.insert(drawn.end() - behind, item);
    }
    return drawn;
  }

  [[nodiscard]] double log_probability(const Ranking& ranking) const {
    return -concentration_ * double(kendall_distance(mode_, ranking)) - log_normaliser_;
  }
  [[nodiscard]] double probability(const Ranking& ranking) const { return std::exp(log_probability(ranking)); }

 private:
  Ranking mode_;
  double concentration_;
  std::vector<double> cumulative_;
  double log_normaliser_ = 0;
};

/// Each place goes to one of the items left, with chance in proportion to its strength. Item k then comes before
/// item l with chance w_k / (w_k + w_l), which is the Bradley-Terry-Luce model.
class PlackettLuce {
 public:
  /// @throws std::invalid_argument unless each strength is above 0 and their sum is finite.
  explicit PlackettLuce(std::vector<double> strengths) : strengths_(std::move(strengths)) {
    double total = 0;
    for (const double strength : strengths_) {
      detail::check_above_zero("PlackettLuce", "strengths", strength);
      total += strength;
    }
    if (std::isinf(total))
      reject("PlackettLuce", "the sum of ", option("strengths"), " overflows", cure("scale them down"));
  }

  [[nodiscard]] const std::vector<double>& strengths() const { return strengths_; }

  /// Sorts the logarithms of the strengths under Gumbel noise, in O(K log K) time.
  [[nodiscard]] Ranking draw(RandomStream& random) const {
    std::vector<double> utilities = strengths_;
    for (double& utility : utilities) utility = std::log(utility) - std::log(-std::log(random.uniform()));
    return ranking_by_score(utilities);
  }

  [[nodiscard]] double log_probability(const Ranking& ranking) const {
    detail::checked_places("PlackettLuce", ranking, std::ssize(strengths_));
    double left = 0;
    double sum = 0;
    for (Index place = std::ssize(ranking) - 1; place >= 0; --place) {
      const double strength = strengths_[ranking[place]];
      left += strength;
      sum += std::log(strength) - std::log(left);
    }
    return sum;
  }
  [[nodiscard]] double probability(const Ranking& ranking) const { return std::exp(log_probability(ranking)); }

 private:
  std::vector<double> strengths_;
};

/// Each item draws an independent normal utility, and the highest comes first.
class Thurstone {
 public:
  /// Without `deviations`, each is 1.
  /// @throws std::invalid_argument unless all is finite, and there is a deviation of 0 or more for each mean.
  explicit Thurstone(std::vector<double> means, std::vector<double> deviations = {})
      : means_(std::move(means)), deviations_(std::move(deviations)) {
    if (deviations_.empty()) deviations_.assign(means_.size(), 1);
    detail::check_length("Thurstone", "deviations", std::ssize(deviations_), "means", std::ssize(means_));
    for (const double deviation : deviations_) detail::check_zero_or_more("Thurstone", "deviations", deviation);
    for (const double mean : means_)
      if (!std::isfinite(mean)) reject("Thurstone", option("means"), " holds ", mean, cure("pass finite numbers"));
  }

  [[nodiscard]] const std::vector<double>& means() const { return means_; }
  [[nodiscard]] const std::vector<double>& deviations() const { return deviations_; }

  [[nodiscard]] Ranking draw(RandomStream& random) const {
    std::vector<double> utilities = means_;
    for (Index item = 0; item < std::ssize(means_); ++item) utilities[item] += deviations_[item] * random.normal();
    return ranking_by_score(utilities);
  }

 private:
  std::vector<double> means_;
  std::vector<double> deviations_;
};

}  // namespace pairrank
