#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/callables.hpp>

namespace pairrank {

/// One comparison of a `ThresholdRule`. Each outcome is the position of a later test, or a verdict.
struct ThresholdTest {
  static constexpr int kAccept = -1;
  static constexpr int kReject = -2;

  int feature = 0;
  float threshold = 0;
  int at_most = kReject;  ///< What follows when the feature is at most the threshold.
  int above = kAccept;    ///< What follows otherwise.
  float credit = 1;       ///< The split's AUC gain is shared among its tests in proportion to this.

  bool operator==(const ThresholdTest&) const = default;
};

/// A small decision tree whose root is the first test. With no test it rejects everything.
struct ThresholdRule {
  std::vector<ThresholdTest> tests{};

  [[nodiscard]] bool operator()(Row<float> features) const {
    int next = tests.empty() ? ThresholdTest::kReject : 0;
    while (next >= 0) {
      const ThresholdTest& test = tests[next];
      next = features[test.feature] > test.threshold ? test.above : test.at_most;
    }
    return next == ThresholdTest::kAccept;
  }
  bool operator==(const ThresholdRule&) const = default;
};

struct LinearTerm {
  int feature = 0;
  double weight = 0;
  float credit = 1;  ///< The split's AUC gain is shared among its terms in proportion to this.

  bool operator==(const LinearTerm&) const = default;
};

/// Accepts when a weighted sum of features is above a threshold.
struct LinearRule {
  std::vector<LinearTerm> terms{};
  double threshold = 0;

  [[nodiscard]] double sum(Row<float> features) const {
    double total = 0;
    for (const LinearTerm& term : terms) total += term.weight * double(features[term.feature]);
    return total;
  }
  [[nodiscard]] bool operator()(Row<float> features) const { return sum(features) > threshold; }
  bool operator==(const LinearRule&) const = default;
};

/// Says whether a row of features goes to a cell's left, higher-ranked child.
/// Laws: equal rows get equal answers, and concurrent calls are safe.
/// Optional: `classifier.to_text(names)` gives the condition that it tests, such as "age * pay > 3", for a printed
/// tree. `names` is a `std::span<const std::string>`, with a name for each feature.
template <class C>
concept CellClassifier = std::copy_constructible<C> && requires(const C& classifier, Row<float> features) {
  { classifier(features) } -> std::same_as<bool>;
};

namespace detail {

inline Row<float> feature_row(const RowsRef<float>& features, Index row) {
  return {features.data() + row * features.outerStride(), features.cols()};
}

void classify_rows(const CellClassifier auto& classifier, const RowsRef<float>& features, std::span<const Index> rows,
                   std::span<std::uint8_t> accepted) {
  for (Index i = 0; i < std::ssize(rows); ++i) accepted[i] = classifier(feature_row(features, rows[i]));
}

}  // namespace detail

/// Holds a user's classifier. Its type is erased around a batch of rows, so it is still inlined in the loop over them.
class CustomRule {
 public:
  template <class C>
    requires(!std::same_as<C, CustomRule>) && CellClassifier<C>
  explicit CustomRule(C classifier) {
    detail::check_row_parameters<C, Row<float>>();
    const auto held = std::make_shared<const C>(std::move(classifier));
    classify_ = [held](const RowsRef<float>& features, std::span<const Index> rows, std::span<std::uint8_t> accepted) {
      detail::classify_rows(*held, features, rows, accepted);
    };
    if constexpr (requires(std::span<const std::string> names) { held->to_text(names); })
      to_text_ = [held](std::span<const std::string> names) { return std::string(held->to_text(names)); };
  }

  /// Sets `accepted[i]` to the answer for row `rows[i]` of `features`.
  void classify(const RowsRef<float>& features, std::span<const Index> rows, std::span<std::uint8_t> accepted) const {
    classify_(features, rows, accepted);
  }

  /// The classifier's own words for its condition, if it has some.
  [[nodiscard]] std::string to_text(std::span<const std::string> names) const {
    return to_text_ ? to_text_(names) : "the user's classifier accepts";
  }

