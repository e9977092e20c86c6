#include <tuple>

#include "everything.hpp"

namespace user {

static_assert(requires(ScoreCounts x) { std::tie(x.scores, x.running_weights, x.pairs); });
static_assert(requires(CurveCounts x) {
  std::tie(x.genuine, x.impostor, x.max_fpr, x.binned, x.thresholds, x.sampling);
});

TEST_CASE("a curve as plain numbers") {
  const CurveCounts counts = curve_counts(roc_curve(std::vector{1.0, 3.0}, std::vector{2.0}));
  CHECK(curve_from_counts(counts).auc() == 0.5);
}

}  // namespace user
