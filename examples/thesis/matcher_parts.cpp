// Beyond the thesis: what each back end, each correction and the solver add to cosine on LFW.

#include <array>
#include <functional>
#include <iostream>
#include <string>

#include <pairrank/matcher/fit_matcher.hpp>
#include <pairrank/proc/fit_proc.hpp>

#include "experiment.hpp"
#include "identity_halves.hpp"

namespace pairrank::thesis {
namespace {

void run_matcher_parts(Run& run) {
  constexpr double kFpr = 1e-4;
  if (run.skipped_without(run.data / "lfw/embeddings.npy")) return;
  const auto halves = read_identity_halves(run.data / "lfw");
  TextTable table({"similarity", "fitted on even identities", "on odd ones"});
  // Adds a row to the table, and returns its mean.
  const auto measure = [&](const char* name, const std::function<AnySimilarity(const IdentityHalf&)>& fit) {
    std::array<double, 2> tprs{};
    for (const int half : {0, 1})
      tprs[half] = halves[1 - half].test(Matcher(fit(halves[half])), kFpr, run.threads).first;
    table.add({name, fixed(tprs[0], 3), fixed(tprs[1], 3)});
    return (tprs[0] + tprs[1]) / 2;
  };
  const auto chosen = [&](const char* name, MatcherFitOptions options) {
    options.insist = true;
    options.fpr = kFpr;
    options.seed = run.seed;
    options.threads = run.threads;
    return measure(name,
                   [&](const IdentityHalf& half) { return fit_matcher(half.rows, half.identities, options).model; });
  };
  const auto solved = [&](const char* name, EmbeddingFitOptions options) {
    options.fpr = kFpr;
    options.seed = run.seed;
    options.threads = run.threads;
    return measure(name, [&](const IdentityHalf& half) { return fit_proc(half.rows, half.identities, options).model; });
  };

  const double cosine = chosen("cosine", {.backend = Backend::cosine});
  // One step of no length leaves the map at the identity.
  const double crowding = solved("cosine + crowding", {.steps = 1, .learning_rate = 1e-12});
  if (!run.quick) {
    chosen("cosine + s-norm", {.backend = Backend::cosine, .norm = ScoreNorm::s});
    chosen("centring", {.backend = Backend::centring});
    chosen("whitening", {.backend = Backend::whitening});
    chosen("whitening + s-norm", {.backend = Backend::whitening, .norm = ScoreNorm::s});
    chosen("lda", {.backend = Backend::lda});
    chosen("plda", {.backend = Backend::plda});
    solved("proc", {.correct_crowding = false});
  }
  std::cout << "  The TPR at FPR 1e-4, over all pairs of the other identities\n" << table;
  run.expect(crowding > cosine, "the correction for crowding alone beats cosine");
}

const Experiment matcher_parts_experiment("matcher-parts", "What each part of a learned matcher adds, on LFW",
                                          run_matcher_parts);

}  // namespace
}  // namespace pairrank::thesis
