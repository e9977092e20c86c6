#pragma once

#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/workers.hpp>
#include <pairrank/learn/detail/optimise/dealt_batches.hpp>
#include <pairrank/proc/fit_proc.hpp>

namespace pairrank {
namespace detail {

/// Draws one worker's batches, from rows of these identities.
inline BatchSampler worker_sampler(const std::vector<int>& identities, Index batch_size, Index rows_per_identity) {
  const auto people = std::make_shared<const RowsByClass>(RowsByClass::of(identities));
  const Index count = std::ssize(identities);
  if (people->classes() < 2 || people->classes() == count) return {};
  if (holds_nearly_all(batch_size, count))
    return [count](RandomStream& /*random*/, std::vector<Index>& rows) { rows = all_rows(count); };
  return [people, draw = IdentitySampler(*people, batch_size, rows_per_identity)](
             RandomStream& random, std::vector<Index>& rows) { draw(random, rows); };
}

/// The rows that every process copies: those held out, and a sample of the others. They serve for all but the descent:
/// the starting model, the correction for crowding, the threshold and the verdict.
struct Pilot {
  std::vector<Index> rows;  ///< The held-out ones first.
  EmbeddingFitOptions options;

  explicit Pilot(const HeldOutSplit& whole) : rows(whole.split.held_out), options(whole.options) {
    constexpr Index kTrainingRows = 5000;
    options.validation = all_rows(std::ssize(rows));
    for (const Index row : thinned_rows(whole.training, kTrainingRows, options.seed)) rows.push_back(row);
    if (!options.weights.empty()) options.weights = take_entries(options.weights, rows);
    const EncodedLabels<std::string>& all = labels_of(whole.options.sessions);
    if (all.codes.empty()) return;
    std::vector<std::string> sessions;
    sessions.reserve(rows.size());
    for (const Index row : rows) sessions.push_back(all.classes[all.codes[row]]);
    options.sessions = sessions;
  }
};

template <Real Scalar>
EmbeddingFit<Network<Scalar>> fit_proc_on(Cluster& cluster, const RowsRef<Scalar>& shard,
                                          const std::vector<int>& identities, EmbeddingFitOptions options) {
  constexpr std::string_view kName = "fit_proc";
  constexpr Index kFewestIdentitiesEach = 16;
  Digest settings;
  settings.add(options.fpr, options.max_fpr, options.rows_per_identity, options.correct_crowding, options.seed,
               int(options.holdout), options.validation_share, int(options.weights_of.value_or(WeightsOf::rows)));
  const Shards shards = checked_shards<Scalar>(cluster, kName, shard, identities, settings);
  options.progress = stopping_together(cluster, options.progress);
  const RowMatrix<Scalar> blank = RowMatrix<Scalar>::Zero(shards.rows(), 1);  // the split reads only the labels
  const HeldOutSplit whole(kName, RowsRef<Scalar>(blank), identities, options);

  const Pilot pilot(whole);
  HeldRows<Scalar> copied({shard});
  copied.locate(cluster, kName);
  copied.fetch(std::ssize(pilot.rows), listed(pilot.rows));
  const RowsRef<Scalar> pilot_rows(copied.held({0, std::ssize(pilot.rows)}).sample);

  OnWorkers place{cluster, shards, EmbeddingSchedule(kName, whole.training, options).batch_size()};
  // Dealing people whole keeps all their genuine pairs. A few large classes have pairs to spare, and are dealt by rows.
  if (whole.training.classes() >= kFewestIdentitiesEach * cluster.size()) place.together = whole.codes;
  place.sampler_of = [&](std::span<const Index> held) {
    return worker_sampler(take_entries(whole.codes, held), place.batch_size, options.rows_per_identity);
  };
  const AnyEmbeddingLoss<Scalar> loss(solver_loss(options.fpr, options.max_fpr));
  const auto descend = [&](const Network<Scalar>& start, double length) {
    place.unit = length;
    return train_embedding(whole, shard, start, loss, {}, place);
  };
  auto fit = fit_network_embedding<Scalar>({kName, pilot_rows, take_entries(identities, pilot.rows), pilot.options},
                                           pilot_rows, loss, {}, descend);
  fit.validation_rows = whole.split.held_out;
  return fit;
}

}  // namespace detail

/// `fit_proc` by repartitioned SGD (thesis 7.2.2): at each step every worker draws a batch among the rows that it
/// holds.
///
/// Each process passes its own `shard` of the rows. The identities and the options are those of ALL the rows, as
/// `join_shards` gives them. All get the same fit, which depends on the number of workers but not on where they run.
/// Every process copies the held-out rows, and up to about 5,000 others. What one process throws, all throw.
template <RealMatrix Matrix, LabelRange Identities, Workers W>
[[nodiscard]] EmbeddingFit<Network<typename Matrix::Scalar>> fit_proc(const Matrix& shard, const Identities& identities,
                                                                      const W& workers,
                                                                      const EmbeddingFitOptions& options = {}) {
  return detail::on_workers(workers, [&](detail::Cluster& cluster) {
    return detail::fit_proc_on<typename Matrix::Scalar>(cluster, shard.matrix(), encode_labels(identities).codes,
                                                        options);
  });
}

}  // namespace pairrank
