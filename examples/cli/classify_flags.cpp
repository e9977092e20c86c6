#include <algorithm>

#include <pairrank/io/shares_table.hpp>
#include <pairrank/weighting/weights.hpp>

#include "classify_flags.hpp"
#include "table_work.hpp"

namespace pairrank::cli {

void RankerFlags::declare(Flags& flags, TableClassifierOptions& options) {
  constexpr int kMostMebibytes = 1 << 20;
  flags.add("--method", method, "A duel for each pair of classes, or one model of all [ovo]")
      .one_of({"ovo", "softmax"});
  flags.add("--learner", learner, "The kind of classifier [logistic]").one_of({"logistic", "svm", "mlp"});
  flags.add("--steps", steps_, "The most training steps of a classifier [1000]");
  flags.add("--memory-limit", mebibytes_, "The largest model to fit, in MiB [256]").within(1, kMostMebibytes);
  declare_seed(flags, options.classifier.seed);
  const Flag strength =
      restricted_.only({"logistic", "svm"}, flags.add("--l2", logistic_.l2, "Strength of the penalty [1]"));
  const Flag folds = flags.add("--folds", logistic_.folds, "Choose --l2 by cross-validation in this many folds");
  restricted_.only({"logistic"}, folds).excludes(strength);
  restricted_.only({"mlp"}, flags.add_list("--hidden", mlp_.hidden, "Widths of the ReLU layers [64]").form("N,N"));
  restricted_.only({"mlp"}, flags.add("--learning-rate", mlp_.learning_rate, "Adam's first rate [0.003]"));
  restricted_.only({"mlp"}, flags.add("--weight-decay", mlp_.weight_decay, "Strength of the penalty [0.001]"));
}

void RankerFlags::settle(const Context& context, TableClassifierOptions& options) {
  restricted_.check("--learner", learner);
  options.softmax = method == "softmax";
  if (options.softmax && learner == "svm") refuse("--learner svm has no softmax form; use --method ovo");
  logistic_.steps = steps_;
  mlp_.steps = steps_;
  if (learner == "logistic") options.learner = logistic_;
  if (learner == "svm") options.learner = SvmLearner{.l2 = logistic_.l2, .steps = steps_};
  if (learner == "mlp") options.learner = mlp_;
  options.classifier.memory_limit = mebibytes_ << 20;
  options.classifier.threads = context.threads;
  options.classifier.progress = context.progress;
}

void WeightingFlags::declare(Flags& flags) {
  const std::string heading = "Weights";
  const Flag shares = flags.add("--target-shares", target, "The classes' shares where the model will be used");
  shares.reads("uniform|FILE").under(heading);
  flags.add("--stratum", stratum, "The shares are those of this column's values")
      .form("COL")
      .needs(shares)
      .under(heading);
  flags.add("--weight", weight, "A column with each row's weight").form("COL").excludes(shares).under(heading);
  flags.add("--clip", ceiling, "Cap the weights at this many times their mean").sets("ceiling").under(heading);
}

RowWeights WeightingFlags::weights(const Table& table, const std::string& label, Findings& findings) const {
  if (ceiling && !given()) refuse("--clip has no weights to cap; add --target-shares or --weight");
  std::vector<InputRecord> inputs;
  std::vector<double> all(table.rows(), 1.0);
  if (!target.empty()) all = from_shares(table, label, inputs);
  if (!weight.empty()) all = weights_in(table, weight);
  if (const auto unused = std::ranges::find(all, 0.0); unused != all.end())
    findings.warnings.push_back(std::to_string(std::ranges::count(all, 0.0)) + " of the " + std::to_string(all.size()) +
                                " rows have weight 0 and are left out, such as line " +
                                std::to_string(table.line(unused - all.begin())));
  return {ceiling ? clip_weights(all, *ceiling) : all, inputs};
}

std::vector<double> WeightingFlags::from_shares(const Table& table, const std::string& label,
                                                std::vector<InputRecord>& inputs) const {
  const std::vector<std::string> keys = table.labels(table.column(stratum.empty() ? label : stratum));
  if (target == "uniform") return stratum_weights(keys, uniform_shares(keys));
  const Table listed = open_table(target, {.header = TableHeader::absent});
  const bool by_class_and_stratum = !stratum.empty() && listed.columns() == 3;
  inputs.push_back(listed.input_record("shares"));
  inputs.back().joined_by = stratum.empty() ? "class" : stratum;
  if (by_class_and_stratum) {
    if (label.empty()) refuse(target, ": it has shares by class and stratum, and with --places the rows have no class");
    const std::vector<std::string> labels = table.labels(table.column(label));
    inputs.back().joined_by = "class and " + stratum;
    const auto shares = class_stratum_shares_in(listed);
    return naming_file(target, [&] { return class_stratum_weights(labels, keys, shares); });
  }
  const auto shares = shares_in(listed);
  return naming_file(target,
                     [&] { return stratum.empty() ? class_weights(keys, shares) : stratum_weights(keys, shares); });
}

}  // namespace pairrank::cli
