#pragma once
// Which pairs count: those of one sample or of probes against a gallery, less the sessions, all or a sample.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/sampled_pairs.hpp>
#include <pairrank/pairs/row_pair.hpp>
#include <pairrank/roc/detail/groups.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank::detail {

inline bool asks_for_sampling(const PairRocOptions& options) {
  return options.false_accepts > 0 || options.impostor_pairs > 0;
}

inline void check_options(std::string_view function, const PairRocOptions& options) {
  check_rate(function, "max_fpr", options.max_fpr);
  check_scores(function, "thresholds", options.thresholds);
  check_at_least(function, "memory_limit", options.memory_limit, 1);
  check_at_least(function, "false_accepts", options.false_accepts, 0);
  check_at_least(function, "impostor_pairs", options.impostor_pairs, 0);
  if (options.lowest_fpr) check_rate(function, "lowest_fpr", *options.lowest_fpr);
  if (options.exact_fpr) check_rate(function, "exact_fpr", *options.exact_fpr);
  if (asks_for_sampling(options) && (options.exact_fpr || !options.weights.empty()))
    reject(function, option(options.exact_fpr ? "exact_fpr" : "weights"), " needs all the pairs, and not a sample",
           cure("leave out ", option("false_accepts"), " and ", option("impostor_pairs")));
}

/// None if the options have none.
inline std::optional<PairWeights> checked_weights(std::string_view function, const RowCodes& identities,
                                                  const PairRocOptions& options) {
  const std::vector<double>& weights = options.weights;
  if (weights.empty()) return std::nullopt;
  check_length(function, "weights", std::ssize(weights), identities.gallery_start ? "probes and gallery" : "embeddings",
               std::ssize(identities.codes));
  check_weights(function, "weights", weights);
  for (const double weight : weights)
    if (weight != 0 && (weight < 1e-100 || weight > 1e100))
      reject(function, option("weights"), " has a value outside 1e-100 to 1e100", cure("rescale them"));
  return PairWeights::of_joint_rows(weights, identities.gallery_start,
                                    checked_weights_of(function, options.weights_of, identities.codes, weights));
}

/// Those of `rows` that have a weight above 0, or no weight.
inline std::vector<Index> weighty_rows(std::vector<Index> rows, const std::vector<double>& weights) {
  if (!weights.empty()) std::erase_if(rows, [&](Index row) { return weights[row] == 0; });
  return rows;
}

inline void check_pair_counts(std::string_view function, std::int64_t genuine, std::int64_t impostor,
                              std::int64_t max_genuine_pairs) {
  if (genuine == 0)
    reject(function, "there is no genuine pair, since no identity occurs twice",
           cure("check that the labels are identities"));
  if (impostor == 0)
    reject(function, "there is no impostor pair, since all rows have one identity",
           cure("pass at least two identities"));
  if (genuine > max_genuine_pairs)
    reject(function, "there are ", genuine, " genuine pairs, each kept in memory, and ", option("max_genuine_pairs"),
           " is ", max_genuine_pairs, cure("keep fewer rows of each identity"),
           cure("raise ", option("max_genuine_pairs")), cure("sample with ", option("false_accepts")));
}

/// Keys that two rows share exactly if they share both identity and session.
inline RowCodes session_keys(std::string_view function, const RowCodes& identities, const Sessions& sessions,
                             const Sessions& gallery_sessions) {
  const bool two_samples = identities.gallery_start.has_value();
  check_length(function, "sessions", std::ssize(labels_of(sessions).codes), two_samples ? "probes" : "embeddings",
               std::ssize(identities.of_rows()));
  if (two_samples) {
    check_length(function, "gallery_sessions", std::ssize(labels_of(gallery_sessions).codes), "gallery",
                 std::ssize(identities.of_columns()));
  } else if (!labels_of(gallery_sessions).codes.empty()) {
    reject(function, "there is no gallery, so leave ", option("gallery_sessions"), " empty");
  }
  const EncodedLabels<std::string> joined = join_groups(labels_of(sessions), labels_of(gallery_sessions));
  std::vector<std::int64_t> keys(joined.codes.size());
  for (Index row = 0; row < std::ssize(keys); ++row) {
    const std::int64_t own_key = -1 - row;
    const std::int64_t shared_key = identities.codes[row] * std::ssize(joined.classes) + joined.codes[row];
    keys[row] = joined.codes[row] == kNoGroup ? own_key : shared_key;
  }
  return {encode_labels(keys).codes, identities.gallery_start};
}

inline bool has_sessions(const auto& options) {
  return !labels_of(options.sessions).codes.empty() || !labels_of(options.gallery_sessions).codes.empty();
}

