// Several matchers in one table and one plot.

#include <algorithm>
#include <cstddef>
#include <utility>

#include "app/append.hpp"
#include "app/compare.hpp"
#include "app/render/curve_plots.hpp"
#include "app/render/inputs.hpp"
#include "app/render/parts.hpp"
#include "app/render/points.hpp"

namespace pairrank::app {
namespace {

struct Compared {
  std::string name;
  const Evaluation* evaluation;
  const MatcherComparison* first_less_this;  ///< Null for the first.

  [[nodiscard]] IntervalEstimate tpr_gain(std::size_t target) const {
    return first_less_this != nullptr ? negated(first_less_this->points[target].tpr_difference) : IntervalEstimate{};
  }

  [[nodiscard]] IntervalEstimate auc_gain() const {
    return first_less_this != nullptr ? negated(first_less_this->auc_difference) : IntervalEstimate{};
  }
};

std::vector<Compared> compared_matchers(const CompareResult& result) {
  const Evaluated& evaluated = *result.first.evaluated;
  std::vector<Compared> all{{result.names[0], &evaluated.own, nullptr}};
  for (const Rival& rival : evaluated.rivals)
    all.push_back({result.names[all.size()], &rival.evaluation, &rival.comparison});
  return all;
}

Json gain_json(const IntervalEstimate& gain) { return gain.value ? estimate_json(gain) : Json(); }

Json matcher_json(const Compared& matcher, const ReportedPoints& points) {
  const Evaluation& evaluation = *matcher.evaluation;
  Json json{{"name", matcher.name},
            {"auc", json_number(evaluation.auc.value)},
            {"auc_interval", json_interval(evaluation.auc.interval)},
            {"auc_difference", gain_json(matcher.auc_gain())},
            {"eer", json_number(evaluation.eer.value)},
            {"eer_interval", json_interval(evaluation.eer.interval)}};
  for (std::size_t k = 0; k < evaluation.points.size(); ++k) {
    const EvaluatedPoint& point = evaluation.points[k];
    const std::optional<double> target = point.target_fpr;
    Json entry =
        point_json(target ? evaluation.curve.at_fpr(*target) : evaluation.curve.at_threshold(*point.threshold), points);
    entry["tpr_interval"] = json_interval(point.tpr_interval);
    entry["identity_weighted_fnr"] = estimate_json(point.identity_weighted_fnr);
    if (target)
      entry.update({{"target_fpr", *target},
                    {"below_resolution", point.below_resolution},
                    {"tpr_difference", gain_json(matcher.tpr_gain(k))}});
    json[target ? "points" : "at_thresholds"].push_back(std::move(entry));
  }
  return json;
}

/// The matchers stand together under each figure.
ReportTable matchers_table(const std::vector<Compared>& matchers, const ReportedPoints& points) {
  ReportTable table{.header = {"figure", "matcher", "value", "less the first's", "threshold"}};
  const auto add_figure = [&](const std::string& figure, const auto& cells_of) {
    for (const Compared& matcher : matchers) {
      table.rows.push_back({&matcher == matchers.data() ? figure : "", matcher.name});
      append(table.rows.back(), cells_of(matcher, *matcher.evaluation));
      table.rows.back().resize(table.header.size(), kUndefinedText);
    }
  };
  using Cells = std::vector<std::string>;
  const Evaluation& first = *matchers[0].evaluation;
  for (std::size_t k = 0; k < first.points.size(); ++k) {
    const bool is_target = k < points.rates.size();
    const bool equally = is_target && matchers[1].first_less_this->points[k].identities_count_equally;
    const std::string name = compared_tpr_name(points, k, equally);
    add_figure(name, [&](const Compared& matcher, const Evaluation& evaluation) {
      const EvaluatedPoint& point = evaluation.points[k];
      return Cells{estimate_text(compared_tpr(point, equally)),
                   estimate_text(is_target ? matcher.tpr_gain(k) : IntervalEstimate{}, difference_text),
                   score_text(point.threshold)};
    });
    if (is_target) continue;
    add_figure("FPR at " + point_name(points, k), [&](const Compared&, const Evaluation& evaluation) {
      return Cells{estimate_text(evaluation.points[k].fpr)};
    });
  }
  if (!first.auc.value) return table;
  const std::string mark = first.curve.sampled_body() ? "~" : "";
  add_figure(mark + "AUC", [](const Compared& matcher, const Evaluation& evaluation) {
    return Cells{estimate_text(evaluation.auc, auc_text), estimate_text(matcher.auc_gain(), auc_text)};
  });
  add_figure(mark + "EER",
             [](const Compared&, const Evaluation& evaluation) { return Cells{estimate_text(evaluation.eer)}; });
  return table;
}

/// At the strictest target that the pairs can show.
std::vector<std::string> differences_in_words(const std::vector<Compared>& matchers, const ReportedPoints& points) {
  std::optional<std::size_t> strictest;
  for (std::size_t k = 0; k < points.rates.size(); ++k)
    if (!matchers[0].evaluation->points[k].below_resolution &&
        (!strictest || points.rates[k] < points.rates[*strictest]))
      strictest = k;
  if (!strictest) return {};
  std::vector<std::string> better, worse, level;
  for (std::size_t m = 1; m < matchers.size(); ++m) {
    const Interval gain = matchers[m].tpr_gain(*strictest).interval.value_or(Interval{-1, 1});
    std::vector<std::string>& unless_better = gain.high < 0 ? worse : level;
    (gain.low > 0 ? better : unless_better).push_back(matchers[m].name);
  }
  std::vector<std::string> sentences;
  const auto say = [&](const char* verdict, const std::vector<std::string>& names) {
    if (names.empty()) return;
    sentences.push_back(concatenate(verdict, matchers[0].name, " at ", point_name(points, *strictest), ": ",
                                    abridged_list(names, 8), "."));
  };
  say("Better than ", better);
  say("Worse than ", worse);
  say("Not shown to differ from ", level);
  return sentences;
}

ReportSection samples_section(const Measurement& first) {
  return {"Samples",
          {{.rows = {{"rows", count_text(first.origin.rows)},
                     {"identities", count_text(first.evaluated->own.identities)},
                     {"genuine pairs", count_text(first.curve->genuine_pairs())},
                     {"impostor pairs", count_text(first.curve->impostor_pairs())}}}}};
}

/// Every matcher has the same file of labels.
std::vector<std::string> without_repeats(const std::vector<std::string>& sentences) {
  std::vector<std::string> distinct;
  for (const std::string& sentence : sentences)
    if (std::find(distinct.begin(), distinct.end(), sentence) == distinct.end()) distinct.push_back(sentence);
  return distinct;
}

Plot matchers_plot(const std::vector<Compared>& matchers) {
  std::vector<PlotSeries> curves;
  curves.reserve(matchers.size());
  for (const Compared& matcher : matchers) curves.push_back(roc_series(matcher.evaluation->curve, matcher.name));
  return roc_plot(matchers[0].evaluation->curve, std::move(curves));
}

}  // namespace

Document render(const CompareResult& result, const RenderOptions& options) {
  const Measurement& first = result.first;
  const std::vector<Compared> matchers = compared_matchers(result);
  const std::string note = "Brackets are " + percent_text(first.points.confidence) +
                           " intervals, each of one figure alone. A difference above 0 favours that matcher.";
  const Part sampling = sampling_part(first, options);
  Document document{
      .title = concatenate(matchers.size(), " matchers on the same pairs"),
      .opening = differences_in_words(matchers, first.points),
      .sections = {{"Matchers", {matchers_table(matchers, first.points)}, {note}}, samples_section(first)},
      .inputs = without_repeats(input_sentences(first.inputs)),
      .warnings = first.warnings,
      .json = {{"rows", first.origin.rows},
               {"identities", first.evaluated->own.identities},
               {"genuine_pairs", first.curve->genuine_pairs()},
               {"impostor_pairs", first.curve->impostor_pairs()},
               {"confidence", first.points.confidence}}};
  const bool count_equally = matchers[1].first_less_this->points.at(0).identities_count_equally;
  document.json["identities_count_equally"] = count_equally;
  if (count_equally) document.opening.emplace_back(kDifferencesCountEqually);
  append(document.opening, first.origin.opening);
  append(document.opening, sampling.opening);
  for (const Compared& matcher : matchers) document.json["matchers"].push_back(matcher_json(matcher, first.points));
  document.json.update(sampling.json);
  document.json.update(inputs_json(first.inputs));
  if (options.plots) document.plots = {{"roc", matchers_plot(matchers)}};
  return document;
}

}  // namespace pairrank::app
