#pragma once
// Columns that were read as features but may describe the row: a label, a face's box, a detector's score, an age.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/input_record.hpp>

namespace pairrank::detail {

class FeatureDoubts {
 public:
  /// `kept` lists the features that the user vouched for. Without a header, `names` are numbers.
  FeatureDoubts(const RowMatrix<double>& values, std::span<const std::string> names, std::span<const Index> kept)
      : values_(values), names_(names), kept_(kept) {}

  /// At most one doubt, since the tests below tend to find the same columns.
  /// @throws std::invalid_argument where the evidence of a label is strong.
  [[nodiscard]] Warning question(const InputFile& file) const {
    const std::vector<Index> whole = whole_among_fractions();
    const std::vector<Index> strays = outside_the_run();
    const Index fractional = values_.cols() - std::ssize(whole);
    const bool few_whole = fractional >= kFractionsForEachWhole * std::ssize(whole);
    for (const Index column : unkept(whole)) {
      if (column != 0 && column != values_.cols() - 1) continue;
      const Phrase doubt = phrase("column ", excerpt(names_[column]), " holds whole numbers while ", fractional,
                                  " others hold fractions, so it may be a label");
      const Phrase advice = phrase("name it as the ", option("identity"), " or the ", option("key"), ", or in ",
                                   option("ignore"), " or ", option("keep"));
      if (values_.rows() >= kRowsOfEvidence && few_whole)
        file.fail(doubt, cure(advice,
                              strays.size() > 1 ? ". The columns outside the numbered run are " + listed(strays) : ""));
      if (strays.empty()) return Warning(doubt, cure(advice, " (it was read as a feature)"));
    }
    if (!strays.empty()) return doubt_about(strays, "beside a numbered run of features");
    if (values_.rows() < kRowsOfEvidence) return {};
    if (few_whole && !unkept(whole).empty()) return doubt_about(unkept(whole), "whole numbers among fractions");
    const std::vector<Index> large = unkept(far_larger_than_the_rest());
    return large.empty() ? Warning() : doubt_about(large, "far larger than the rest");
  }

 private:
  static constexpr Index kRowsOfEvidence = 10;
  static constexpr Index kFractionsForEachWhole = 4;
  static constexpr Index kShortestRun = 4;  ///< x1, y1, x2, y2 are two runs of two, and no embedding.

  [[nodiscard]] std::vector<Index> unkept(std::vector<Index> columns) const {
    std::erase_if(columns, [&](Index column) { return std::ranges::count(kept_, column) > 0; });
    return columns;
  }

  /// Those that hold only whole numbers and vary, if most columns do not. numpy.savetxt writes the label 3 as 3.0e+00.
  [[nodiscard]] std::vector<Index> whole_among_fractions() const {
    std::vector<Index> whole = all_rows(values_.cols());
    for (Index row = 0; row < values_.rows() && !whole.empty(); ++row)
      std::erase_if(whole, [&](Index column) { return values_(row, column) != std::floor(values_(row, column)); });
    std::erase_if(whole, [&](Index column) {
      Index row = 0;
      while (row < values_.rows() && values_(row, column) == values_(0, column)) ++row;
      return row == values_.rows();
    });
    if (2 * std::ssize(whole) >= values_.cols()) whole.clear();
    return whole;
  }

  /// Runs as long as the longest, such as mean_k and deviation_k, are all features.
  [[nodiscard]] std::vector<Index> outside_the_run() const {
    const std::vector<Index> runs = numbered_run_lengths(names_);
    const Index longest = std::ranges::max(runs);
    std::vector<Index> strays;
    for (Index column = 0; column < values_.cols(); ++column)
      if (longest >= kShortestRun && runs[column] < longest) strays.push_back(column);
    return unkept(strays);
  }

  /// The few columns above a wide gap in size. The columns of an embedding have no such gap.
  [[nodiscard]] std::vector<Index> far_larger_than_the_rest() const {
    constexpr double kGap = 30;
    constexpr Index kMostColumns = 8;
    const std::vector<double> sizes = squared_sizes();
    std::vector<Index> columns = all_rows(values_.cols());
    radix_sort(std::span(columns), [&](Index column) { return -double(sizes[column]); });
    Index above = std::min(kMostColumns, values_.cols() / 3);
    const auto is_gap = [&](double larger, double smaller) { return smaller > 0 && larger > kGap * kGap * smaller; };
    while (above > 0 && !is_gap(sizes[columns[above - 1]], sizes[columns[above]])) --above;
    columns.resize(above);
    std::ranges::sort(columns);
    return columns;
  }

  [[nodiscard]] std::vector<double> squared_sizes() const {
    std::vector<double> sizes(values_.cols());
    for (Index row = 0; row < values_.rows(); ++row)
      for (Index column = 0; column < values_.cols(); ++column)
        sizes[column] += values_(row, column) * values_(row, column);
    return sizes;
  }

  [[nodiscard]] std::string listed(const std::vector<Index>& columns) const {
    constexpr std::size_t kMostShown = 16;
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const Index column : columns) names.push_back(excerpt(names_[column]));
    return abridged_list(names, kMostShown);
  }

  [[nodiscard]] Warning doubt_about(const std::vector<Index>& columns, const char* trait) const {
    const std::vector<double> sizes = squared_sizes();
    const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
    double held = 0;
    for (const Index column : columns) held += sizes[column];
    const double percent = total > 0 ? std::floor(1000 * held / total) / 10 : 0;
    const bool one = columns.size() == 1;
    return Warning(one ? "column " : "columns ", listed(columns), " (", trait, ") ", one ? "is" : "are",
                   " read as part of the embedding, with ", percent, "% of its squared length",
                   cure("name ", one ? "it" : "them", " in ", option("ignore"), " or in ", option("keep")));
  }

  const RowMatrix<double>& values_;
  std::span<const std::string> names_;
  std::span<const Index> kept_;
};

}  // namespace pairrank::detail
