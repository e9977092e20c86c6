#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/cluster.hpp>
#include <pairrank/core/detail/repartition.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/learn/auc_fit_options.hpp>
#include <pairrank/learn/detail/row_checks.hpp>
#include <pairrank/learn/model.hpp>
#include <pairrank/pairs/tuple_sampler.hpp>
#include <pairrank/ustat/auc.hpp>

namespace pairrank::detail {

inline constexpr std::string_view kFitAucName = "fit_auc";

/// Replaces each margin with the slope of its loss, and returns the sum of the losses.
using MarginLosses = std::function<double(std::span<double> margins)>;

/// One class of an AUC objective: this process's shards, and what its workers hold in this round.
template <Real Scalar>
struct RankedClass {
  const RowsRef<Scalar>& rows;
  const RowMatrix<double>& validation;
  Shard shard;
  bool validated;
  std::vector<RowMatrix<Scalar>> held{};

  /// Collective.
  RankedClass(Cluster& cluster, std::string_view name, const RowsRef<Scalar>& training,
              const RowMatrix<double>& validation_rows)
      : rows(training),
        validation(validation_rows),
        shard(locate_shard(cluster, rows.rows())),
        validated(cluster.any(validation.rows() > 0)) {
    if (shard.total == 0) reject(kFitAucName, "`", name, "` has no rows; pass at least one");
    check_training_rows<Scalar>(kFitAucName, name, rows, 0);
    check_same_everywhere(cluster, kFitAucName, "the number of columns", rows.cols());
    if (validation.rows() > 0 && validation.cols() != rows.cols())
      reject(kFitAucName, "`validation_", name, "` has ", validation.cols(), " columns but `", name, "` has ",
             rows.cols(), "; pass the same features");
    check_finite<double>(kFitAucName, concatenate("validation_", name), validation);
  }
};

/// The mean loss of pairs drawn within workers (thesis equation 6.21), as an `Objective`. All of it is collective, and
/// every process gets the same bits, so their copies of the model never part.
template <DifferentiableModel Model>
class AucObjective {
  using Scalar = typename Model::Scalar;
  using Vector = Eigen::VectorX<Scalar>;

 public:
  AucObjective(Cluster& cluster, const RowsRef<Scalar>& positives, const RowsRef<Scalar>& negatives,
               MarginLosses losses, const AucFitOptions& options)
      : cluster_(cluster),
        classes_{{{cluster, "positives", positives, options.validation_positives},
                  {cluster, "negatives", negatives, options.validation_negatives}}},
        losses_(std::move(losses)),
        options_(options),
        team_(kFitAucName, options.threads),
        scratch_(team_.size()) {
    if (positives.cols() != negatives.cols())
      reject(kFitAucName, "`positives` has ", positives.cols(), " columns but `negatives` has ", negatives.cols(),
             "; pass the same features");
    if (classes_[0].validated != classes_[1].validated)
      reject(kFitAucName, "only one class has validation rows; pass some of each, or none");
  }

  double operator()(const Model& model, Index step, Vector& gradient) {
    deal(options_.repartition_every == 0 ? 0 : step / options_.repartition_every);
    const Index length = gradient.size() + 2;
    reports_.setZero(cluster_.local_workers().size(), length);
    team_.for_each(reports_.rows(), [&](Index worker, int thread) { report(model, step, worker, scratch_[thread]); });
    Eigen::VectorXd total(length);
    cluster_.add_in_order<double>(std::span(reports_.data(), reports_.size()), std::span(total.data(), length));
    const double weight = total[0];
    if (weight == 0)
      reject(kFitAucName, "at step ", step, " none of the ", cluster_.size(),
             " workers holds a pair; use fewer workers, or PartitionScheme::prop_swor");
    gradient += (total.tail(gradient.size()) / weight).template cast<Scalar>();
    return total[1] / weight;
  }

  std::optional<double> validate(const Model& model, Index) {
    if (!classes_[0].validated) return std::nullopt;
    std::array<std::vector<double>, 2> scores;
    for (int side = 0; side < 2; ++side) {
      const RowMatrix<double>& rows = classes_[side].validation;
      const Eigen::VectorXd own = rows.rows() > 0 ? item_scores(rows, model) : Eigen::VectorXd();
      scores[side] = cluster_.gather(std::span(own.data(), own.size()));
      if (std::ranges::any_of(scores[side], [](double score) { return std::isnan(score); })) return NAN;
    }
    return 1 - count_auc(std::move(scores[0]), std::move(scores[1])).value;
  }

