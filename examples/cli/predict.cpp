// pairrank predict: apply a model from classify or fair to each row of a table.

#include <algorithm>
#include <cmath>
#include <ostream>
#include <string>
#include <vector>

#include <pairrank/io/csv.hpp>
#include <pairrank/io/models/table_classifier_file.hpp>
#include <pairrank/io/models/table_scorer_file.hpp>

#include "findings.hpp"
#include "ranking_findings.hpp"

namespace pairrank::cli {
namespace {

class PredictCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    flags.add_option("TABLE", path_, "A table with the columns that the model was fitted on")
        ->required()
        ->type_name("FILE");
    flags.add_option("--model", model_, "A model from pairrank classify or pairrank fair")
        ->required()
        ->type_name("MODEL");
    flags.add_option("--out", out_, "The table to write, a row for each input row")->required()->type_name("FILE.csv");
    flags.add_option("--top", top_, "Write only this many labels of each ranking")
        ->check(CLI::PositiveNumber.description(""));
    flags.add_option("--label", label_, "Measure the rankings against this column")->type_name("COL");
    declare_decimal(flags, decimal_);
  }

  void run(const Context& context, Output& output) override {
    Publisher::check_output(out_, {path_, model_});
    const std::string kind = model_kind(model_);
    if (kind == "table_classifier") {
      write_rankings(load_table_classifier(model_), context, output);
    } else if (kind == "table_scorer") {
      write_scores(load_table_scorer(model_), output);
    } else {
      refuse(model_, ": it holds a model of kind ", detail::excerpt(kind),
             ", which does not read tables; pass one from pairrank classify or pairrank fair");
    }
  }

 private:
  /// The model knows whether its table had a header, so nothing is guessed.
  [[nodiscard]] Table read_for(const TableEncoder& encoder) const {
    if (encoder.unnamed_columns() > 0) return read_table(path_, {.decimal = decimal_, .header = TableHeader::absent});
    TableOptions options{.decimal = decimal_};
    for (const ColumnCoding& column : encoder.columns()) options.expected_names.push_back(column.name);
    return read_table(path_, options);
  }

  static RowMatrix<float> features_of(const Table& table, const TableEncoder& encoder, Output& output) {
    const TableFeatures features = encoder.transform(table);
    output.warnings.insert(output.warnings.end(), features.notes.begin(), features.notes.end());
    return features.rows.cast<float>();
  }

  void announce(const Table& table, const std::string& columns, Output& output) const {
    output.json.update(Json{{"out", out_}, {"rows", table.rows()}});
    output.text << "Wrote " << out_ << ": " << with_commas(table.rows()) << " rows of " << columns << ".\n";
  }

  void write_scores(const TableScorer& model, Output& output) const {
    if (top_ > 0 || !label_.empty())
      refuse(model_, ": it gives a score, not labels; leave out --top and --label, and measure it with pairrank audit");
    const Table table = read_for(model.encoder);
    const RowMatrix<float> features = features_of(table, model.encoder, output);
    const Eigen::VectorXd scores = naming_file(path_, [&] { return item_scores(features, model.network); });
    for (Index row = 0; row < scores.size(); ++row)
      if (!std::isfinite(scores[row]))
        refuse(path_, ", line ", table.line(row), ": its score overflows; repair the row");
    write_atomically(out_, [&](std::ostream& out) {
      out << "score\n";
      for (const double score : scores) out << csv_cell(score) << '\n';
    });
    announce(table, "scores", output);
  }

  void write_rankings(const TableClassifier& model, const Context& context, Output& output) const {
    const Table table = read_for(model.encoder);
    const std::vector<std::string> labels =
        label_.empty() ? std::vector<std::string>() : table.labels(table.column(label_));
    const RowMatrix<float> features = features_of(table, model.encoder, output);
    const auto ranked = naming_file(
        path_, [&] { return rank_labels(features, model.ranker, {top_, context.threads, context.progress}); });
    const Index places = top_ > 0 ? std::min(top_, std::ssize(ranked.classes)) : std::ssize(ranked.classes);
    std::vector<std::string> cells = ranked.classes;
    for (std::string& cell : cells) cell = csv_cell(cell);
    write_atomically(out_, [&](std::ostream& out) {
      for (Index place = 1; place <= places; ++place) out << "rank_" << place << (place < places ? ',' : '\n');
      for (const Ranking& ranking : ranked.rankings)
        for (Index place = 0; place < places; ++place)
          out << cells[ranking[place]] << (place + 1 < places ? ',' : '\n');
    });
    announce(table, "labels, from the most likely down", output);
    if (!std::holds_alternative<SoftmaxClassifier<std::string, float>>(model.ranker)) {
      const Index cyclic = std::count(ranked.cyclic.begin(), ranked.cyclic.end(), true);
      output.json["cyclic_rows"] = cyclic;
      if (cyclic > 0)
        output.text << "In " << with_commas(cyclic) << " of them the duels hold a cycle, which their margins settle.\n";
    }
    if (labels.empty()) return;
    const auto is_unknown = [&](const std::string& label) {
      return !std::ranges::binary_search(ranked.classes, label);
    };
    if (const auto unknown = std::ranges::find_if(labels, is_unknown); unknown != labels.end())
      output.warnings.push_back(detail::concatenate(std::ranges::count_if(labels, is_unknown),
                                                    " of the labels, such as ", detail::excerpt(*unknown),
                                                    ", are unknown to the model and count as misses"));
    output.text << '\n';
    output.json.update(report_errors(ranked, labels, std::vector(labels.size(), 1.0), output));
  }

  std::string path_, model_, out_, label_;
  char decimal_ = 0;
  Index top_ = 0;
};

const Registration<PredictCommand> predict_registration("predict", "Apply a model from classify or fair to a table");

}  // namespace
}  // namespace pairrank::cli
