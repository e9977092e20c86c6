#pragma once
// All of an evaluation that is settled before a pair is scored, and so refused at once if it is wrong.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/roc/cap_rows.hpp>
#include <pairrank/roc/costs.hpp>
#include <pairrank/roc/detail/count/highest_pairs.hpp>
#include <pairrank/roc/detail/fingerprint.hpp>
#include <pairrank/roc/detail/grouped_rows.hpp>
#include <pairrank/roc/detail/identities.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/evaluate_options.hpp>
#include <pairrank/roc/pair_roc_options.hpp>
#include <pairrank/roc/sampling_intervals.hpp>

namespace pairrank::detail {

struct EvaluationPlan {
  static constexpr Index kMaxGroups = 256;
  static constexpr Index kMaxWorstPairs = 1'000'000;

  const EvaluateOptions& options;
  PairRocOptions counting;
  RowCodes identities;
  std::optional<PairWeights> weights;
  std::vector<std::string> group_names;
  bool has_groups;
  GroupedRows people;
  int reference_group;
  PairNames pair_names;

  /// `groups` has a code for each joint row, or is empty. `given` must outlive this.
  EvaluationPlan(RowCodes coded, const EncodedLabels<std::string>& groups, const EvaluateOptions& given)
      : options(given),
        counting(checked(given, std::ssize(groups.classes))),
        identities(std::move(coded)),
        weights(weights_of_mean_one()),
        group_names(groups.classes),
        has_groups(!groups.codes.empty()),
        people(rows_in_use(), identities, groups.codes, int(group_names.size()), counting.weights),
        reference_group(find_reference_group()),
        pair_names(identities.gallery_start ? PairNames::probe_first : PairNames::lower_row_first) {}

  [[nodiscard]] LabelledPairs pairs() const {
    LabelledPairs chosen = choose_pairs("evaluate", people.listed, identities, counting);
    check_pair_counts("evaluate", chosen.genuine.pairs(), chosen.impostor.pairs(), counting.max_genuine_pairs);
    // A whole curve's intervals need to know who makes the errors at high FPRs, and a sample shows that well enough.
    if (options.max_fpr == 1 && !chosen.sampling && !chosen.body_sample)
      chosen.body_sample = sample_of_body(chosen.impostor, identities, 0);
    return chosen;
  }

  /// The targets of the options, then those of the band.
  [[nodiscard]] std::vector<double> target_fprs(std::int64_t impostor_pairs) const {
    std::vector<double> fprs = options.fprs;
    if (!options.band) return fprs;
    for (std::int64_t inverse = 1'000'000'000'000'000; inverse >= 10; inverse /= 10)
      for (const double fpr : {1 / double(inverse), 3 / double(inverse)})
        if (fpr >= 1 / double(impostor_pairs) && fpr <= std::min(options.max_fpr, 0.1)) fprs.push_back(fpr);
    return fprs;
  }

  /// Of the rows in use and their identities, whatever their groups.
  [[nodiscard]] std::uint64_t rows_digest() const {
    Digest digest;
    for (const Index row : rows_in_use()) digest.add(row, identities.codes[row]);
    return digest.value();
  }

  /// Of what shapes the passes, besides the pairs and the curve's own options.
  [[nodiscard]] std::uint64_t settings_digest() const {
    Digest digest;
    add_all(digest, options.fprs);
    digest.add(options.confidence, options.band, options.worst_pairs, people.groups, int(options.identity_weighting));
    for (const DetectionCostOptions& cost : options.costs) digest.add(bayes_threshold(cost));
    for (const GroupedRows::Part& part : people.parts) digest.add(part.slot, part.positions.end);
    add_all(digest, people.listed.rows);
    return digest.value();
  }

 private:
  static PairRocOptions checked(const EvaluateOptions& given, Index groups) {
    for (const double fpr : given.fprs) check_rate("evaluate", "fprs", fpr);
    check_confidence("evaluate", given.confidence);
    for (const DetectionCostOptions& cost : given.costs) error_costs("evaluate", cost);
    check_rate("evaluate", "fpr_weight", given.fpr_weight);
    if (given.worst_pairs < 0 || given.worst_pairs > kMaxWorstPairs)
      reject("evaluate", option("worst_pairs"), " is ", given.worst_pairs, cure("pass from 0 to ", kMaxWorstPairs));
    if (given.max_rows_per_identity < 0 || given.max_rows_per_identity == 1)
      reject("evaluate", option("max_rows_per_identity"), " is ", given.max_rows_per_identity,
             ", which leaves no genuine pair", cure("pass at least 2"), cure("0 for no cap"));
    if (groups > kMaxGroups)
      reject("evaluate", option("groups"), " takes ", groups, " values, and each two are measured apart",
             cure("merge them into at most ", kMaxGroups));
    PairRocOptions of_curve{.max_fpr = given.max_fpr,
                            .thresholds = given.thresholds,
                            .memory_limit = given.memory_limit,
                            .max_genuine_pairs = given.max_genuine_pairs,
                            .sessions = given.sessions,
                            .gallery_sessions = given.gallery_sessions,
                            .false_accepts = given.false_accepts,
                            .impostor_pairs = given.impostor_pairs,
                            .seed = given.seed,
                            .weights_of = given.weights_of,
                            .weights = given.weights,
                            .exact_fpr = given.exact_fpr};
    if (!given.fprs.empty()) of_curve.lowest_fpr = *std::min_element(given.fprs.begin(), given.fprs.end());
    check_options("evaluate", of_curve);
    for (const double fpr : given.fprs)
      if (fpr > given.max_fpr)
        reject("evaluate", option("fprs"), " has ", fpr, " but ", option("max_fpr"), " is ", given.max_fpr,
               cure("raise ", option("max_fpr")));
    return of_curve;
  }

  [[nodiscard]] std::vector<Index> rows_in_use() const {
    const Index cap = options.max_rows_per_identity;
    return weighty_rows(
        cap == 0 ? all_rows(std::ssize(identities.codes)) : capped_rows(identities.codes, cap, options.seed),
        counting.weights);
  }

  /// Scales the weights of `counting` too. The intervals can then take a weight of 1 for that of one error.
  [[nodiscard]] std::optional<PairWeights> weights_of_mean_one() {
    const std::optional<PairWeights> given = checked_weights("evaluate", identities, counting);
    if (!given) return std::nullopt;
    const std::vector<Index> rows = rows_in_use();
    double sum = 0;
    for (const Index row : rows) sum += counting.weights[row];
    for (double& weight : counting.weights) weight = rows.empty() ? 0 : weight / (sum / double(rows.size()));
    return PairWeights::of_joint_rows(counting.weights, identities.gallery_start, given->drawn);
  }

  [[nodiscard]] int find_reference_group() const {
    if (!options.reference_group.empty()) {
      const auto named = std::find(group_names.begin(), group_names.end(), options.reference_group);
      if (named == group_names.end())
        reject("evaluate", option("reference_group"), " is '", options.reference_group, "', which no row has",
               cure("name one of the groups"), cure("leave it empty"));
      return int(named - group_names.begin());
    }
    int largest = 0;
    for (int group = 1; group < people.groups; ++group)
      if (people.rows_in(group) > people.rows_in(largest)) largest = group;
    return largest;
  }
};

}  // namespace pairrank::detail
