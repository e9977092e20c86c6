// pairrank audit: how differently anyone's scores treat the groups.

#include <array>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/fairness/audit.hpp>

#include "findings.hpp"
#include "grouped_flags.hpp"

namespace pairrank::cli {
namespace {

Json audit_figure_json(const AuditFigure& figure) {
  return {{"value", json_number(figure.value)},
          {"interval", json_interval(figure.interval)},
          {"standard_error", json_number(figure.standard_error)}};
}

/// Adds a row for a gap, and gives its JSON.
Json add_audit_gap(ReportTable& table, const std::string& name, const AuditFigure& gap) {
  table.rows.push_back(
      {name, gap.value ? gap_text(*gap.value) : kUndefined,
       gap.interval ? "[" + gap_text(gap.interval->low) + ", " + gap_text(gap.interval->high) + "]" : kUndefined});
  return audit_figure_json(gap);
}

class AuditCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    input_.declare(flags);
    flags.add_option("--score", score_, "Column of scores, higher for positives")->required()->type_name("COL");
    gaps_.declare(flags);
    declare_list(flags, "--range", range_, "The levels over which to find the largest ROC gap [0,1]", "LOW,HIGH");
    flags.add_option("--resamples", options_.resamples, "Of the bootstrap; 0 gives no intervals [1000]");
    flags.add_option("--confidence", options_.confidence, "Of the intervals [0.95]");
    declare_seed(flags, options_.seed);
    publisher_.declare(flags);
  }

  void run(const Context& context, Output& output) override {
    options_.levels = gaps_.levels();
    options_.gamma = gaps_.gamma();
    options_.range = range_of(range_, "--range").value_or(options_.range);
    options_.threads = context.threads;
    options_.progress = context.progress;
    publisher_.check_paths({}, {input_.path});
    const GroupedTable data = input_.read(output);
    options_.weights = data.weights;
    const Eigen::VectorXd scores = data.table.numbers(data.table.column(score_));
    const FairnessAudit audit = naming_file(input_.path, [&] { return audit_scores(scores, data.labels, options_); });
    findings_.title = input_.path + ": " + with_commas(data.labels.rows()) + " rows, by " + input_.columns.group;
    findings_.json = {{"rows", data.labels.rows()}, {"confidence", options_.confidence}, {"pairs", Json::array()}};
    describe_groups(audit);
    for (const PairAudit& pair : audit.pairs) describe_pair(pair, data.labels.names());
    if (publisher_.wants_plots()) plot(grouped_scores(scores, data.labels, data.weights), data.labels.names());
    publisher_.publish(std::move(findings_), output);
  }

 private:
  [[nodiscard]] std::string interval_heading() const { return significant(100 * options_.confidence) + "% interval"; }

  void describe_groups(const FairnessAudit& audit) {
    constexpr Index kFewRows = 30;
    ReportTable table{"", {"group", "negatives", "positives", "AUC", interval_heading()}};
    findings_.json["auc"] = audit_figure_json(audit.auc);
    for (const auto& [name, negatives, positives, auc] : audit.groups) {
      findings_.json["groups"][name] = {
          {"negatives", negatives}, {"positives", positives}, {"auc", audit_figure_json(auc)}};
      table.rows.push_back(
          {name, with_commas(negatives), with_commas(positives), rate_text(auc.value), interval_text(auc.interval)});
      for (const auto& [count, side] : {std::pair(negatives, " negatives"), std::pair(positives, " positives")})
        if (count < kFewRows)
          findings_.warnings.push_back(
              "the group '" + name + "' has " + (count == 0 ? "no" : "only " + std::to_string(count)) + side +
              (count == 0 ? ", so the figures that need them are undefined" : ", too few for reliable intervals"));
    }
    table.rows.push_back({"all rows", "", "", rate_text(audit.auc.value), interval_text(audit.auc.interval)});
    findings_.sections.push_back({"Ranking", {std::move(table)}});
    if (audit.auc.value.value_or(1) < 0.5)
      findings_.warnings.emplace_back("the AUC is under 0.5, so positives score lower; check --positive and --score");
  }

