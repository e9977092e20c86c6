// pairrank scores: the ROC of scores that a matcher has already computed.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/findings/development.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/trials.hpp>

#include "cost_flags.hpp"
#include "curve_flags.hpp"
#include "trial_evaluation.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {
namespace {

/// The flags that name a second set of scores, on which thresholds are chosen.
class DevelopmentFlags {
 public:
  void declare(Flags& flags) {
    const std::string heading = "A threshold chosen on other scores";
    const Flag file =
        flags.add("--dev", files_.path, "Development trials, in the same --format").reads().under(heading);
    const Flag genuine = flags.add("--dev-genuine", files_.genuine, "Or their genuine scores").reads().under(heading);
    const Flag impostor = flags.add("--dev-impostor", files_.impostor, "And their impostors'").reads().under(heading);
    genuine.needs(impostor).excludes(file);
    impostor.needs(genuine);
    file.needs(flags.named("--format"));
    flags.add("--dev-trials", trials_, "The labels of --dev, as --trials").reads().needs(file).under(heading);
    flags.add("--dev-subset", subset_, "As --subset [the same]").form("COL=VALUE").needs(file).under(heading);
    flags.add_list("--criterion", criteria_, "How to choose: eer, hter (the least), fpr [each --fpr, or else eer]")
        .form("A,B")
        .under(heading);
  }

  /// Before the work. `targets` are those of --fpr.
  void check(const std::vector<double>& targets) {
    if (!criteria_.empty() && !files_.given()) refuse("--criterion needs development scores; pass --dev");
    if (criteria_.empty()) criteria_ = {targets.empty() ? "eer" : "fpr"};
    for (const std::string& criterion : criteria_)
      if (criterion != "eer" && criterion != "hter" && criterion != "fpr")
        refuse("--criterion '", criterion, "' is unknown; pass eer, hter or fpr");
  }

  void add(Findings& findings, const ScoreFiles& evaluation_files, TrialFlags flags, bool histogram,
           const CurveWithFailures& evaluation) const {
    if (!files_.given()) return;
    if (files_.name() == evaluation_files.name() && (subset_.empty() || subset_ == flags.subset))
      findings.warnings.emplace_back(
          "the development and the evaluation scores are the same, so the errors are flattered");
    flags.trials = trials_;
    flags.group.clear();
    if (!subset_.empty()) flags.subset = subset_;
    const ScoreSet set(files_, flags, findings.points.distances, histogram);
    std::vector<InputRecord> inputs = set.trials().inputs;
    for (InputRecord& input : inputs) input.role = "development " + input.role;
    add_inputs(findings, inputs);
    const RocCurve curve = naming_file(files_.name(), [&] { return set.curve(); });
    const Index failed = set.trials().failed_genuine + set.trials().failed_impostor;
    add_transferred_thresholds(findings, {curve, failed}, evaluation, choices(findings.points.rates));
  }

 private:
  [[nodiscard]] std::vector<ThresholdOptions> choices(const std::vector<double>& targets) const {
    std::vector<ThresholdOptions> all;
    for (const std::string& criterion : criteria_) {
      if (criterion == "eer") all.push_back({ThresholdCriterion::eer});
      if (criterion == "hter") all.push_back({ThresholdCriterion::least_hter});
      if (criterion != "fpr") continue;
      for (const double target : targets) all.push_back({ThresholdCriterion::fpr, target});
    }
    return all;
  }

  ScoreFiles files_;
  std::string trials_, subset_;
  std::vector<std::string> criteria_;
};

class ScoresCommand : public Command {
 public:
  void declare(Flags& flags) override {
    const Flag file = flags.add("FILE", files_.path, "Scored trials, with --format").reads();
    const Flag genuine = flags.add("--genuine", files_.genuine, "Genuine scores, one a line, or .npy").reads();
    const Flag impostor = flags.add("--impostor", files_.impostor, "Impostor scores, likewise").reads();
    genuine.needs(impostor).excludes(file);
    impostor.needs(genuine);
    const Flag histogram =
        flags.add_switch("--histogram", histogram_, "Line k of the impostor file counts the score k, as in PyEER");
    histogram.needs(impostor);
    trial_flags_.declare(flags);
    for (const char* const name : {"--format", "--trials", "--subset"}) flags.named(name).needs(file);
    flags.add_switch("--distance", curve_flags_.points.distances, "A lower number is the better match");
    curve_flags_.declare(flags);
    flags.add("--group", trial_flags_.group, "Column of groups, of --labels or else of the trials, to give their rates")
        .form("COL")
        .needs(file);
    const char* const guard_help =
        "Add thresholds that hold each FPR; without identities, only if the impostor scores are independent";
    flags.add_switch("--guard", guard_, guard_help).excludes(histogram);
    confidence_ = flags.add("--confidence", guard_options_.confidence, "Of --guard and the intervals [0.95]").form("C");
    evaluation_.declare(flags, file);
    development_.declare(flags);
    cost_flags_.declare(flags);
    trial_flags_.declare_decimal_and_header(flags);
  }

  [[nodiscard]] bool has_report() const override { return true; }
  [[nodiscard]] bool passed() const override { return passed_; }

  void run(const Context& context, Findings& findings) override {
    check_flags();
    const bool distances = curve_flags_.points.distances;
    findings.title = (distances ? "Distances of " : "Scores of ") + files_.name();
    const ScoreSet set = evaluation_.given()
                             ? ScoreSet(evaluation_.read(files_.path, trial_flags_, distances, findings))
                             : ScoreSet(files_, trial_flags_, distances, histogram_);
    const Trials& trials = set.trials();
    add_inputs(findings, trials.inputs);
    add_left_out(findings, trials);
    const RocCurve curve = naming_file(files_.name(), [&] { return set.curve(); });
    curve_flags_.add(context, findings, curve);
    development_.add(findings, files_, trial_flags_, histogram_,
                     {curve, trials.failed_genuine + trials.failed_impostor});
    if (guard_ && !evaluation_.given()) add_guards(findings, curve, set.impostor(), guard_options_);
    if (!trials.groups.empty() && !evaluation_.has_groups()) add_groups(findings, curve, trials);
    cost_flags_.add(findings, curve);
    warn_of_reversed_scores(findings, curve, distances ? "leave out --distance" : "pass --distance");
    if (context.wants_plots) plot_curve(findings, curve);
    if (evaluation_.given())
      passed_ = evaluation_.add(findings, context, guard_, guard_options_.confidence, cost_flags_.wanted());
  }

 private:
  void check_flags() {
    if (!files_.given()) refuse("pass --genuine FILE --impostor FILE, or FILE --format NAME");
    if (confidence_->given() && !guard_ && !evaluation_.given()) refuse("--confidence requires --guard or --intervals");
    curve_flags_.check();
    evaluation_.check(curve_flags_.points.rates);
    cost_flags_.prepare(curve_flags_.points);
    development_.check(curve_flags_.points.rates);
  }

  ScoreFiles files_;
  bool histogram_ = false, guard_ = false;
  std::optional<Flag> confidence_;
  NeymanPearsonOptions guard_options_;
  TrialFlags trial_flags_;
  CurveFlags curve_flags_;
  CostFlags cost_flags_;
  TrialEvaluation evaluation_;
  DevelopmentFlags development_;
  bool passed_ = true;
};

const Registration<ScoresCommand> scores_registration("scores", "ROC of scores that a matcher has already computed");

}  // namespace
}  // namespace pairrank::cli
