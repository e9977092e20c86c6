#include <utility>

#include "app/embed.hpp"
#include "app/render/inputs.hpp"

namespace pairrank::app {

Document render(const EmbedResult& result, const RenderOptions& options) {
  const auto shape = [](const auto& matrix) { return std::pair(matrix.rows(), matrix.cols()); };
  const auto [rows, dimension] = std::visit(shape, result.index.vectors);
  const bool distance = result.index.comparison == Comparison::euclidean;
  Document document{.title = concatenate(result.out.empty() ? "" : "Wrote " + result.out + ": ", count_text(rows),
                                         " rows of ", dimension, " numbers. A pair's score is ",
                                         distance ? "minus its squared distance." : "its dot product."),
                    .inputs = input_sentences(result.inputs),
                    .warnings = result.warnings,
                    .json = {{"out", result.out},
                             {"rows", rows},
                             {"dimension", dimension},
                             {"two_sided", result.index.two_sided},
                             {"drift", result.drift ? Json{{"detected", *result.drift}} : Json()},
                             {"similarity", distance ? "euclidean" : "dot"}}};
  document.json.update(inputs_json(result.inputs));
  if (result.index.two_sided) document.opening.emplace_back("Compare these vectors only with those of the other side.");
  if (const auto& calibration = result.calibration) {
    document.json.update({{"threshold", json_number(calibration->threshold)},
                          {"target_fpr", calibration->fpr},
                          {"fpr_interval", json_interval(calibration->fpr_interval)}});
    document.opening.push_back("For FPR " + general_text(calibration->fpr) + ", accept a score of at least " +
                               score_text(calibration->threshold) + ".");
  }
  if (!result.keys_out.empty()) {
    document.json["keys_out"] = result.keys_out;
    document.opening.push_back("The rows' keys and labels are in " + result.keys_out + ", which " +
                               options.name("labels") + " can read.");
  }
  return document;
}

}  // namespace pairrank::app
