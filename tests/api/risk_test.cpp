#include <tuple>

#include "everything.hpp"

namespace user {
namespace {

struct Centre {
  using Scalar = double;
  Eigen::VectorXd values = Eigen::VectorXd::Zero(1);
  Eigen::VectorXd& parameters() { return values; }
};

}  // namespace

static_assert(requires(UStatisticFitOptions x) {
  std::tie(x.steps, x.tuples, x.repartition_every, x.scheme, x.optimiser, x.learning_rate, x.schedule, x.momentum,
           x.weight_decay, x.check_every, x.seed, x.threads, x.progress);
});

TEST_CASE("a risk of one's own") {
  const auto gap = [](double x, double y, const Centre& centre, Eigen::VectorXd& gradient) {
    gradient[0] += centre.values[0] - x * y;
    return std::pow(centre.values[0] - x * y, 2) / 2;
  };
  static_assert(RiskKernel<decltype(gap), Centre, WithDegree<2, Numbers>>);
  const std::tuple samples{with_degree<2>(Numbers{2, 3})};
  CHECK_THAT(fit_u_statistic(samples, Centre{}, gap, {.tuples = 1}).model.values[0], near(6));
  CHECK(fit_u_statistic(samples, Centre{}, gap, LocalWorkers(1), {.steps = 1}).step == 1);
}

}  // namespace user
