// Chooses, among similarities of your own, the one that accepts most genuine pairs within a false-accept rate.

#include <cmath>
#include <exception>
#include <iostream>
#include <vector>

#include <pairrank/proc/fit_family.hpp>
#include <pairrank/synthetic/sphere_caps.hpp>

int main() try {
  using namespace pairrank;
  const auto [rows, identities] = synthetic::SphereCaps::sample(500, 0);

  const auto near_in = [](Index column, double width) {
    return
        [=](const Row<double>& a, const Row<double>& b) { return std::abs(a[column] - b[column]) < width ? 1. : 0.; };
  };
  std::vector<decltype(near_in(0, 0))> family;
  for (const Index column : {0, 1, 2})
    for (const double width : {0.1, 0.2, 0.4}) family.push_back(near_in(column, width));
  const auto fit = fit_finite_family(rows, identities, family, {.level = 0.2, .allowance = 0.01});

  std::cout << to_string(fit.status) << ": member " << fit.model << " has TPR " << fit.genuine_risk << " at FPR "
            << fit.impostor_risk << '\n';
  return fit.status == FitStatus::converged ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
