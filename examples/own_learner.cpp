// Ranks the 26 letters for each row by one-versus-one duels, with a stock learner and with a user's own.
// Run it from the project's root, or give it the path of letter.csv.

#include <array>
#include <exception>
#include <iostream>
#include <variant>

#include <pairrank/io/embeddings.hpp>
#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/learn/logistic.hpp>

int main(int argc, char** argv) try {
  using namespace pairrank;
  const Embeddings data = read_embeddings(argc > 1 ? argv[1] : "examples/data/letter.csv", {.identity = "letter"});
  const auto in_float = [](const auto& vectors) -> RowMatrix<float> { return vectors.template cast<float>(); };
  const RowMatrix<float> all_rows = std::visit(in_float, data.vectors);
  const RowSplit split = split_within_classes(data.identities);
  const auto rows = take_rows(all_rows, split.training);
  const auto labels = take_entries(data.identities, split.training);
  const auto new_rows = take_rows(all_rows, split.held_out);
  const auto new_labels = take_entries(data.identities, split.held_out);

  const auto fit = fit_ovo(rows, labels, LogisticLearner{});
  const auto ranked = rank_labels(new_rows, fit.model, {.top = 3});
  std::cout << "first row: " << ranked.label(0, 0) << ", or else " << ranked.label(0, 1) << '\n';
  std::cout << "logistic duels: top-3 error " << top_k_error(ranked, new_labels, 3) << '\n';

  const auto nearest_mean = [](const BinarySample<float>& sample) {
    RowMatrix<float> means = RowMatrix<float>::Zero(2, sample.rows.cols());
    std::array<double, 2> totals{};
    for (Index i = 0; i < sample.rows.rows(); ++i) {
      means.row(sample.positive[i]) += float(sample.weights[i]) * sample.rows.row(i);
      totals[sample.positive[i]] += sample.weights[i];
    }
    for (const int side : {0, 1}) means.row(side) /= float(totals[side]);
    return
        [means](Row<float> x) { return (x.transpose() - means.row(0)).norm() - (x.transpose() - means.row(1)).norm(); };
  };
  const auto own = fit_ovo(rows, labels, nearest_mean);
  std::cout << "nearest means: top-3 error " << top_k_error(rank_labels(new_rows, own.model), new_labels, 3) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
