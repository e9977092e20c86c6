#include <algorithm>
#include <map>
#include <ostream>
#include <utility>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>

#include "app/checks/rates.hpp"
#include "app/checks/resolution.hpp"
#include "app/engine/measuring.hpp"
#include "app/identify.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/scores.hpp"
#include "app/jobs/checkpoint.hpp"
#include "app/jobs/curve.hpp"
#include "app/present/figures.hpp"

namespace pairrank::app {
namespace {

void check_questions(const SearchQuestions& asked) {
  check_rates("fpirs", asked.fpirs);
  check_thresholds(asked.thresholds);
  check_level("confidence", asked.confidence);
  for (const Index rank : asked.ranks)
    if (rank < 1) refuse(option("ranks"), " is ", rank, cure("pass at least 1"));
}

IdentifyOptions search_options(const IdentifyRequest& request) {
  IdentifyOptions options{.retrieval = request.retrieval, .rank_by_identity = request.rank_by_identity};
  options.max_genuine_pairs = request.max_genuine_pairs.value_or(options.max_genuine_pairs);
  return options;
}

Searches search_score_file(const IdentifyRequest& request) {
  const std::string path = path_of(request.samples.rows);
  ScoreReading reading = request.scores;
  reading.header = request.samples.reading.header;
  reading.decimal = request.samples.reading.decimal;
  const Trials trials = read_scores(TrialFile{path}, reading, {.distances = request.distances, .probes = true}).trials;
  if (trials.probes.empty()) refuse(in_file(path), "it names no probes", cure("pass a format that does, such as bob4"));
  const LeftOut left_out{trials.failed_genuine, trials.failed_impostor, trials.spoofs};
  SearchOrigin origin{.title = "Searches in " + path,
                      .warnings = warnings_of(trials.inputs),
                      .inputs = trials.inputs,
                      .distances = request.distances,
                      .left_out = left_out};
  for (const Warning& warning : left_out_warnings(left_out)) origin.warnings.push_back(warning);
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
                      .identities = samples.identities,
                      .groups = samples.rows.groups,
                      .warnings = samples.warnings,
                      .inputs = samples.inputs,
                      .checkpoint = request.checkpoint};
  const std::string& column = request.samples.reading.session;
  if (!samples.rows.sessions.empty())
    origin.opening.push_back("Mates with the probe's own " + (column.empty() ? "session" : column) + " are left out.");
  if (request.rank_by_identity) origin.opening.emplace_back("The ranks of the CMC count people.");
  for (const Warning& warning : resolution_warnings(samples)) origin.warnings.push_back(warning);
  return origin;
}

/// A line for each candidate of each probe. Keys are added where a row's number and identity would not say what it is.
void write_candidates(const IdentifyRequest& request, const Identification& found, const Samples& samples) {
  const Embeddings& probes = samples.rows;
  const Embeddings& gallery = samples.gallery ? *samples.gallery : probes;
  const bool needs_keys = probes.identities.empty() || request.samples.pooling.pools_gallery();
  const auto adds_keys = [&](const Embeddings& data) {
    return needs_keys && !data.keys.empty() && data.keys != data.identities;
  };
  const bool probe_keys = adds_keys(probes);
  const bool gallery_keys = adds_keys(gallery);
  const std::string header = concatenate("probe_row,probe_identity,rank,gallery_row,gallery_identity,score",
                                         probe_keys ? ",probe_key" : "", gallery_keys ? ",gallery_key" : "");
  write_atomically(request.out, [&](std::ostream& out) {
    out << header << '\n';
    for (Index probe = 0; probe < probes.rows(); ++probe) {
      const std::string identity = probes.identities.empty() ? "" : csv_cell(probes.identities[probe]);
      Index rank = 0;
      for (const auto [row, score] : found.searches()[probe].candidates) {
        out << probe << ',' << identity << ',' << ++rank << ',' << row << ',' << csv_cell(gallery.identities[row])
            << ',' << csv_cell(score);
        if (probe_keys) out << ',' << csv_cell(probes.keys[probe]);
        if (gallery_keys) out << ',' << csv_cell(gallery.keys[row]);
        out << '\n';
      }
    }
  });
}

Searches search_embeddings(const IdentifyRequest& request, const Context& context) {
  const bool in_memory = path_of(request.samples.rows).empty();
  if (!in_memory && !request.samples.gallery && !request.retrieval)
    refuse("there is nothing to search in", cure("pass ", option("gallery")), cure(option("retrieval")),
           cure("a file of scores with ", option("format")));
  const SampleNeeds needs{.labelled = request.out.empty() || request.retrieval || request.asked.intervals,
                          .gallery_has_groups = false,
                          .labelled_gallery = true};
  std::optional<Samples> read;
  CheckpointFile checkpoint;
  context.ranks.together(
      [&] { checkpoint = {request.checkpoint, read.emplace(read_samples(request.samples, needs))}; });
  Samples& samples = read.value();
  const int nobody = int(samples.identity_count);
  if (samples.identities.empty()) samples.identities.assign(samples.rows.rows(), nobody);

  IdentifyOptions options = search_options(request);
  if (in_memory || !request.out.empty()) options.candidates = request.asked.candidates;
  checkpoint.prepare(options, samples, context);
  Searches searches{search_gallery(samples, options), origin_of_searches(request, samples)};
  searches.origin.resumed = checkpoint.resumed();
  if (!request.out.empty() && context.ranks.is_first()) write_candidates(request, searches.found, samples);
  return searches;
}

/// All but the rates at the target FPIRs, whose thresholds groups share.
SearchRates rates_of_searches(const Identification& found, const SearchQuestions& asked, bool distances) {
  SearchRates rates{.mated = found.mated_probes(), .non_mated = found.non_mated_probes()};
  if (rates.mated > 0 && !asked.ranks.empty()) {
    const std::vector<double> cmc = found.cmc(std::ranges::max(asked.ranks));
    for (const Index rank : asked.ranks) rates.cmc.push_back(cmc[rank - 1]);
  }
  if (rates.mated > 0 && !found.mate_ranks().empty()) rates.retrieval = found.retrieval();
  for (const double threshold : asked.thresholds)
    rates.at_thresholds.push_back(found.at_threshold(distances ? 0 - threshold : threshold, asked.candidates));
  return rates;
}

/// With no threshold, no search returns anything.
OpenSetPoint open_set_at(const Identification& found, std::optional<double> threshold, Index candidates) {
  if (threshold) return found.at_threshold(*threshold, candidates);
  OpenSetPoint point;
  if (found.non_mated_probes() > 0) point.fpir = 0;
  if (found.mated_probes() > 0) point.fnir = 1;
  return point;
}

std::vector<SearchRates> rates_of_groups(const IdentifyResult& result) {
  const auto& [found, origin] = result.searches;
  std::map<std::string, std::vector<Index>> probes_of;
  for (Index probe = 0; probe < std::ssize(origin.groups); ++probe) probes_of[origin.groups[probe]].push_back(probe);
  probes_of.erase("");
  std::vector<SearchRates> groups;
  for (const auto& [name, probes] : probes_of) {
    const Identification part = found.of_probes(probes);
    SearchRates& rates = groups.emplace_back(rates_of_searches(part, result.asked, origin.distances));
    rates.group = name;
    for (const OpenSetPoint& shared : result.rates.at_fpirs)
      rates.at_fpirs.push_back(open_set_at(part, shared.threshold, result.asked.candidates));
  }
  return groups;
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

IdentifyResult read_searches(Searches searches, const SearchQuestions& asked) {
  check_questions(asked);
  IdentifyResult result{std::move(searches), asked};
  const auto& [found, origin] = result.searches;
  result.warnings = origin.warnings;
  if (!origin.labelled) return result;

  std::vector<double>& fpirs = result.asked.fpirs;
  const auto strangers = double(found.non_mated_probes());
  if (fpirs.empty() && strangers > 0 && found.mated_probes() > 0) fpirs = usual_rates(strangers);
  result.rates = rates_of_searches(found, asked, origin.distances);
  for (const double target : fpirs) {
    const OpenSetPoint& point = result.rates.at_fpirs.emplace_back(found.at_fpir(target, asked.candidates));
    if (point.below_resolution && target > 0)
      result.warnings.emplace_back(strangers, " probes without a mate cannot show an FPIR of ", target,
                                   ", so that row gives the FNIR with no false alarm");
  }
  if (asked.intervals && found.mated_probes() > 0) {
    const SearchIntervalOptions options{
        .ranks = asked.ranks, .fpirs = fpirs, .open_set_rank = asked.candidates, .confidence = asked.confidence};
    result.intervals = search_intervals(found, origin.identities, options);
    result.probe_identities = std::ssize(encode_labels(origin.identities).classes);
  }
  result.groups = rates_of_groups(result);
  result.ungrouped_probes = std::ranges::count(origin.groups, "");
  if (result.ungrouped_probes > 0)
    result.warnings.emplace_back(count_text(result.ungrouped_probes),
                                 " probes have no group; they count in the pooled rates only");
  return result;
}

IdentifyResult identify(const IdentifyRequest& request, const Context& context) {
  return read_searches(search(request, context), request.asked);
}

}  // namespace pairrank::app
