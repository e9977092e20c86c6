// Start it with mpirun. With no argument: a rank's peak memory while it deals, over its shard's. With Omniglot's folder
// and a number of workers, or 0 for the plain call: `fit_proc` on the background alphabets, and its TPR on the others.

#include <iostream>
#include <string>
#include <vector>

#include <pairrank/core/mpi.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/proc/fit_proc_on_workers.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/ustat/distributed.hpp>

#include "support/memory.hpp"

namespace pairrank::bench {
namespace {

void peak_while_dealing(Index columns) {
  constexpr Index kNumbers = 1 << 23;
  const MpiWorkers workers;
  const double megabytes = megabytes_of([&] {
    const RowMatrix<double> shard = RowMatrix<double>::Random(kNumbers / columns, columns);
    const auto first_product = [](Row<double> a, Row<double> b) { return a[0] * b[0]; };
    (void)distributed_u_statistic(shard, first_product, workers, {.rounds = 2, .tuples = 1000, .threads = 1});
  });
  if (workers.process() == 0) std::cout << columns << " columns: " << megabytes / (8e-6 * kNumbers) << " shards\n";
}

void omniglot(const std::string& folder, int workers) {
  const MpiWorkers ranks(MPI_COMM_WORLD, workers);
  const Table table = read_table(folder + "/labels.csv");
  const std::vector<std::string> identities = table.labels(table.find_column("identity").value());
  RowSplit split;
  for (Index row = 0; const std::string& part : table.labels(table.find_column("split").value()))
    (part == "background" ? split.training : split.held_out).push_back(row++);
  const auto read = [&](std::span<const Index> rows) {
    return take_rows(read_npy<float>(folder + "/embeddings.npy"), rows);
  };
  const auto own = detail::even_share(std::ssize(split.training), ranks.processes(), ranks.process());
  const RowMatrix<float> shard = read(std::span(split.training).subspan(own.begin, own.size()));
  const std::vector<std::string> trained = take_entries(identities, split.training);
  const auto fit =
      workers == 0 ? fit_proc(shard, trained, {.threads = 1}) : fit_proc(shard, trained, ranks, {.threads = 1});
  if (ranks.process() > 0) return;
  const RocCurve curve = pair_roc(read(split.held_out), take_entries(identities, split.held_out), fit.model,
                                  {.max_fpr = 1e-3, .threads = 1});
  std::cout << "TPR " << curve.at_fpr(1e-3).tpr << ", threshold " << std::hexfloat << fit.validation.threshold.value()
            << '\n';
}

}  // namespace
}  // namespace pairrank::bench

int main(int count, char** words) try {
  const pairrank::MpiSession session;
  if (count == 3) {
    pairrank::bench::omniglot(words[1], std::stoi(words[2]));
  } else {
    for (const int columns : {1, 128}) pairrank::bench::peak_while_dealing(columns);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
