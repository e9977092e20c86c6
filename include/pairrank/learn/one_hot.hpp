#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/learn/fit.hpp>

namespace pairrank {

/// What becomes of a category that training did not see.
enum class UnseenCategory { reject, zeros };

/// Maps a category (an integer or a string) to a row with a single 1.
template <class Label>
class OneHot {
 public:
  /// @throws std::invalid_argument unless `categories` is strictly ascending and not empty.
  explicit OneHot(std::vector<Label> categories) : categories_(std::move(categories)) {
    if (categories_.empty()) reject("OneHot", "there are no categories", cure("pass at least one"));
    if (std::adjacent_find(categories_.begin(), categories_.end(), std::greater_equal{}) != categories_.end())
      reject("OneHot", option("categories"), " is not strictly ascending", cure("sort it and drop repeats"));
  }

  /// Column k stands for `categories()[k]`.
  [[nodiscard]] const std::vector<Label>& categories() const { return categories_; }

  template <Real Scalar = double, LabelRange Range>
    requires std::same_as<LabelOf<Range>, Label>
  [[nodiscard]] RowMatrix<Scalar> transform(const Range& values, UnseenCategory unseen = UnseenCategory::reject) const {
    RowMatrix<Scalar> coded = RowMatrix<Scalar>::Zero(Index(std::size(values)), std::ssize(categories_));
    Index row = 0;
    for (const auto& value : values) {
      const auto [found, after] = std::equal_range(categories_.begin(), categories_.end(), Label(value));
      if (found != after) {
        coded(row, found - categories_.begin()) = 1;
      } else if (unseen == UnseenCategory::reject) {
        reject("OneHot::transform", "the category '", Label(value), "' ", detail::at_row(row),
               " was not seen in training", cure("pass UnseenCategory::zeros to code it as all zeros"));
      }
      ++row;
    }
    return coded;
  }

 private:
  std::vector<Label> categories_;
};

/// One column for each distinct value, in ascending order.
template <LabelRange Range>
[[nodiscard]] Fit<OneHot<LabelOf<Range>>> fit_one_hot(const Range& values) {
  return {.model = OneHot<LabelOf<Range>>(encode_labels(values).classes)};
}

}  // namespace pairrank
