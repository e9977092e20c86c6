#include <cmath>
#include <functional>
#include <stdexcept>
#include <vector>

#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/find_suspects.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "support/catch.hpp"
#include "support/instruction_sets.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {

TEST_CASE("rows that are overwritten at any point of a call end in a result or a refusal") {
  const float value = GENERATE(NAN, INFINITY, 3e38F, 1e10F);
  const Index stride = GENERATE(1, 7);
  const auto screening = GENERATE(detail::Screening::never, detail::Screening::always_shortened);
  std::vector<int> identities(600);
  for (Index row = 0; row < 600; ++row) identities[row] = int(row / 3);

  RowMatrix<float> rows;
  Index reports_left = 0;
  const ProgressCallback overwrite = [&](const Progress&) {
    if (reports_left-- == 0)
      for (Index row = 0; row < rows.rows(); row += stride) rows(row, row % 8) = value;
    return Flow::proceed;
  };
  const std::vector<std::function<void()>> calls{
      [&] { (void)pair_roc(rows, identities, Dot{}, {.max_fpr = 1e-2, .threads = 1, .progress = overwrite}); },
      [&] { (void)evaluate(rows, identities, Euclidean{}, {.worst_pairs = 5, .threads = 1, .progress = overwrite}); },
      [&] { (void)identify(rows, identities, Dot{}, {.threads = 1, .progress = overwrite, .retrieval = true}); },
      [&] { (void)find_suspects(rows, identities, Dot{}, {.threads = 1, .progress = overwrite}); }};
  Index refusals = 0;
  const auto try_each_point = [&] {
    for (const auto& call : calls) {
      for (Index report = 0; report < 6; ++report) {
        rows = normal_rows<float>(600, 8, 1);
        reports_left = report;
        try {
          call();
        } catch (const std::invalid_argument& error) {
          CHECK_THAT(error.what(), says("overwritten"));
          ++refusals;
        }
      }
    }
  };
  with_screening(screening, [&] { for_each_instruction_set(try_each_point); });
  if (std::isnan(value)) CHECK(refusals > 0);
}

}  // namespace pairrank::testing
