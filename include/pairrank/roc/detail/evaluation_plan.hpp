#pragma once
// All of an evaluation that is settled before a pair is scored, and so refused at once if it is wrong.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/pairs/detail/labelled_pairs.hpp>
#include <pairrank/roc/cap_rows.hpp>
#include <pairrank/roc/detail/curve_counter.hpp>
#include <pairrank/roc/detail/identity_rates.hpp>
#include <pairrank/roc/detail/population.hpp>
#include <pairrank/roc/evaluate_options.hpp>

namespace pairrank::detail {

struct EvaluationPlan {
  static constexpr Index kMaxGroups = 256;
  static constexpr Index kMaxWorstPairs = 1'000'000;

  EvaluateOptions options;
  std::vector<int> codes;
  std::vector<std::string> group_names;
  bool has_groups;
  Population people;
  LabelledPairs pairs;
  PairRocOptions counting;
  RateSettings rates;
  std::uint64_t rows_digest = 0;  ///< Of the rows in use and their identities, whatever their groups.

  /// `groups` is empty if there are none.
  EvaluationPlan(std::vector<int> identity_codes, const EncodedLabels<std::string>& groups,
                 const EvaluateOptions& given)
      : options(checked(given, std::ssize(groups.classes))),
        codes(std::move(identity_codes)),
        group_names(groups.classes),
        has_groups(!groups.codes.empty()),
        people(options.max_rows_per_identity > 0 ? capped_rows(codes, options.max_rows_per_identity, options.seed)
                                                 : all_rows(std::ssize(codes)),
               codes, groups.codes, int(group_names.size())),
        pairs(pairs_within(people.cohort)),
        // Counts within the genuine pairs, and between two identities, are held in 32 bits.
        counting{options.max_fpr,
                 options.thresholds,
                 options.memory_limit,
                 std::min<std::int64_t>(options.max_genuine_pairs, std::numeric_limits<std::int32_t>::max()),
                 options.threads,
                 options.progress},
        rates{options.confidence, reference_group(), {options.fpr_weight}} {
    check_options("evaluate", counting);
    for (const double fpr : options.fprs)
      if (fpr > options.max_fpr)
        reject("evaluate", "`fprs` has ", fpr, " but `max_fpr` is ", options.max_fpr, "; raise `max_fpr`");
    check_pair_counts("evaluate", pairs.genuine.pairs(), pairs.impostor.pairs(), counting.max_genuine_pairs);
    for (const Index row : people.cohort.rows) rows_digest += RandomStream(0, row, codes[row]).bits();
  }

  /// The targets of the options, then those of the band.
  [[nodiscard]] std::vector<double> target_fprs() const {
    std::vector<double> fprs = options.fprs;
    if (!options.band) return fprs;
    const auto impostors = double(pairs.impostor.pairs());
    for (std::int64_t inverse = 1'000'000'000'000'000; inverse >= 10; inverse /= 10)
      for (const double fpr : {1 / double(inverse), 3 / double(inverse)})
        if (fpr >= 1 / impostors && fpr <= std::min(options.max_fpr, 0.1)) fprs.push_back(fpr);
    return fprs;
  }

 private:
  static EvaluateOptions checked(const EvaluateOptions& given, Index groups) {
    for (const double fpr : given.fprs) check_rate("evaluate", "fprs", fpr);
    check_level("evaluate", "confidence", given.confidence);
    if (given.confidence < 0.5 || given.confidence > 0.999999)
      reject("evaluate", "`confidence` is ", given.confidence, "; pass from 0.5 to 0.999999, such as 0.95");
    check_rate("evaluate", "fpr_weight", given.fpr_weight);
    if (given.worst_pairs < 0 || given.worst_pairs > kMaxWorstPairs)
      reject("evaluate", "`worst_pairs` is ", given.worst_pairs, "; pass from 0 to ", kMaxWorstPairs);
    if (given.max_rows_per_identity < 0 || given.max_rows_per_identity == 1)
      reject("evaluate", "`max_rows_per_identity` is ", given.max_rows_per_identity,
             ", which leaves no genuine pair; pass at least 2, or 0 for no cap");
    if (groups > kMaxGroups)
      reject("evaluate", "`groups` takes ", groups,
             " values, and each two are measured apart; merge them into at most ", kMaxGroups);
    return given;
  }

  [[nodiscard]] int reference_group() const {
    if (!options.reference_group.empty()) {
      const auto named = std::ranges::find(group_names, options.reference_group);
      if (named == group_names.end())
        reject("evaluate", "`reference_group` is '", options.reference_group,
               "', which no row has; name one of the groups, or leave it empty");
      return int(named - group_names.begin());
    }
    std::vector<Index> rows(group_names.size());
    for (const Population::Part& part : people.parts)
      if (part.slot < people.groups) rows[part.slot] += part.positions.size();
    return int(std::ranges::max_element(rows) - rows.begin());
  }
};

}  // namespace pairrank::detail
