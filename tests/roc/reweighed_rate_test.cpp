#include <algorithm>
#include <cmath>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/detail/infer/target_limits.hpp>
#include <pairrank/roc/evaluate_trials.hpp>
#include <pairrank/roc/sampling_intervals.hpp>
#include <pairrank/roc/search_intervals.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

/// Genuine scores from 1 to 2 and impostor scores from 0 to 1, for people of the given numbers of rows.
struct ListedPeople {
  std::vector<int> identities;
  std::vector<RowPair> pairs;
  std::vector<double> scores;
  Index genuine_pairs = 0;

  ListedPeople(const std::vector<int>& sizes, Index impostors, RandomStream random) {
    for (int person = 0; person < std::ssize(sizes); ++person) {
      const Index first = std::ssize(identities);
      identities.insert(identities.end(), sizes[person], person);
      for (Index a = first; a < std::ssize(identities); ++a)
        for (Index b = first; b < a; ++b) pairs.push_back({a, b});
    }
    genuine_pairs = std::ssize(pairs);
    while (std::ssize(pairs) < genuine_pairs + impostors) {
      const RowPair pair{random.below(std::ssize(identities)), random.below(std::ssize(identities))};
      if (identities[pair.first] != identities[pair.second]) pairs.push_back(pair);
    }
    for (Index k = 0; k < std::ssize(pairs); ++k) scores.push_back(random.uniform() + (k < genuine_pairs ? 1 : 0));
  }

  [[nodiscard]] Evaluation evaluated() const {
    return evaluate_trials(scores, pairs, identities,
                           {.fprs = {0.02}, .thresholds = {0.9}, .threads = 1, .costs = {{.target_prior = 0.2}}});
  }
};

/// An error may move the threshold of the EER or of the least cost to where the FPR is better known. So their limits
/// are in order only to a fifth of the width.
void check_no_better(const Evaluation& after, const Evaluation& before) {
  for (const auto& [now, then] : {std::pair(*after.eer.interval, *before.eer.interval),
                                  std::pair(*after.min_dcfs[0].interval, *before.min_dcfs[0].interval)}) {
    const double slack = (then.high - then.low) / 5;
    CHECK(now.low >= then.low - slack);
    CHECK(now.high >= then.high - slack);
  }
}

}  // namespace

