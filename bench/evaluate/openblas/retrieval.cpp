// Retrieval at the size of MSMT17, beside OpenBLAS computing only the float products. OPENBLAS_CORETYPE chooses its
// kernel, and the label names it.

#include <algorithm>
#include <vector>

#include <benchmark/benchmark.h>
#include <cblas.h>

#include <pairrank/core/threads.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/identify.hpp>

#include "support/embeddings.hpp"
#include "support/memory.hpp"
#include "support/ratio.hpp"

namespace pairrank::bench {
namespace {

constexpr int kQueries = 11'659;
constexpr int kGalleryRows = 82'161;
constexpr int kDimension = 512;
constexpr int kSearchThreads = 2;

void rectangle_products(const RowMatrix<float>& queries, const RowMatrix<float>& gallery) {
  constexpr int kTile = 1024;
  detail::ThreadTeam team("bench", kSearchThreads);
  std::vector<RowMatrix<float>> products(kSearchThreads, RowMatrix<float>(kTile, kTile));
  team.for_each(detail::divide_up(kGalleryRows, kTile), [&](Index strip, int thread) {
    const int left = int(strip) * kTile;
    for (int top = 0; top < kQueries; top += kTile)
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, std::min(kTile, kQueries - top),
                  std::min(kTile, kGalleryRows - left), kDimension, 1, &queries(top, 0), kDimension, &gallery(left, 0),
                  kDimension, 0, products[thread].data(), kTile);
  });
}

/// Identities of 31 rows, from 15 cameras. Further noise brings the mAP down to where real systems are, and so makes
/// many more rows outrank a mate.
void retrieval_against_product(benchmark::State& state) {
  openblas_set_num_threads(1);
  LabelledRows all = synthetic_embeddings(kQueries + kGalleryRows, kDimension, 31);
  RandomStream random(3);
  const double noise = double(state.range(0)) / 10;
  for (float& value : all.rows.reshaped<Eigen::RowMajor>()) value += float(noise * random.normal());
  std::vector<Index> order = detail::all_rows(all.rows.rows());
  random.shuffle(order);
  const std::vector<Index> query_rows(order.begin(), order.begin() + kQueries);
  const std::vector<Index> gallery_rows(order.begin() + kQueries, order.end());
  const RowMatrix<float> queries = all.rows(query_rows, Eigen::indexing::all);
  const RowMatrix<float> gallery = all.rows(gallery_rows, Eigen::indexing::all);
  const auto cameras_of = [](std::vector<Index> rows) {
    for (Index& row : rows) row %= 15;
    return rows;
  };
  const auto searching = [&] {
    const IdentifyOptions options{.threads = kSearchThreads,
                                  .retrieval = true,
                                  .sessions = cameras_of(query_rows),
                                  .gallery_sessions = cameras_of(gallery_rows)};
    state.counters["map"] = identify(queries, detail::values_at<int>(all.identities, query_rows), gallery,
                                     detail::values_at<int>(all.identities, gallery_rows), Cosine{}, options)
                                .retrieval()
                                .map;
  };
  state.counters["megabytes"] = megabytes_of(searching);
  report_ratio(state, searching, [&] { rectangle_products(queries, gallery); });
  state.SetLabel(openblas_get_corename());
}

}  // namespace

BENCHMARK(retrieval_against_product)->ArgName("tenths_of_noise")->Arg(0)->Arg(15)->Apply(in_turns<1>);

}  // namespace pairrank::bench
