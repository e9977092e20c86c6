#pragma once

#include <cstdint>
#include <tuple>

#include <pairrank/core/progress.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/ustat/detail/bound_kernel.hpp>
#include <pairrank/ustat/detail/sampled_pass.hpp>
#include <pairrank/ustat/estimate.hpp>
#include <pairrank/ustat/kernel.hpp>

namespace pairrank {

struct IncompleteOptions {
  std::int64_t tuples = 0;  ///< B, which must be set; see `plan_incomplete`.
  Replacement replacement = Replacement::with;
  std::uint64_t seed = 0;
  int threads = 0;  ///< 0 for one on each core. The result does not depend on it.
  ProgressCallback progress{};
};

namespace detail {

inline UStatistic sampled_u_statistic(const ErasedKernel& kernel, const IncompleteOptions& options) {
  const Shapes& shapes = kernel.shapes;
  check_shapes(kernel.function, shapes);
  check_draws(kernel.function, shapes, options.tuples, options.replacement);
  check_symmetric(kernel, double(options.tuples));
  ThreadTeam team(kernel.function, options.threads);
  const TupleMoments moments =
      sampled_moments(kernel, options.tuples, {.replacement = options.replacement, .seed = options.seed},
                      {team, options.progress, "tuples"});
  return infer(moments.mean(), moments.count, shapes, moments.about(moments.mean()),
               sampled_weights(complete_weights(shapes), shapes, options.tuples, options.replacement));
}

}  // namespace detail

/// The incomplete U-statistic (thesis Definition 6.3): the mean of `kernel` over the first B tuples of a `TupleSampler`
/// with that seed, however many tuples exist. `samples` is as for `u_statistic`. Memory O(n), whatever B.
/// @throws std::invalid_argument if a sample has fewer rows than its degree, B is under 1 or more than can be drawn
/// without replacement, or the kernel is not finite on a tuple drawn.
template <class... Parts, GeneralisedKernel<Parts...> Kernel>
[[nodiscard]] UStatistic incomplete_u_statistic(const std::tuple<Parts...>& samples, const Kernel& kernel,
                                                const IncompleteOptions& options) {
  const auto bound = std::apply([&](const auto&... parts) { return detail::BoundKernel(kernel, parts...); }, samples);
  return detail::sampled_u_statistic(bound.erased("incomplete_u_statistic"), options);
}

/// The mean of `kernel(x_i, x_j)` over B random pairs i < j.
template <Sample X, TupleKernel<ItemOf<X>, ItemOf<X>> Kernel>
[[nodiscard]] UStatistic incomplete_u_statistic(const X& xs, const Kernel& kernel, const IncompleteOptions& options) {
  return incomplete_u_statistic(std::tuple{with_degree<2>(xs)}, kernel, options);
}

/// The mean of `kernel(x_i, z_j)` over B random pairs.
template <Sample X, Sample Z, TupleKernel<ItemOf<X>, ItemOf<Z>> Kernel>
[[nodiscard]] UStatistic incomplete_u_statistic(const X& xs, const Z& zs, const Kernel& kernel,
                                                const IncompleteOptions& options) {
  return incomplete_u_statistic(std::tuple{with_degree<1>(xs), with_degree<1>(zs)}, kernel, options);
}

}  // namespace pairrank
