#include <span>
#include <string>
#include <tuple>

#include "everything.hpp"

namespace user {
namespace {

struct ScaledDistance {
  using Scalar = double;
  Eigen::VectorXd scales = Eigen::VectorXd::Ones(3);

  Eigen::VectorXd& parameters() { return scales; }
  double operator()(const Row<double>& a, const Row<double>& b) const { return -scales.dot((a - b).cwiseAbs2()); }
  static void add_gradient(const Row<double>& a, const Row<double>& b, double slope, Eigen::VectorXd& gradient) {
    gradient -= slope * (a - b).cwiseAbs2();
  }
};

struct WordedRule {
  bool operator()(Row<float> features) const { return features[0] > 0; }
  static std::string to_text(std::span<const std::string> names) { return names[0] + " is positive"; }
};

}  // namespace

static_assert(DifferentiableSimilarity<ScaledDistance>);
static_assert(requires(GradientCheck x) { std::tie(x.passed, x.error, x.entry, x.given, x.estimated); });

TEST_CASE("derivatives of one's own are checked") {
  const People people(2);
  Eigen::Vector2d point(1, 2);
  const auto value = [&] { return point.squaredNorm(); };
  CHECK(check_gradient(point, 2 * point, value, GradientCheckOptions{.step = 1e-4, .tolerance = 1e-8}).passed);
  CHECK(check_gradient(people.rows, Network<double>({.inputs = 3})).passed);
  CHECK(check_gradient(people.rows, ScaledDistance{}).passed);
}

static_assert(requires(ProcSimilarityFit<ScaledDistance> x) {
  std::tie(x.model, x.status, x.history, x.step, x.learning_rate, x.validation, x.start_validation, x.validation_rows,
           x.holdout, x.warnings);
});

TEST_CASE("models of one's own are learned for an FPR") {
  const People people(20);
  const ProcScoreFit<Network<double>> score =
      fit_proc_score(people.rows, people.classes, 1, Network<double>({.inputs = 3}), {.fpr = 0.2, .steps = 1});
  CHECK(score.validation.tpr == 1);
  const auto pairs = fit_proc_similarity(people.rows, people.identities, ScaledDistance{}, {.fpr = 0.1, .steps = 1});
  CHECK(pairs.validation.tpr == 1);
}

TEST_CASE("a rule of one's own prints itself") {
  CHECK(CustomRule(WordedRule{}).to_text(std::vector<std::string>{"age"}) == "age is positive");
}

}  // namespace user
