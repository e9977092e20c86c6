#pragma once
// One pass over the impostor pairs, in stretches of columns after each of which the counts can be saved.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/pairs/detail/find_pairs.hpp>
#include <pairrank/roc/checkpoint.hpp>
#include <pairrank/roc/detail/edge_index.hpp>
#include <pairrank/roc/detail/histogram.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank::detail {

[[noreturn]] inline void refuse_damaged(std::string_view function) {
  reject(function, "the checkpoint is damaged, since its counts do not fit these pairs; start without it");
}

inline void check_pass(std::string_view function, const PairRocCheckpoint::Pass& pass, const PairSet& set, Index bins) {
  if (pass.columns_done == 0 && pass.counts.empty()) return;
  if (std::ssize(pass.counts) != bins || pass.columns_done < 0 || pass.columns_done > std::ssize(set.column_ids))
    refuse_damaged(function);
  std::int64_t left = set.pairs({0, pass.columns_done});
  for (const std::int64_t count : pass.counts) {
    if (count < 0 || count > left) refuse_damaged(function);
    left -= count;
  }
}

/// The end of the stretch from column `first` that has a 64th of the pairs, or enough to dwarf the merging of `bins`.
inline Index stretch_end(const PairSet& set, Index first, Index bins) {
  constexpr Index kStep = 256;
  const std::int64_t wanted = std::max(divide_up(set.pairs(), 64), 64 * bins);
  Index short_steps = 0;
  Index long_steps = divide_up(std::ssize(set.column_ids) - first, kStep);
  while (short_steps + 1 < long_steps) {
    const Index steps = (short_steps + long_steps) / 2;
    (set.pairs({first, first + steps * kStep}) < wanted ? short_steps : long_steps) = steps;
  }
  return std::min(first + long_steps * kStep, std::ssize(set.column_ids));
}

/// Takes the last pass of `checkpoint`, which may be empty, to the last column. Each process counts its share.
template <Real Score>
void finish_pass(std::string_view function, const Scorer<Score>& scorer, const PairSet& set,
                 const EdgeIndex<Score>& index, const PairRocOptions& options, ThreadTeam& team, Cluster* cluster,
                 PairRocCheckpoint& checkpoint) {
  PairRocCheckpoint::Pass& pass = checkpoint.passes.back();
  check_pass(function, pass, set, index.bins());
  pass.lowest_edge = index.lowest_edge();
  const Index columns = std::ssize(set.column_ids);
  if (pass.columns_done == columns) return;
  const PairFinder<Score> finder(scorer, set, [floor = index.lowest_edge()](Index) { return floor; }, team);
  Walk walk{team, options.progress, "impostor pairs"};
  if (cluster != nullptr) walk.share = {cluster->process(), cluster->processes()};
  while (pass.columns_done < columns) {
    walk.columns = {pass.columns_done,
                    options.on_checkpoint ? stretch_end(set, pass.columns_done, index.bins()) : columns};
    Histogram<Score> histogram(index, team.size(), options.memory_limit / 4);
    const auto add = [&](const auto& scores, int thread) { histogram.add(scores, thread); };
    finder.walk(walk, add, add);
    std::vector<std::int64_t> counts = std::move(histogram).finish();
    if (cluster != nullptr) cluster->add_counts(counts);
    std::transform(pass.counts.begin(), pass.counts.end(), counts.begin(), counts.begin(), std::plus{});
    pass.counts = std::move(counts);
    pass.columns_done = walk.columns.end;
    if (options.on_checkpoint) options.on_checkpoint(checkpoint);
  }
}

}  // namespace pairrank::detail
