// pairrank predict: apply a model from classify or fair to each row of a table.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/csv.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/rankings.hpp>
#include <pairrank/io/places_table.hpp>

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
    const Flag label = flags.add("--label", label_, "Measure the rankings against this column").form("COL");
    flags
        .add_list("--places", places_,
                  "Measure them against these columns, each with the places of the label that names it")
        .form("COL,COL")
        .excludes(label);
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

  /// The places of the model's labels, in its order. Those of a label that --places leaves out are unknown.
  [[nodiscard]] RowMatrix<double> places_for(const Table& table, const std::vector<std::string>& labels) const {
    const RowMatrix<double> given = places_in(table, places_);
    RowMatrix<double> places = RowMatrix<double>::Constant(table.rows(), std::ssize(labels), std::nan(""));
    for (Index k = 0; k < given.cols(); ++k) {
      const Index column = table.column(places_[k]);
      const auto label =
          std::ranges::find_if(labels, [&](const auto& name) { return table.find_column(name) == column; });
      if (label == labels.end())
        refuse("--places names '", places_[k], "', which is no label of the model; name the columns as in training");
      places.col(label - labels.begin()) = given.col(k);
    }
    return places;
  }

  void describe_input(const Table& table, const TableEncoder& encoder, const std::vector<std::string>& notes,
                      Findings& findings) const {
    std::vector<ColumnNote> used;
    if (!label_.empty()) used.push_back({label_, "label"});
    for (const std::string& name : places_) used.push_back({name, "place"});
    add_input(findings, encoder.input_record(table, used));
    add_warnings(findings, notes);
  }

  void announce(const Table& table, const std::string& columns, Findings& findings) const {
    findings.json["out"] = out_;
    findings.json["rows"] = table.rows();
    findings.title = "Wrote " + out_ + ": " + count_text(table.rows()) + " rows of " + columns + ".";
  }

  void write_scores(const TableScorer& model, Findings& findings) const {
    if (top_ > 0 || !label_.empty() || !places_.empty())
      refuse(
          model_,
          ": it gives a score, not labels; leave out --top, --label and --places, and measure it with pairrank audit");
    const Table table = read_for(model.encoder);
    const TableFeatures features = model.encoder.transform(table);
    describe_input(table, model.encoder, features.notes, findings);
    const Eigen::VectorXd scores = naming_file(path_, [&] { return item_scores(features.rows, model.network); });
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
    // Kendall's tau needs whole rankings, however few labels are written.
    const Index ranks_needed = places_.empty() ? top_ : 0;
    auto [ranked, notes] =
        rank_rows(table, model, {.top = ranks_needed, .threads = context.threads, .progress = context.progress});
    describe_input(table, model.encoder, notes, findings);
    if (!places_.empty()) add_ranking_agreement(findings, ranked, places_for(table, ranked.classes));
    if (top_ > 0 && top_ < std::ssize(ranked.classes))
      for (Ranking& ranking : ranked.rankings) ranking.resize(top_);
    write_rankings_csv(out_, ranked);
    announce(table, "labels, from the most likely down", findings);
    const bool has_duels = !std::holds_alternative<SoftmaxClassifier<std::string, float>>(model.ranker);
    if (has_duels) add_cycles(findings, ranked);
    if (!labels.empty()) add_ranking_errors(findings, ranked, labels);
  }

  std::string path_, model_, out_, label_;
  std::vector<std::string> places_;
  char decimal_ = 0;
  Index top_ = 0;
};

const Registration<PredictCommand> predict_registration("predict", "Apply a model from classify or fair to a table");

}  // namespace
}  // namespace pairrank::cli
