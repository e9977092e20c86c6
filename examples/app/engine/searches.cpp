#include <algorithm>
#include <map>
#include <ostream>
#include <utility>

#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/csv.hpp>

#include "app/checks/rates.hpp"
#include "app/engine/searches.hpp"
#include "app/present/figures.hpp"

namespace pairrank::app {
namespace {

/// The numbers that results give the rows of the probes and of the gallery: those that they came with, unless pooled.
std::pair<KeptRows, KeptRows> shown_rows(const Samples& samples, const Pooling& pooling) {
  const KeptRows& gallery = samples.gallery ? samples.gallery_kept : samples.kept;
  return {pooling.pools_probes() ? KeptRows{} : samples.kept, pooling.pools_gallery() ? KeptRows{} : gallery};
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

void check_questions(const SearchQuestions& asked) {
  check_rates("fpirs", asked.fpirs);
  check_thresholds(asked.thresholds);
  check_level("confidence", asked.confidence);
  for (const Index rank : asked.ranks)
    if (rank < 1) refuse(option("ranks"), " is ", rank, cure("pass at least 1"));
}

/// Keys are added where a row's number and identity would not say what it is.
void write_candidates(const IdentifyRequest& request, const Identification& found, const Samples& samples) {
  const Embeddings& probes = samples.rows;
  const Embeddings& gallery = samples.gallery ? *samples.gallery : probes;
  const bool needs_keys = probes.identities.empty() || request.samples.pooling.pools_gallery();
  const auto adds_keys = [&](const Embeddings& data) {
    return needs_keys && !data.keys.empty() && data.keys != data.identities;
  };
  const std::pair shown = shown_rows(samples, request.samples.pooling);
  const bool probe_keys = adds_keys(probes);
  const bool gallery_keys = adds_keys(gallery);
  const std::string header = concatenate("probe_row,probe_identity,rank,gallery_row,gallery_identity,score",
                                         probe_keys ? ",probe_key" : "", gallery_keys ? ",gallery_key" : "");
  const auto identity_of = [](const Embeddings& data, Index row) {
    return data.identities.empty() ? "" : csv_cell(data.identities[row]);
  };
  write_atomically(request.out, [&](std::ostream& out) {
    out << header << '\n';
    for (Index probe = 0; probe < probes.rows(); ++probe) {
      const std::string identity = identity_of(probes, probe);
      Index rank = 0;
      for (const auto [row, score] : found.searches()[probe].candidates) {
        out << shown.first.as_given(probe) << ',' << identity << ',' << ++rank << ',' << shown.second.as_given(row)
            << ',' << identity_of(gallery, row) << ',' << csv_cell(score);
        if (probe_keys) out << ',' << csv_cell(probes.keys[probe]);
        if (gallery_keys) out << ',' << csv_cell(gallery.keys[row]);
        out << '\n';
      }
    }
  });
}

void number_candidates_as_given(Identification& found, const Samples& samples, const Pooling& pooling) {
  const KeptRows gallery = shown_rows(samples, pooling).second;
  if (!gallery.drops()) return;
  std::vector<ProbeSearch> searches = found.searches();
  for (ProbeSearch& search : searches)
    for (Candidate& candidate : search.candidates) candidate.row = gallery.as_given(candidate.row);
  found = Identification(std::move(searches), found.mate_ranks());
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

}  // namespace pairrank::app
