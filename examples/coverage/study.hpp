#pragma once
// Draws people again and again, and counts how often each interval holds the truth.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "measures.hpp"
#include "people.hpp"

namespace pairrank::coverage {

inline constexpr std::array kFprs{1e-2, 1e-3, 1e-4, 1e-5};

/// A number of identities, with the places in `kFprs` that they can resolve.
struct Scale {
  int identities;
  std::vector<int> fprs;
};

struct Truth {
  Target target{};
  std::array<double, kMeasures> of{};  ///< Those of a search depend on the gallery's size, and are found by the study.
  double equal_tpr_difference = 0;  ///< With each identity counted once, as a comparison has it where a few dominate.
};

/// Where people come from.
struct Source {
  std::string name;
  std::vector<Scale> scales;
  std::array<Truth, kFprs.size()> truths;
  /// Two sets of so many identities, with nobody in both.
  std::function<std::pair<People, People>(int identities, std::uint64_t repeat)> draw;
};

/// The outcome at one scale and one target.
struct Cell {
  std::array<double, kMeasures> covered{};  ///< In percent. An interval that is not given counts as a miss.
  std::array<double, kMeasures> width{};    ///< The median, over the central 95% spread of the estimate.
  double guard_fails = 0;                   ///< In percent, as is the next.
  double guard_refuses = 0;
};

inline double quantile(std::vector<double> values, double share) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return values[std::lround(share * double(values.size() - 1))];
}

inline Cell summarise(std::span<const Figures> repeats, const Truth& truth) {
  const double one_repeat = 100 / double(repeats.size());
  Cell cell;
  for (int measure = 0; measure < kMeasures; ++measure) {
    std::vector<double> values;
    std::vector<double> widths;
    for (const Figures& figures : repeats) {
      const auto& [value, interval] = figures.of[measure];
      if (value) values.push_back(*value);
      if (!interval) continue;
      widths.push_back(interval->high - interval->low);
      const bool counts_equally = measure == kTprDifference && figures.difference_counts_equally;
      if (interval->contains(counts_equally ? truth.equal_tpr_difference : truth.of[measure]))
        cell.covered[measure] += one_repeat;
    }
    cell.width[measure] = quantile(widths, 0.5) / (quantile(values, 0.975) - quantile(values, 0.025));
  }
  for (const Figures& figures : repeats) {
    if (!figures.guard.threshold)
      cell.guard_refuses += one_repeat;
    else if (*figures.guard.threshold < truth.target.threshold)
      cell.guard_fails += one_repeat;
  }
  return cell;
}

/// The searches of all the repeats together stand for the truth about a gallery of their size.
class PooledSearches {
 public:
  void add(const Identification& found) {
    searches_.insert(searches_.end(), found.searches().begin(), found.searches().end());
    mate_ranks_.insert(mate_ranks_.end(), found.mate_ranks().begin(), found.mate_ranks().end());
  }

  [[nodiscard]] Truth added_to(Truth truth) const {
    const Identification all(searches_, mate_ranks_);
    truth.of[kRankOne] = all.cmc(1)[0];
    truth.of[kFnir] = *all.at_fpir(kFpir).fnir;
    truth.of[kMap] = all.retrieval().map;
    return truth;
  }

 private:
  std::vector<ProbeSearch> searches_;
  std::vector<std::vector<Index>> mate_ranks_;
};

inline std::vector<Cell> run_cells(const Source& source, const Scale& scale, int repeats) {
  std::vector<Target> targets;
  targets.reserve(scale.fprs.size());
  for (const int place : scale.fprs) targets.push_back(source.truths[place].target);
  std::vector<std::vector<Figures>> by_target(targets.size());
  PooledSearches pooled;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto [people, others] = source.draw(scale.identities, repeat);
    std::vector<Figures> figures = verify(people, others, targets);
    const Search searched = search(people);
    pooled.add(searched.found);
    for (std::size_t k = 0; k < targets.size(); ++k) {
      add_search_figures(searched, figures[k]);
      by_target[k].push_back(std::move(figures[k]));
    }
  }
  std::vector<Cell> cells;
  cells.reserve(targets.size());
  for (std::size_t k = 0; k < targets.size(); ++k)
    cells.push_back(summarise(by_target[k], pooled.added_to(source.truths[scale.fprs[k]])));
  return cells;
}

}  // namespace pairrank::coverage
