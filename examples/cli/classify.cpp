// pairrank classify: learn to rank the labels of a table's rows, for a population that may differ from the table's.

#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/rankings.hpp>

#include "classify_flags.hpp"
#include "table_work.hpp"

namespace pairrank::cli {
namespace {

class ClassifyCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("TABLE", path_, "A delimited table, with columns of numbers or text").required().reads();
    const Flag label = flags.add("--label", label_, "The column to predict").form("COL");
    flags.add_list("--places", places_, "In place of --label, a column for each label: its place, or empty if unknown")
        .form("COL,COL")
        .excludes(label);
    flags.add("--out", out_, "The model to write").required().writes("MODEL");
    flags.add("--validation-share", options_.validation_share,
              "Rows held out of a second fit, which is measured; 0 for none [0.2]");
    declare_decimal(flags, decimal_);
    ranker_.declare(flags, options_);
    weighting_.declare(flags);
    const auto add_columns = [&](const char* name, std::vector<std::string>& names, const char* help) {
      flags.add_list(name, names, help).form("COL,COL").under("Columns");
    };
    add_columns("--ignore", options_.encoding.ignore, "Columns that are not features");
    add_columns("--categorical", options_.encoding.categorical, "Columns of numbers to read as categories");
    add_columns("--keep", options_.encoding.keep, "Columns to use even if they seem only to name the rows");
    flags
        .add("--ramps", options_.encoding.ramps,
             "Code each number as ramps between this many quantiles too; try 16 or 64 [0]")
        .under("Columns");
  }

  void run(const Context& context, Findings& findings) override {
    check_targets();
    ranker_.settle(context, options_);
    const std::vector<std::string> targets = places_.empty() ? std::vector{label_} : places_;
    const Table table = open_table(path_, {.decimal = decimal_, .expected_names = targets});
    const RowWeights weights = weighting_.weights(table, label_, findings);
    if (!weighting_.weight.empty()) options_.encoding.ignore.push_back(weighting_.weight);
    const TableClassifierFit fit = train_classifier(table, label_, places_, weights.values, options_, out_);
    std::vector<ColumnNote> used;
    used.reserve(targets.size());
    for (const std::string& name : targets) used.push_back({name, places_.empty() ? "label" : "place"});
    if (!weighting_.weight.empty()) used.push_back({weighting_.weight, "weight"});
    if (!weighting_.stratum.empty()) used.push_back({weighting_.stratum, "stratum"});
    add_input(findings, fit.model.encoder.input_record(table, used));
    add_inputs(findings, weights.inputs);
    announce(table, fit.model, findings);
    add_classifier_fit(findings, fit, weighting_.given());
  }

 private:
  void check_targets() const {
    if (label_.empty() && places_.empty()) refuse("--label is required, or --places for a table of rankings");
    if (places_.empty()) return;
    if (ranker_.method == "softmax") refuse("--method softmax needs one --label for each row; --places trains duels");
    if (!weighting_.target.empty() && weighting_.stratum.empty())
      refuse("with --places the rows have no class for --target-shares to weigh; add --stratum, or use --weight");
  }

  void announce(const Table& table, const TableClassifier& model, Findings& findings) const {
    const Index classes = std::visit([](const auto& ranker) { return std::ssize(ranker.classes()); }, model.ranker);
    findings.json.update({{"out", out_},
                          {"method", ranker_.method},
                          {"learner", ranker_.learner},
                          {"rows", table.rows()},
                          {"features", model.encoder.width()},
                          {"classes", classes}});
    findings.title = "Wrote " + out_ + ": " + ranker_.method + ", " + ranker_.learner + ", " + count_text(classes) +
                     " classes, " + count_text(model.encoder.width()) + " features, " + count_text(table.rows()) +
                     " rows.";
  }

  std::string path_, label_, out_;
  std::vector<std::string> places_;
  char decimal_ = 0;
  TableClassifierOptions options_;
  RankerFlags ranker_;
  WeightingFlags weighting_;
};

const Registration<ClassifyCommand> classify_registration("classify", "Learn to rank the labels of a table's rows");

}  // namespace
}  // namespace pairrank::cli