/// How many pairs of the rings to score, genuine ones included, for the sake of the `impostors` among them all.
inline std::int64_t pairs_to_draw(const PairRings& rings, std::int64_t impostors, const PairRocOptions& options) {
  const std::int64_t round = rings.pairs_in_a_round();
  std::int64_t pairs = rings.all_pairs();
  const double expected_in_all = options.lowest_fpr.value_or(options.max_fpr) * double(impostors);
  if (options.false_accepts > 0 && double(options.false_accepts) < expected_in_all) {
    const double share = double(options.false_accepts) / expected_in_all;
    pairs = std::min<std::int64_t>(pairs, round_up(std::int64_t(std::ceil(share * double(pairs))), round));
  }
  if (const std::int64_t budget = options.impostor_pairs; budget > 0 && budget < impostors)
    pairs = std::min(pairs, budget < round ? budget : budget - budget % round);
  return pairs;
}

/// Replaces the impostors by a sample, and the genuine pairs too if they pass their limit.
inline void draw_sample(std::string_view function, const RowCodes& identities, const PairRocOptions& options,
                        LabelledPairs& pairs) {
  // So many genuine pairs give a TPR to within 0.0003, and more would only cost memory.
  constexpr std::int64_t kEnoughGenuine = std::int64_t(1) << 24;
  PairSampling& sampling = pairs.sampling.emplace();
  const std::int64_t genuine = pairs.genuine.pairs();
  const std::int64_t impostors = pairs.impostor.pairs();
  if (genuine == 0 || impostors == 0) return;
  PairRings rings(pairs.impostor, identities.of_rows(), identities.of_columns(), identities.gallery_start.has_value(),
                  options.seed);
  if (genuine > options.max_genuine_pairs && options.max_genuine_pairs > 0) {
    pairs.genuine = rings.genuine(double(std::min(options.max_genuine_pairs, kEnoughGenuine)) / double(genuine));
    sampling.genuine_share = double(pairs.genuine.pairs()) / double(genuine);
  }
  const std::int64_t drawn = pairs_to_draw(rings, impostors, options);
  if (drawn == rings.all_pairs()) return;
  pairs.impostor = {};  // frees its memory before the sample takes its own
  pairs.impostor = std::move(rings).impostors(drawn);
  sampling.impostor_share = double(pairs.impostor.pairs_that_count()) / double(impostors);
  if (sampling.impostor_share == 0)
    reject(function, "the sample has no impostor pair",
           cure("raise ", option("impostor_pairs"), " or ", option("false_accepts")));
}

/// A 64th of the impostors, which gives the AUC and the EER to about five digits. None if it would save little.
inline std::optional<PairSet> sample_of_body(const PairSet& impostors, const RowCodes& identities, std::uint64_t seed) {
  const auto wanted = std::clamp(impostors.pairs() / 64, std::int64_t(1) << 22, std::int64_t(1) << 28);
  if (2 * wanted > impostors.pairs()) return std::nullopt;
  PairRings rings(impostors, identities.of_rows(), identities.of_columns(), identities.gallery_start.has_value(), seed);
  const std::int64_t drawn = round_up(wanted, rings.pairs_in_a_round());
  return std::move(rings).impostors(drawn);
}

inline bool asks_for_sampled_body(const PairRocOptions& options) {
  return options.exact_fpr && *options.exact_fpr < options.max_fpr;
}

/// All the pairs among the rows of `listed`, which lists joint rows.
inline LabelledPairs all_pairs_among(const RowsByIdentity& listed, const RowCodes& identities) {
  if (!identities.gallery_start) return pairs_within(listed);
  std::vector<Index> probes;
  std::vector<Index> gallery;
  for (const Index row : listed.rows) {
    if (row < *identities.gallery_start) {
      probes.push_back(row);
    } else {
      gallery.push_back(row - *identities.gallery_start);
    }
  }
  return pairs_across(RowsByIdentity(probes, identities.of_rows()), RowsByIdentity(gallery, identities.of_columns()));
}

inline void leave_out_sessions(std::string_view function, const RowCodes& identities, const PairRocOptions& options,
                               PairSet& genuine) {
  if (!has_sessions(options)) return;
  const RowCodes keys = session_keys(function, identities, options.sessions, options.gallery_sessions);
  genuine.make_holes(keys.of_rows(), keys.of_columns());
  if (genuine.pairs() > 0 && genuine.pairs_that_count() == 0)
    reject(function, option("sessions"), " leaves no genuine pair, since no identity has rows from two sessions",
           cure("check that it names videos or cameras, and not people"));
}

/// The pairs among the rows of `listed` that the options ask to be counted.
inline LabelledPairs choose_pairs(std::string_view function, const RowsByIdentity& listed, const RowCodes& identities,
                                  const PairRocOptions& options) {
  LabelledPairs pairs = all_pairs_among(listed, identities);
  if (identities.gallery_start && pairs.genuine.pairs() == 0)
    reject(function, "there is no genuine pair, since no probe's identity is in the gallery",
           cure("check that both are labelled alike"));
  if (asks_for_sampling(options)) draw_sample(function, identities, options, pairs);
  if (asks_for_sampled_body(options)) pairs.body_sample = sample_of_body(pairs.impostor, identities, options.seed);
  leave_out_sessions(function, identities, options, pairs.genuine);
  return pairs;
}

}  // namespace pairrank::detail
