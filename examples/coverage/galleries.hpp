#pragma once
// Projects the FPIR of a whole set's gallery from a part of its people, and compares it with the exact one.

#include <cmath>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/gallery_fpirs.hpp>
#include <pairrank/roc/identify.hpp>

#include "real_people.hpp"
#include "study.hpp"

namespace pairrank::coverage {

struct Projection {
  int factor = 0;
  double truth = 0;
  double median = 0;
  double within_a_third = 0;  ///< In percent of the repeats, as is the next.
  double covered = 0;
};

/// Thresholds at which a gallery of all the people has about these FPIRs.
inline std::vector<double> thresholds_for(const People& all, const std::vector<double>& fpirs) {
  const People one_each = at_rows(all, cap_rows_per_identity(all.identities, 1));
  const Identification found = identify(one_each.rows, one_each.identities, Cosine{}, {.threads = 1});
  std::vector<double> best;
  for (const ProbeSearch& search : found.searches()) best.push_back(search.candidates[0].score);
  std::vector<double> thresholds;
  thresholds.reserve(fpirs.size());
  for (const double fpir : fpirs) thresholds.push_back(quantile(best, 1 - fpir));
  return thresholds;
}

inline std::vector<Projection> study_projections(const People& all, int repeats) {
  const int people = all.count();
  const GalleryOptions options{.sizes = {people - 1}, .thresholds = thresholds_for(all, {0.5, 0.1}), .threads = 1};
  const auto truths = gallery_fpirs(all.rows, all.identities, Cosine{}, options);
  std::vector<Projection> projections;
  for (const int factor : {10, 100}) {
    std::vector<std::vector<std::vector<GalleryFpir>>> found;
    for (int repeat = 0; repeat < repeats; ++repeat) {
      const People sample = draw_subsets(all, people / factor + 1, repeat).first;
      // Past the public call, which refuses a factor of 100.
      found.push_back(detail::with_scorer("study", sample.rows, sample.rows, Cosine{}, [&](const auto& scorer) {
        return detail::count_galleries(scorer, sample.identities, options);
      }));
    }
    for (std::size_t k = 0; k < truths.size(); ++k) {
      Projection& projection = projections.emplace_back(Projection{factor, truths[k][0].fpir});
      std::vector<double> fpirs;
      for (const auto& repeat : found) {
        const GalleryFpir& gallery = repeat[k][0];
        fpirs.push_back(gallery.fpir);
        if (std::abs(gallery.fpir - projection.truth) <= projection.truth / 3)
          projection.within_a_third += 100.0 / repeats;
        if (gallery.fpir_interval->contains(projection.truth)) projection.covered += 100.0 / repeats;
      }
      projection.median = quantile(fpirs, 0.5);
    }
  }
  return projections;
}

}  // namespace pairrank::coverage
