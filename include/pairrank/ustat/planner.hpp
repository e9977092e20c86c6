#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/bisect.hpp>
#include <pairrank/ustat/variance.hpp>

namespace pairrank {
namespace detail {

inline constexpr std::int64_t kMostPlanned = std::int64_t(1) << 62;

/// The least count from 1 to `most` that is `enough`, which stays true once it is; none if even `most` is not.
std::optional<std::int64_t> least_enough(std::int64_t most, auto enough) {
  if (!enough(most)) return std::nullopt;
  return first_where<std::int64_t>(1, most, enough);
}

inline void check_wanted_error(std::string_view function, double standard_error) {
  if (!std::isfinite(standard_error) || standard_error <= 0)
    reject(function, option("standard_error"), " is ", standard_error, cure("pass a finite value above 0"));
}

[[noreturn]] inline void reject_precision(std::string_view function, double wanted, double complete) {
  reject(function, option("standard_error"), " is ", wanted, " but even all the tuples of these rows give ",
         std::sqrt(complete), cure("ask for more than that"), cure("gather more rows"));
}

}  // namespace detail

/// The least B for which `incomplete_u_statistic` on samples of `rows` rows has at most that standard error.
/// `components` may come from a pilot on fewer rows.
/// @throws std::invalid_argument, with the least reachable error, if no B is enough.
[[nodiscard]] inline std::int64_t plan_incomplete(const HoeffdingComponents& components, const std::vector<Index>& rows,
                                                  double standard_error, Replacement replacement = Replacement::with) {
  constexpr std::string_view kName = "plan_incomplete";
  const detail::Shapes shapes = detail::checked_shapes(kName, components, rows);
  detail::check_wanted_error(kName, standard_error);
  const detail::VarianceWeights complete = detail::complete_weights(shapes);
  const auto tuples = detail::least_enough(detail::kMostPlanned, [&](std::int64_t draws) {
    return detail::weigh(detail::sampled_weights(complete, shapes, draws, replacement), components) <=
           standard_error * standard_error;
  });
  if (!tuples) detail::reject_precision(kName, standard_error, detail::weigh(complete, components));
  return *tuples;
}

struct PlanOptions {
  PartitionScheme scheme = PartitionScheme::prop_swor;
  std::optional<std::int64_t> max_tuples{};  ///< The most that a worker can afford in one round.
};

/// The design that reaches a standard error with the fewest rounds, since moving rows costs most, and then with the
/// fewest tuples. Its `tuples` is empty where a worker does best to take all that it holds.
/// @throws std::invalid_argument, with the least reachable error, if no design is enough.
[[nodiscard]] inline DistributedDesign plan_distributed(const HoeffdingComponents& components,
                                                        const std::vector<Index>& rows, int workers,
                                                        double standard_error, const PlanOptions& options = {}) {
  constexpr std::string_view kName = "plan_distributed";
  const detail::Shapes shapes = detail::checked_shapes(kName, components, rows);
  detail::check_wanted_error(kName, standard_error);
  if (options.max_tuples) detail::check_at_least(kName, "max_tuples", *options.max_tuples, 1);
  DistributedDesign design{.workers = workers, .scheme = options.scheme};
  detail::check_design(kName, design);
  const auto enough = [&](std::int64_t rounds, std::optional<std::int64_t> tuples) {
    return detail::distributed_variance(kName, components, shapes, {workers, rounds, tuples, options.scheme}) <=
           standard_error * standard_error;
  };
  const auto held = std::int64_t(
      std::fmin(detail::count_tuples(detail::typical_share(shapes, design, 0)), double(detail::kMostPlanned)));
  const auto limit = options.max_tuples && *options.max_tuples < held ? options.max_tuples : std::nullopt;
  const auto rounds = detail::least_enough(detail::kMostPlanned, [&](std::int64_t t) { return enough(t, limit); });
  if (!rounds) detail::reject_precision(kName, standard_error, complete_variance(components, rows));
  design.rounds = *rounds;
  if (held > 1)
    design.tuples = detail::least_enough(limit.value_or(held - 1), [&](std::int64_t b) { return enough(*rounds, b); });
  return design;
}

}  // namespace pairrank
