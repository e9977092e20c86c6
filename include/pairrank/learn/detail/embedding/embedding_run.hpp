#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/random.hpp>
#include <pairrank/learn/batch.hpp>
#include <pairrank/learn/detail/optimise/rate_search.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/embedding_fit.hpp>
#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/learn/fit_model.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::detail {

/// Draws batches of distinct rows, listed by identity, in time that does not depend on the data's size. Three quarters
/// are small groups of one identity, every identity being as likely, so that large ones do not take over the genuine
/// pairs. The rest are uniform rows, which lets in the identities that have only one.
class IdentitySampler {
 public:
  /// There are two identities or more, one of them with two rows, and at least `batch_size` >= 4 rows.
  IdentitySampler(const RowsByClass& identities, Index batch_size, Index rows_per_identity)
      : identities_(&identities), batch_size_(batch_size), group_size_(rows_per_identity) {
    for (Index code = 0; code < identities.classes(); ++code)
      if (identities.positions(code).size() > 1) repeated_.push_back(code);
  }

  void operator()(RandomStream& random, std::vector<Index>& rows) const {
    const Index count = std::ssize(identities_->rows);
    const Index grouped = batch_size_ * 3 / 4;
    Span own;
    while (grouped - std::ssize(rows) >= 2) {
      own = identities_->positions(repeated_[random.below(std::ssize(repeated_))]);
      draw_distinct(own, std::min({group_size_, own.size(), grouped - std::ssize(rows)}), random, rows);
    }
    const Index outsider = random.below(count - own.size());  // there is always an impostor pair
    rows.push_back(outsider < own.begin ? outsider : outsider + own.size());
    for (std::vector<Index> sorted;;) {
      const auto drawn = rows.begin() + std::ssize(sorted);
      std::sort(drawn, rows.end());
      sorted.resize(rows.size());
      std::merge(rows.begin(), drawn, drawn, rows.end(), sorted.begin());
      sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
      rows = sorted;
      if (std::ssize(rows) == batch_size_) break;
      while (std::ssize(rows) < batch_size_) rows.push_back(random.below(count));
    }
    for (Index& row : rows) row = identities_->rows[row];
  }

 private:
  /// Floyd's method.
  static void draw_distinct(Span from, Index count, RandomStream& random, std::vector<Index>& positions) {
    const Index before = std::ssize(positions);
    for (Index top = from.end - count; top < from.end; ++top) {
      const Index drawn = from.begin + random.below(top - from.begin + 1);
      positions.push_back(std::find(positions.begin() + before, positions.end(), drawn) == positions.end() ? drawn
                                                                                                           : top);
    }
  }

  const RowsByClass* identities_;
  Index batch_size_;
  Index group_size_;
  std::vector<Index> repeated_;
};

/// Drawing distinct rows is slow, and gains nothing, when a batch holds nearly all of them.
inline bool holds_nearly_all(Index batch_size, Index rows) {
  constexpr double kNearlyAll = 0.8;
  return double(batch_size) >= kNearlyAll * double(rows);
}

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
  [[nodiscard]] bool takes_all_rows() const { return holds_nearly_all(batch_size_, std::ssize(training_.rows)); }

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

/// Where the search for a learning rate starts: a nudge. Adam moves every entry by about the rate, so a step's effect
/// grows with the width.
inline double lowest_embedding_rate(Index columns) {
  constexpr double kStepsToChangeRow = 150;  // by its own length, if all steps pulled one way
  return 1 / (kStepsToChangeRow * double(columns));
}

/// For a fit that starts from the user's model.
inline void check_no_shape(std::string_view function, const EmbeddingFitOptions& options) {
  if (options.dimensions != 0 || options.rank != 0 || !options.hidden.empty())
    reject(function, option("dimensions"), ", ", option("hidden"), " and ", option("rank"), " shape the default model",
           cure("drop them"), cure("drop ", option("start")));
}

/// The training loop over batches of identities. It refers to the rows, their codes and the options.
template <Real Scalar>
struct EmbeddingRun {
  std::string_view function;
  const RowsRef<Scalar>& rows;
  std::span<const int> codes;
  const EmbeddingFitOptions& options;
  TrainingPlan plan;
  /// The loss of the embeddings of the plan's validation rows, if it has some.
  std::function<double(const Batch<Scalar>&)> validate{};

  /// `loss` is a copy, so each run starts it afresh.
  template <DifferentiableModel Model, class Place = OneProcess>
  Fit<Model> operator()(const Model& start, AnyEmbeddingLoss<Scalar> loss, const LossRef<Scalar>& penalty, double rate,
                        Index steps, const Place& place = {}) const {
    ThreadTeam team(function, options.threads);
    std::vector<int> identities;
    const auto labelled = [&](const Batch<Scalar>& batch) {
      identities = take_entries(codes, batch.rows);
      Batch<Scalar> copy = batch;
      copy.identities = identities;
      copy.weights_of = options.weights_of.value_or(WeightsOf::rows);
      return copy;
    };
    LossRef<Scalar> total;
    total.add = [&](const Batch<Scalar>& batch, BatchGradient<Scalar>& gradient) {
      return loss.add(labelled(batch), gradient, penalty.add, team);
    };
    total.validate = validate;
    LossRef<Scalar> adaptation;
    if (penalty.adapt)
      adaptation.adapt = [&](const Batch<Scalar>& batch) { loss.show(labelled(batch), penalty.adapt, team); };
    const TrainOptions common{.optimiser = options.optimiser,
                              .batch_size = 0,
                              .weight_decay = options.weight_decay,
                              .adapt_every = options.adapt_every,
                              .seed = options.seed,
                              .progress = options.progress};
    return place.fit(function, rows, plan, start, total, adaptation, decaying_run(common, rate, steps));
  }
};

}  // namespace pairrank::detail
