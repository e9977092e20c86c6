#pragma once

#include <string_view>
#include <tuple>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/ustat/detail/bound_kernel.hpp>
#include <pairrank/ustat/detail/complete_pass.hpp>
#include <pairrank/ustat/estimate.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank {

struct UStatisticOptions {
  /// For two samples of numbers with 2^26 pairs or more, the standard error comes from 128 or more random groups of the
  /// first sample's rows, which costs almost nothing and adds a few percent of noise to it. Set this to use single
  /// rows.
  bool exact_error = false;
  int threads = 0;  ///< 0 for one on each core. The result does not depend on it.
  ProgressCallback progress{};
};

/// The generalised U-statistic (thesis Definition 6.1): the mean of `kernel` over every choice of d_k distinct items
/// from each sample k. `samples` is `std::tuple{with_degree<d_1>(first), ...}`. Memory O(n).
/// @throws std::invalid_argument if a sample has fewer rows than its degree, the kernel is not finite on some tuple,
/// or there are over 2^60 tuples.
template <class... Parts, GeneralisedKernel<Parts...> Kernel>
[[nodiscard]] UStatistic u_statistic(const std::tuple<Parts...>& samples, const Kernel& kernel,
                                     const UStatisticOptions& options = {}) {
  constexpr std::string_view kName = "u_statistic";
  detail::ThreadTeam team(kName, options.threads);
  const auto bound = std::apply([&](const auto&... parts) { return detail::BoundKernel(kernel, parts...); }, samples);
  return detail::complete_u_statistic(bound.complete(kName), options.exact_error, {team, options.progress, "tuples"});
}

/// The mean of `kernel(x_i, x_j)` over i < j.
template <Sample X, TupleKernel<ItemOf<X>, ItemOf<X>> Kernel>
[[nodiscard]] UStatistic u_statistic(const X& xs, const Kernel& kernel, const UStatisticOptions& options = {}) {
  return u_statistic(std::tuple{with_degree<2>(xs)}, kernel, options);
}

/// The mean of `kernel(x_i, z_j)` over all i and j.
template <Sample X, Sample Z, TupleKernel<ItemOf<X>, ItemOf<Z>> Kernel>
[[nodiscard]] UStatistic u_statistic(const X& xs, const Z& zs, const Kernel& kernel,
                                     const UStatisticOptions& options = {}) {
  return u_statistic(std::tuple{with_degree<1>(xs), with_degree<1>(zs)}, kernel, options);
}

}  // namespace pairrank
