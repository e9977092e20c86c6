// The mean age of a town, from two surveys that each saw only a part of it.

#include <exception>
#include <iostream>
#include <vector>

#include <pairrank/weighting/several_samples.hpp>

int main() try {
  using namespace pairrank;
  // Two surveys of one town. The first saw the ages under 50, and the second those from 30.
  const std::vector<double> ages{20, 25, 35, 40, 45, 48, 32, 38, 42, 49, 60, 75};
  const std::vector<int> surveys{1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2};
  RowMatrix<double> biases(12, 2);
  for (Index row = 0; row < 12; ++row) biases.row(row) << double(ages[row] < 50), double(ages[row] >= 30);
  const std::vector<double> town_weights = debiasing_weights(surveys, biases);

  double mean_age = 0;
  for (Index row = 0; row < 12; ++row) mean_age += town_weights[row] * ages[row] / 12;
  std::cout << "the town's mean age is " << mean_age << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