  void describe_pair(const PairAudit& pair, const std::vector<std::string>& names) {
    constexpr std::array kMeanings{"AUC within the group",
                                   "its positives over all negatives",
                                   "all positives over its negatives",
                                   "its positives over all positives",
                                   "the other's positives over its negatives",
                                   "its positives over the first group",
                                   "share of its pairs misranked"};
    const std::string& first = names[pair.groups.first];
    const std::string& second = names[pair.groups.second];
    Json json{{"first", first}, {"second", second}};
    ReportTable areas{"AUC gaps: the figure of " + first + ", less that of " + second, {"", "gap", interval_heading()}};
    for (std::size_t k = 0; k < kAucParities.size(); ++k) {
      const std::string name(to_string(kAucParities[k]));
      json["auc_gaps"][name] = add_audit_gap(areas, name + ": " + kMeanings.at(k), pair.parities[k]);
    }
    for (std::size_t l = 0; l < pair.elementary.size(); ++l)
      json["elementary"].push_back(add_audit_gap(areas, "C" + std::to_string(l + 1), pair.elementary[l]));
    if (options_.gamma) json["auc_gaps"]["gamma"] = add_audit_gap(areas, "gamma", pair.gamma);
    ReportTable rates{"ROC gaps: the rate of " + second + ", less that of " + first + ", at one threshold",
                      {"where the rate of " + first + " is", "gap", interval_heading()}};
    json["negatives"] = describe_side(rates, "FPR ", pair.negatives, options_.levels.negatives);
    json["positives"] = describe_side(rates, "TPR ", pair.positives, options_.levels.positives);
    findings_.json["pairs"].push_back(std::move(json));
    findings_.sections.push_back({first + " and " + second, {std::move(areas), std::move(rates)}});
  }

  Json describe_side(ReportTable& table, const std::string& rate, const SideAudit& side,
                     const std::vector<double>& levels) const {
    Json json{{"gaps", Json::array()}};
    for (std::size_t k = 0; k < levels.size(); ++k) {
      json["gaps"].push_back(add_audit_gap(table, rate + significant(levels[k]), side.gaps[k]));
      json["gaps"].back()["level"] = levels[k];
    }
    const std::string range = significant(options_.range.low) + " to " + significant(options_.range.high);
    json["sup"] = add_audit_gap(table, rate + range + ", the largest in size", side.sup);
    return json;
  }

  void plot(const GroupedScores& scores, const std::vector<std::string>& names) {
    constexpr int kSteps = 200;
    for (const auto& [side, rate] : {std::pair(ClassSide::negatives, "FPR"), std::pair(ClassSide::positives, "TPR")}) {
      Plot picture{std::string("Gap in ") + rate + " at one threshold",
                   {.label = rate + (" of " + names[0]), .low = 0, .high = 1},
                   {.label = rate + (" less that of " + names[0])}};
      for (Index group = 1; group < scores.groups(); ++group) {
        PlotSeries series{.name = names[group]};
        for (int step = 1; step < kSteps; ++step) {
          series.x.push_back(double(step) / kSteps);
          series.y.push_back(scores.roc_gap(side, series.x.back(), {0, group}).value_or(NAN));
        }
        picture.series.push_back(std::move(series));
      }
      picture.series.push_back({.x = {0, 1}, .y = {0, 0}, .style = SeriesStyle::dashed});
      findings_.plots.emplace_back(side == ClassSide::negatives ? "fpr_gap" : "tpr_gap", std::move(picture));
    }
  }

  GroupedTableFlags input_;
  GapFlags gaps_;
  std::string score_;
  std::vector<double> range_;
  AuditOptions options_;
  Publisher publisher_;
  Findings findings_;
};

const Registration<AuditCommand> audit_registration("audit", "Measure how fairly a table's scores rank its groups");

}  // namespace
}  // namespace pairrank::cli
