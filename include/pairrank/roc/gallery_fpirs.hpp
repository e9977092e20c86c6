#pragma once
// The FPIR of a watch list of any size. The usual 1 - (1 - FPR)^size is too high, since some strangers resemble many
// people and others nobody. Here each row in turn is the stranger, and each person counts once.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/roc/detail/count/best_candidates.hpp>
#include <pairrank/roc/detail/count/tail.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/detail/pass/passes.hpp>
#include <pairrank/roc/galleries.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

namespace pairrank {
namespace detail {

/// The chance that a gallery of `size` out of `people` raises an alarm. `shares` has, for each person who can raise
/// one, the share of their rows that would. It is the mean over all such galleries.
inline double chance_of_alarm(const std::vector<double>& shares, Index people, Index size) {
  std::vector<double> silent{1};  // for each number of those people who are enrolled so far
  double alarm = 0;
  for (Index seen = 0; seen < std::ssize(shares) && alarm < 1 - 1e-15; ++seen) {
    if (seen < size) silent.push_back(0);
    for (Index enrolled = std::ssize(silent) - 2; enrolled >= 0 && size - enrolled <= people - seen; --enrolled) {
      const double chosen = silent[enrolled] * double(size - enrolled) / double(people - seen);
      alarm += chosen * shares[seen];
      silent[enrolled + 1] += chosen * (1 - shares[seen]);
      silent[enrolled] -= chosen;
    }
  }
  return std::min(alarm, 1.0);
}

/// How a stranger's best score rises with the gallery. For a tail of Pareto's kind, k times the gap between the k-th
/// best score and the next has the mean g k^-x, and a gallery f times as large adds g (f^x - 1) / x to the best.
class BestScoreGrowth {
 public:
  static constexpr int kGaps = 8;

  /// `best_first` are the best scores of one stranger in one gallery.
  void add(const std::vector<double>& best_first, double weight) {
    for (int k = 1; k <= kGaps && k < std::ssize(best_first); ++k) {
      sums_[k - 1] += weight * k * (best_first[k - 1] - best_first[k]);
      weights_[k - 1] += weight;
    }
  }

  /// Not finite if the scores tie or are infinite.
  [[nodiscard]] double rise(double factor) const {
    double mean_log_rank = 0;
    for (int k = 1; k <= kGaps; ++k) mean_log_rank += std::log(k) / kGaps;
    double mean_log_gap = 0;
    double covariance = 0;
    double variance = 0;
    for (int k = 1; k <= kGaps; ++k) {
      const double log_gap = std::log(sums_[k - 1] / weights_[k - 1]);
      mean_log_gap += log_gap / kGaps;
      covariance += (std::log(k) - mean_log_rank) * log_gap;
      variance += squared(std::log(k) - mean_log_rank);
    }
    const double shape = -covariance / variance;
    const double scale = std::exp(mean_log_gap + shape * mean_log_rank);
    return scale * (shape == 0 ? std::log(factor) : std::expm1(shape * std::log(factor)) / shape);
  }

 private:
  std::array<double, kGaps> sums_{};
  std::array<double, kGaps> weights_{};
};

class GalleryCounter {
 public:
  /// `identities` and `options` must outlive this.
  template <Real Score>
  GalleryCounter(const Scorer<Score>& scorer, const std::vector<int>& identities, const GalleryOptions& options)
      : source_(Source::of_scorer(scorer)),
        identities_(identities),
        listed_(identities),
        options_(options),
        passes_("gallery_fpirs", options.threads, options.progress) {}

  std::vector<std::vector<GalleryFpir>> count() && {
    const bool projects =
        std::any_of(options_.sizes.begin(), options_.sizes.end(), [&](Index size) { return size > others(); });
    const BestScoreGrowth growth = projects ? measure_growth() : BestScoreGrowth();
    for (const double threshold : options_.thresholds)
      for (const Index size : options_.sizes) ask(threshold, size, growth);
    if (!questions_.empty()) answer();

    std::vector<std::vector<GalleryFpir>> fpirs(options_.thresholds.size());
    auto next = questions_.begin();
    for (std::vector<GalleryFpir>& at_threshold : fpirs) {
      for (const Index size : options_.sizes) {
        const IntervalEstimate central = estimate(*next++);
        GalleryFpir& found =
            at_threshold.emplace_back(GalleryFpir{size, *central.value, central.interval, size > others()});
        if (!found.is_projected) continue;
        const double low = estimate(*next++).interval->low;
        found.fpir_interval = {low, estimate(*next++).interval->high};
      }
    }
    return fpirs;
  }

