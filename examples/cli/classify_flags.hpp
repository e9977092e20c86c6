#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/models/table_classifier_file.hpp>
#include <pairrank/io/shares_table.hpp>
#include <pairrank/learn/svm.hpp>
#include <pairrank/weighting/weights.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// Which label ranker to fit.
class RankerFlags {
 public:
  std::string method = "ovo";
  std::string learner = "logistic";
  ClassifierOptions options;

  void declare(CLI::App& flags) {
    flags.add_option("--method", method, "A duel for each pair of classes, or one model of all [ovo]")
        ->check(CLI::IsMember({"ovo", "softmax"}))
        ->type_name("");
    flags.add_option("--learner", learner, "The kind of classifier [logistic]")
        ->check(CLI::IsMember({"logistic", "svm", "mlp"}))
        ->type_name("");
    flags.add_option("--steps", steps_, "The most training steps of a classifier [1000]");
    flags.add_option("--memory-limit", mebibytes_, "The largest model to fit, in MiB [256]")
        ->check(CLI::Range(1, 1 << 20).description(""));
    declare_seed(flags, options.seed);
    CLI::Option* strength =
        only({"logistic", "svm"}, flags.add_option("--l2", logistic_.l2, "Strength of the penalty [1]"));
    only({"logistic"},
         flags.add_option("--folds", logistic_.folds, "Choose --l2 by cross-validation in this many folds"))
        ->excludes(strength);
    only({"mlp"}, declare_list(flags, "--hidden", mlp_.hidden, "Widths of the ReLU layers [64]", "N,N"));
    only({"mlp"}, flags.add_option("--learning-rate", mlp_.learning_rate, "Adam's first rate [0.003]"));
    only({"mlp"}, flags.add_option("--weight-decay", mlp_.weight_decay, "Strength of the penalty [0.001]"));
  }

  /// Refuses a flag that the learner would ignore, and completes `options`.
  void settle(const Context& context) {
    for (const auto& [option, learners] : restricted_)
      if (option->count() > 0 && std::ranges::count(learners, learner) == 0)
        refuse(option->get_name(), " does not go with --learner ", learner, "; it is for ",
               CLI::detail::join(learners, ", "));
    if (method == "softmax" && learner == "svm") refuse("--learner svm has no softmax form; use --method ovo");
    logistic_.steps = mlp_.steps = steps_;
    options.memory_limit = mebibytes_ << 20;
    options.threads = context.threads;
    options.progress = context.progress;
  }

  [[nodiscard]] Fit<TableRanker> fit(const RowMatrix<float>& rows, const std::vector<std::string>& labels,
                                     const std::vector<double>& weights) const {
    const auto held = [](auto typed) { return Fit<TableRanker>{std::move(typed.model), typed.status}; };
    if (method == "softmax")
      return learner == "mlp" ? held(fit_softmax(rows, labels, weights, mlp_, options))
                              : held(fit_softmax(rows, labels, weights, logistic_, options));
    if (learner == "mlp") return held(fit_ovo(rows, labels, weights, mlp_, options));
    if (learner == "svm")
      return held(fit_ovo(rows, labels, weights, SvmLearner{.l2 = logistic_.l2, .steps = steps_}, options));
    return held(fit_ovo(rows, labels, weights, logistic_, options));
  }

 private:
  CLI::Option* only(std::vector<std::string> learners, CLI::Option* option) {
    option->group("For " + CLI::detail::join(learners, ", "));
    restricted_.emplace_back(option, std::move(learners));
    return option;
  }

  LogisticLearner logistic_;
  MlpLearner mlp_;
  Index steps_ = 1000;
  std::int64_t mebibytes_ = 256;
  std::vector<std::pair<const CLI::Option*, std::vector<std::string>>> restricted_;
};

/// How the target population differs from a table's rows.
struct WeightingFlags {
  std::string target, stratum, weight;
  std::optional<double> ceiling;

  void declare(CLI::App& flags) {
    CLI::Option* shares =
        flags.add_option("--target-shares", target, "The classes' shares where the model will be used")
            ->type_name("uniform|FILE")
            ->group("Weights");
    flags.add_option("--stratum", stratum, "The shares are those of this column's values")
        ->type_name("COL")
        ->needs(shares)
        ->group("Weights");
    flags.add_option("--weight", weight, "A column with each row's weight")
        ->type_name("COL")
        ->excludes(shares)
        ->group("Weights");
    flags.add_option("--clip", ceiling, "Cap the weights at this many times their mean")->group("Weights");
  }

  [[nodiscard]] bool given() const { return !target.empty() || !weight.empty(); }

  [[nodiscard]] std::vector<double> weights(const Table& table, const std::vector<std::string>& labels,
                                            Output& output) const {
    if (ceiling && !given()) refuse("--clip has no weights to cap; add --target-shares or --weight");
    std::vector<double> all(labels.size(), 1.0);
    if (!target.empty()) all = from_shares(table, labels);
    if (!weight.empty()) all = from_column(table);
    if (const Index unused = std::ranges::count(all, 0.0); unused > 0)
      output.warnings.push_back(detail::concatenate(unused, " of the ", all.size(),
                                                    " rows have weight 0 and are left out, such as line ",
                                                    table.line(std::ranges::find(all, 0.0) - all.begin())));
    return ceiling ? clip_weights(all, *ceiling) : all;
  }

 private:
  [[nodiscard]] std::vector<double> from_column(const Table& table) const {
    const Index column = table.column(weight);
    const std::vector<double> all = detail::as_doubles(table.numbers(column));
    for (Index row = 0; row < table.rows(); ++row)
      if (all[row] < 0 || std::isinf(all[row]))
        table.reject_cell(row, column, "is no weight; give a finite number of 0 or more");
    return all;
  }

  [[nodiscard]] std::vector<double> from_shares(const Table& table, const std::vector<std::string>& labels) const {
    const std::vector<std::string> keys = stratum.empty() ? labels : table.labels(table.column(stratum));
    if (target == "uniform") return stratum_weights(keys, uniform_shares(keys));
    const Table listed = read_table(target, {.header = TableHeader::absent});
    if (!stratum.empty() && listed.columns() == 3) {
      const auto shares = class_stratum_shares_in(listed);
      return naming_file(target, [&] { return class_stratum_weights(labels, keys, shares); });
    }
    const auto shares = shares_in(listed);
    return naming_file(target,
                       [&] { return stratum.empty() ? class_weights(keys, shares) : stratum_weights(keys, shares); });
  }
};

}  // namespace pairrank::cli
