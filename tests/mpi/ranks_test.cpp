// Started by mpirun. Each case sets the ranks against as many workers in one process, bit for bit.
// No case uses REQUIRE: a rank that left early would leave the others waiting.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <pairrank/core/join_shards.hpp>
#include <pairrank/core/mpi.hpp>
#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/learn/fit_auc.hpp>
#include <pairrank/learn/fit_u_statistic.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_proc_on_workers.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/synthetic/two_groups.hpp>
#include <pairrank/ustat/distributed.hpp>

#include "roc/crowd.hpp"
#include "support/catch.hpp"
#include "support/noisy_identities.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

using Rows = RowMatrix<double>;

const MpiWorkers& world() {
  static const MpiSession session;
  static const MpiWorkers workers;
  return workers;
}

bool on_last_rank() { return world().process() + 1 == world().processes(); }

/// Very unequal shards, of which the first is empty when there are several.
Rows shard_of(const Rows& rows) {
  const auto start = [&](Index rank) {
    const Index ranks = world().processes();
    return rank == ranks ? rows.rows() : rows.rows() * rank * (rank - 1) / (ranks * ranks);
  };
  return rows.middleRows(start(world().process()), start(world().process() + 1) - start(world().process()));
}

Eigen::VectorXd column_of(const Rows& rows) { return rows.col(0); }

double row_gap(const Row<double>& a, const Row<double>& b) { return (a - b).norm(); }

struct Offset {
  using Scalar = double;
  Eigen::VectorXd values = Eigen::VectorXd::Zero(3);
  Eigen::VectorXd& parameters() { return values; }
};

Flow stop_on_last_rank(const Progress&) { return on_last_rank() ? Flow::stop : Flow::proceed; }

std::vector<int> identities_of(Index rows, int identities) {
  std::vector<int> labels(rows);
  for (int row = 0; row < rows; ++row) labels[row] = row % identities;
  return labels;
}

void check_identical(const UStatistic& on_ranks, const UStatistic& in_process) {
  CHECK(on_ranks.value == in_process.value);
  CHECK(on_ranks.standard_error == in_process.standard_error);
  CHECK(on_ranks.tuples == in_process.tuples);
}

}  // namespace

TEST_CASE("distributed_u_statistic on ranks equals workers in one process") {
  const int count = GENERATE(world().size(), 7);
  const MpiWorkers ranks(MPI_COMM_WORLD, count);
  const LocalWorkers local(count);
  const Rows xs = normal_rows<double>(203, 3, 1);
  const Rows zs = normal_rows<double>(6, 3, 2);
  const auto triple = [](double x, double y, double z) { return std::abs(x - y) * z; };
  const auto of_triples = [&](const Eigen::VectorXd& first, const Eigen::VectorXd& second, const auto& workers,
                              const DistributedOptions& options) {
    return distributed_u_statistic(std::tuple{with_degree<2>(first), with_degree<1>(second)}, triple, workers, options);
  };
  for (const auto scheme : {PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor}) {
    for (const auto tuples : {std::optional<std::int64_t>(), std::optional<std::int64_t>(50)}) {
      const DistributedOptions options{.rounds = tuples ? 3 : 1, .tuples = tuples, .scheme = scheme, .seed = 11};
      check_identical(distributed_u_statistic(shard_of(xs), shard_of(zs), &row_gap, ranks, options),
                      distributed_u_statistic(xs, zs, &row_gap, local, options));
      check_identical(distributed_u_statistic(shard_of(xs), &row_gap, ranks, options),
                      distributed_u_statistic(xs, &row_gap, local, options));
      check_identical(of_triples(column_of(shard_of(xs)), column_of(shard_of(zs)), ranks, options),
                      of_triples(column_of(xs), column_of(zs), local, options));
    }
  }
}

