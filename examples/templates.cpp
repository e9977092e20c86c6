// Compares recordings as a benchmark would: without the pairs from one video, and then with each video pooled.

#include <exception>
#include <iostream>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/pool_templates.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

int main() try {
  using namespace pairrank;
  // 100 people have 3 videos each, of 4 frames. The frames of a video share some of their noise.
  RowMatrix<float> frames(1200, 16);
  std::vector<int> people(1200);
  std::vector<int> videos(1200);
  RandomStream noise(1);
  for (int row = 0; row < 1200; ++row) {
    people[row] = row / 12;
    videos[row] = row / 4;
    RandomStream person(2, people[row]);
    RandomStream video(3, videos[row]);
    for (float& value : frames.row(row)) value = float(person.normal() + 0.6 * (video.normal() + noise.normal()));
  }

  const double all_pairs = pair_roc(frames, people, Cosine{}).at_fpr(0.01).tpr;
  const double across_videos = pair_roc(frames, people, Cosine{}, {.sessions = videos}).at_fpr(0.01).tpr;

  const auto pooled = pool_templates(frames, videos);
  std::vector<int> owners(pooled.templates.size());
  for (int row = 0; row < 1200; ++row) owners[pooled.pooled_into[row]] = people[row];
  const double as_templates = pair_roc(pooled.rows, owners, Cosine{}).at_fpr(0.01).tpr;

  std::cout << "TPR at FPR 0.01: " << all_pairs << " over all pairs of frames, " << across_videos << " across videos, "
            << as_templates << " between pooled videos\n";
  return across_videos < all_pairs && across_videos < as_templates ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
