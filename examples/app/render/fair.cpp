#include <iterator>

#include "app/fair.hpp"
#include "app/render/inputs.hpp"

namespace pairrank::app {
namespace {

Json trade_off_json(const TradeOff& point) {
  return {{"strength", point.strength},
          {"weight_decay", point.weight_decay},
          {"auc", point.auc},
          {"gap", json_number(point.gap)},
          {"gaps", point.gaps}};
}

std::string trade_off_text(const TradeOff& point) {
  return "AUC " + fixed_text(point.auc) + (point.gap ? ", largest gap " + fixed_text(point.gap) : "");
}

Json fair_json(const FairResult& result) {
  const FairFit<Network<float>>& score = result.fit.score;
  Json json{{"constraint", result.constraint},
            {"model", result.out},
            {"rows", result.rows},
            {"features", result.fit.encoder.width()},
            {"groups", result.groups},
            {"group_is_feature", result.group_is_feature},
            {"ramps", result.fit.ramps},
            {"codings", Json::array()},
            {"status", to_string(score.status)},
            {"validation_rows", score.validation_rows.size()},
            {"validation", trade_off_json(score.chosen)}};
  for (const auto [ramps, auc] : result.fit.codings) json["codings"].push_back({{"ramps", ramps}, {"auc", auc}});
  for (const TradeOff& point : score.curve) json["curve"].push_back(trade_off_json(point));
  if (const auto& start = result.start_figures)
    json["start"] = {{"column", result.start}, {"auc", start->auc}, {"gap", json_number(start->gap)}};
  if (score.refitted) json["refitted"] = trade_off_json(*score.refitted);
  json.update(inputs_json(result.inputs));
  return json;
}

ReportSection codings_section(const FairTableFit& fit) {
  ReportTable table{.header = {"ramps", "held-out AUC", ""}};
  for (const auto [ramps, auc] : fit.codings)
    table.rows.push_back({count_text(ramps), fixed_text(auc), ramps == fit.ramps ? "chosen" : ""});
  return {"The coding of numbers, with no constraint. More ramps must win clearly.", {table}};
}

ReportSection trade_off_section(const FairFit<Network<float>>& score) {
  ReportTable table{.header = {"strength", "weight decay", "AUC", "largest gap", ""}};
  for (const TradeOff& point : score.curve)
    table.rows.push_back({general_text(point.strength), general_text(point.weight_decay), fixed_text(point.auc),
                          fixed_text(point.gap), point.strength == score.chosen.strength ? "chosen" : ""});
  return {"On " + count_text(std::ssize(score.validation_rows)) + " held-out rows", {table}};
}

}  // namespace

Document render(const FairResult& result, const RenderOptions& options) {
  const FairFit<Network<float>>& score = result.fit.score;
  const Index fitted_rows = result.rows - (score.refitted ? 0 : std::ssize(score.validation_rows));
  Document document{.title = concatenate("Wrote ", result.out, ": constraint ", result.constraint, ", fitted on ",
                                         count_text(fitted_rows), " rows of ", result.fit.encoder.width(),
                                         " features (", to_string(score.status), ")"),
                    .inputs = input_sentences(result.inputs),
                    .warnings = result.warnings,
                    .json = fair_json(result)};
  if (result.group_is_feature)
    document.opening.push_back("The model reads " + result.group + ", since " + options.name("keep") + " names it.");
  if (const auto& start = result.start_figures)
    document.opening.push_back("On the held-out rows, " + result.start + " has " + trade_off_text(*start) +
                               ". The model has " + trade_off_text(score.chosen) + ".");
  if (!result.fit.codings.empty()) document.sections.push_back(codings_section(result.fit));
  document.sections.push_back(trade_off_section(score));
  if (score.refitted)
    document.closing.push_back("Refitted and measured on all the rows: " + trade_off_text(*score.refitted));
  if (score.chosen.gap)
    document.closing.emplace_back("These rows steered the constraint, so expect larger gaps on new ones; audit those.");
  return document;
}

}  // namespace pairrank::app
