#pragma once

#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/product.hpp>
#include <pairrank/ustat/estimate.hpp>
#include <pairrank/ustat/spread.hpp>

namespace pairrank {
namespace detail {

/// Writes each member's sum of squared distances to the others; returns the sum of fourth powers over their pairs.
template <Real Scalar>
double sum_cluster(const RowsRef<Scalar>& rows, std::span<const Index> members, std::span<double> row_sums) {
  using Wide = std::common_type_t<Scalar, double>;  // so that only callers compile these expressions
  const Index size = std::ssize(members);
  RowMatrix<Wide> centred(size, rows.cols());
  for (Index i = 0; i < size; ++i) centred.row(i) = rows.row(members[i]).template cast<double>();
  for (int pass = 0; pass < 2; ++pass) centred.rowwise() -= Eigen::RowVectorXd(centred.colwise().mean());
  const Eigen::ArrayX<Wide> lengths = centred.rowwise().squaredNorm();
  const double total = total_of({lengths.data(), members.size()});
  for (Index i = 0; i < size; ++i) row_sums[members[i]] = double(size) * lengths[i] + total;
  // The two Gram matrices have the same norm.
  const RowMatrix<Wide> gram =
      size < rows.cols() ? product(centred, centred.transpose()) : product(centred.transpose(), centred);
  return double(size) * total_of_squares({lengths.data(), members.size()}) + total * total + 2 * gram.squaredNorm();
}

}  // namespace detail

/// The within-cluster point scatter: the mean over ALL pairs of |x - x'|^2 1{same cluster}. The value takes O(n d)
/// time and its standard error O(n d min(n, d)). For another dissimilarity, see `similarity_risks`.
/// @throws std::invalid_argument for under two rows, a value that is not finite, or labels of another length.
template <RealMatrix Matrix, LabelRange Labels>
[[nodiscard]] UStatistic within_cluster_scatter(const Matrix& rows, const Labels& clusters) {
  using Scalar = typename Matrix::Scalar;
  constexpr std::string_view kName = "within_cluster_scatter";
  const RowsRef<Scalar> data(rows.matrix());
  detail::check_shapes(kName, {{data.rows(), 2}});
  detail::check_length(kName, "clusters", Index(std::size(clusters)), "rows", data.rows());
  detail::check_finite<Scalar>(kName, "rows", data);
  const auto members = detail::RowsByClass::of(clusters);
  std::vector<double> row_sums(data.rows());
  double squares = 0;
  for (Index cluster = 0; cluster < members.classes(); ++cluster)
    squares += detail::sum_cluster<Scalar>(data, members.rows_of(cluster), row_sums);
  return detail::infer_spread(kName, row_sums, squares);
}

}  // namespace pairrank
