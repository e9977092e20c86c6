#include <numeric>
#include <string>
#include <vector>

#include "everything.hpp"
#include "support/scratch.hpp"

#ifdef PAIRRANK_WITH_JSON
#include <pairrank/io/findings/audit.hpp>
#include <pairrank/io/findings/costs.hpp>
#include <pairrank/io/findings/curve.hpp>
#include <pairrank/io/findings/curve_plots.hpp>
#include <pairrank/io/findings/evaluation.hpp>
#include <pairrank/io/findings/fair_score.hpp>
#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/findings/groups.hpp>
#include <pairrank/io/findings/identification.hpp>
#include <pairrank/io/findings/index_vectors.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/intervals.hpp>
#include <pairrank/io/findings/judgement.hpp>
#include <pairrank/io/findings/rankings.hpp>
#include <pairrank/io/findings/resolution.hpp>
#include <pairrank/io/findings/search_groups.hpp>
#include <pairrank/io/findings/search_intervals.hpp>
#include <pairrank/io/findings/suspects.hpp>
#include <pairrank/io/findings/trials.hpp>
#include <pairrank/io/models/fit_table_classifier.hpp>
#endif

namespace user {

TEST_CASE("a report's table as text") {
  const ReportTable table{.header = {"who", "pairs"}, .rows = {{"all", count_text(1234567)}}};
  CHECK(to_text(table) == "  who      pairs\n  all  1,234,567\n");
  CHECK(to_text(ReportSection{"Counts", {table}}) == "Counts\n" + to_text(table));
}

TEST_CASE("a report with sentences first and a folded section") {
  const Report report{.sections = {{.heading = "More", .folded = true}}, .lead = {"In short."}};
  CHECK(to_html(report).find("In short.") < to_html(report).find("<details>"));
}

TEST_CASE("a thinned curve as a file") {
  const testing::Scratch scratch;
  write_curve_csv(scratch.path("curve.csv"), thinned_points(roc_curve(Numbers{4, 2}, Numbers{3, 1}), 2), false);
  CHECK(testing::contents_of(scratch.path("curve.csv")) == "fpr,tpr,fnr,threshold\n0,0,1,\n1,1,0,1\n");
}

TEST_CASE("distractors join a gallery") {
  Embeddings gallery{.vectors = SharedRows(Rows{{1, 0}}), .identities = {"a"}};
  append_distractors(gallery, {.vectors = SharedRows(Rows{{0, 1}})});
  CHECK(gallery.identities == std::vector<std::string>{"a", "distractor 0"});
  CHECK(gallery.rows() == 2);
}

TEST_CASE("requirements on an evaluation") {
  const People people;
  const Requirements requirements{.min_tpr = 0.1, .max_tpr_loss = {}, .max_fpr_ratio = {}};
  validate_requirements(requirements);
  const Judgement judgement = judge(evaluate(people.rows, people.identities, Cosine{}, {.fprs = {0.1}}), requirements);
  const RequirementCheck& check = judgement.checks.at(0);
  CHECK((check.requirement == Requirement::min_tpr && check.limit == 0.1 && check.measured.value == 1));
  CHECK(judgement.verdict == Verdict::met);
  CHECK((Verdict::met < Verdict::undecided && Verdict::undecided < Verdict::failed));
}

#ifdef PAIRRANK_WITH_JSON

TEST_CASE("findings as text, as JSON and as a report") {
  Findings findings{.title = "Title", .opening = {"First."}, .closing = {"Last."}};
  add_inputs(findings, std::vector<InputRecord>{{.role = "labels", .path = "a.csv", .rows = 2}});
  add_warnings(findings, {"take care"});
  CHECK(to_text(findings) == "Title\nFirst.\nLast.\n\nInputs\n  a.csv: labels, 2 rows\n\nWarning: take care\n");
  CHECK(nlohmann::json::parse(to_json(findings))["inputs"][0]["rows"] == 2);
  CHECK(to_report(findings).sections.back().notes == findings.inputs);

  add_input(findings, {.path = "b.csv"});
  CHECK(findings.inputs.size() == 2);

  findings.json["name"] = "Zo\xEB";
  warn_of_invalid_text(findings);
  add_resolution(findings, "a.npy", {.rounding = 1, .spread = 1});
  CHECK(findings.warnings.size() == 3);
  CHECK(valid_utf8("Zo\xEB") == "Zo\uFFFD");
}

TEST_CASE("the findings of an evaluation") {
  const People people;
  const ReportedPoints points{.rates = usual_rates(99), .thresholds = {}, .distances = false};
  const Evaluation evaluation = evaluate(people.rows, people.identities, people.groups, Cosine{},
                                         {.fprs = points.rates, .guard = true, .worst_pairs = 1});
  Findings findings;
  findings.option_name = [](const std::string& option) { return option + "="; };
  add_curve(findings, evaluation.curve, points,
            ComparedRows{.rows = 32, .unused_rows = 0, .dimension = 3, .identities = 8, .gallery_rows = 0});
  add_costs(findings, evaluation.curve);
  std::vector<Index> rows(32);
  std::iota(rows.begin(), rows.end(), 0);
  const auto score = [](const std::vector<RowPair>& pairs) { return Eigen::VectorXd::Ones(std::ssize(pairs)).eval(); };
  add_curve_plots(findings, evaluation.curve, sampled_distribution_plot(people.identities, rows, score));
  add_intervals(findings, evaluation);
  add_guards(findings, evaluation);
  add_groups(findings, evaluation);
  add_comparison(findings, evaluation, evaluation, "itself");
  const std::vector<std::string> names(32, "someone");
  add_worst_pairs(findings, evaluation, RowNames{.identities = names, .keys = {}});
  add_suspects(findings, Suspects{.rows = {SuspectRow{}}, .identities = {}}, RowNames{.identities = names});
  const Requirements requirements{.min_tpr = 0.999, .max_tpr_loss = {}, .max_fpr_ratio = {}};
  add_judgement(findings, judge(evaluation, requirements), evaluation.confidence);
  CHECK(findings.json["gate"]["verdict"] == "undecided");
  CHECK_FALSE(findings.in_brief.empty());
  CHECK(findings.json["points"][0]["tpr"] == 1);
  CHECK(findings.json["versus"]["auc_difference"]["value"] == 0);
  CHECK(findings.points.rates == Numbers{0.1});
  CHECK(findings.plots.back().first == "groups");
}

TEST_CASE("the findings of listed trials and of searches") {
  const Trials trials{.scores = {4, 1, 2, 3}, .genuine = {true, false, true, false}, .groups = {"a", "a", "b", "b"}};
  const RocCurve curve = roc_curve(trials.genuine_scores(), trials.impostor_scores());
  Findings findings;
  add_left_out(findings, trials);
  add_curve(findings, curve);
  add_guards(findings, curve, trials.impostor_scores());
  add_groups(findings, curve, trials);
  add_folds(findings, fold_accuracy(trials.scores, trials.genuine, Labels{0, 0, 1, 1}));
  CHECK(findings.json["auc"] == 0.75);
  CHECK(findings.json["points"][0]["groups"]["b"]["fnr"] == 1);

  const Rows rows{{1, 0}, {0, 1}};
  const std::vector<std::string> names{"a", "b"};
  const Identification found = identify(rows, names, rows, names, Cosine{}, {.candidates = 1});
  Findings searches;
  add_identification(searches, found, ReportedSearches{.ranks = {1}, .points = {}, .candidates = 1, .plots = true});
  CHECK(searches.json["cmc"][0]["rate"] == 1);
  add_intervals(searches, found, names, ReportedSearches{.ranks = {1}});
  CHECK(searches.json["cmc"][0].contains("rate_interval"));
  add_groups(searches, found, names);
  add_plain_searches(searches, found);
  CHECK(searches.json["groups"]["b"]["mated_probes"] == 1);
  const testing::Scratch scratch;
  write_candidates_csv(scratch.path("found.csv"), found, names, names);
  CHECK(testing::contents_of(scratch.path("found.csv")).ends_with("1,b,1,1,b,1\n"));
}

TEST_CASE("the findings of an audit, of a fair score and of index vectors") {
  const People people;
  const GroupedLabels labels(people.classes, 1, people.groups);
  const Eigen::VectorXd scores = people.rows.col(0);
  const AuditOptions options{.resamples = 0};
  Findings findings;
  add_audit(findings, audit_scores(scores, labels, options), options);
  add_gap_plots(findings, grouped_scores(scores, labels), labels.names());
  CHECK(findings.json["auc"]["value"] == 1);
  add_fair_fit(findings, FairFit<int>{.model = 0, .status = FitStatus::diverged}, {});
  CHECK(findings.warnings.back() == "training diverged; lower `learning_rate`");
  add_index_vectors(findings, "out.npy", {people.rows}, CalibratedThreshold{0.1, 2});
  CHECK(findings.json["threshold"] == 2);
}

TEST_CASE("a classifier of a table, and its findings") {
  const testing::Scratch scratch;
  const Table table =
      read_table(scratch.write("t.csv", "x,y\n1.1,a\n1.2,a\n1.3,a\n1.4,a\n9.1,b\n9.2,b\n9.3,b\n9.4,b\n"));
  const TableClassifierOptions options{
      .learner = LogisticLearner{}, .softmax = false, .encoding = {}, .validation_share = 0.25, .classifier = {}};
  const TableClassifierFit fit = fit_table_classifier(table, "y", Numbers(8, 1.0), options);
  CHECK(fit.effective_rows == 8);
  CHECK(fit.held_out_weights == Numbers{1, 1});
  Findings findings;
  add_classifier_fit(findings, fit, false);
  add_cycles(findings, fit.held_out_rankings);
  add_ranking_errors(findings, fit.held_out_rankings, fit.held_out_labels);
  CHECK(findings.json["top_1_error"] == 0);
  write_rankings_csv(scratch.path("ranked.csv"), fit.held_out_rankings);
  CHECK(testing::contents_of(scratch.path("ranked.csv")) == "rank_1,rank_2\na,b\nb,a\n");
}

#endif

}  // namespace user
