#pragma once
// 1:N search and retrieval, from embeddings or from a file of scores.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/roc/identification.hpp>
#include <pairrank/roc/search_intervals.hpp>

#include "app/checks/identities.hpp"
#include "app/inputs/sources.hpp"
#include "app/measurement.hpp"

namespace pairrank::app {

/// What can be asked of searches once they are made.
struct SearchQuestions {
  std::vector<Index> ranks{1, 5, 10, 20};  ///< Of the CMC.
  std::vector<double> fpirs{};             ///< Targets. By default, the `usual_rates`.
  std::vector<double> thresholds{};        ///< In the user's own numbers, which may be distances.
  Index candidates = 1;                    ///< How many rows a search returns. A mate beyond them is a miss.
  bool intervals = false;
  double confidence = kUsualConfidence;
};

struct IdentifyRequest {
  SamplesSource samples{};
  ScoreReading scores{};   ///< If it has a format, the probes' file holds scored trials and no embeddings.
  bool distances = false;  ///< Whether a lower number there is the better match.
  bool retrieval = false;
  bool rank_by_identity = false;
  std::optional<std::int64_t> max_genuine_pairs{};
  SearchQuestions asked{};
  std::string out{};  ///< Where to write each probe's candidates. The probes then need no identities.
  std::string checkpoint{};
  bool only_lists = false;  ///< Whether the caller wants the candidates alone, which likewise need none.
};

/// How searches were made, and what is known of each probe.
struct SearchOrigin {
  std::string title{};
  std::vector<std::string> opening{};  ///< Sentences under the title.
  std::string similarity{};            ///< Empty for scored trials.
  Index gallery_rows = 0;
  bool labelled = true;
  std::vector<int> identities{};      ///< Empty for scored trials and unlabelled probes.
  std::vector<std::string> groups{};  ///< Empty, or "" for a probe that has none.
  std::vector<Warning> warnings{};    ///< Those about the data, which hold whatever is asked.
  std::vector<InputRecord> inputs{};
  bool distances = false;
  std::optional<LeftOut> left_out{};
  std::string checkpoint{};
  bool resumed = false;
  bool has_model = false;
  std::optional<bool> drift{};  ///< Whether the probes score unlike the model's own rows, if its file can tell.
  KeptRows probes{};            ///< Those that were searched for, of the rows given.
};

struct Searches {
  Identification found;
  SearchOrigin origin;
};

/// Of all the probes, or of one group at the thresholds of all.
struct SearchRates {
  std::string group{};
  Index mated = 0;
  Index non_mated = 0;
  std::vector<double> cmc{};  ///< At each rank asked for; empty if no probe has a mate.
  std::optional<Retrieval> retrieval{};
  std::vector<OpenSetPoint> at_fpirs{};
  std::vector<OpenSetPoint> at_thresholds{};
};

struct IdentifyResult {
  Searches searches;
  SearchQuestions asked{};  ///< With any default FPIRs.
  SearchRates rates{};
  std::vector<SearchRates> groups{};
  Index ungrouped_probes = 0;
  std::optional<SearchIntervals> intervals{};
  Index probe_identities = 0;  ///< Counted only for the intervals.
  std::vector<Warning> warnings{};
};

/// The first half of `identify`. Each search lists the `candidates` asked for if it is written, or if the probes are in
/// memory, and otherwise one.
Searches search(const IdentifyRequest& request, const Context& context);

/// The second half, which needs no rows.
IdentifyResult read_searches(Searches searches, const SearchQuestions& asked);

IdentifyResult identify(const IdentifyRequest& request, const Context& context);

Document render(const IdentifyResult& result, const RenderOptions& options);

}  // namespace pairrank::app
