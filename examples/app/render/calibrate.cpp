#include <cstddef>

#include <pairrank/io/csv.hpp>

#include "app/calibrate.hpp"
#include "app/render/inputs.hpp"

namespace pairrank::app {
namespace {

std::string ratios_title(const CalibrateResult& result) {
  if (result.in_memory) return "Likelihood ratios";
  return "Likelihood ratios of " + result.systems[0] + (result.systems.size() > 1 ? ", fused" : "");
}

std::vector<std::string> ratios_opening(const CalibrateResult& result, const RenderOptions& options) {
  std::vector<std::string> sentences = result.remarks;
  const std::string advice =
      result.in_memory ? "judge it on others with its report()." : options.name("apply") + " it to others.";
  if (result.fit) sentences.push_back("The figures are of the trials that the model was fitted on; " + advice);
  return sentences;
}

ReportSection ratio_terms_section(const CalibrateResult& result) {
  ReportTable table{.header = {"scores", "weight", "fitted on"}};
  for (std::size_t k = 0; k < result.systems.size(); ++k) {
    const LlrSystem& system = result.model.systems[k];
    table.rows.push_back({result.systems[k], general_text(system.weight, 6), system.name});
  }
  table.rows.push_back({"offset", general_text(result.model.offset, 6), ""});
  return {"Log-likelihood ratio", {table}, {"The LLR is the sum of each score times its weight, plus the offset."}};
}

std::vector<std::string> ratio_files_sentences(const CalibrateResult& result, const RenderOptions& options) {
  std::vector<std::string> sentences;
  if (!result.out.empty()) sentences.push_back("Saved the model as " + result.out + ".");
  if (!result.scores_out.empty())
    sentences.push_back("Wrote " + result.scores_out + ". Its probabilities assume that a share " +
                        csv_cell(result.prior) + " of trials is genuine; see " + options.name("prior") + ".");
  return sentences;
}

Json ratios_json(const CalibrateResult& result) {
  Json json{{"trials", result.llrs.size()}, {"systems", result.systems}, {"offset", result.model.offset}};
  json.update(inputs_json(result.inputs));
  for (const LlrSystem& system : result.model.systems) json["weights"].push_back(system.weight);
  if (const auto& fit = result.fit)
    json.update({{"separable", fit->separable}, {"status", fit->status}, {"fit_prior", fit->fit_prior}});
  if (!result.scores_out.empty()) json["prior"] = result.prior;
  return json;
}

}  // namespace

Document render(const CalibrateResult& result, const RenderOptions& options) {
  const Document curve = result.measured ? render(*result.measured, options) : Document{};
  Document document{.title = ratios_title(result),
                    .opening = ratios_opening(result, options),
                    .in_brief = curve.in_brief,
                    .sections = {ratio_terms_section(result)},
                    .closing = ratio_files_sentences(result, options),
                    .inputs = input_sentences(result.inputs),
                    .warnings = result.warnings,
                    .plots = curve.plots,
                    .json = ratios_json(result)};
  document.sections.insert(document.sections.end(), curve.sections.begin(), curve.sections.end());
  document.closing.insert(document.closing.begin(), curve.closing.begin(), curve.closing.end());
  document.json.update(curve.json);
  return document;
}

}  // namespace pairrank::app
