#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/ustat/detail/inference.hpp>
#include <pairrank/ustat/detail/ranks.hpp>
#include <pairrank/ustat/estimate.hpp>

namespace pairrank {

struct VusOptions {
  /// A tuple with tied scores earns the chance that breaking the ties at random puts it in order, so two classes give
  /// the AUC and a constant score 1 / K!. If false it earns nothing, as in the thesis's equation 6.2.
  bool credit_ties = true;
};

namespace detail {

/// Sums over ordered tuples by dynamic programming on the distinct scores.
class OrderedTuples {
 public:
  OrderedTuples(std::span<const double> scores, std::span<const int> grades, Index classes, bool credit_ties)
      : shapes_(classes), longest_run_(credit_ties ? classes : 1) {
    for (const int grade : grades) ++shapes_[grade].rows;
    const Levels levels(scores);
    std::vector<int> present;
    for (Index level = 0; level < levels.size(); ++level) {
      present.clear();
      for (const Index row : levels.rows(level)) present.push_back(grades[row]);
      std::ranges::sort(present);
      for (std::size_t at = 0; at < present.size(); ++at) {
        if (at == 0 || present[at] != present[at - 1])
          cells_.push_back({.grade = present[at], .tied_to_previous = at > 0 && present[at] == present[at - 1] + 1});
        ++cells_.back().rows;
      }
      level_ends_.push_back(std::ssize(cells_));
    }
  }

  UStatistic estimate() {
    const double mean_square = sweep_up(2);
    const double value = sweep_up(1);
    const std::vector<double> cell_means = sweep_down();
    std::vector<std::vector<double>> effects(shapes_.size());
    for (std::size_t cell = 0; cell < cells_.size(); ++cell)
      effects[cells_[cell].grade].insert(effects[cells_[cell].grade].end(), cells_[cell].rows,
                                         cell_means[cell] - value);
    Covariances seen{.total = mean_square - value * value};
    for (const auto& own : effects) add_row_means(seen, shapes_, own);
    UStatistic result = infer(value, count_tuples(shapes_), shapes_, seen, complete_weights(shapes_));
    result.range = {0, 1};
    return result;
  }

 private:
  /// The rows of one class at one score.
  struct Cell {
    int grade = 0;
    bool tied_to_previous = false;  // the cell before is the class before, at the same score
    Index rows = 0;
    double below = 0;  // the mean credit for the classes before this one, all at lower scores
  };

  [[nodiscard]] double share(Index cell) const {
    return double(cells_[cell].rows) / double(shapes_[cells_[cell].grade].rows);
  }
  [[nodiscard]] Span level(Index number) const {
    return {number == 0 ? 0 : level_ends_[number - 1], level_ends_[number]};
  }

  /// Calls `visit(last, weight)` for each run of consecutive classes from `first` that tie at one score; `weight` is
  /// the chance of drawing them all there, times their credit to the `power`, 1 or 2.
  void for_runs(Index first, int power, auto&& visit) const {
    double weight = 1;
    for (Index last = first; last < std::min(first + longest_run_, std::ssize(cells_)); ++last) {
      if (last > first && !cells_[last].tied_to_previous) return;
      const auto length = double(last - first + 1);
      weight *= share(last) / (power == 1 ? length : length * length);
      visit(last, weight);
    }
  }

  /// The mean of the credit to the `power`.
  double sweep_up(int power) {
    std::vector<CompensatedSum> placed(shapes_.size() + 1);
    placed.front() += 1;
    for (Index number = 0; number < std::ssize(level_ends_); ++number) {
      const Span here = level(number);
      for (Index cell = here.begin; cell < here.end; ++cell) cells_[cell].below = placed[cells_[cell].grade].value();
      for (Index first = here.begin; first < here.end; ++first)
        for_runs(first, power,
                 [&](Index last, double weight) { placed[cells_[last].grade + 1] += cells_[first].below * weight; });
    }
    return placed.back().value();
  }

  /// For each cell, the mean credit of the tuples through one of its rows.
  [[nodiscard]] std::vector<double> sweep_down() const {
    std::vector<double> means(cells_.size());
    std::vector<double> above(cells_.size());
    std::vector<CompensatedSum> left(shapes_.size() + 1);
    left.back() += 1;
    for (Index number = std::ssize(level_ends_) - 1; number >= 0; --number) {
      const Span here = level(number);
      for (Index cell = here.begin; cell < here.end; ++cell) above[cell] = left[cells_[cell].grade + 1].value();
      for (Index first = here.begin; first < here.end; ++first) {
        for_runs(first, 1, [&](Index last, double weight) {
          left[cells_[first].grade] += weight * above[last];
          for (Index cell = first; cell <= last; ++cell)
            means[cell] += cells_[first].below * weight * above[last] / share(cell);
        });
      }
    }
    return means;
  }

  Shapes shapes_;
  Index longest_run_;
  std::vector<Cell> cells_;
  std::vector<Index> level_ends_;
};

}  // namespace detail

/// The volume under the ROC surface (thesis Example 6.2): the share of tuples, one row from each of the K classes,
/// whose scores rise with their `grades`. Takes one sort, and O(K^3) time for each score at which classes tie.
/// @throws std::invalid_argument for unequal lengths, a NaN, or under 2 or over 64 classes.
template <NumberRange Scores, LabelRange Grades>
  requires std::integral<LabelOf<Grades>>
[[nodiscard]] UStatistic vus_statistic(const Scores& scores, const Grades& grades, const VusOptions& options = {}) {
  constexpr std::string_view kName = "vus_statistic";
  constexpr Index kMostClasses = 64;  // the squared credit of a tie, 1 / K!^2, must stay a normal number
  detail::check_length(kName, "grades", Index(std::size(grades)), "scores", Index(std::size(scores)));
  const auto encoded = encode_labels(grades);
  const Index classes = std::ssize(encoded.classes);
  if (classes < 2 || classes > kMostClasses)
    reject(kName, option("grades"), " has ", classes, " distinct values", cure("pass 2 to ", kMostClasses, " classes"));
  return detail::OrderedTuples(detail::ranked_values(kName, "scores", scores), encoded.codes, classes,
                               options.credit_ties)
      .estimate();
}

}  // namespace pairrank
