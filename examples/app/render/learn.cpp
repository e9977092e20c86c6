// A learned matcher: what was tried, what was kept, and how far its threshold can be trusted.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "app/append.hpp"
#include "app/learn.hpp"
#include "app/render/inputs.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

bool corrects_crowding(const AnySimilarity& model) {
  const auto corrects = [](const auto& similarity) {
    if constexpr (requires { similarity.crowding(); }) return similarity.crowding().has_value();
    return false;
  };
  return std::visit(corrects, model);
}

Json training_json(const MatcherFit& fit) {
  Json json = Json::object();
  for (const auto& [name, value] : fit.details) {
    const bool is_count = name == "steps" || name == "trees";
    json[name] = is_count ? Json(std::int64_t(value)) : json_number(value);
  }
  if (!fit.details.contains("learning_rate")) return json;
  json["crowding"] = corrects_crowding(fit.model);
  json["history"] = Json::array();
  for (const HistoryEntry& entry : fit.history)
    json["history"].push_back(
        {{"step", entry.step}, {"loss", entry.loss}, {"validation", json_number(entry.validation)}});
  return json;
}

std::optional<double> gain_error_of(const MatcherCandidate& candidate) {
  return std::isfinite(candidate.gain_error) ? std::optional(candidate.gain_error) : std::nullopt;
}

std::vector<std::string> worded_notes(const MatcherFit& fit, const RenderOptions& options) {
  std::vector<std::string> notes;
  notes.reserve(fit.notes.size());
  for (const Warning& note : fit.notes) notes.push_back(in_words(note.diagnostic(), options.names));
  return notes;
}

Json candidates_json(const MatcherFit& fit, const RenderOptions& options) {
  Json list;
  for (const MatcherCandidate& candidate : fit.candidates)
    list.push_back({{"name", candidate.name},
                    {"settings", candidate.settings},
                    {"tpr", candidate.tpr},
                    {"mean_tpr", candidate.mean_tpr},
                    {"gain_error", json_number(gain_error_of(candidate))},
                    {"fpr_ratio", json_number(candidate.fpr_ratio)},
                    {"chosen", candidate.chosen}});
  return {{"candidates", list}, {"notes", worded_notes(fit, options)}};
}

ReportSection candidates_section(const MatcherFit& fit, const RenderOptions& options) {
  ReportTable table{.header = {"candidate", "TPR (TAR)", "mean TPR", "gain over cosine"}};
  if (!fit.groups.empty()) table.header.emplace_back("FPR max/min");
  table.header.emplace_back("settings");
  for (const MatcherCandidate& candidate : fit.candidates) {
    const double gain = candidate.mean_tpr - fit.candidates.front().mean_tpr;
    const bool is_cosine = table.rows.empty();
    table.rows.push_back(
        {candidate.name + (candidate.chosen ? " (chosen)" : ""), rate_text(candidate.tpr),
         rate_text(candidate.mean_tpr),
         is_cosine ? kUndefinedText : fixed_text(gain) + " +/- " + fixed_text(gain_error_of(candidate))});
    if (!fit.groups.empty()) table.rows.back().push_back(ratio_text(candidate.fpr_ratio));
    table.rows.back().push_back(candidate.settings);
  }
  std::vector<std::string> notes{
      "They are compared on the mean TPR from the target to ten times it. A gain is shown with its standard error."};
  append(notes, worded_notes(fit, options));
  return {fit.folds > 1 ? "Candidates, in " + count_text(fit.folds) + " folds" : "Candidates", {table}, notes};
}

std::optional<Interval> saved_fpr_interval(const MatcherFit& fit) {
  return fit.calibration ? fit.calibration->fpr_interval : std::nullopt;
}

Json held_out_json(const MatcherFit& fit, const OperatingPoint& point, const EvaluatedPoint& by_group) {
  Json json{
      {"target_fpr", fit.fpr}, {"fpr", point.fpr}, {"tpr", point.tpr}, {"threshold", json_number(point.threshold)}};
  if (fit.groups.empty()) return json;
  json["fpr_ratio"] = json_number(by_group.disparity.fpr.ratio);
  json["fnr_ratio"] = json_number(by_group.disparity.fnr.ratio);
  for (std::size_t k = 0; k < fit.groups.size(); ++k) {
    const ErrorRate& fpr = by_group.groups.at(k).fpr;
    const ErrorRate& fnr = by_group.groups.at(k).fnr;
    json["groups"][fit.groups[k]] = {{"fpr", json_number(fpr.value)}, {"false_accepts", fpr.errors},
                                     {"impostor_pairs", fpr.pairs},   {"fnr", json_number(fnr.value)},
                                     {"false_rejects", fnr.errors},   {"genuine_pairs", fnr.pairs}};
  }
  return json;
}

