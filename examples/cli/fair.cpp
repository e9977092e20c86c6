// pairrank fair: learn a score for a table's rows under a fairness constraint.

#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/fairness/fit_fair_score.hpp>
#include <pairrank/io/fit_table_encoder.hpp>
#include <pairrank/io/models/table_scorer_file.hpp>

#include "findings.hpp"
#include "grouped_flags.hpp"

namespace pairrank::cli {
namespace {

Json trade_off_json(const TradeOff& point) {
  return {{"strength", point.strength},
          {"weight_decay", point.weight_decay},
          {"auc", point.auc},
          {"gap", json_number(point.gap)},
          {"gaps", point.gaps}};
}

class FairCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    input_.declare(flags);
    std::vector<std::string> constraints{"none", "roc", "gamma"};
    for (const AucParity parity : kAucParities) constraints.emplace_back(to_string(parity));
    flags.add_option("--constraint", constraint_, "What to equalise; pairrank audit describes each")
        ->required()
        ->check(CLI::IsMember(constraints))
        ->type_name("");
    flags.add_option("--out", out_, "The model file to write, for pairrank predict")->required()->type_name("MODEL");
    gaps_.declare(flags);
    declare_list(flags, "--ignore", features_.ignore, "Columns that are not features; the group is one unless named",
                 "COL,COL");
    declare_list(flags, "--categorical", features_.categorical, "Columns of numbers that are categories", "COL,COL");
    declare_list(flags, "--keep", features_.keep, "Columns that are features, though they seem to name the rows",
                 "COL,COL");
    flags.add_option("--max-gap", options_.max_gap, "The largest gap that meets the constraint [0.02]");
    declare_list(flags, "--strengths", options_.strengths, "Values of lambda to try [0,0.0625,0.25,1]", "A,B");
    declare_list(flags, "--weight-decays", options_.weight_decays, "Weight decays to try [0.001,0.01,0.1]", "A,B");
    CLI::Option* hidden = declare_list(flags, "--hidden", options_.hidden, "Widths of the ReLU layers [64]", "N,N");
    flags.add_flag("--linear", linear_, "Learn a linear score")->excludes(hidden);
    flags.add_option("--steps", options_.steps, "Training steps of each model [2000]");
    flags.add_option("--batch-size", options_.batch_size, "Rows in a step [256]");
    flags.add_option("--learning-rate", options_.learning_rate, "Adam's first rate [0.003]");
    flags.add_option("--validation-share", options_.validation_share, "The share of the rows to hold out [0.4]");
    flags.add_flag("--refit", options_.refit, "Train the chosen settings again on all the rows; for small tables");
    declare_seed(flags, options_.seed);
  }

  void run(const Context& context, Output& output) override {
    const FairConstraint wanted = constraint();
    Publisher::check_output(out_, {input_.path});
    const GroupedTable data = input_.read(output);
    features_.ignore.push_back(input_.columns.label);
    if (!input_.weight.empty()) features_.ignore.push_back(input_.weight);
    const auto [encoder, left_out] = fit_table_encoder(data.table, features_);
    const TableFeatures features = encoder.transform(data.table);
    for (const auto* notes : {&left_out, &features.notes})
      output.warnings.insert(output.warnings.end(), notes->begin(), notes->end());
    if (linear_) options_.hidden.clear();
    options_.weights = data.weights;
    options_.threads = context.threads;
    options_.progress = context.progress;
    const RowMatrix<float> rows = features.rows.cast<float>();
    const auto fit = naming_file(input_.path, [&] { return fit_fair_score(rows, data.labels, wanted, options_); });
    save_model(out_, TableScorer{encoder, fit.model});
    describe(data, encoder, fit, output);
    warn(fit, output);
  }

 private:
  [[nodiscard]] FairConstraint constraint() const {
    if (gaps_.has_levels() && constraint_ != "roc") refuse("--fpr-levels and --tpr-levels are for --constraint roc");
    if (gaps_.gamma().has_value() != (constraint_ == "gamma")) refuse("--gamma and --constraint gamma go together");
    if (constraint_ == "roc") return gaps_.levels();
    if (constraint_ == "gamma") return *gaps_.gamma();
    for (const AucParity parity : kAucParities)
      if (to_string(parity) == constraint_) return parity;
    return NoConstraint{};
  }

  void describe(const GroupedTable& data, const TableEncoder& encoder, const FairFit<Network<float>>& fit,
                Output& output) const {
    const Index held_out = std::ssize(fit.validation_rows);
    bool reads_group = false;
    for (const ColumnCoding& column : encoder.columns())
      reads_group = reads_group || data.table.column(column.name) == data.table.column(input_.columns.group);
    output.json.update(Json{{"constraint", constraint_},
                            {"status", to_string(fit.status)},
                            {"model", out_},
                            {"rows", data.labels.rows()},
                            {"features", encoder.width()},
                            {"groups", data.labels.names()},
                            {"group_is_feature", reads_group},
                            {"validation_rows", held_out},
                            {"validation", trade_off_json(fit.chosen)}});
    TextTable table({"strength", "weight decay", "AUC", "largest gap", ""});
    for (const TradeOff& point : fit.curve) {
      output.json["curve"].push_back(trade_off_json(point));
      table.add({significant(point.strength), significant(point.weight_decay), fixed(point.auc),
                 point.gap ? fixed(*point.gap) : kUndefined, point.strength == fit.chosen.strength ? "chosen" : ""});
    }
    output.text << "Wrote " << out_ << ": constraint " << constraint_ << ", fitted on "
                << with_commas(data.labels.rows() - (fit.refitted ? 0 : held_out)) << " rows of " << encoder.width()
                << " features (" << to_string(fit.status) << ")\n";
    if (reads_group) output.text << "The model reads " << input_.columns.group << "; --ignore leaves it out.\n";
    output.text << "\nOn " << with_commas(held_out) << " held-out rows\n" << table;
    if (fit.refitted) {
      output.json["refitted"] = trade_off_json(*fit.refitted);
      output.text << "Refitted and measured on all the rows: AUC " << fixed(fit.refitted->auc)
                  << (fit.refitted->gap ? ", largest gap " + fixed(*fit.refitted->gap) : "") << '\n';
    }
    if (fit.chosen.gap)
      output.text << "These rows steered the constraint, so expect larger gaps on new ones; audit those.\n";
  }

  void warn(const FairFit<Network<float>>& fit, Output& output) const {
    if (fit.status == FitStatus::constraint_unmet)
      output.warnings.push_back("the constraint is not met: a gap of " +
                                fixed(fit.refitted.value_or(fit.chosen).gap.value()) + " is left and --max-gap is " +
                                significant(options_.max_gap) +
                                "; small groups need more rows, and others higher --strengths or more --steps");
    if (fit.status == FitStatus::diverged) output.warnings.emplace_back("training diverged; lower --learning-rate");
    if (fit.status == FitStatus::no_improvement)
      output.warnings.emplace_back("no model ranks the held-out rows better than chance");
  }

  GroupedTableFlags input_;
  GapFlags gaps_;
  TableEncoderOptions features_;
  FairOptions options_;
  std::string constraint_, out_;
  bool linear_ = false;
};

const Registration<FairCommand> fair_registration("fair", "Learn a score for a table under a fairness constraint");

}  // namespace
}  // namespace pairrank::cli
