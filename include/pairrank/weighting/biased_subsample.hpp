#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/weighting/shares.hpp>

namespace pairrank {

struct SubsampleOptions {
  std::uint64_t seed = 0;
};

/// Rows, ascending and without repeats, whose strata follow `shares` (the thesis's Algorithm 1). Each draw picks a
/// stratum by its share and takes one of its rows, until a stratum has none left. Throws as `stratum_weights` does.
template <LabelRange S>
[[nodiscard]] std::vector<Index> biased_subsample(const S& strata, const Shares<LabelOf<S>>& shares,
                                                  const SubsampleOptions& options = {}) {
  const std::vector<double> ratios =
      detail::share_ratios("biased_subsample", "stratum", detail::as_labels(strata), shares);
  auto members = detail::RowsByClass::of(strata);
  RandomStream random(options.seed);
  std::vector<std::span<Index>> left;
  std::vector<double> cumulative;
  for (Index code = 0; code < members.classes(); ++code) {
    const auto rows = std::span(members.rows).subspan(members.offsets[code], members.positions(code).size());
    random.shuffle(rows);
    left.push_back(rows);
    cumulative.push_back((code == 0 ? 0 : cumulative.back()) + ratios[rows.front()] * double(rows.size()));
  }
  std::vector<Index> drawn;
  for (bool exhausted = false; !exhausted;) {
    const auto chosen = std::ranges::lower_bound(cumulative, (1 - random.uniform()) * cumulative.back());
    std::span<Index>& rows = left[chosen - cumulative.begin()];
    drawn.push_back(rows.front());
    rows = rows.subspan(1);
    exhausted = rows.empty();
  }
  std::ranges::sort(drawn);
  return drawn;
}

}  // namespace pairrank