 private:
  struct Scratch {
    std::vector<Index> drawn;  // the positive of each pair, then the negative of each
    std::vector<double> margins;
    RowMatrix<Scalar> batch;
    RowMatrix<Scalar> slopes;
    Vector gradient;
    typename Model::Tape tape{};
  };

  void deal(Index round) {
    const bool never_changes = cluster_.size() == 1 && options_.scheme != PartitionScheme::prop_swr;
    if (round_ && (*round_ == round || never_changes)) return;
    round_ = round;
    for (int side = 0; side < 2; ++side) {
      RankedClass<Scalar>& own = classes_[side];
      own.held.clear();
      own.held = move_rows<Scalar>(
          cluster_, deal_rows(own.shard, cluster_.size(), options_.scheme, options_.seed, round, side), own.rows);
    }
  }

  /// Copies the drawn rows to the batch, or all the held rows if those are fewer, and renumbers the draws to match.
  void fill_batch(Index worker, Scratch& scratch) const {
    const Index pairs = options_.pairs;
    const auto taken = [&](int side) { return std::min(classes_[side].held[worker].rows(), pairs); };
    scratch.batch.resize(taken(0) + taken(1), classes_[0].rows.cols());
    for (int side = 0; side < 2; ++side) {
      const RowMatrix<Scalar>& held = classes_[side].held[worker];
      const auto drawn = std::span(scratch.drawn).subspan(side * pairs, pairs);
      Index next = side * taken(0);
      if (held.rows() <= pairs) {
        scratch.batch.middleRows(next, held.rows()) = held;
        for (Index& row : drawn) row += next;
      } else {
        for (Index& row : drawn) {
          scratch.batch.row(next) = held.row(row);
          row = next++;
        }
      }
    }
  }

  /// A local worker's weight, which is the number of pairs that it holds, then its loss and gradient times that.
  void report(const Model& model, Index step, Index worker, Scratch& scratch) {
    const Index positives = classes_[0].held[worker].rows();
    const Index negatives = classes_[1].held[worker].rows();
    if (positives == 0 || negatives == 0) return;
    const Index pairs = options_.pairs;
    const auto turn = std::uint64_t(step * cluster_.size() + cluster_.local_workers().begin + worker);
    scratch.drawn.resize(2 * pairs);
    TupleSampler({{positives, 1}, {negatives, 1}}, {.seed = options_.seed, .step = turn}).draw(0, scratch.drawn);
    fill_batch(worker, scratch);

    const RowMatrix<Scalar> scores = model.forward(scratch.batch, scratch.tape);
    if (scores.cols() != 1) reject(kFitAucName, "the model has ", scores.cols(), " outputs; pass a model with one");
    scratch.margins.resize(pairs);
    for (Index i = 0; i < pairs; ++i)
      scratch.margins[i] = double(scores(scratch.drawn[i], 0)) - double(scores(scratch.drawn[pairs + i], 0));
    const double loss = losses_(scratch.margins);
    scratch.slopes.setZero(scores.rows(), 1);
    for (Index i = 0; i < pairs; ++i) {
      scratch.slopes(scratch.drawn[i], 0) += Scalar(scratch.margins[i]);
      scratch.slopes(scratch.drawn[pairs + i], 0) -= Scalar(scratch.margins[i]);
    }
    scratch.gradient.setZero(reports_.cols() - 2);
    model.backward(scratch.batch, std::as_const(scratch.tape), scratch.slopes, scratch.gradient);

    const double weight = double(positives) * double(negatives);
    const double per_pair = weight / double(pairs);
    reports_.row(worker) << weight, per_pair * loss, per_pair * scratch.gradient.transpose().template cast<double>();
  }

  Cluster& cluster_;
  std::array<RankedClass<Scalar>, 2> classes_;  // the positives first
  MarginLosses losses_;
  const AucFitOptions& options_;
  ThreadTeam team_;
  std::vector<Scratch> scratch_;  // for each thread
  RowMatrix<double> reports_;     // a row for each local worker
  std::optional<Index> round_;
};

}  // namespace pairrank::detail