TEST_CASE("reweighing: the formula gives the quantiles of drawn weights") {
  const std::vector<double> values =
      GENERATE(std::vector<double>{0, 2, 0, 1, 0, 5}, std::vector<double>{-3, 0, 0.5, 1, 0, 9});
  const std::vector<double> sizes{6, 6, 3, 10, 1, 15};
  RandomStream random(1);
  std::vector<double> ratios(40'000);
  for (double& ratio : ratios) {
    double value = -2 * std::log(1 - random.uniform());
    double size = value;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double weight = -std::log(1 - random.uniform());
      value += weight * values[i];
      size += weight * sizes[i];
    }
    ratio = value / size;
  }
  for (const double level : {0.025, 0.2, 0.8, 0.975}) {
    const double quantile = detail::Reweighing(values, sizes).quantile(normal_quantile(level), {2, 2});
    const auto under = std::ranges::count_if(ratios, [&](double ratio) { return ratio < quantile; });
    CHECK_THAT(double(under) / 40'000, WithinAbs(level, 0.1 * std::min(level, 1 - level)));
  }
}

TEST_CASE("independent trials get the binomial limits") {
  const int trials = GENERATE(10, 40, 1000, 100'000);
  const int errors = GENERATE(0, 1, 5, 10);
  const double confidence = GENERATE(0.8, 0.95, 0.999);
  CAPTURE(trials, errors, confidence);
  std::vector<double> wrong(trials);
  std::fill_n(wrong.begin(), errors, 1);
  const Interval found = *detail::ReweighedRate(detail::genuine_counts(wrong, std::vector<double>(trials, 1)))
                              .estimate(confidence)
                              .interval;
  const Interval exact = detail::clopper_pearson(double(errors) / trials, trials, confidence);
  CHECK_THAT(found.low, WithinAbs(exact.low, 0.01 * (exact.high - exact.low)));
  CHECK_THAT(found.high, WithinAbs(exact.high, 0.01 * (exact.high - exact.low)));
}

TEST_CASE("independent impostor trials get about the binomial limits") {
  const int errors = GENERATE(0, 1, 5, 50);
  detail::IdentityCounts counts{std::vector<double>(2000), std::vector<double>(2000, 1), 2, 1000};
  std::fill_n(counts.errors.begin(), 2 * errors, 1);
  const Interval found = *detail::ReweighedRate(counts).estimate(0.95).interval;
  const Interval exact = detail::clopper_pearson(errors / 1000.0, 1000, 0.95);
  CHECK_THAT(found.low, WithinAbs(exact.low, 0.15 * (exact.high - exact.low)));
  CHECK_THAT(found.high, WithinAbs(exact.high, 0.15 * (exact.high - exact.low)));
}

TEST_CASE("one miss among 1,000 people has a better limit than five, and 39 of 40 at rank 1 a binomial one") {
  ListedPeople people(std::vector(1000, 2), 20'000, RandomStream(1));
  people.scores[0] = -1;
  CHECK_THAT(people.evaluated().points[0].tpr_interval->low, WithinAbs(0.9944, 1e-4));
  std::fill_n(people.scores.begin(), 5, -1);
  CHECK_THAT(people.evaluated().points[0].tpr_interval->low, WithinAbs(0.9884, 1e-4));

  std::vector<ProbeSearch> searches(40, {.mate_score = 1, .rank = 1, .candidates = {{0, 1}}});
  searches[7].rank = 2;
  const Interval rank_one = *search_intervals(Identification(searches), detail::all_rows(40)).cmc[0].interval;
  CHECK_THAT(rank_one.low, WithinAbs(0.868, 1e-3));
  CHECK_THAT(rank_one.high, WithinAbs(0.999, 1e-3));
}

TEST_CASE("an error more never gives a better limit") {
  const int seed = GENERATE(range(0, 12));
  RandomStream random(seed, 1);
  std::vector<int> sizes(seed % 2 == 0 ? 12 : 60);
  for (int& size : sizes) size = 2 + int(random.below(1 + seed % 3 * 3));
  if (seed % 4 == 3) sizes[0] = 25;
  ListedPeople people(sizes, 1500, random);
  std::vector history{people.evaluated()};
  for (int step = 0; step < 25; ++step) {
    CAPTURE(seed, step);
    // Runs of neighbouring pairs, so that some errors fall on one identity.
    const Index pair = step % 2 == 0 ? random.below(people.genuine_pairs) : step / 2;
    people.scores[pair] = std::min(people.scores[pair], 1 - std::pow(random.uniform(), 3));
    const Evaluation& before = history.back();
    Evaluation after = people.evaluated();
    for (const int k : {0, 1}) {
      CHECK(after.points[k].tpr_interval->low <= before.points[k].tpr_interval->low + 1e-9);
      // The noise of the FPR may be measured at the point's threshold, which a genuine score can move.
      const bool has_moved = after.points[k].fpr.errors != before.points[k].fpr.errors;
      const double slack = has_moved ? 0.1 / double(people.genuine_pairs) : 1e-9;
      CHECK(after.points[k].tpr_interval->high <= before.points[k].tpr_interval->high + slack);
      CHECK(after.points[k].identity_weighted_fnr.interval->high >=
            before.points[k].identity_weighted_fnr.interval->high - 1e-9);
    }
    for (const Evaluation& better : history) check_no_better(after, better);
    history.push_back(std::move(after));
  }
}

TEST_CASE("the noise of the threshold cancels that of the genuine pairs if the same people cause both") {
  // Every other person makes 30 false accepts and 1 or 5 false rejects, and the rest 10 and 5 or 1.
  const auto width = [](bool are_easy) {
    detail::IdentityCounts accepts{{}, std::vector<double>(400, 10'000), 2, 80'000};
    for (int person = 0; person < 400; ++person) accepts.errors.push_back(person % 2 == 0 ? 30 : 10);
    const auto fnr_at = [&](double fpr) {
      std::vector<double> errors(400);
      for (int person = 0; person < 400; ++person)
        errors[person] = ((person % 2 == 0) == are_easy ? 1 : 5) + 2 * (1 - fpr / 0.002);
      return detail::ReweighedRate(detail::genuine_counts(errors, std::vector<double>(400, 6)));
    };
    const detail::ReweighedRate fpr(accepts);
    const Interval limits = detail::ThresholdNoise(fpr, 1.96).fnr_limits(0.002, false, fnr_at);
    return limits.high - limits.low;
  };
  CHECK(width(true) < width(false) / 4);
}

TEST_CASE("a false accept more always raises the upper limit of the FPR") {
  const int seed = GENERATE(range(0, 8));
  RandomStream random(seed, 2);
  constexpr int kPeople = 100;
  const double rows = 1 + seed % 4;
  const double pairs = rows * rows * (kPeople - 1);
  detail::IdentityCounts counts{std::vector<double>(kPeople), std::vector(kPeople, pairs), 2,
                                kPeople * (kPeople - 1) / 2.0};
  double before = 0;
  for (int step = 0; step < 60; ++step) {
    CAPTURE(seed, step);
    const double limit = detail::ReweighedRate(counts).limit(1.96);
    CHECK(limit > before);
    before = limit;
    const Index first = seed < 4 || step % 2 == 0 ? random.below(kPeople) : 0;
    ++counts.errors[first];
    ++counts.errors[(first + 1 + random.below(kPeople - 1)) % kPeople];
  }
}

}  // namespace pairrank::testing
