#pragma once

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/detail/embedding/identity_sampler.hpp>
#include <pairrank/learn/detail/holdout/held_out_split.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/embedding_fit_options.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/learn/training_plan.hpp>

namespace pairrank::detail {

/// The batches and the length of a run on some training rows. It refers to its arguments.
class EmbeddingSchedule {
 public:
  /// A shorter run than this seldom gets far from raw features.
  static constexpr Index kUsualFewestSteps = 300;

  EmbeddingSchedule(std::string_view function, const RowsByClass& training, const EmbeddingFitOptions& options,
                    Index fewest_steps = kUsualFewestSteps)
      : training_(training), options_(options), batch_size_(checked_batch_size(function)), steps_(options.steps) {
    constexpr Index kPasses = 20;
    constexpr Index kMostSteps = 2000;  // so that the time stops growing with the rows
    check_at_least(function, "steps", options.steps, 0);
    check_at_least(function, "rows_per_identity", options.rows_per_identity, 2);
    check_zero_or_more(function, "learning_rate", options.learning_rate);
    if (steps_ == 0) steps_ = std::clamp(kPasses * std::ssize(training.rows) / batch_size_, fewest_steps, kMostSteps);
    if (options.optimiser == Optimiser::lbfgs && !takes_all_rows())
      reject(function, option("lbfgs"), " needs all ", training.rows.size(), " training rows in each batch",
             cure("raise ", option("batch_size")), cure("use ", option("adam")));
  }

  [[nodiscard]] Index steps() const { return steps_; }
  [[nodiscard]] Index batch_size() const { return batch_size_; }

  [[nodiscard]] TrainingPlan plan() const {
    TrainingPlan plan{.training = training_.rows, .weights = options_.weights};
    if (!takes_all_rows()) plan.sampler = IdentitySampler(training_, batch_size_, options_.rows_per_identity);
    return plan;
  }

 private:
  /// Drawing distinct rows is slow, and gains nothing, when a batch holds nearly all of them.
  [[nodiscard]] bool takes_all_rows() const {
    constexpr double kNearlyAll = 0.8;
    return double(batch_size_) >= kNearlyAll * double(training_.rows.size());
  }

  [[nodiscard]] Index checked_batch_size(std::string_view function) const {
    constexpr Index kLargestBatch = 1 << 15;
    if (options_.batch_size == 0) return default_batch_size();
    check_at_least(function, "batch_size", options_.batch_size, 4);
    if (options_.batch_size > kLargestBatch)
      reject(function, option("batch_size"), " is ", options_.batch_size, ", and memory grows as its square",
             cure("pass at most ", kLargestBatch));
    return options_.batch_size;
  }

  [[nodiscard]] Index default_batch_size() const {
    constexpr double kFalseAccepts = 30;  // above a batch's threshold, for a steady gradient through it
    // Multiples of this fill the product's blocks, and keep the score matrix's rows off the same cache sets.
    constexpr Index kMultiple = 48;
    constexpr Index kSmallest = 10 * kMultiple;
    constexpr Index kLargest = 42 * kMultiple;
    return round_up(std::clamp(rows_for_false_accepts(kFalseAccepts, options_.fpr), kSmallest, kLargest), kMultiple);
  }

  const RowsByClass& training_;
  const EmbeddingFitOptions& options_;
  Index batch_size_;
  Index steps_;
};

/// All that `fit_embedding` settles from the labels and the options: who is held out, and the sizes of the run.
struct EmbeddingTask : HeldOutSplit {
  EmbeddingSchedule schedule;

  EmbeddingTask(std::string_view name, std::vector<int> identities, const EmbeddingFitOptions& settings)
      : HeldOutSplit(name, std::move(identities), settings), schedule(name, training, settings) {}
};

}  // namespace pairrank::detail
