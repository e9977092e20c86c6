#include <algorithm>
#include <map>
#include <utility>

#include <pairrank/io/npy.hpp>

#include "app/append.hpp"
#include "app/checks/choices.hpp"
#include "app/checks/rates.hpp"
#include "app/engine/learning.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/strata.hpp"
#include "app/learn.hpp"

namespace pairrank::app {
namespace {

using Names = std::vector<std::string>;

/// The methods that `fit_matcher` serves, in the order of `Backend`.
Names backend_names() { return {"auto", "cosine", "centring", "whitening", "lda", "plda"}; }

bool is_cross_validated(const std::string& method) { return std::ranges::count(backend_names(), method) > 0; }

template <class Enumeration>
Enumeration chosen_value(const char* name, const std::string& value) {
  return Enumeration(choice_among(learn_choices(name), name, value));
}

bool asks_for_groups(const LearnRequest& request) {
  const auto* const given = std::get_if<RowsInMemory>(&request.rows);
  return given != nullptr ? !given->data.groups.empty() : !request.reading.group.empty();
}

/// Refuses what the method would ignore.
std::string checked_method(const LearnRequest& request) {
  const std::vector<Restriction> restricted = restrictions(request);
  const auto is_not_for_auto = [](const Restriction& one) { return one.excludes("auto"); };
  std::string method = request.method;
  if (method.empty()) method = std::ranges::any_of(restricted, is_not_for_auto) ? "proc" : "auto";
  choice_among(learn_choices("method"), "method", method);
  if (request.refuses_unused) check_restrictions(restricted, "method", method);
  if (asks_for_groups(request) && request.similarity == "euclidean")
    refuse(option("groups"), " goes with ", option("similarity"), " cosine only");
  check_level("fpr", request.fpr);
  check_level("validation_share", request.validation_share);
  return method;
}

RateParity parity_of(const LearnRequest& request) {
  constexpr RateParity kUsual;
  return {request.equal_fnr, request.strength.value_or(kUsual.strength), request.max_ratio.value_or(kUsual.max_ratio)};
}

/// `MatcherFitOptions` or `EmbeddingFitOptions`, with the members that both have.
template <class Options>
Options shared_options(const LearnRequest& request, const Embeddings& data, const TargetWeights& weights,
                       const Context& context) {
  Options options;
  options.fpr = request.fpr;
  options.holdout = chosen_value<Holdout>("holdout", request.holdout);
  options.validation_share = request.validation_share;
  options.dimensions = request.dimensions.value_or(0);
  if (!data.sessions.empty()) options.sessions = data.sessions;
  options.weights = weights.values;
  options.weights_of = weights.of;
  options.insist = request.insist;
  options.seed = request.seed;
  options.threads = context.threads;
  options.progress = context.progress;
  return options;
}

MatcherFitOptions matcher_options(MatcherFitOptions options, const LearnRequest& request, const std::string& method,
                                  const Embeddings& data) {
  options.backend = chosen_value<Backend>("method", method);
  if (!request.centring.empty()) options.centring = chosen_value<ColumnCentring>("centring", request.centring);
  options.shrinkage = request.shrinkage;
  // With a named method, the user has chosen the cohort too.
  if (request.cohort && method != "auto") options.norm = ScoreNorm::s;
  if (!request.norm.empty()) options.norm = chosen_value<ScoreNorm>("norm", request.norm);
  options.cohort_top = request.cohort_top.value_or(0);
  options.embeddings = request.embeddings;
  options.groups = data.groups;
  options.parity = parity_of(request);
  return options;
}

LearnerOptions learner_options(EmbeddingFitOptions common, const LearnRequest& request, const std::string& method,
                               const Embeddings& data) {
  common.max_fpr = request.max_fpr.value_or(0);
  common.hidden = request.hidden;
  common.rank = request.rank.value_or(0);
  common.correct_crowding = request.crowding && request.embeddings;
  common.steps = request.steps.value_or(0);
  common.batch_size = request.batch_size.value_or(0);
  common.learning_rate = request.learning_rate.value_or(0);
  return {.kind = LearnerKind(choice_among({kLearnerNames.begin(), kLearnerNames.end()}, "method", method)),
          .embedding = std::move(common),
          .comparison = request.similarity == "euclidean" ? Comparison::euclidean : Comparison::cosine,
          .groups = data.groups,
          .parity = parity_of(request),
          .level = request.level,
          .multiplier = request.multiplier,
          .ridge = request.ridge.value_or(0),
          .trees = request.trees.value_or(ForestOptions{}.trees),
          .depth = request.depth,
          .min_leaf = request.min_leaf,
          .max_pairs = request.max_pairs};
}

std::optional<Embeddings> read_cohort(const LearnRequest& request, const Embeddings& data) {
  if (!request.cohort) return std::nullopt;
  Reading reading = request.reading;
  reading.group.clear();
  reading.session.clear();
  reading.stratum.clear();
  Embeddings cohort = read_rows(*request.cohort, reading, {.labelled = false, .for_model = true});
  order_features(cohort, data.feature_names, name_of(request.rows), reading);
  return cohort;
}

}  // namespace

Names learn_choices(const std::string& option) {
  Names methods = backend_names();
  methods.insert(methods.end(), kLearnerNames.begin(), kLearnerNames.end());
  // Each in the order of its enumeration.
  const std::map<std::string, Names> choices{{"method", methods},
                                             {"holdout", {"automatic", "identities", "rows"}},
                                             {"centring", {"none", "mean", "standardise"}},
                                             {"norm", {"z", "t", "s"}},
                                             {"similarity", {"cosine", "euclidean"}}};
  return choices.at(option);
}

std::vector<Restriction> restrictions(const LearnRequest& request) {
  const Names backends = backend_names();
  const Names equalising{"auto", "proc"};
  const Names networks{"proc", "contrastive", "triplet", "softmax", "center"};
  const Names reducing{"proc", "contrastive", "triplet", "softmax", "center", "lda", "plda"};
  const Names grown{"tree", "forest"};
  return {{"centring", !request.centring.empty(), {"auto", "centring", "whitening", "lda", "plda"}},
          {"shrinkage", request.shrinkage.has_value(), {"auto", "whitening", "lda", "plda"}},
          {"norm", !request.norm.empty(), backends},
          {"cohort", request.cohort.has_value(), backends},
          {"cohort_top", request.cohort_top.has_value(), backends},
          {"groups", asks_for_groups(request), equalising},
          {"equal_fnr", request.equal_fnr, equalising},
          {"strength", request.strength.has_value(), equalising},
          {"max_ratio", request.max_ratio.has_value(), equalising},
          {"max_fpr", request.max_fpr.has_value(), networks},
          {"similarity", !request.similarity.empty(), {"proc", "contrastive", "triplet"}},
          {"hidden", !request.hidden.empty(), networks},
          {"dimensions", request.dimensions.has_value(), reducing},
          {"rank", request.rank.has_value(), networks},
          {"no_crowding", !request.crowding, networks},
          {"steps", request.steps.has_value(), networks},
          {"batch_size", request.batch_size.has_value(), networks},
          {"learning_rate", request.learning_rate.has_value(), networks},
          {"level", request.level.has_value(), {"bilinear"}},
          {"multiplier", request.multiplier.has_value(), {"bilinear"}},
          {"ridge", request.ridge.has_value(), {"mmc"}},
          {"trees", request.trees.has_value(), {"forest"}},
          {"depth", request.depth.has_value(), grown},
          {"min_leaf", request.min_leaf.has_value(), grown},
          {"max_pairs", request.max_pairs.has_value(), grown}};
}

LearnResult learn(const LearnRequest& request, const Context& context) {
  const std::string method = checked_method(request);
  const Embeddings data = read_rows(request.rows, request.reading, {.for_model = true});
  const std::optional<Embeddings> cohort = read_cohort(request, data);
  const TargetWeights weights = target_weights(data, request.reading);
  const auto fit = [&] {
    if (is_cross_validated(method)) {
      const auto shared = shared_options<MatcherFitOptions>(request, data, weights, context);
      return choose_similarity(data, cohort ? &*cohort : nullptr, matcher_options(shared, request, method, data));
    }
    const auto shared = shared_options<EmbeddingFitOptions>(request, data, weights, context);
    return train_similarity(data, learner_options(shared, request, method, data));
  };
  LearnResult result{.fit = naming_file(path_of(request.rows), fit),
                     .feature_names = data.feature_names,
                     .method = method,
                     .out = request.out,
                     .rows = data.rows(),
                     .dimension = data.columns(),
                     .inputs = data.inputs};
  check_unchanged(data.vectors);
  append(result.inputs, weights.inputs);
  if (cohort) {
    check_unchanged(cohort->vectors);
    append(result.inputs, cohort->inputs);
  }
  result.warnings = warnings_of(result.inputs);
  append(result.warnings, result.fit.warnings);
  if (!request.out.empty()) save_similarity(request.out, result.stored());
  return result;
}

}  // namespace pairrank::app
