#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/embedding/identity_sampler.hpp>
#include <pairrank/learn/detail/holdout/validation_pairs.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/embedding_fit_options.hpp>
#include <pairrank/learn/training_plan.hpp>

namespace pairrank::detail {

/// All that `fit_embedding` settles from the labels and the options: who is held out, and the sizes of the run.
struct EmbeddingTask {
  std::string_view function;
  const EmbeddingFitOptions& options;
  std::vector<int> codes;
  TargetRates target;
  RowSplit split;
  RowsByClass training;
  RowsByClass held_out;
  bool new_identities;          ///< Whether no held-out identity is trained on.
  ValidationPairs calibration;  ///< All the held-out rows: they set the threshold.
  ValidationPairs monitor;      ///< Few enough of them to measure often, with no identity dominating.
  Index batch_size;
  Index steps;

  EmbeddingTask(std::string_view name, std::vector<int> identities, const EmbeddingFitOptions& settings)
      : function(name),
        options(settings),
        codes(std::move(identities)),
        target(name, options.fpr, options.max_fpr),
        split(checked_split()),
        training(RowsByClass::of(codes, split.training)),
        held_out(RowsByClass::of(codes, split.held_out)),
        new_identities(shares_no_identity()),
        calibration(split.held_out, codes, options.weights, target, options.threads),
        monitor(monitored_rows(), codes, options.weights, target, options.threads),
        batch_size(options.batch_size > 0 ? options.batch_size : default_batch_size()),
        steps(options.steps > 0 ? options.steps
                                : std::clamp<Index>(20 * std::ssize(split.training) / batch_size, 300, 2000)) {
    PairCounts(training).check(function, "the training rows");
    calibration.counts().check(function, "the validation rows");
    target.check_resolved(function, calibration.counts().impostor, "impostor pairs");
    if (options.optimiser == Optimiser::lbfgs && !takes_all_rows())
      reject(function, "`lbfgs` needs all ", split.training.size(),
             " training rows in each batch; raise `batch_size`, or use `adam`");
  }
  EmbeddingTask(const EmbeddingTask&) = delete;
  EmbeddingTask& operator=(const EmbeddingTask&) = delete;

  /// A penalised run is not validated: the validation loss knows nothing of what the penalty is for.
  [[nodiscard]] TrainingPlan plan(bool penalised) const {
    TrainingPlan chosen{.training = training.rows, .weights = options.weights};
    (penalised ? chosen.adaptation : chosen.validation) = monitor.rows();
    if (!takes_all_rows()) chosen.sampler = IdentitySampler(training, batch_size, options.rows_per_identity);
    return chosen;
  }

 private:
  [[nodiscard]] bool takes_all_rows() const { return 4 * std::ssize(split.training) <= 5 * batch_size; }

  [[nodiscard]] RowSplit checked_split() const {
    check_at_least(function, "steps", options.steps, 0);
    if (options.batch_size != 0) check_at_least(function, "batch_size", options.batch_size, 4);
    constexpr Index kLargestBatch = 1 << 15;
    if (options.batch_size > kLargestBatch)
      reject(function, "`batch_size` is ", options.batch_size, ", and memory grows as its square; pass at most ",
             kLargestBatch);
    check_at_least(function, "rows_per_identity", options.rows_per_identity, 2);
    check_zero_or_more(function, "learning_rate", options.learning_rate);
    check_level(function, "validation_share", options.validation_share);
    const std::vector<double> weights = weights_or_ones(function, options.weights, std::ssize(codes));
    PairCounts(RowsByClass::of(codes)).check(function, "the rows");
    double share = options.validation_share;
    if (!options.weights.empty()) share = std::min(share, double(monitor_limit()) / double(codes.size()));
    RowSplit sides = options.validation.empty()
                         ? split_for_validation(codes, {options.fpr, options.holdout, share, options.seed})
                         : split_at_rows(function, options.validation, std::ssize(codes));
    drop_weightless_rows(sides, weights);
    return sides;
  }

  [[nodiscard]] bool shares_no_identity() const {
    std::vector<bool> trained(codes.size());
    for (const Index row : split.training) trained[codes[row]] = true;
    return std::ranges::none_of(split.held_out, [&](Index row) { return bool(trained[codes[row]]); });
  }

  [[nodiscard]] Index monitor_limit() const {
    return Index(std::clamp(rows_for_false_accepts(50, target.low), 2000.0, 1e9));
  }

  [[nodiscard]] std::vector<Index> monitored_rows() const {
    const Index each = std::max<Index>(20, 2 * monitor_limit() / std::max<Index>(held_out.classes(), 1));
    return thinned_rows(held_out, monitor_limit(), each, options.seed);
  }

  // Multiples of 48 fill the product's blocks, and keep the score matrix's rows off the same cache sets.
  [[nodiscard]] Index default_batch_size() const {
    return round_up(Index(std::clamp(rows_for_false_accepts(30, target.low), 480.0, 2016.0)), 48);
  }
};

}  // namespace pairrank::detail
