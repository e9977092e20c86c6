#include <algorithm>
#include <variant>
#include <vector>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "every_way.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/real_data.hpp"
#include "support/score_oracle.hpp"

namespace pairrank::testing {
namespace {

template <Real T>
RowMatrix<T> signs_of(const RowMatrix<T>& rows) {
  return rows.unaryExpr([](T value) { return T(value > 0 ? 1 : -1); });
}

}  // namespace

TEMPLATE_TEST_CASE("the cosine of sign codes is their product over their length, rounded once", "", float, double) {
  const Index depth = GENERATE(3, 100, 128);
  const auto probes = signs_of(normal_rows<TestType>(13, depth, 1));
  const auto gallery = signs_of(normal_rows<TestType>(531, depth, 2));
  const RowMatrix<TestType> cosines =
      score_matrix(probes, gallery, Dot{}).template cast<TestType>().unaryExpr([&](TestType product) {
        return product / TestType(depth);
      });
  check_tiles_and_lists(probes, gallery, Cosine{}, cosines.template cast<double>());
}

TEMPLATE_TEST_CASE("a pair of whole rows has its exact cosine, and any other its chain, in any company", "", float,
                   double) {
  using T = TestType;
  // At the larger size a float cannot hold the sums.
  const T size = GENERATE(T(3), T(20'000));
  auto probes = on_fine_grid(normal_rows<T>(20, 37, 3));
  auto gallery = on_fine_grid(normal_rows<T>(600, 37, 4));
  const Index stride = GENERATE(1, 7);
  for (RowMatrix<T>* rows : {&probes, &gallery})
    for (Index row = 0; row < rows->rows(); row += stride) rows->row(row) = (size * rows->row(row)).array().floor();
  const auto expected = oracle_scores(probes, gallery, Comparison::cosine);
  check_tiles_and_lists(probes, gallery, Cosine{}, expected);
  CHECK(Cosine{}(probes.row(7), gallery.row(14)) == expected(7, 14));
  CHECK(Cosine{}(probes.row(7), gallery.row(15)) == expected(7, 15));
}

TEST_CASE("the signs of LFW about its medians have 40,523 false accepts at a cosine of 0.5") {
  if (skipped_without(data_file("lfw"))) return;
  const Embeddings lfw = read_embeddings(data_file("lfw/embeddings.npy"), {.labels = data_file("lfw/labels.csv")});
  RowMatrix<float> centred = std::get<SharedRows<float>>(lfw.vectors);
  for (auto column : centred.colwise()) {
    std::vector<float> values(column.begin(), column.end());
    std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    column.array() -= values[values.size() / 2];
  }
  const RowMatrix<float> signs = signs_of(centred);
  const auto roc = pair_roc(signs, lfw.identities, Cosine{}, {.max_fpr = 1e-3, .thresholds = {0.5}});
  CHECK(roc.at_threshold(0.5).false_accepts == 40'523);
}

}  // namespace pairrank::testing
