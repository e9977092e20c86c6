#include <string>
#include <vector>

#include <pairrank/core/join_shards.hpp>
#include <pairrank/proc/fit_proc_on_workers.hpp>

#include "support/catch.hpp"
#include "support/noisy_identities.hpp"

namespace pairrank::testing {

TEST_CASE("fit_proc on workers learns what one process does, from people or from a few classes") {
  const bool few = GENERATE(false, true);
  const auto data = noisy_identities(1600, few ? 10 : 400, 6, 2, 11);
  const EmbeddingFitOptions options{.fpr = 0.02,
                                    .steps = 80,
                                    .batch_size = 96,
                                    .learning_rate = 0.03,
                                    .holdout = few ? Holdout::rows : Holdout::identities};
  const auto alone = fit_proc(data.rows, data.identities, options);
  const auto dealt = fit_proc(data.rows, data.identities, LocalWorkers(4), options);
  CHECK(dealt.validation_rows == alone.validation_rows);
  CHECK(dealt.start_validation.tpr == alone.start_validation.tpr);
  CHECK(dealt.validation.tpr > dealt.start_validation.tpr + 0.3);
  CHECK(dealt.validation.tpr > alone.validation.tpr - 0.03);
}

TEST_CASE("fit_proc on workers takes weights and sessions, and names what is wrong") {
  auto data = noisy_identities(800, 100, 6, 2, 12);
  EmbeddingFitOptions options{.fpr = 0.02, .steps = 20, .batch_size = 96, .learning_rate = 0.03};
  std::vector<std::string> sessions;
  for (Index row = 0; row < 800; ++row) {
    options.weights.push_back(double(row % 7));
    sessions.push_back(std::to_string(row % 3));
  }
  options.sessions = join_shards(sessions, LocalWorkers(2));
  const auto fit = [&](int workers) { return fit_proc(data.rows, data.identities, LocalWorkers(workers), options); };
  CHECK(fit(2).start_validation.tpr == fit_proc(data.rows, data.identities, options).start_validation.tpr);
  CHECK_THROWS_WITH(fit(700), says("none of the 700 workers"));
  data.identities.pop_back();
  CHECK_THROWS_WITH(fit(2), says("799 labels but the shards have 800 rows"));
}

}  // namespace pairrank::testing
