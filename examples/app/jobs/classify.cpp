#include <iterator>
#include <utility>

#include <pairrank/weighting/weights.hpp>

#include "app/append.hpp"
#include "app/checks/choices.hpp"
#include "app/checks/rates.hpp"
#include "app/checks/targets.hpp"
#include "app/classify.hpp"
#include "app/engine/tables.hpp"

namespace pairrank::app {
namespace {

void check_request(const ClassifyRequest& request) {
  if (request.label.empty() && request.places.empty())
    refuse(option("label"), " is required, or ", option("places"), " for a table of rankings");
  if (!request.places.empty() && request.method == "softmax")
    refuse(option("method"), " softmax needs one ", option("label"), " for each row",
           cure(option("places"), " trains duels"));
  if (!request.places.empty() && !request.weighting.target_shares.empty() && request.weighting.stratum.empty())
    refuse("with ", option("places"), " the rows have no class for ", option("target_shares"), " to weigh",
           cure("add ", option("stratum")), cure("use ", option("weight")));
  check_restrictions(restrictions(request), "learner", request.learner);
  if (request.method == "softmax" && request.learner == "svm")
    refuse(option("learner"), " svm has no softmax form", cure("use ", option("method"), " ovo"));
  if (request.validation_share != 0) check_level("validation_share", request.validation_share);
}

TableClassifierOptions classifier_options(const ClassifyRequest& request, const Context& context) {
  TableClassifierOptions options{.softmax = request.method == "softmax", .encoding = request.encoding};
  if (!request.weighting.weight.empty()) options.encoding.ignore.push_back(request.weighting.weight);
  options.classifier.memory_limit = request.mebibytes << 20;
  options.classifier.seed = request.seed;
  options.classifier.threads = context.threads;
  options.classifier.progress = context.progress;
  if (request.learner == "mlp") {
    MlpLearner& mlp = options.learner.emplace<MlpLearner>();
    if (!request.hidden.empty()) mlp.hidden = request.hidden;
    mlp.learning_rate = request.learning_rate.value_or(mlp.learning_rate);
    mlp.weight_decay = request.weight_decay.value_or(mlp.weight_decay);
  } else if (request.learner == "svm") {
    SvmLearner& svm = options.learner.emplace<SvmLearner>();
    svm.l2 = request.l2.value_or(svm.l2);
  } else {
    LogisticLearner& logistic = options.learner.emplace<LogisticLearner>();
    logistic.l2 = request.l2.value_or(logistic.l2);
    logistic.folds = request.folds.value_or(logistic.folds);
  }
  std::visit([&](auto& learner) { learner.steps = request.steps; }, options.learner);
  return options;
}

std::vector<ColumnNote> columns_read(const ClassifyRequest& request) {
  std::vector<ColumnNote> used;
  if (!request.label.empty()) used.push_back({request.label, "label"});
  for (const std::string& name : request.places) used.push_back({name, "place"});
  if (!request.weighting.weight.empty()) used.push_back({request.weighting.weight, "weight"});
  if (!request.weighting.stratum.empty()) used.push_back({request.weighting.stratum, "stratum"});
  return used;
}

/// A table with its weights, on which classifiers are fitted and measured.
class ClassifiedTable {
 public:
  ClassifiedTable(const ClassifyRequest& request, const Context& context)
      : request_(request),
        options_(classifier_options(request, context)),
        table_(
            read_table(request.path, {.decimal = request.decimal,
                                      .expected_names = has_places() ? request.places : std::vector{request.label}})),
        weights_(row_weights(request.weighting, table_, request.label, request.encoding.spelling)),
        targets_(read_targets(table_, request.label, request.places, request.encoding.spelling)),
        counted_(counted_rows(weights_.values)) {}

  [[nodiscard]] ClassifyResult run() const {
    const TableClassifierFit fit = fit_on({});
    ClassifyResult result{.out = request_.out,
                          .method = request_.method,
                          .learner = request_.learner,
                          .rows = table_.rows(),
                          .features = fit.model.encoder.width(),
                          .classes = std::ssize(classes_of(fit.model)),
                          .status = fit.status,
                          .weighted = request_.weighting.given(),
                          .effective_rows = effective_sample_size(weights_.values),
                          .inputs = {record_of(table_, fit.model.encoder, columns_read(request_))},
                          .warnings = weights_.warnings};
    append(result.inputs, weights_.inputs);
    append(result.warnings, doubts_about(fit));
    try {
      if (request_.validation_share > 0) result.validation = validate();
    } catch (const Error& error) {
      // The model is sound even where a part of its table is too small to fit on.
      result.warnings.emplace_back("the model could not be validated: ", error.diagnostic());
    }
    append(result.warnings, missing_tau(result.validation));
    save_table_model(request_.out, fit.model);
    return result;
  }

 private:
  [[nodiscard]] bool has_places() const { return !request_.places.empty(); }

  [[nodiscard]] TableClassifierFit fit_on(std::vector<Index> rows) const {
    TableClassifierOptions options = options_;
    options.encoding.rows = std::move(rows);
    return train_classifier(table_, request_.label, request_.places, weights_.values, options);
  }

  [[nodiscard]] std::vector<Warning> doubts_about(const TableClassifierFit& fit) const {
    std::vector<Warning> doubts = fit.notes;
    const Targets counted = targets_.subset(counted_);
    append(doubts, unordered_labels(counted.rankings.places, counted.rankings.labels));
    append(doubts, lone_classes(counted.labels));
    // A network is meant to use all its steps.
    if (fit.status == FitStatus::step_limit && request_.learner != "mlp")
      doubts.emplace_back("the fit had not converged at its last step",
                          cure("raise ", option("steps"), " or ", option("l2")));
    return doubts;
  }

  /// Fits again on some of the rows, and ranks the others.
  [[nodiscard]] std::optional<RankingQuality> validate() const {
    const RowSplit rows = split_rows(targets_, counted_, {request_.validation_share, request_.seed});
    if (rows.held_out.empty()) return std::nullopt;
    const TableClassifier second = fit_on(rows.training).model;
    const RankLabelsOptions ranking{.top = has_places() ? 0 : kDeepestTop, .threads = options_.classifier.threads};
    const LabelRankings<std::string> ranked = rank_rows(table_, second, ranking, rows.held_out).ranked;
    return quality_of(ranked, targets_.subset(rows.held_out), take_entries(weights_.values, rows.held_out));
  }

  const ClassifyRequest& request_;
  TableClassifierOptions options_;
  Table table_;
  RowWeights weights_;
  Targets targets_;
  std::vector<Index> counted_;  ///< The rows of weight above 0.
};

}  // namespace

std::vector<Restriction> restrictions(const ClassifyRequest& request) {
  return {{"l2", request.l2.has_value(), {"logistic", "svm"}},
          {"folds", request.folds.has_value(), {"logistic"}},
          {"hidden", !request.hidden.empty(), {"mlp"}},
          {"learning_rate", request.learning_rate.has_value(), {"mlp"}},
          {"weight_decay", request.weight_decay.has_value(), {"mlp"}}};
}

ClassifyResult classify(const ClassifyRequest& request, const Context& context) {
  check_request(request);
  return naming_file(request.path, [&] { return ClassifiedTable(request, context).run(); });
}

}  // namespace pairrank::app
