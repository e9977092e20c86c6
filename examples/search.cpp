// 1:N search: how often a probe's mate comes first, and how often it is missed when strangers must be turned away.

#include <iostream>
#include <numeric>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/search_intervals.hpp>

int main() try {
  // 2,000 people are searched for, and the first 1,000 are enrolled.
  pairrank::RandomStream noise(1);
  const auto one_row_each = [&](int people) {
    pairrank::RowMatrix<float> rows(people, 32);
    for (int row = 0; row < people; ++row) {
      pairrank::RandomStream person(2, row);
      for (float& value : rows.row(row)) value = float(person.normal() + 0.7 * noise.normal());
    }
    return rows;
  };
  const auto probes = one_row_each(2000);
  const auto gallery = one_row_each(1000);
  std::vector<int> probe_identities(2000);
  std::iota(probe_identities.begin(), probe_identities.end(), 0);
  const std::vector<int> gallery_identities(probe_identities.begin(), probe_identities.begin() + 1000);

  const auto found = pairrank::identify(probes, probe_identities, gallery, gallery_identities, pairrank::Cosine{});
  std::cout << "rank 1: " << found.cmc(1)[0] << '\n';
  std::cout << "FNIR at FPIR 0.01: " << found.at_fpir(0.01).fnir.value() << '\n';

  const auto intervals = pairrank::search_intervals(found, probe_identities, {.ranks = {1}});
  const auto [low, high] = intervals.cmc[0].interval.value();
  std::cout << "rank 1 on new people: " << low << " to " << high << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
