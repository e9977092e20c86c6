// pairrank classify: learn to rank the labels of a table's rows, for a population that may differ from the table's.

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/fit_table_encoder.hpp>
#include <pairrank/io/grouped_table.hpp>

#include "classify_flags.hpp"
#include "findings.hpp"
#include "ranking_findings.hpp"

namespace pairrank::cli {
namespace {

/// Values are matched as typed, so Yes and yes would be two classes or two categories.
void warn_of_respellings(const std::string& column, std::span<const std::string> values, Output& output) {
  constexpr Index kMostCompared = 2000;
  for (Index second = 1; second < std::min(std::ssize(values), kMostCompared); ++second)
    for (const std::string& first : values.first(second))
      if (detail::is_respelling(first, values[second])) {
        output.warnings.push_back(detail::concatenate(
            "column ", detail::excerpt(column), " has both ", detail::excerpt(first), " and ",
            detail::excerpt(values[second]), ", which count as two values; if they are one, spell them alike"));
        return;
      }
}

class ClassifyCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    const auto columns = [&](const char* name, std::vector<std::string>& names, const char* help) {
      declare_list(flags, name, names, help, "COL,COL")->group("Columns");
    };
    flags.add_option("TABLE", path_, "A delimited table, with columns of numbers or text")
        ->required()
        ->type_name("FILE");
    flags.add_option("--label", label_, "The column to predict")->required()->type_name("COL");
    flags.add_option("--out", out_, "The model to write")->required()->type_name("MODEL");
    flags.add_option("--validation-share", validation_share_,
                     "Rows held out of a second fit, which is measured; 0 for none [0.2]");
    declare_decimal(flags, decimal_);
    ranker_.declare(flags);
    weighting_.declare(flags);
    columns("--ignore", encoding_.ignore, "Columns that are not features");
    columns("--categorical", encoding_.categorical, "Columns of numbers to read as categories");
    columns("--keep", encoding_.keep, "Columns to use even if they seem only to name the rows");
  }

  void run(const Context& context, Output& output) override {
    Publisher::check_output(out_, {path_, weighting_.target});
    if (validation_share_ != 0) detail::check_level("classify", "--validation-share", validation_share_);
    ranker_.settle(context);
    const Table table = read_table(path_, {.decimal = decimal_, .expected_names = {label_}});
    labels_ = table.labels(table.column(label_));
    weights_ = weighting_.weights(table, labels_, output);
    encoding_.ignore.push_back(label_);
    if (!weighting_.weight.empty()) encoding_.ignore.push_back(weighting_.weight);

    const auto [model, status] = fitted(table, detail::all_rows(table.rows()), output.warnings);
    save_model(out_, model);
    const auto names = std::visit([](const auto& ranker) { return ranker.classes(); }, model.ranker);
    const Index classes = std::ssize(names);
    warn_of_respellings(label_, names, output);
    for (const ColumnCoding& column : model.encoder.columns())
      warn_of_respellings(column.name, column.categories, output);
    const double effective = effective_sample_size(weights_);
    output.json.update(Json{{"out", out_},
                            {"method", ranker_.method},
                            {"learner", ranker_.learner},
                            {"rows", table.rows()},
                            {"effective_rows", effective},
                            {"features", model.encoder.width()},
                            {"classes", classes},
                            {"status", to_string(status)},
                            {"validation", nullptr}});
    output.text << "Wrote " << out_ << ": " << ranker_.method << ", " << ranker_.learner << ", " << with_commas(classes)
                << " classes, " << with_commas(model.encoder.width()) << " features, " << with_commas(table.rows())
                << " rows.\n";
    if (weighting_.given()) output.text << "Under their weights, they count as " << count_text(effective) << " rows.\n";
    if (status == FitStatus::step_limit && ranker_.learner != "mlp")
      output.warnings.emplace_back("the fit had not converged at its last step; raise --steps or --l2");
    validate(table, context, output);
  }

 private:
  std::pair<TableClassifier, FitStatus> fitted(const Table& table, const std::vector<Index>& rows,
                                               std::vector<std::string>& notes) const {
    TableEncoderOptions encoding = encoding_;
    encoding.rows = rows;
    TableEncoderFit encoder = fit_table_encoder(table, encoding);
    const TableFeatures features = encoder.model.transform(table);
    notes.insert(notes.end(), encoder.notes.begin(), encoder.notes.end());
    notes.insert(notes.end(), features.notes.begin(), features.notes.end());
    Fit<TableRanker> fit = naming_file(path_, [&] {
      return ranker_.fit(take_rows(features.rows.cast<float>(), rows), take_entries(labels_, rows),
                         take_entries(weights_, rows));
    });
    if (fit.status == FitStatus::diverged) refuse(path_, ": training diverged; lower --learning-rate");
    return {{std::move(encoder.model), std::move(fit.model)}, fit.status};
  }

  /// Of the rows that count. Each class keeps one to train on.
  [[nodiscard]] RowSplit split(Output& output) const {
    std::vector<Index> counted = detail::all_rows(std::ssize(labels_));
    std::erase_if(counted, [&](Index row) { return weights_[row] == 0; });
    const auto [codes, classes] = encode_labels(take_entries(labels_, counted));
    std::vector<Index> left(classes.size());
    for (const int code : codes) ++left[code];
    if (const auto alone = std::ranges::count(left, 1); alone > 0)
      output.warnings.push_back(detail::concatenate("only one row stands for ", alone, " of the ", classes.size(),
                                                    " classes, such as ",
                                                    detail::excerpt(classes[std::ranges::find(left, 1) - left.begin()]),
                                                    "; check that --label names classes, spelt alike"));
    if (validation_share_ == 0) return {};
    RowSplit places = split_within_classes(codes, {validation_share_, ranker_.options.seed});
    std::vector<Index> held_out;
    for (const Index place : places.held_out) (--left[codes[place]] > 0 ? held_out : places.training).push_back(place);
    return {.training = take_entries(counted, places.training), .held_out = take_entries(counted, held_out)};
  }

  void validate(const Table& table, const Context& context, Output& output) const {
    const RowSplit rows = split(output);
    if (rows.held_out.empty()) return;
    try {
      std::vector<std::string> repeated_notes;
      const TableClassifier model = fitted(table, rows.training, repeated_notes).first;
      const RowMatrix<float> features = take_rows(model.encoder.transform(table).rows.cast<float>(), rows.held_out);
      const auto ranked = rank_labels(features, model.ranker, {.top = 5, .threads = context.threads});
      output.text << "\nA second fit, measured on " << with_commas(features.rows()) << " rows held out of it"
                  << (weighting_.given() ? ", weighted" : "") << ":\n";
      output.json["validation"] =
          report_errors(ranked, take_entries(labels_, rows.held_out), take_entries(weights_, rows.held_out), output);
    } catch (const std::invalid_argument& error) {
      // The model is sound even where a part of its table is too small to fit on.
      output.warnings.push_back("the model could not be validated: " + plain_message(error.what()));
    }
  }

  std::string path_, label_, out_;
  char decimal_ = 0;
  double validation_share_ = 0.2;
  TableEncoderOptions encoding_;
  RankerFlags ranker_;
  WeightingFlags weighting_;
  std::vector<std::string> labels_;
  std::vector<double> weights_;
};

const Registration<ClassifyCommand> classify_registration("classify", "Learn to rank the labels of a table's rows");

}  // namespace
}  // namespace pairrank::cli
