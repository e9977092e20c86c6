// What is said of rankings of labels, by `classify` and by `predict`.

#include <cmath>

#include "app/classify.hpp"
#include "app/predict.hpp"
#include "app/render/inputs.hpp"

namespace pairrank::app {
namespace {

Json quality_json(const RankingQuality& quality) {
  Json json{{"rows", quality.rows}};
  if (quality.against_places) json["kendall_tau"] = json_number(quality.kendall_tau);
  for (const auto& [k, error] : quality.top_errors) json[concatenate("top_", k, "_error")] = error;
  return json;
}

ReportTable quality_table(const RankingQuality& quality) {
  ReportTable table{.header = {"true label is not in", "share of rows"}};
  for (const auto& [k, error] : quality.top_errors)
    table.rows.push_back({concatenate("the top ", k), rate_text(error)});
  if (!quality.against_places) return table;
  return {.header = {"agreement with the places", "mean of the rows"},
          .rows = {{"Kendall's tau", fixed_text(quality.kendall_tau)}}};
}

}  // namespace

Document render(const ClassifyResult& result, const RenderOptions& /*options*/) {
  Document document{.title = "Wrote " + result.out + ": " + result.method + ", " + result.learner + ", " +
                             count_text(result.classes) + " classes, " + count_text(result.features) + " features, " +
                             count_text(result.rows) + " rows.",
                    .inputs = input_sentences(result.inputs),
                    .warnings = result.warnings,
                    .json = {{"out", result.out},
                             {"method", result.method},
                             {"learner", result.learner},
                             {"rows", result.rows},
                             {"features", result.features},
                             {"classes", result.classes},
                             {"status", to_string(result.status)},
                             {"effective_rows", result.effective_rows},
                             {"validation", result.validation ? quality_json(*result.validation) : Json()}}};
  document.json.update(inputs_json(result.inputs));
  if (result.weighted)
    document.opening.push_back("Under their weights, they count as " + count_text(std::llround(result.effective_rows)) +
                               " rows.");
  if (result.validation)
    document.sections.push_back({"A second fit, measured on " + count_text(result.validation->rows) +
                                     " rows held out of it" + (result.weighted ? ", weighted:" : ":"),
                                 {quality_table(*result.validation)}});
  return document;
}

Document render(const PredictResult& result, const RenderOptions& /*options*/) {
  Document document{.title = "Wrote " + result.out + ": " + count_text(result.rows) + " rows of " +
                             (result.has_scores ? "scores." : "labels, from the most likely down."),
                    .inputs = input_sentences(result.inputs),
                    .warnings = result.warnings,
                    .json = {{"out", result.out}, {"rows", result.rows}}};
  document.json.update(inputs_json(result.inputs));
  if (result.cyclic_rows) document.json["cyclic_rows"] = *result.cyclic_rows;
  if (result.cyclic_rows > 0)
    document.opening.push_back("In " + count_text(*result.cyclic_rows) +
                               " of them the duels hold a cycle, which their margins settle.");
  if (result.quality) {
    document.json.update(quality_json(*result.quality));
    document.sections.push_back({.tables = {quality_table(*result.quality)}});
  }
  return document;
}

}  // namespace pairrank::app
