#pragma once
// A learned matcher: what was tried, what was kept, and how far its threshold can be trusted.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <sstream>
#include <string>
#include <variant>

#include <nlohmann/json.hpp>

#include <pairrank/io/findings/detail/figures.hpp>
#include <pairrank/io/findings/detail/group_rates.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/matcher/matcher_fit.hpp>

namespace pairrank {
namespace detail {

inline bool corrects_crowding(const AnySimilarity& model) {
  const auto corrects = [](const auto& similarity) {
    if constexpr (requires { similarity.crowding(); }) return similarity.crowding().has_value();
    return false;
  };
  return std::visit(corrects, model);
}

inline void add_training(nlohmann::json& json, const MatcherFit& fit) {
  for (const auto& [name, value] : fit.details) {
    const bool is_count = name == "steps" || name == "trees";
    json[name] = is_count ? nlohmann::json(std::int64_t(value)) : json_number(value);
  }
  if (!fit.details.contains("learning_rate")) return;
  json["crowding"] = corrects_crowding(fit.model);
  json["history"] = nlohmann::json::array();
  for (const HistoryEntry& entry : fit.history)
    json["history"].push_back(
        {{"step", entry.step}, {"loss", entry.loss}, {"validation", json_number(entry.validation)}});
}

/// With each option that `note` names in backticks spelt as the front end does.
inline std::string with_option_names(const Findings& findings, const std::string& note) {
  std::istringstream parts(note);
  std::string text;
  bool is_option = false;
  for (std::string part; std::getline(parts, part, '`'); is_option = !is_option)
    text += is_option ? findings.option_name(part) : part;
  return text;
}

inline void add_candidates(Findings& findings, const MatcherFit& fit) {
  ReportTable table{.header = {"candidate", "TPR (TAR)", "mean TPR", "gain over cosine"}};
  if (!fit.groups.empty()) table.header.emplace_back("FPR max/min");
  table.header.emplace_back("settings");
  for (const MatcherCandidate& candidate : fit.candidates) {
    const double gain = candidate.mean_tpr - fit.candidates.front().mean_tpr;
    const auto error = std::isfinite(candidate.gain_error) ? std::optional(candidate.gain_error) : std::nullopt;
    const bool is_cosine = table.rows.empty();
    table.rows.push_back({candidate.name + (candidate.chosen ? " (chosen)" : ""), rate_text(candidate.tpr),
                          rate_text(candidate.mean_tpr),
                          is_cosine ? kUndefinedText : fixed_text(gain) + " +/- " + fixed_text(error)});
    if (!fit.groups.empty()) table.rows.back().push_back(ratio_text(candidate.fpr_ratio));
    table.rows.back().push_back(candidate.settings);
    findings.json["candidates"].push_back({{"name", candidate.name},
                                           {"settings", candidate.settings},
                                           {"tpr", candidate.tpr},
                                           {"mean_tpr", candidate.mean_tpr},
                                           {"gain_error", json_number(error)},
                                           {"fpr_ratio", json_number(candidate.fpr_ratio)},
                                           {"chosen", candidate.chosen}});
  }
  ReportSection section{fit.folds > 1 ? "Candidates, in " + count_text(fit.folds) + " folds" : "Candidates", {table}};
  section.notes.emplace_back(
      "They are compared on the mean TPR from the target to ten times it. A gain is shown with its standard error.");
  findings.json["notes"] = nlohmann::json::array();
  for (const std::string& note : fit.notes) {
    section.notes.push_back(with_option_names(findings, note));
    findings.json["notes"].push_back(section.notes.back());
  }
  findings.sections.push_back(section);
}

inline void add_validation(Findings& findings, const MatcherFit& fit) {
  ReportTable table{.header = {"similarity", "FPR (FAR)", "TPR (TAR)", "FNR (FRR)", "false accepts", "threshold"}};
  const auto add = [&](const char* key, const std::string& name, const OperatingPoint& point) {
    findings.json[key] = {
        {"target_fpr", fit.fpr}, {"fpr", point.fpr}, {"tpr", point.tpr}, {"threshold", json_number(point.threshold)}};
    table.rows.push_back({name, rate_text(point.fpr), rate_text(point.tpr), rate_text(point.fnr),
                          count_text(std::llround(point.false_accepts)), score_text(point.threshold)});
  };
  add("start_validation", fit.start_name, fit.start_validation);
  add("validation", fit.name, fit.validation);
  if (fit.name == fit.start_name) table.rows.pop_back();
  const bool new_identities = fit.holdout == Holdout::identities;
  ReportSection section{"At FPR " + general_text(fit.fpr) + " on " + count_text(fit.validation_rows) +
                            " held-out rows of " + (new_identities ? "other identities" : "the same classes"),
                        {table}};
  const auto interval = fit.calibration ? fit.calibration->fpr_interval : std::nullopt;
  findings.json["validation"]["fpr_interval"] = json_interval(interval);
  findings.json["validation"]["supported"] = fit.calibration && fit.calibration->supported;
  if (interval)
    section.notes.push_back("The 95% interval of the saved threshold's FPR on new " +
                            std::string(new_identities ? "people" : "rows") + " is " + interval_text(interval) + ".");
  findings.sections.push_back(section);
}

inline void add_validated_groups(Findings& findings, const MatcherFit& fit) {
  ReportTable table{
      .header = {"similarity", "group", "FPR (FAR)", "FNR (FRR)", "false accepts", "FPR over the largest group's"}};
  const auto add = [&](const std::string& name, const EvaluatedPoint& point, nlohmann::json& json) {
    json["fpr_ratio"] = json_number(point.disparity.fpr.ratio);
    json["fnr_ratio"] = json_number(point.disparity.fnr.ratio);
    for (std::size_t k = 0; k < fit.groups.size(); ++k) {
      const GroupErrors& errors = point.groups.at(k);
      json["groups"][fit.groups[k]] = group_rates_json(errors.fpr, errors.fnr);
      table.rows.push_back({k == 0 ? name : "", fit.groups[k], rate_text(errors.fpr.value), rate_text(errors.fnr.value),
                            count_text(errors.fpr.errors), estimate_text(errors.fpr_ratio, ratio_text)});
    }
  };
  add(fit.start_name, fit.start_by_group, findings.json["start_validation"]);
  add(fit.name, fit.by_group, findings.json["validation"]);
  findings.sections.push_back({"Within each group, at that one threshold, with 95% intervals", {table}});
}

}  // namespace detail

/// Says that the model of `fit` was written to `path`, with its candidates, its held-out rates and its warnings.
inline void add_matcher_fit(Findings& findings, const std::string& path, const MatcherFit& fit) {
  const Index embeddings = stored_embeddings(fit.model);
  findings.title = "Wrote " + path + ": " + fit.name + ", fitted on " + count_text(fit.training_rows) + " rows (" +
                   std::string(to_string(fit.status)) + ")";
  findings.json.update({{"model", path},
                        {"chosen", fit.name},
                        {"status", to_string(fit.status)},
                        {"holdout", fit.holdout == Holdout::identities ? "identities" : "rows"},
                        {"folds", fit.folds},
                        {"validation_rows", fit.validation_rows},
                        {"stored_embeddings", embeddings}});
  detail::add_training(findings.json, fit);
  if (!fit.candidates.empty()) detail::add_candidates(findings, fit);
  detail::add_validation(findings, fit);
  if (!fit.groups.empty()) detail::add_validated_groups(findings, fit);
  if (embeddings > 0)
    findings.closing.push_back("The model holds " + count_text(embeddings) + " embeddings of real people, as its " +
                               (detail::corrects_crowding(fit.model) ? "prototypes" : "cohort") +
                               ". Protect the file as you do their templates, or forbid this with " +
                               findings.option_name("embeddings") + ".");
  add_warnings(findings, fit.warnings);
}

}  // namespace pairrank