TEST_CASE("fit_u_statistic on ranks equals workers in one process") {
  const int count = GENERATE(world().size(), 7);
  const auto scheme = GENERATE(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor);
  const Rows xs = normal_rows<double>(203, 3, 1);
  const Rows zs = normal_rows<double>(16, 3, 2);
  const auto loss = [](const Row<double>& x, const Row<double>& y, const Row<double>& z, const Offset& offset,
                       Eigen::VectorXd& gradient) {
    gradient += offset.values - x.cwiseProduct(y) - z;
    return (offset.values - x.cwiseProduct(y) - z).squaredNorm() / 2;
  };
  const auto fitted = [&](const Rows& first, const Rows& second, const auto& workers) {
    return fit_u_statistic(std::tuple{with_degree<2>(first), with_degree<1>(second)}, Offset{}, loss, workers,
                           {.steps = 12, .tuples = 30, .repartition_every = 5, .scheme = scheme, .seed = 13})
        .model.values;
  };
  const Eigen::VectorXd on_ranks = fitted(shard_of(xs), shard_of(zs), MpiWorkers(MPI_COMM_WORLD, count));
  CHECK(on_ranks == fitted(xs, zs, LocalWorkers(count)));
  CHECK(on_ranks.norm() > 0);
}

TEST_CASE("fit_auc on ranks equals workers in one process") {
  const int count = GENERATE(world().size(), 7);
  const Rows positives = normal_rows<double>(6, 3, 3).array() + 1;
  const Rows negatives = normal_rows<double>(203, 3, 4);
  const auto start = random_network<double>({.inputs = 3, .hidden = {5}});
  UStatisticFitOptions options{.steps = 12,
                               .pairs = 30,
                               .repartition_every = 5,
                               .check_every = 4,
                               .validation_positives = normal_rows<double>(40, 3, 5).array() + 1,
                               .validation_negatives = normal_rows<double>(50, 3, 6),
                               .seed = 12};
  const auto local = fit_auc(positives, negatives, start, LogisticLoss{}, LocalWorkers(count), options);
  options.validation_positives = shard_of(options.validation_positives);
  options.validation_negatives = shard_of(options.validation_negatives);
  const auto on_ranks = [&] {
    return fit_auc(shard_of(positives), shard_of(negatives), start, LogisticLoss{}, MpiWorkers(MPI_COMM_WORLD, count),
                   options);
  };
  const auto fit = on_ranks();
  CHECK(fit.step > 0);
  CHECK(fit.model.parameters() == local.model.parameters());
  CHECK(fit.history.back().loss == local.history.back().loss);
  CHECK(fit.history.back().validation == local.history.back().validation);
  options.progress = stop_on_last_rank;
  CHECK(on_ranks().status == FitStatus::stopped);
}

