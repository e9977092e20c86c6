#pragma once
// Each method of `pairrank learn`: a fit on the training rows, and its threshold on the rows held out.

#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/fairness/fit_fair_similarity.hpp>
#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/metric/class_losses.hpp>
#include <pairrank/metric/fit_mmc.hpp>
#include <pairrank/metric/pair_losses.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/proc/fit_bilinear.hpp>
#include <pairrank/proc/loss.hpp>
#include <pairrank/treerank/fit_forest.hpp>
#include <pairrank/treerank/fit_tree.hpp>

#include "learn_flags.hpp"

namespace pairrank::cli {

using Json = nlohmann::json;

struct Learned {
  AnySimilarity model;
  FitStatus status = FitStatus::converged;
  OperatingPoint validation{};
  OperatingPoint start_validation{};
  Index validation_rows = 0;
  Holdout holdout = Holdout::identities;
  Json details = Json::object();      ///< What is particular to the method.
  std::vector<std::string> groups{};  ///< With --group, and then the next two are set.
  EvaluatedPoint by_group{};
  EvaluatedPoint start_by_group{};
};

inline Learned learned_from(EmbeddingFit<Network<float>> fit) {
  Json details{{"steps", fit.step},
               {"learning_rate", fit.learning_rate},
               {"crowding", fit.model.crowding().has_value()},
               {"history", Json::array()}};
  for (const HistoryEntry& entry : fit.history)
    details["history"].push_back({{"step", entry.step},
                                  {"loss", entry.loss},
                                  {"validation", entry.validation ? Json(*entry.validation) : Json()}});
  return {
      std::move(fit.model), fit.status,        fit.validation, fit.start_validation, std::ssize(fit.validation_rows),
      fit.holdout,          std::move(details)};
}

/// Networks are trained in `float`, whatever the file holds.
inline Learned learn_network(const RowMatrix<float>& rows, const std::vector<int>& identities, Index classes,
                             const LearnFlags& flags) {
  const EmbeddingFitOptions& options = flags.embedding;
  const auto with = [&](auto loss) { return learned_from(fit_embedding(rows, identities, std::move(loss), options)); };
  if (flags.method == "contrastive") return with(ContrastiveLoss{.comparison = flags.comparison()});
  if (flags.method == "triplet") return with(TripletLoss{.comparison = flags.comparison()});
  if (flags.method == "softmax") return with(ClassifierLoss<float>(classes));
  if (flags.method == "center") return with(CenterLoss<float>(classes));
  return with(ProcLoss{.fpr = options.fpr, .max_fpr = options.max_fpr, .comparison = flags.comparison()});
}

inline Learned learn_fair_network(const RowMatrix<float>& rows, const std::vector<int>& identities,
                                  const std::vector<std::string>& groups, const LearnFlags& flags) {
  const ProcLoss loss{.fpr = flags.embedding.fpr, .max_fpr = flags.embedding.max_fpr};
  const auto fit = fit_fair_similarity(rows, identities, groups, loss, flags.parity, flags.embedding);
  Learned learned = learned_from(fit);
  learned.groups = fit.groups;
  learned.by_group = fit.by_group;
  learned.start_by_group = fit.start_by_group;
  return learned;
}

/// The methods that do not validate by themselves, on the split that the others use.
class HeldOutLearner {
 public:
  HeldOutLearner(const StoredMatrix& vectors, const std::vector<int>& identities, Index classes,
                 const LearnFlags& flags)
      : flags_(flags),
        options_(flags.embedding),
        holdout_(detail::resolve_holdout(options_.holdout, classes, std::ssize(identities))) {
    detail::PairCounts(detail::RowsByClass::of(identities)).check("learn", "the rows");
    const RowSplit split =
        split_for_validation(identities, {options_.fpr, holdout_, options_.validation_share, options_.seed});
    std::visit(
        [&](const auto& rows) {
          rows_ = take_rows(rows, split.training).template cast<double>();
          held_rows_ = take_rows(rows, split.held_out);
        },
        vectors);
    identities_ = take_entries(identities, split.training);
    held_identities_ = take_entries(identities, split.held_out);
    const detail::PairCounts counts(detail::RowsByClass::of(held_identities_));
    counts.check("learn", "the validation rows");
    detail::TargetRates("learn", options_.fpr, 0).check_resolved("learn", counts.impostor, "impostor pairs");
  }

