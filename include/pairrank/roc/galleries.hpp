#pragma once
// What `gallery_fpirs` takes and gives.

#include <optional>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank {

struct GalleryOptions {
  std::vector<Index> sizes{};  ///< Numbers of enrolled people, up to ten times those of the sample.
  std::vector<double> thresholds{};
  double confidence = 0.95;
  int threads = 0;  ///< 0 means one for each core. No result depends on it.
  ProgressCallback progress{};
};

/// The chance that a stranger reaches a threshold with someone in a gallery of `size` people, each enrolled by one row.
struct GalleryFpir {
  Index size = 0;
  double fpir = 0;
  std::optional<Interval> fpir_interval{};  ///< For new people.
  bool is_projected = false;                ///< The sample has too few people to fill the gallery.
};

}  // namespace pairrank