TEST_CASE("a sample too long to list, and sent in many slices, is dealt alike") {
  const Rows xs = normal_rows<double>(70'001, 3, 1);
  const DistributedOptions options{.rounds = 2, .tuples = 50};
  check_identical(distributed_u_statistic(shard_of(xs), &row_gap, world(), options),
                  distributed_u_statistic(xs, &row_gap, LocalWorkers(world().size()), options));
}

TEST_CASE("fit_proc on ranks equals workers in one process") {
  const auto data = noisy_identities(600, GENERATE(10, 150), 6, 2, 11);
  const Rows rows = data.rows.cast<double>();
  std::vector<std::string> own;
  for (const double identity : column_of(shard_of(Eigen::VectorXi::Map(data.identities.data(), 600).cast<double>())))
    own.push_back(std::to_string(int(identity)));
  const std::vector<std::string> identities = join_shards(own, world());
  CHECK(identities.back() == std::to_string(data.identities.back()));
  EmbeddingFitOptions options{.fpr = 0.02, .steps = 30, .batch_size = 48, .learning_rate = 0.03, .threads = 1};
  const MpiWorkers ranks(MPI_COMM_WORLD, 4);
  const auto local = fit_proc(rows, identities, LocalWorkers(4), options);
  const auto fit = fit_proc(shard_of(rows), identities, ranks, options);
  CHECK(fit.history.back().loss == local.history.back().loss);
  CHECK(fit.model.embed(rows) == local.model.embed(rows));
  CHECK(fit.validation.threshold == local.validation.threshold);
  options.progress = stop_on_last_rank;
  CHECK(fit_proc(shard_of(rows), identities, ranks, options).status == FitStatus::stopped);
}

TEST_CASE("fit_fair_score on ranks equals workers in one process") {
  const auto [rows, classes, groups] = synthetic::GroupedSquare::sample(3000, 0);
  const GroupedLabels labels(classes, 1, groups);
  const auto start = random_network<double>({.inputs = 2, .hidden = {3}});
  FairOptions options{.strengths = {1}, .weight_decays = {0.01, 0.1}, .steps = 60, .batch_size = 32, .refit = true};
  const MpiWorkers ranks(MPI_COMM_WORLD, 4);
  const auto local = fit_fair_score(rows, labels, start, RocLevels{}, LocalWorkers(4), options);
  const auto fit = fit_fair_score(shard_of(rows), labels, start, RocLevels{}, ranks, options);
  CHECK(fit.model.parameters() == local.model.parameters());
  CHECK(fit.chosen.gaps == local.chosen.gaps);
  options.progress = stop_on_last_rank;
  CHECK(fit_fair_score(shard_of(rows), labels, start, RocLevels{}, ranks, options).status == FitStatus::stopped);
}

TEST_CASE("pair_roc on ranks has the counts of one process") {
  const Index rows = GENERATE(5, 1500);
  const std::vector<int> identities = identities_of(rows, int(rows) * 2 / 5);
  const Rows embeddings = normal_rows<double>(rows, 4, 7).array().round();  // so that scores tie
  for (PairRocOptions options :
       {PairRocOptions{}, PairRocOptions{.max_fpr = 0.01, .thresholds = {3.5}}, PairRocOptions{.memory_limit = 1}}) {
    const RocCurve alone = pair_roc(embeddings, identities, Dot{}, options);
    options.threads = 1 + world().process();
    const RocCurve shared = pair_roc(embeddings, identities, Dot{}, world(), options);
    CHECK(std::ranges::equal(shared.points(), alone.points(), [](const RocPoint& a, const RocPoint& b) {
      return a.fpr == b.fpr && a.tpr == b.tpr && a.threshold == b.threshold;
    }));
    CHECK(shared.at_fpr(0.01).false_accepts == alone.at_fpr(0.01).false_accepts);
  }
}

TEST_CASE("evaluate on ranks has the figures of one process, also from its checkpoint") {
  const Crowd crowd(0.9, 300, true);
  for (EvaluateOptions options : {EvaluateOptions{.fprs = {1e-3, 0.01}, .max_fpr = 0.01, .worst_pairs = 20},
                                  EvaluateOptions{.fprs = {0.3}, .worst_pairs = 20, .memory_limit = 30'000},
                                  EvaluateOptions{.fprs = {0.01}, .max_fpr = 0.1, .false_accepts = 300}}) {
    std::vector<PairRocCheckpoint> saved;
    options.on_checkpoint = [&](const PairRocCheckpoint& checkpoint) { saved.push_back(checkpoint); };
    const std::vector<double> alone = figures_of(crowd.evaluated(options));
    const PairRocCheckpoint first = saved.front();
    options.threads = 1 + world().process();
    options.workers = world();
    CHECK(figures_of(crowd.evaluated(options)) == alone);
    options.resume_from = &first;
    CHECK(figures_of(crowd.evaluated(options)) == alone);
  }
}

TEST_CASE("identify on ranks has the searches of one process") {
  const Rows rows = normal_rows<double>(700, 4, 7).array().round();
  const std::vector<int> identities = identities_of(700, 90);
  for (const bool by_identity : {false, true}) {
    IdentifyOptions options{.candidates = 2, .retrieval = true, .rank_by_identity = by_identity};
    const Identification alone = identify(rows, identities, Dot{}, options);
    options.workers = world();
    options.on_checkpoint = [](const PairRocCheckpoint&) {};
    const Identification shared = identify(rows, identities, Dot{}, options);
    CHECK(shared.mate_ranks() == alone.mate_ranks());
    CHECK(std::ranges::equal(shared.searches(), alone.searches(), [](const ProbeSearch& a, const ProbeSearch& b) {
      return a.rank == b.rank && a.candidates == b.candidates;
    }));
  }
}

TEST_CASE("an error on one rank ends all ranks with its message") {
  Rows xs = normal_rows<double>(40, 3, 8);
  const Rows sound = shard_of(xs);
  xs(39, 0) = NAN;
  const Rows faulty = shard_of(xs);
  CHECK_THROWS_WITH(distributed_u_statistic(faulty, sound, &row_gap, world(), {.rounds = 3}),
                    says("NaN on rows (39, "));
  CHECK_THROWS_WITH(fit_auc(faulty, sound, Network<double>({.inputs = 3}), LogisticLoss{}, world()),
                    says("`positives` is NaN"));
  CHECK_THROWS_WITH(pair_roc(on_last_rank() ? xs : normal_rows<double>(40, 3, 8), identities_of(40, 4), Dot{}, world()),
                    says("NaN at row 39"));

  const auto fussy = +[](const Row<double>&, const Row<double>&) {
    return on_last_rank() ? throw std::domain_error("the kernel gave up") : 0.0;
  };
  CHECK_THROWS_WITH(distributed_u_statistic(sound, fussy, world()), "the kernel gave up");
  int calls = 0;
  const auto tiring = [&](double margin) {
    return on_last_rank() && ++calls > 250 ? throw std::domain_error("the loss gave up") : HingeLoss{}(margin);
  };
  CHECK_THROWS_WITH(fit_auc(sound, sound, Network<double>({.inputs = 3}), tiring, world()), "the loss gave up");
  CHECK_THROWS_AS(distributed_u_statistic(sound, &row_gap, world(), {.progress = stop_on_last_rank}), Cancelled);
  CHECK_THROWS_AS(
      pair_roc(normal_rows<double>(40, 3, 8), identities_of(40, 4), Dot{}, world(), {.progress = stop_on_last_rank}),
      Cancelled);
  CHECK(distributed_u_statistic(sound, &row_gap, world()).value > 0);  // the workers can still be used
}

TEST_CASE("ranks that disagree are refused") {
  if (world().processes() == 1) return;
  const auto rank = std::uint64_t(world().process());
  const Rows xs = normal_rows<double>(40, 3, rank);
  CHECK_THROWS_WITH(distributed_u_statistic(xs, &row_gap, world(), {.seed = rank}), says("`seed` is 0 on process 0"));
  CHECK_THROWS_WITH(distributed_u_statistic(Rows(xs.leftCols(on_last_rank() ? 2 : 3)), &row_gap, world()),
                    says("the number of columns is 3 on process 0"));
  CHECK_THROWS_WITH(fit_auc(xs, xs, random_network<double>({.inputs = 3}, {.seed = rank}), LogisticLoss{}, world()),
                    says("different labels, options or starting models"));
  CHECK_THROWS_WITH(pair_roc(xs, identities_of(40, 4), Dot{}, world()), says("different rows, labels or options"));
  CHECK_THROWS_WITH(MpiWorkers(MPI_COMM_WORLD, 1), says("at least one for each rank"));
}

TEST_CASE("a message past 2^31 bytes arrives whole", "[.large]") {
  constexpr std::size_t kBytes = (std::size_t(1) << 31) + 12'345;
  constexpr std::size_t kStride = 4099;
  std::vector<Message> outgoing(world().processes());
  if (world().process() == 0) {
    outgoing.back().resize(kBytes);
    for (std::size_t at = 0; at < kBytes; at += kStride) outgoing.back()[at] = std::byte(1 + at % 251);
  }
  const Message arrived = std::move(world().exchange(std::move(outgoing)).front());
  CHECK(arrived.size() == (on_last_rank() ? kBytes : 0));
  std::size_t wrong = 0;
  for (std::size_t at = 0; at < arrived.size(); at += kStride)
    wrong += std::size_t(arrived[at] != std::byte(1 + at % 251));
  CHECK(wrong == 0);
}

}  // namespace pairrank::testing
