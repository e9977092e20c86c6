// Learns to rank three drinks for each person, first from favourites alone and then from partial rankings.

#include <cmath>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/labelrank/places.hpp>
#include <pairrank/learn/logistic.hpp>

int main() try {
  using namespace pairrank;
  // A row for each person: age, and hours awake.
  const RowMatrix<double> rows{{20, 3}, {25, 15}, {40, 2}, {45, 14}, {65, 4}, {70, 16}};
  const std::vector<std::string> favourites{"juice", "juice", "coffee", "tea", "coffee", "tea"};

  const auto fit = fit_ovo(rows, favourites, LogisticLearner{});
  const auto ranked = rank_labels(RowMatrix<double>{{50, 3}}, fit.model);
  std::cout << ranked.label(0, 0) << ", or else " << ranked.label(0, 1) << '\n';  // row 0, places 0 and 1

  // A column for each drink: coffee, juice and tea. 1 is first, and NAN is unknown.
  const RowMatrix<double> places{{2, 1, 3}, {NAN, 1, 2}, {1, 2, NAN}, {3, 2, 1}, {1, 3, 2}, {2, NAN, 1}};
  const auto from_places = fit_ovo_from_places(rows, places, LogisticLearner{});
  const auto tau = mean_kendall_tau(rank_labels(rows, from_places.model), places);
  std::cout << "Kendall's tau on the training rows: " << tau.value_or(NAN) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
