#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sort.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

struct PoolOptions {
  /// For each row, a number for its photograph or video. The rows of one medium count as much as one row does. Numbers
  /// may recur in other templates. If empty, each row is its own medium.
  std::span<const int> media{};
  std::span<const double> weights{};  ///< For each row, such as a detector's score. If empty, all are 1.
  bool unit_length = false;           ///< Whether each row is scaled to length 1 first.
};

template <Real Scalar, class Label>
struct PooledTemplates {
  RowMatrix<Scalar> rows;        ///< One for each template.
  std::vector<Label> templates;  ///< Their labels, ascending.
  std::vector<int> pooled_into;  ///< For each row that was pooled, its template's row here.
};

namespace detail {

/// The weighted mean of the rows `members`, in which each medium's weights are divided by its number of rows.
/// It is zero if they have no weight.
template <Real Scalar>
Eigen::RowVectorXd pooled_row(const RowsRef<Scalar>& rows, std::vector<Index> members, const PoolOptions& options) {
  const auto medium_of = [&](Index row) { return options.media.empty() ? row : options.media[row]; };
  sort_by_key(members, medium_of);
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(rows.cols());
  double total_weight = 0;
  for (const Index row : members) {
    const auto frames = std::ranges::equal_range(members, medium_of(row), {}, medium_of).size();
    const double weight = (options.weights.empty() ? 1 : options.weights[row]) / double(frames);
    const auto values = rows.row(row).template cast<double>();
    const double length = options.unit_length ? values.norm() : 1;
    if (length == 0)
      reject("pool_templates", "the vector ", at_row(row), " is zero and has no length to scale",
             cure("drop that row"));
    sum += (weight / length) * values;
    total_weight += weight;
  }
  if (total_weight > 0) sum /= total_weight;
  return sum;
}

template <Real Scalar>
void check_pooled_row(const RowMatrix<Scalar>& pooled, Index row, const auto& name) {
  if (!pooled.row(row).allFinite())
    reject("pool_templates", "the template '", name, "' has a NaN or infinite value", cure("drop or repair that row"));
  if ((pooled.row(row).array() == 0).all())
    reject("pool_templates", "the template '", name, "' pools to zero, as its rows cancel or have no weight",
           cure("remove it"));
}

}  // namespace detail

/// Pools the rows of each template into one, as the IJB and speaker benchmarks do: the rows of a medium are averaged,
/// each times its weight, and a template is the sum of those means. That is then divided by the sum of the media's mean
/// weights, which keeps its direction and makes it, without media or weights, the plain mean.
/// Time is linear in the size of `rows`, and sums are taken in `double`.
/// @throws std::invalid_argument for lengths that differ, a negative weight, or a template that pools to zero.
template <RealMatrix X, LabelRange Templates>
[[nodiscard]] PooledTemplates<typename X::Scalar, LabelOf<Templates>> pool_templates(const X& rows,
                                                                                     const Templates& templates,
                                                                                     const PoolOptions& options = {}) {
  using Scalar = typename X::Scalar;
  const RowsRef<Scalar> view(rows.matrix());
  detail::check_length("pool_templates", "templates", std::ssize(templates), "rows", view.rows());
  if (!options.media.empty())
    detail::check_length("pool_templates", "media", std::ssize(options.media), "rows", view.rows());
  if (!options.weights.empty())
    detail::check_length("pool_templates", "weights", std::ssize(options.weights), "rows", view.rows());
  detail::check_weights("pool_templates", "weights", options.weights);

  auto [codes, names] = encode_labels(templates);
  const detail::RowsByClass members(codes, std::ssize(names));
  RowMatrix<Scalar> pooled(members.classes(), view.cols());
  for (Index row = 0; row < pooled.rows(); ++row) {
    const std::span<const Index> own = members.rows_of(row);
    pooled.row(row) = detail::pooled_row<Scalar>(view, {own.begin(), own.end()}, options).template cast<Scalar>();
    detail::check_pooled_row(pooled, row, names[row]);
  }
  return {std::move(pooled), std::move(names), std::move(codes)};
}

}  // namespace pairrank