 private:
  /// The FPIR of a gallery that the sample can fill.
  struct Question {
    double threshold;
    Index size;
    std::vector<double> by_person;  ///< As the stranger.
  };

  [[nodiscard]] Index others() const { return listed_.classes() - 1; }
  [[nodiscard]] Index rows_of(Index row) const { return listed_.positions(identities_[row]).size(); }

  /// A larger gallery is the sample's own at a threshold that is lower by the rise of the best score. The rise is known
  /// only roughly, so the limits are taken where it is this share less and more.
  void ask(double threshold, Index size, const BestScoreGrowth& growth) {
    constexpr double kDoubt = 0.1;
    const std::vector<double> zeros(listed_.classes());
    if (size <= others()) return questions_.push_back({threshold, size, zeros});
    const double rise = growth.rise(double(size) / double(others()));
    if (!std::isfinite(rise))
      reject("gallery_fpirs", "the highest scores tie or are infinite, so they cannot be projected",
             cure("keep ", option("sizes"), " within ", others()));
    for (const double share : {1.0, 1 - kDoubt, 1 + kDoubt})
      questions_.push_back({threshold - share * rise, others(), zeros});
  }

  /// Calls `visit(set)` for a few strangers at a time, against the rows of all other people.
  void for_each_batch(std::string_view stage, FunctionRef<void(const PairSet&)> visit) const {
    constexpr Index kBatch = 2048;  // bounds the pairs that are kept
    const Index rows = std::ssize(identities_);
    for (Index first = 0; first < rows; first += kBatch) {
      report_or_cancel(options_.progress, {stage, first, rows});
      PairSet set = probes_by_gallery(std::min(kBatch, rows - first), rows);
      for (Index& row : set.row_ids) row += first;
      set.make_holes(identities_, identities_);
      visit(set);
    }
  }

  [[nodiscard]] BestScoreGrowth measure_growth() {
    constexpr int kGalleries = 4;
    // So many rows nearly always hold the best few of a gallery with one row of each person.
    const Index length = divide_up(std::ssize(identities_), listed_.classes()) * 3 * (BestScoreGrowth::kGaps + 1);
    BestScoreGrowth growth;
    for_each_batch("best strangers", [&](const PairSet& set) {
      BestCandidates best(set, length, passes_.threads());
      passes_.run_here({}, source_.over(set), {&best});
      for (Index row = 0; row < std::ssize(set.row_ids); ++row) {
        const std::vector<Candidate> candidates = best.best_first(row);
        if (candidates.empty()) refuse_overwritten();
        // Keyed by a score, so that neither the order of the rows nor the spelling of the labels has a bearing.
        RandomStream random(std::bit_cast<std::uint64_t>(candidates.front().score));
        for (int gallery = 0; gallery < kGalleries; ++gallery)
          growth.add(enrolled_among(candidates, random), 1 / double(rows_of(set.row_ids[row])));
      }
    });
    return growth;
  }

  /// The scores of those of `candidates` that are their person's one enrolled row, drawn at random.
  [[nodiscard]] std::vector<double> enrolled_among(const std::vector<Candidate>& candidates,
                                                   RandomStream& random) const {
    std::map<int, Index> rows_to_pass;
    std::vector<double> scores;
    for (const auto [row, score] : candidates) {
      const auto [entry, is_new] = rows_to_pass.try_emplace(identities_[row]);
      if (is_new) entry->second = random.below(rows_of(row));
      if (entry->second-- == 0) scores.push_back(score);
      if (std::ssize(scores) > BestScoreGrowth::kGaps) break;
    }
    return scores;
  }