ReportSection held_out_section(const MatcherFit& fit) {
  const auto row = [](const std::string& name, const OperatingPoint& point) -> std::vector<std::string> {
    return {name,
            rate_text(point.fpr),
            rate_text(point.tpr),
            rate_text(point.fnr),
            count_text(std::llround(point.false_accepts)),
            score_text(point.threshold)};
  };
  ReportTable table{.header = {"similarity", "FPR (FAR)", "TPR (TAR)", "FNR (FRR)", "false accepts", "threshold"},
                    .rows = {row(fit.start_name, fit.start_validation)}};
  if (fit.name != fit.start_name) table.rows.push_back(row(fit.name, fit.validation));
  const bool new_identities = fit.holdout == Holdout::identities;
  ReportSection section{"At FPR " + general_text(fit.fpr) + " on " + count_text(fit.validation_rows) +
                            " held-out rows of " + (new_identities ? "other identities" : "the same classes"),
                        {table}};
  if (const auto interval = saved_fpr_interval(fit))
    section.notes.push_back(concatenate("The 95% interval of the saved threshold's FPR on new ",
                                        new_identities ? "people" : "rows", " is ", interval_text(interval), "."));
  return section;
}

ReportSection held_out_groups_section(const MatcherFit& fit) {
  ReportTable table{
      .header = {"similarity", "group", "FPR (FAR)", "FNR (FRR)", "false accepts", "FPR over the largest group's"}};
  for (const auto& [name, point] : {std::pair(fit.start_name, &fit.start_by_group), std::pair(fit.name, &fit.by_group)})
    for (std::size_t k = 0; k < fit.groups.size(); ++k) {
      const GroupErrors& errors = point->groups.at(k);
      table.rows.push_back({k == 0 ? name : "", fit.groups[k], rate_text(errors.fpr.value), rate_text(errors.fnr.value),
                            count_text(errors.fpr.errors), estimate_text(errors.fpr_ratio, ratio_text)});
    }
  return {"Within each group, at that one threshold, with 95% intervals", {table}};
}

Json learn_json(const LearnResult& result, const RenderOptions& options) {
  const MatcherFit& fit = result.fit;
  Json validation = held_out_json(fit, fit.validation, fit.by_group);
  validation["fpr_interval"] = json_interval(saved_fpr_interval(fit));
  validation["supported"] = fit.calibration && fit.calibration->supported;
  Json json{{"method", result.method},
            {"rows", result.rows},
            {"dimension", result.dimension},
            {"chosen", fit.name},
            {"status", to_string(fit.status)},
            {"holdout", fit.holdout == Holdout::identities ? "identities" : "rows"},
            {"folds", fit.folds},
            {"validation_rows", fit.validation_rows},
            {"stored_embeddings", stored_embeddings(fit.model)},
            {"start_validation", held_out_json(fit, fit.start_validation, fit.start_by_group)},
            {"validation", validation}};
  if (!result.out.empty()) json["model"] = result.out;
  if (!fit.candidates.empty()) json.update(candidates_json(fit, options));
  json.update(training_json(fit));
  json.update(inputs_json(result.inputs));
  return json;
}

}  // namespace

Document render(const LearnResult& result, const RenderOptions& options) {
  const MatcherFit& fit = result.fit;
  Document document{
      .title = concatenate(result.out.empty() ? "" : "Wrote " + result.out + ": ", fit.name, ", fitted on ",
                           count_text(fit.training_rows), " rows (", to_string(fit.status), ")"),
      .inputs = input_sentences(result.inputs),
      .warnings = result.warnings,
      .json = learn_json(result, options)};
  if (!fit.candidates.empty()) document.sections.push_back(candidates_section(fit, options));
  document.sections.push_back(held_out_section(fit));
  if (!fit.groups.empty()) document.sections.push_back(held_out_groups_section(fit));
  return document;
}

}  // namespace pairrank::app
