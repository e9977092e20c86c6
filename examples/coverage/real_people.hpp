#pragma once
// Real people: subsets of the identities of a labelled set, whose own figures stand for the truth.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/io/embeddings.hpp>
#include <pairrank/roc/cap_rows.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "study.hpp"

namespace pairrank::coverage {

inline People at_rows(const People& all, const std::vector<Index>& rows) {
  std::vector<int> identities;
  identities.reserve(rows.size());
  for (const Index row : rows) identities.push_back(all.identities[row]);
  return {all.rows(rows, Eigen::indexing::all), encode_labels(identities).codes};
}

/// `folder` has embeddings.npy and labels.csv. With `most_rows` of 0, no identity is capped.
inline People read_people(const std::filesystem::path& folder, Index most_rows) {
  const Embeddings data = read_embeddings(folder / "embeddings.npy", {.labels = folder / "labels.csv"});
  const People all{std::get<SharedRows<float>>(data.vectors), encode_labels(data.identities).codes};
  return most_rows == 0 ? all : at_rows(all, cap_rows_per_identity(all.identities, most_rows));
}

/// Each identity's place in a random order, of which the first `identities` make a subset.
inline std::vector<int> shuffled_places(const People& all, int identities, std::uint64_t repeat) {
  std::vector<int> places(all.count());
  std::iota(places.begin(), places.end(), 0);
  RandomStream(repeat, identities).shuffle(places);
  return places;
}

inline std::pair<People, People> draw_subsets(const People& all, int identities, std::uint64_t repeat) {
  const std::vector<int> place_of = shuffled_places(all, identities, repeat);
  std::array<std::vector<Index>, 2> rows;
  for (Index row = 0; row < all.rows.rows(); ++row)
    if (const int subset = place_of[all.identities[row]] / identities; subset < 2) rows[subset].push_back(row);
  return {at_rows(all, rows[0]), at_rows(all, rows[1])};
}

inline Source real_source(std::string name, const People& all,
                          std::vector<Scale> scales = {{300, {1, 2}}, {800, {1, 2}}}) {
  Source source{.name = std::move(name),
                .scales = std::move(scales),
                .truths = {},
                .draw = [all](int identities, std::uint64_t repeat) { return draw_subsets(all, identities, repeat); }};
  const RocCurve curve = pair_roc(all.rows, all.identities, Cosine{}, {.max_fpr = kFprs[0], .threads = 1});
  std::vector<Target> targets;
  targets.reserve(kFprs.size());
  for (const double fpr : kFprs) targets.push_back({fpr, curve.at_fpr(fpr).threshold.value()});
  const std::vector<Figures> figures = verify(all, all, targets);
  for (std::size_t k = 0; k < targets.size(); ++k) {
    Truth& truth = source.truths[k];
    truth.target = targets[k];
    for (int measure = 0; measure < kRankOne; ++measure) truth.of[measure] = figures[k].of[measure].value.value();
    truth.of[kTprDifference] = figures[k].tpr_differences[0];
    truth.equal_tpr_difference = figures[k].tpr_differences[1];
    // A subset is split into groups anew, so a pair across them is any pair.
    truth.of[kFprAcrossGroups] = truth.of[kFpr];
  }
  return source;
}

}  // namespace pairrank::coverage
