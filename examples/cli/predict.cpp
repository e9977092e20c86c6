// pairrank predict: apply a model from classify or fair to each row of a table.

#include <cmath>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/csv.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/rankings.hpp>

#include "command.hpp"
#include "table_work.hpp"

namespace pairrank::cli {
namespace {

class PredictCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("TABLE", path_, "A table with the columns that the model was fitted on").required().reads();
    flags.add("--model", model_, "A model from pairrank classify or pairrank fair").required().reads("MODEL");
    flags.add("--out", out_, "The table to write, a row for each input row").required().writes("FILE.csv");
    flags.add("--top", top_, "Write only this many labels of each ranking").positive();
    flags.add("--label", label_, "Measure the rankings against this column").form("COL");
    declare_decimal(flags, decimal_);
  }

  void run(const Context& context, Findings& findings) override {
    const std::string kind = model_kind(model_);
    if (kind == "table_classifier") return write_rankings(open_classifier(model_), context, findings);
    if (kind == "table_scorer") return write_scores(load_table_scorer(model_), findings);
    constexpr int kLongestKind = 60;  // a damaged file could hold any amount of text there
    refuse(model_, ": it holds a model of kind '", kind.substr(0, kLongestKind),
           "', which does not read tables; pass one from pairrank classify or pairrank fair");
  }

 private:
  /// The model knows whether its table had a header, so nothing is guessed.
  [[nodiscard]] Table read_for(const TableEncoder& encoder) const {
    if (encoder.unnamed_columns() > 0) return open_table(path_, {.decimal = decimal_, .header = TableHeader::absent});
    TableOptions options{.decimal = decimal_};
    for (const ColumnCoding& column : encoder.columns()) options.expected_names.push_back(column.name);
    return open_table(path_, options);
  }

  RowMatrix<float> features_of(const Table& table, const TableEncoder& encoder, Findings& findings) const {
    const TableFeatures features = encoder.transform(table);
    std::vector<ColumnNote> used;
    if (!label_.empty()) used.push_back({label_, "label"});
    add_input(findings, encoder.input_record(table, used));
    add_warnings(findings, features.notes);
    return features.rows.cast<float>();
  }

  void announce(const Table& table, const std::string& columns, Findings& findings) const {
    findings.json["out"] = out_;
    findings.json["rows"] = table.rows();
    findings.title = "Wrote " + out_ + ": " + count_text(table.rows()) + " rows of " + columns + ".";
  }

  void write_scores(const TableScorer& model, Findings& findings) const {
    if (top_ > 0 || !label_.empty())
      refuse(model_, ": it gives a score, not labels; leave out --top and --label, and measure it with pairrank audit");
    const Table table = read_for(model.encoder);
    const RowMatrix<float> features = features_of(table, model.encoder, findings);
    const Eigen::VectorXd scores = naming_file(path_, [&] { return item_scores(features, model.network); });
    for (Index row = 0; row < scores.size(); ++row)
      if (!std::isfinite(scores[row]))
        refuse(path_, ", line ", table.line(row), ": its score overflows; repair the row");
    write_atomically(out_, [&](std::ostream& out) {
      out << "score\n";
      for (const double score : scores) out << csv_cell(score) << '\n';
    });
    announce(table, "scores", findings);
  }

  void write_rankings(const TableClassifier& model, const Context& context, Findings& findings) const {
    const Table table = read_for(model.encoder);
    std::vector<std::string> labels;
    if (!label_.empty()) labels = table.labels(table.column(label_));
    const RowMatrix<float> features = features_of(table, model.encoder, findings);
    const RankLabelsOptions options{.top = top_, .threads = context.threads, .progress = context.progress};
    const auto ranked = naming_file(path_, [&] { return rank_rows(features, model.ranker, options); });
    write_rankings_csv(out_, ranked);
    announce(table, "labels, from the most likely down", findings);
    const bool has_duels = !std::holds_alternative<SoftmaxClassifier<std::string, float>>(model.ranker);
    if (has_duels) add_cycles(findings, ranked);
    if (!labels.empty()) add_ranking_errors(findings, ranked, labels);
  }

  std::string path_, model_, out_, label_;
  char decimal_ = 0;
  Index top_ = 0;
};

const Registration<PredictCommand> predict_registration("predict", "Apply a model from classify or fair to a table");

}  // namespace
}  // namespace pairrank::cli
