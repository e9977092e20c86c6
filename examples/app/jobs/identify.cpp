#include <numeric>
#include <utility>

#include "app/append.hpp"
#include "app/checks/direction.hpp"
#include "app/engine/measuring.hpp"
#include "app/engine/searches.hpp"
#include "app/engine/stored_model.hpp"
#include "app/identify.hpp"
#include "app/inputs/matcher.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/scores.hpp"
#include "app/jobs/checkpoint.hpp"
#include "app/jobs/curve.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

IdentifyOptions search_options(const IdentifyRequest& request) {
  IdentifyOptions options{.retrieval = request.retrieval, .rank_by_identity = request.rank_by_identity};
  options.max_genuine_pairs = request.max_genuine_pairs.value_or(options.max_genuine_pairs);
  return options;
}

Searches search_score_file(const IdentifyRequest& request) {
  const std::string path = path_of(request.samples.rows);
  const ScoreReading reading = request.scores.with_choices_of(request.samples.reading);
  const ScoreSet set = read_scores(TrialFile{path}, reading, {.distances = request.distances, .probes = true});
  const Trials& trials = set.trials;
  if (trials.probes.empty()) refuse(in_file(path), "it names no probes", cure("pass a format that does, such as bob4"));
  const LeftOut left_out{trials.failed_genuine, trials.failed_impostor, trials.spoofs};
  SearchOrigin origin{.title = "Searches in " + path,
                      .warnings = warnings_of(trials.inputs),
                      .inputs = trials.inputs,
                      .distances = request.distances,
                      .left_out = left_out};
  append(origin.warnings, left_out_warnings(left_out));
  if (!set.scores.genuine.empty() && !set.scores.impostor.empty()) {
    Diagnostic mend = cure(request.distances ? "leave out " : "pass ", option("distance"));
    mend.file = path;
    append(origin.warnings, check_direction(curve_of(set), mend, reading.as_listed));
  }
  return {search_scores(trials.scores, trials.genuine, trials.probes, search_options(request)), std::move(origin)};
}

std::string search_title(const SamplesSource& source, const std::string& matcher) {
  const std::string probes = path_of(source.rows);
  if (probes.empty())
    return (source.gallery ? "Searches in the gallery, " : "Searches among the other rows, ") + matcher;
  const std::string place = source.gallery ? " in " + name_of(*source.gallery) : " among its other rows";
  return "Searches of " + probes + place + ", " + matcher;
}

SearchOrigin origin_of_searches(const IdentifyRequest& request, const Samples& samples) {
  SearchOrigin origin{.title = search_title(request.samples, samples.matcher_name),
                      .similarity = samples.matcher_name,
                      .gallery_rows = samples.gallery ? samples.gallery->rows() : samples.rows.rows(),
                      .labelled = !samples.rows.identities.empty(),
                      .identities = samples.rows.identities.empty() ? std::vector<int>() : samples.identities,
                      .groups = samples.rows.groups,
                      .warnings = samples.warnings,
                      .inputs = samples.inputs,
                      .checkpoint = request.checkpoint,
                      .has_model = samples.model.has_value(),
                      .probes = samples.kept};
  const std::string& column = request.samples.reading.session;
  if (!samples.rows.sessions.empty())
    origin.opening.push_back("Mates with the probe's own " + (column.empty() ? "session" : column) + " are left out.");
  if (request.rank_by_identity) origin.opening.emplace_back("Ranks and candidates count people.");
  return origin;
}

Searches search_embeddings(const IdentifyRequest& request, const Context& context) {
  const bool in_memory = path_of(request.samples.rows).empty();
  const bool searches_others = in_memory || request.retrieval || !request.out.empty();
  if (!request.samples.gallery && !searches_others && !is_stock(request.samples.matcher, kPrecomputed))
    refuse("there is nothing to search in", cure("pass ", option("gallery")), cure(option("retrieval")),
           cure(option("out"), " for each row's nearest others"), cure("a file of scores with ", option("format")));
  const bool lists = request.only_lists || !request.out.empty();
  const SampleNeeds needs{.labelled = !lists || request.retrieval || request.asked.intervals,
                          .gallery_has_groups = false,
                          .labelled_gallery = true};
  std::optional<Samples> read;
  CheckpointFile checkpoint;
  context.ranks.together(
      [&] { checkpoint = {request.checkpoint, read.emplace(read_samples(request.samples, needs))}; });
  Samples& samples = read.value();
  // A threshold under every score is how one asks for the FNIR by rank alone.
  for (const double threshold : request.asked.thresholds)
    if (threshold > 0) check_reachable("thresholds", {&threshold, 1}, samples);
  const int nobody = int(samples.identity_count);
  if (samples.identities.empty()) {
    samples.identities.assign(samples.rows.rows(), nobody);
    if (!samples.gallery) std::iota(samples.identities.begin(), samples.identities.end(), nobody);  // none is a mate
  }

  IdentifyOptions options = search_options(request);
  if (in_memory || !request.out.empty()) options.candidates = request.asked.candidates;
  checkpoint.prepare(options, samples, context);
  Searches searches{search_gallery(samples, options), origin_of_searches(request, samples)};
  searches.origin.resumed = checkpoint.resumed();
  if (samples.model) {
    const DriftCheck drift = drift_of(samples.single_rows, *samples.model, context.threads);
    searches.origin.drift = drift.detected;
    append(searches.origin.warnings, drift.warnings);
  }
  if (!request.out.empty() && context.ranks.is_first()) write_candidates(request, searches.found, samples);
  number_candidates_as_given(searches.found, samples, request.samples.pooling);
  return searches;
}

}  // namespace

Searches search(const IdentifyRequest& request, const Context& context) {
  check_questions(request.asked);
  Searches searches = request.scores.format.empty() ? search_embeddings(request, context) : search_score_file(request);
  if (searches.origin.labelled && searches.found.mated_probes() == 0)
    searches.origin.warnings.emplace_back("no probe has a mate in the gallery",
                                          cure("check that both are labelled alike"));
  return searches;
}

IdentifyResult identify(const IdentifyRequest& request, const Context& context) {
  return read_searches(search(request, context), request.asked);
}

}  // namespace pairrank::app