  void answer() {
    double floor = HUGE_VAL;
    for (const Question& question : questions_) floor = std::min(floor, question.threshold);
    for_each_batch("alarms", [&](const PairSet& set) {
      Tail tail(set, floor, set.pairs(), passes_.threads());
      passes_.run_here({}, source_.over(set), {&tail});
      const std::vector<KeptPair> kept = std::move(tail).kept().value().pairs;
      std::vector<std::vector<Candidate>> by_stranger(set.row_ids.size());
      for (const auto [row, column, score] : kept) by_stranger[row].push_back({column, score});
      for (Index row = 0; row < std::ssize(by_stranger); ++row) add_stranger(set.row_ids[row], by_stranger[row]);
    });
  }

  void add_stranger(Index stranger, const std::vector<Candidate>& alike) {
    for (Question& question : questions_) {
      std::map<int, Index> accepted;
      for (const auto [row, score] : alike)
        if (score >= question.threshold) ++accepted[identities_[row]];
      std::vector<double> shares;
      shares.reserve(accepted.size());
      for (const auto& [person, rows] : accepted)
        shares.push_back(double(rows) / double(listed_.positions(person).size()));
      question.by_person[identities_[stranger]] +=
          chance_of_alarm(shares, others(), question.size) / double(rows_of(stranger));
    }
  }

  /// Each person has two parts in an alarm, as in a false accept: as the stranger, and as the one enrolled.
  [[nodiscard]] IntervalEstimate estimate(const Question& question) const {
    const auto people = double(listed_.classes());
    IdentityCounts counts{question.by_person, std::vector<double>(listed_.classes(), 1), 2, people};
    counts.least_room = double(question.size) / double(others()) * people / double(identities_.size());
    counts.hardness = 1;
    return ReweighedRate(counts).estimate(options_.confidence);
  }

  Source source_;
  const std::vector<int>& identities_;
  RowsByClass listed_;
  const GalleryOptions& options_;
  Passes passes_;
  std::vector<Question> questions_;
};

template <Real Score>
std::vector<std::vector<GalleryFpir>> count_galleries(const Scorer<Score>& scorer, const std::vector<int>& identities,
                                                      const GalleryOptions& options) {
  return GalleryCounter(scorer, identities, options).count();
}
PAIRRANK_COMPILED_ONCE(count_galleries);

inline void check_galleries(const std::vector<int>& identities, const GalleryOptions& options) {
  // The projection was studied from so many people up, and this far.
  constexpr Index kFewestToProject = 100;
  constexpr Index kGreatestFactor = 10;
  check_scores("gallery_fpirs", "thresholds", options.thresholds);
  check_confidence("gallery_fpirs", options.confidence);
  const Index people = identities.empty() ? 0 : greatest(identities) + 1;
  if (people < 2) reject("gallery_fpirs", "there is no stranger to search for", cure("pass at least two identities"));
  const Index most = people < kFewestToProject ? people - 1 : kGreatestFactor * people;
  for (const Index size : options.sizes)
    if (size < 1 || size > most)
      reject("gallery_fpirs", option("sizes"), " has ", size, ", and ", people, " people support a gallery of 1 to ",
             most, cure("pass such a size"), cure("add people"));
}

}  // namespace detail

/// For each of the thresholds, the FPIR of a gallery of each of the sizes. While the other people of the sample can
/// fill the gallery it is exact: the mean over all the galleries that they make. Beyond that it is a projection.
/// @throws std::invalid_argument for a size that the sample cannot support, or a row that cannot be scored.
/// @throws Cancelled if the progress callback stops it.
template <Sample X, LabelRange L, Similarity<X> S>
[[nodiscard]] std::vector<std::vector<GalleryFpir>> gallery_fpirs(const X& embeddings, const L& identities,
                                                                  const S& similarity, const GalleryOptions& options) {
  const std::vector<int> codes = detail::identity_codes("gallery_fpirs", embeddings, identities);
  detail::check_galleries(codes, options);
  return detail::with_scorer("gallery_fpirs", embeddings, embeddings, similarity,
                             [&](const auto& scorer) { return detail::count_galleries(scorer, codes, options); });
}

}  // namespace pairrank
