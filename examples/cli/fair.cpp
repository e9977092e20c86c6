// pairrank fair: learn a score for a table's rows under a fairness constraint.

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include <pairrank/io/findings/fair_score.hpp>
#include <pairrank/io/findings/inputs.hpp>

#include "grouped_flags.hpp"
#include "table_work.hpp"

namespace pairrank::cli {
namespace {

class FairCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    std::vector<std::string> constraints{"none", "roc", "gamma"};
    for (const AucParity parity : kAucParities) constraints.emplace_back(to_string(parity));
    flags.add("--constraint", constraint_, "What to equalise; pairrank audit describes each")
        .required()
        .one_of(constraints);
    flags.add("--out", out_, "The model file to write, for pairrank predict").required().writes("MODEL");
    gaps_.declare(flags);
    flags.add_list("--ignore", features_.ignore, "Columns that are not features; the group is one unless named")
        .form("COL,COL");
    flags.add_list("--categorical", features_.categorical, "Columns of numbers that are categories").form("COL,COL");
    flags.add_list("--keep", features_.keep, "Columns that are features, though they seem to name the rows")
        .form("COL,COL");
    flags.add_list("--ramps", ramps_, "How many ramps to try for each number; 0 only standardises it [0,16,64]")
        .form("N,N");
    flags.add("--max-gap", options_.max_gap, "The largest gap that meets the constraint [0.02]");
    flags.add_list("--strengths", options_.strengths, "Values of lambda to try [0,0.0625,0.25,1]")
        .form("A,B")
        .sets("strength");
    flags.add_list("--weight-decays", options_.weight_decays, "Weight decays to try [0.001,0.01,0.1]")
        .form("A,B")
        .sets("weight_decay");
    const Flag hidden = flags.add_list("--hidden", options_.hidden, "Widths of the ReLU layers [64]").form("N,N");
    flags.add_switch("--linear", linear_, "Learn a linear score").excludes(hidden);
    flags.add("--steps", options_.steps, "Training steps of each model [2000]");
    flags.add("--batch-size", options_.batch_size, "Rows in a step [256]");
    flags.add("--learning-rate", options_.learning_rate, "Adam's first rate [0.003]");
    flags.add("--validation-share", options_.validation_share, "The share of the rows to hold out [0.4]");
    flags.add_switch("--refit", options_.refit, "Train the chosen settings again on all the rows; for small tables");
    declare_seed(flags, options_.seed);
  }

  void run(const Context& context, Findings& findings) override {
    const FairConstraint wanted = constraint();
    const GroupedTable data = input_.read(findings);
    features_.ignore.push_back(input_.columns.label);
    if (!input_.weight.empty()) features_.ignore.push_back(input_.weight);
    if (linear_) options_.hidden.clear();
    options_.weights = data.weights;
    options_.threads = context.threads;
    options_.progress = context.progress;
    const FairTableOptions options{.encoding = features_, .ramps = ramps_, .training = options_};
    const FairTableFit fit =
        naming_file(input_.path, [&] { return train_fair_score(data.table, data.labels, wanted, options); });
    save_model(out_, TableScorer{fit.encoder, fit.score.model});
    add_input(findings, fit.encoder.input_record(data.table, input_.used_columns()));
    announce(data, fit.encoder, fit.score, findings);
    add_table_coding(findings, fit);
    add_fair_fit(findings, fit.score, options_);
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

  void announce(const GroupedTable& data, const TableEncoder& encoder, const FairFit<Network<float>>& fit,
                Findings& findings) const {
    const Index group_column = data.table.column(input_.columns.group);
    const auto is_group = [&](const ColumnCoding& column) { return data.table.column(column.name) == group_column; };
    const bool reads_group = std::ranges::any_of(encoder.columns(), is_group);
    const Index fitted_rows = data.labels.rows() - (fit.refitted ? 0 : std::ssize(fit.validation_rows));
    findings.json.update({{"constraint", constraint_},
                          {"model", out_},
                          {"rows", data.labels.rows()},
                          {"features", encoder.width()},
                          {"groups", data.labels.names()},
                          {"group_is_feature", reads_group}});
    findings.title = "Wrote " + out_ + ": constraint " + constraint_ + ", fitted on " + count_text(fitted_rows) +
                     " rows of " + std::to_string(encoder.width()) + " features (" +
                     std::string(to_string(fit.status)) + ")";
    if (reads_group)
      findings.opening.push_back("The model reads " + input_.columns.group + "; --ignore leaves it out.");
  }

  GroupedTableFlags input_;
  GapFlags gaps_;
  TableEncoderOptions features_;
  std::vector<Index> ramps_ = FairTableOptions{}.ramps;
  FairOptions options_;
  std::string constraint_, out_;
  bool linear_ = false;
};

const Registration<FairCommand> fair_registration("fair", "Learn a score for a table under a fairness constraint");

}  // namespace
}  // namespace pairrank::cli
