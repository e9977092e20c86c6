// A TPR from a sample of the impostor pairs, without the pairs from one video, and the curve of binary codes.

#include <cstdint>
#include <exception>
#include <iostream>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/hamming.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

int main() try {
  using namespace pairrank;
  constexpr int kRows = 8000;
  constexpr int kDimension = 64;
  std::vector<float> numbers;
  std::vector<int> people;
  std::vector<int> videos;
  std::vector<std::vector<std::uint64_t>> codes(kRows, std::vector<std::uint64_t>(1));
  for (int row = 0; row < kRows; ++row) {
    people.push_back(row / 8);
    videos.push_back(row / 2);
    RandomStream person(1, people.back());
    RandomStream video(2, videos.back());
    RandomStream frame(3, row);
    for (int k = 0; k < kDimension; ++k) {
      numbers.push_back(float(person.normal() + 0.7 * video.normal() + 0.5 * frame.normal()));
      codes[row][0] |= std::uint64_t(numbers.back() > 0) << k;
    }
  }

  const Eigen::Map<const RowMatrix<float>> rows(numbers.data(), kRows, kDimension);

  const RocCurve across_videos = pair_roc(rows, people, Cosine{}, {.max_fpr = 1e-4, .sessions = videos});
  std::cout << "across videos the TPR is " << across_videos.at_fpr(1e-4).tpr << '\n';

  const RocCurve whole = pair_roc(rows, people, Cosine{}, {.exact_fpr = 1e-4});
  const Interval exact_auc = summary_sampling_intervals(whole).value().auc;
  std::cout << "the TPR is exactly " << whole.at_fpr(1e-4).tpr << ", and the AUC lies from " << exact_auc.low << " to "
            << exact_auc.high << '\n';

  const RocCurve sampled = pair_roc(rows, people, Cosine{}, {.max_fpr = 1e-4, .false_accepts = 500});
  const Interval limits = tpr_sampling_interval(sampled, 1e-4);
  std::cout << "from a share " << sampled.sampling().value().impostor_share << " of the impostor pairs, the TPR is "
            << sampled.at_fpr(1e-4).tpr << "; that of all the pairs lies from " << limits.low << " to " << limits.high
            << '\n';

  const OperatingPoint point = pair_roc(codes, people, Hamming{}, {.max_fpr = 1e-4}).at_fpr(1e-4);
  std::cout << "up to " << -point.threshold.value() << " differing bits, the TPR is " << point.tpr << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