  [[nodiscard]] Learned learn() const {
    Learned learned = flags_.method == "bilinear" ? bilinear()
                      : flags_.method == "mmc"    ? mmc()
                      : flags_.method == "tree"   ? tree()
                                                  : forest();
    learned.start_validation = point_of(Cosine{});
    return learned;
  }

 private:
  // In the file's own precision, so that `verify` finds the same scores.
  [[nodiscard]] OperatingPoint point_of(const auto& similarity) const {
    const PairRocOptions options{.max_fpr = options_.fpr, .threads = options_.threads, .progress = options_.progress};
    const auto curve = [&](const auto& rows) { return pair_roc(rows, held_identities_, similarity, options); };
    return std::visit(curve, held_rows_).at_fpr(options_.fpr);
  }

  [[nodiscard]] Learned validated(auto fit, Json details) const {
    const OperatingPoint point = point_of(fit.model);
    return {std::move(fit.model), fit.status, point, {}, std::ssize(held_identities_), holdout_, std::move(details)};
  }

  [[nodiscard]] Learned bilinear_at(std::optional<double> multiplier) const {
    auto fit = fit_bilinear(rows_, identities_,
                            {.level = flags_.level.value_or(0), .multiplier = multiplier, .threads = options_.threads});
    if (fit.status == FitStatus::infeasible)
      refuse("no bilinear similarity meets this --level; the smallest feasible one is ", fit.smallest_level);
    Json details{{"genuine_mean", fit.genuine_risk}, {"impostor_mean", fit.impostor_risk}};
    if (multiplier) details["multiplier"] = *multiplier;
    return validated(std::move(fit), std::move(details));
  }

  [[nodiscard]] Learned bilinear() const {
    if (flags_.level || flags_.multiplier) return bilinear_at(flags_.multiplier);
    Learned best = bilinear_at(0);
    for (const double multiplier : {0.5, 0.8, 0.9, 0.97, 1.0, 1.03, 1.1, 1.25, 2.0, 4.0})
      if (Learned next = bilinear_at(multiplier); next.validation.tpr > best.validation.tpr) best = std::move(next);
    return best;
  }

  [[nodiscard]] Learned mmc() const {
    auto fit = fit_mmc(
        rows_, identities_,
        {.ridge = flags_.ridge, .seed = options_.seed, .threads = options_.threads, .progress = options_.progress});
    Json details{{"steps", fit.step}};
    return validated(std::move(fit), std::move(details));
  }

  template <class Options>
  [[nodiscard]] Options grown(Options options) const {
    options.depth = flags_.depth.value_or(options.depth);
    options.min_leaf = flags_.min_leaf.value_or(options.min_leaf);
    options.max_pairs = flags_.max_pairs.value_or(options.max_pairs);
    options.seed = options_.seed;
    options.threads = options_.threads;
    options.progress = options_.progress;
    return options;
  }

  [[nodiscard]] Learned tree() const {
    return validated(fit_similarity_tree(rows_, identities_, grown(TreeOptions{})), Json::object());
  }

  [[nodiscard]] Learned forest() const {
    return validated(fit_similarity_forest(rows_, identities_, grown(ForestOptions{.trees = flags_.trees})),
                     {{"trees", flags_.trees}});
  }

  const LearnFlags& flags_;
  const EmbeddingFitOptions& options_;
  Holdout holdout_;
  RowMatrix<double> rows_;
  std::vector<int> identities_;
  std::variant<RowMatrix<float>, RowMatrix<double>> held_rows_;
  std::vector<int> held_identities_;
};

}  // namespace pairrank::cli
