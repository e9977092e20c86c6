#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::detail {

/// The rows of weight above 0, with their classes and weights. A class without such a row is no class.
struct WeightedClasses {
  std::vector<Index> rows;
  std::vector<int> codes;
  std::vector<double> weights;
  Index classes = 0;
};

/// Gives the classes of `rows` labelled rows, ascending, and the rows that count.
template <LabelRange L, NumberRange W>
std::pair<std::vector<LabelOf<L>>, WeightedClasses> counted_classes(std::string_view function, Index rows,
                                                                    const L& labels, const W& weights) {
  check_length(function, "labels", std::ssize(labels), "rows", rows);
  const std::vector<double> all = weights_as_counts(function, weights, rows);
  std::vector<Index> counted = all_rows(rows);
  std::erase_if(counted, [&](Index row) { return all[row] == 0; });
  const auto given = encode_labels(labels);
  auto kept = encode_labels(take_entries(given.codes, counted));
  if (kept.classes.size() < 2)
    reject(function, "every row of weight above 0 has the label '", given.classes[kept.classes[0]], "'",
           cure("pass rows of two classes or more"));
  std::vector<LabelOf<L>> classes;
  classes.reserve(kept.classes.size());
  for (const int code : kept.classes) classes.push_back(given.classes[code]);
  return {std::move(classes), {counted, std::move(kept.codes), take_entries(all, counted), std::ssize(kept.classes)}};
}

/// The same, after checking the rows themselves.
template <Real Scalar, LabelRange L, NumberRange W>
auto weighted_classes(std::string_view function, const RowsRef<Scalar>& rows, const L& labels, const W& weights) {
  check_training_rows<Scalar>(function, "rows", rows, 2);
  return counted_classes(function, rows.rows(), labels, weights);
}

inline void check_model_fits(std::string_view function, Index classes, double bytes, const ClassifierOptions& options) {
  const auto mebibytes = [](double size) { return Index(std::min(std::ceil(size * 0x1p-20), 1e18)); };
  if (bytes > double(options.memory_limit))
    reject(function, classes, " classes would need ", mebibytes(bytes), " MiB and ", option("memory_limit"), " is ",
           mebibytes(double(options.memory_limit)), " MiB", cure("use fewer classes or features"),
           cure("raise the limit"));
}

template <class Label>
void check_classes(std::string_view function, const std::vector<Label>& classes) {
  if (classes.size() < 2 || std::adjacent_find(classes.begin(), classes.end(), std::greater_equal{}) != classes.end())
    reject(function, option("classes"), " must hold two labels or more, strictly ascending",
           cure("sort it and drop repeats"));
}

}  // namespace pairrank::detail
