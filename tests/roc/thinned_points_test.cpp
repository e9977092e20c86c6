#include <algorithm>
#include <cstddef>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/roc/thinned_points.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

TEST_CASE("thinned_points keeps true vertices, both ends, and some in every decade of rare errors") {
  RandomStream random(3);
  std::vector<double> genuine(10'000);
  std::vector<double> impostor(100'000);
  for (double& score : genuine) score = 3 + random.normal();
  for (double& score : impostor) score = random.normal();
  const RocCurve curve = roc_curve(genuine, impostor);

  const std::vector<RocPoint> kept = thinned_points(curve, 100);
  CHECK((kept.size() > 90 && kept.size() <= 100));
  CHECK((kept.front().fpr == 0 && kept.front().tpr == 0 && kept.back().fpr == 1 && kept.back().tpr == 1));
  for (std::size_t k = 1; k < kept.size(); ++k) {
    const OperatingPoint point = curve.at_threshold(kept[k].threshold.value());
    CHECK((point.fpr == kept[k].fpr && point.tpr == kept[k].tpr));
    CHECK(kept[k].fpr + kept[k].tpr > kept[k - 1].fpr + kept[k - 1].tpr);
  }
  for (const double low : {1e-5, 1e-4, 1e-3, 1e-2, 1e-1}) {
    const auto in_decade = [&](const RocPoint& point) { return point.fpr >= low && point.fpr < 10 * low; };
    CHECK(std::ranges::count_if(kept, in_decade) >= 5);
  }
  CHECK(thinned_points(curve, 2).size() == 2);
  CHECK(thinned_points(curve, 200'000).size() == curve.points().size());
  CHECK_THROWS_WITH(thinned_points(curve, 1), says("`most` is 1"));
}

}  // namespace pairrank::testing
