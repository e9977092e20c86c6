// Joins the parts of a measurement into one document.

#include <cstddef>

#include "app/append.hpp"
#include "app/render/curve_plots.hpp"
#include "app/render/inputs.hpp"
#include "app/render/parts.hpp"

namespace pairrank::app {
namespace {

std::vector<Part> parts_of(const Measurement& result, const RenderOptions& options) {
  if (!result.curve) return {origin_part(result)};
  // Without identities, guards and groups are plain readings of the curve, and stand nearer to it.
  const bool has_identities = result.evaluated != nullptr;
  return {gate_part(result),
          saved_threshold_part(result),
          origin_part(result),
          summary_part(result, options),
          points_part(result),
          sampling_part(result, options),
          galleries_part(result),
          folds_part(result),
          transfers_part(result),
          has_identities ? Part{} : guards_part(result),
          trial_groups_part(result),
          costs_part(result),
          intervals_part(result),
          has_identities ? guards_part(result) : Part{},
          groups_part(result, options),
          rival_part(result),
          worst_pairs_part(result),
          suspects_part(result)};
}

Json joined_json(const std::vector<Part>& parts, std::size_t targets) {
  Json json = Json::object();
  for (const Part& part : parts) {
    json.update(part.json);
    for (std::size_t k = 0; k < part.at_points.size(); ++k)
      (k < targets ? json["points"][k] : json["at_thresholds"][k - targets]).update(part.at_points[k]);
  }
  return json;
}

std::vector<std::string> closing_sentences(const Measurement& result) {
  const Evaluated* const evaluated = result.evaluated.get();
  const bool shows_scores =
      evaluated != nullptr && (evaluated->grouped || !evaluated->rivals.empty() || evaluated->worst);
  if (!shows_scores || !result.points.distances) return {};
  return {"For groups, worst pairs and the other system, a score is minus the distance."};
}

}  // namespace

Document render(const Measurement& result, const RenderOptions& options) {
  const std::vector<Part> parts = parts_of(result, options);
  Document document{.title = result.origin.title,
                    .closing = closing_sentences(result),
                    .warnings = result.warnings,
                    .json = joined_json(parts, result.points.rates.size())};
  for (const Part& part : parts) {
    append(document.opening, part.opening);
    append(document.in_brief, part.in_brief);
    if (!part.section.heading.empty()) document.sections.push_back(part.section);
  }
  if (!result.identities_from.empty())
    document.inputs.push_back("The identities come from " + result.identities_from + ".");
  append(document.inputs, input_sentences(result.inputs));
  document.json.update(inputs_json(result.inputs));
  if (options.plots && result.curve) document.plots = curve_plots(result);
  return document;
}

}  // namespace pairrank::app