 private:
  std::function<void(const RowsRef<float>&, std::span<const Index>, std::span<std::uint8_t>)> classify_;
  std::function<std::string(std::span<const std::string>)> to_text_;
};

/// How a cell of a ranking tree is split: what the rule accepts goes left.
using SplitRule = std::variant<ThresholdRule, LinearRule, CustomRule>;

namespace detail {

inline void apply_rule(const SplitRule& rule, const RowsRef<float>& features, std::span<const Index> rows,
                       std::span<std::uint8_t> accepted) {
  if (const auto* thresholds = std::get_if<ThresholdRule>(&rule)) {
    classify_rows(*thresholds, features, rows, accepted);
  } else if (const auto* linear = std::get_if<LinearRule>(&rule)) {
    classify_rows(*linear, features, rows, accepted);
  } else {
    std::get<CustomRule>(rule).classify(features, rows, accepted);
  }
}

/// Checks that links make a tree: each leads forward, which rules out a cycle, and each entry but the first has one
/// parent.
class TreeLinks {
 public:
  TreeLinks(std::string_view function, std::string_view entry, Index entries)
      : function_(function), entry_(entry), reached_(entries) {}

  void follow(Index from, Index to) {
    if (to < 0 || to >= std::ssize(reached_))
      reject(function_, entry_, " ", from, " leads to ", entry_, " ", to, ", which is out of range",
             cure("there are ", reached_.size()));
    if (to <= from)
      reject(function_, entry_, " ", from, " leads back to ", entry_, " ", to,
             cure("a child must come after its parent, so that there is no cycle"));
    if (reached_[to]) reject(function_, entry_, " ", to, " has two parents", cure("give each one parent"));
    reached_[to] = true;
  }

  void finish() const {
    for (Index entry = 1; entry < std::ssize(reached_); ++entry)
      if (!reached_[entry]) reject(function_, "nothing leads to ", entry_, " ", entry, cure("give each one parent"));
  }

 private:
  std::string_view function_;
  std::string_view entry_;
  std::vector<bool> reached_;
};

inline void check_rule_part(std::string_view function, int feature, double number, float credit, Index features) {
  if (feature < 0 || feature >= features)
    reject(function, "a rule reads feature ", feature, ", which is out of range", cure("there are ", features));
  if (!std::isfinite(number)) reject(function, "a rule holds ", number, cure("pass finite thresholds and weights"));
  if (!std::isfinite(credit) || credit < 0)
    reject(function, "a rule has a credit of ", credit, cure("pass finite credits of 0 or more"));
}

inline void check_rule(std::string_view function, const SplitRule& rule, Index features) {
  if (const auto* linear = std::get_if<LinearRule>(&rule)) {
    check_rule_part(function, 0, linear->threshold, 0, features);
    for (const LinearTerm& term : linear->terms)
      check_rule_part(function, term.feature, term.weight, term.credit, features);
  } else if (const auto* thresholds = std::get_if<ThresholdRule>(&rule)) {
    TreeLinks links(function, "test", std::ssize(thresholds->tests));
    for (Index position = 0; const ThresholdTest& test : thresholds->tests) {
      check_rule_part(function, test.feature, test.threshold, test.credit, features);
      for (const int next : {test.at_most, test.above})
        if (next != ThresholdTest::kAccept && next != ThresholdTest::kReject) links.follow(position, next);
      ++position;
    }
    links.finish();
  }
}

}  // namespace detail

/// The cost-sensitive classification problem of one cell of a ranking tree. It has examples of both classes.
struct TreeCell {
  RowMatrix<float> features{};           ///< A row for each item, or for each pair after the symmetric map.
  std::vector<std::uint8_t> positive{};  ///< 1 for a positive item or a genuine pair, else 0.
  std::vector<double> costs{};           ///< The cost of misclassifying each example. Each class's costs add up to 1.
  std::vector<int> columns{};            ///< The features to use, ascending: all of them, or a forest's draw.
  Index min_leaf = 1;                    ///< A split that leaves fewer examples on a side is discarded.
  std::uint64_t seed = 0;                ///< For a learner that draws.
};

/// A cost-sensitive learner that splits the cells of a ranking tree. The split gains AUC in proportion to 1 minus the
/// cost of the examples that it misclassifies (Eq. 5.31); a cell stays a leaf unless that is above 0.
/// Laws: the result depends on the cell alone and does not refer to it, and concurrent calls are safe.
/// A learner that returns a `ThresholdRule` or a `LinearRule` gives trees that can be saved.
template <class L>
concept LeafRank = requires(const L& leafrank, const TreeCell& cell) {
  { leafrank(cell) } -> CellClassifier;
};

namespace detail {

/// A threshold that `low` is at most and `high` is above, for low < high.
template <Real Scalar>
Scalar threshold_between(Scalar low, Scalar high) {
  const Scalar middle = std::midpoint(low, high);
  return middle < high ? middle : low;
}

}  // namespace detail
}  // namespace pairrank
