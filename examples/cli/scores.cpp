// pairrank scores: the ROC of scores that a matcher has already computed.

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/score_list.hpp>
#include <pairrank/io/trials.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "cost_findings.hpp"
#include "curve_findings.hpp"
#include "group_findings.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {
namespace {

class ScoresCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    auto* const file = flags.add_option("FILE", path_, "Scored trials, with --format")->type_name("FILE");
    auto* const genuine =
        flags.add_option("--genuine", genuine_path_, "Genuine scores, one a line, or .npy")->type_name("FILE");
    auto* const impostor =
        flags.add_option("--impostor", impostor_path_, "Impostor scores, likewise")->type_name("FILE");
    genuine->needs(impostor)->excludes(file);
    impostor->needs(genuine);
    flags.add_flag("--histogram", histogram_, "Line k of the impostor file counts the score k, as in PyEER")
        ->needs(impostor);
    trial_flags_.declare(flags);
    flags.get_option("--format")->needs(file);
    flags.get_option("--trials")->needs(file);
    flags.add_flag("--distance", curve_flags_.distances, "A lower number is the better match");
    curve_flags_.declare(flags);
    flags.add_option("--group", trial_flags_.group, "Column of groups, to give each one's error rates")
        ->needs(file)
        ->type_name("COL");
    auto* const guard =
        flags.add_flag("--guard", guard_, "Add thresholds that hold each FPR, if the impostor scores are independent")
            ->excludes("--histogram");
    flags.add_option("--confidence", guard_options_.confidence, "Of --guard [0.95]")->needs(guard)->type_name("C");
    cost_flags_.declare(flags);
    publisher_.declare(flags);
    declare_decimal(flags, decimal_);
  }

  void run(const Context& /*context*/, Output& output) override {
    if (path_.empty() && genuine_path_.empty()) refuse("pass --genuine FILE --impostor FILE, or FILE --format NAME");
    check_rates("--fpr", curve_flags_.fprs);
    cost_flags_.check();
    publisher_.check_paths({curve_flags_.curve_path}, {path_, genuine_path_, impostor_path_, trial_flags_.trials});

    Findings findings;
    const std::string source = path_.empty() ? genuine_path_ + " and " + impostor_path_ : path_;
    findings.title = (curve_flags_.distances ? "Distances of " : "Scores of ") + source;
    read(findings);
    const RocCurve curve = naming_file(source, [&] {
      return histogram_
                 ? roc_curve(genuine_, impostor_, std::vector<std::int64_t>(genuine_.size(), 1), impostor_counts_)
                 : roc_curve(genuine_, impostor_);
    });
    add_curve(findings, curve, curve_flags_);
    if (guard_) add_order_statistics(findings, curve);
    if (!trial_flags_.group.empty()) add_trial_groups(findings, groups_at_points(curve));
    cost_flags_.add(findings, curve, curve_flags_);
    if (curve.auc() < 0.5)
      findings.warnings.emplace_back(
          curve_flags_.distances ? "the AUC is below 0.5; if a higher number is the better match, leave out --distance"
                                 : "the AUC is below 0.5; if a lower number is the better match, pass --distance");
    if (publisher_.wants_plots()) add_curve_plots(findings, curve, curve_flags_, distribution_plot(curve));
    publisher_.publish(std::move(findings), output);
  }

 private:
  void read(Findings& findings) {
    if (!path_.empty()) {
      trials_ = trial_flags_.read(path_, decimal_, curve_flags_.distances);
      genuine_ = trials_.genuine_scores();
      impostor_ = trials_.impostor_scores();
      add_left_out(findings, trials_);
      return;
    }
    const ScoreFileOptions options{.failed = trial_flags_.failed(), .decimal = decimal_};
    ScoreList genuine = read_score_list(genuine_path_, options);
    ScoreList impostor = histogram_ ? ScoreList{} : read_score_list(impostor_path_, options);
    if (histogram_) impostor_counts_ = read_score_histogram(impostor_path_);
    for (Index score = 0; score < std::ssize(impostor_counts_); ++score) impostor.scores.push_back(double(score));
    add_left_out(findings, {.failed_genuine = genuine.failed, .failed_impostor = impostor.failed});
    genuine_ = std::move(genuine.scores);
    impostor_ = std::move(impostor.scores);
    for (std::vector<double>* const scores : {&genuine_, &impostor_})
      for (double& score : *scores) score = curve_flags_.oriented(score);
  }

  void add_order_statistics(Findings& findings, const RocCurve& curve) const {
    std::vector<GuardedThreshold> guards;
    for (const double target : curve_flags_.targets(curve)) {
      GuardedThreshold& guard = guards.emplace_back(neyman_pearson_threshold(impostor_, target, guard_options_));
      if (guard.threshold) guard.tpr = curve.at_threshold(*guard.threshold).tpr;
    }
    add_guards(
        findings, guards, curve_flags_,
        "With " + percent_text(guard_options_.confidence) +
            " confidence the true FPR is at most the target, but only if no two impostor scores share a person.");
  }

  [[nodiscard]] std::vector<TrialGroups> groups_at_points(const RocCurve& curve) const {
    std::vector<TrialGroups> points;
    for (const double target : curve_flags_.targets(curve)) {
      // Not even a threshold of infinity rejects an infinite score.
      const std::optional<double> threshold = curve.at_fpr(target).threshold;
      points.push_back(errors_by_group(threshold ? trials_.scores : std::vector<double>(trials_.scores.size()),
                                       trials_.genuine, trials_.groups, threshold.value_or(HUGE_VAL)));
    }
    for (const double threshold : curve_flags_.thresholds)
      points.push_back(
          errors_by_group(trials_.scores, trials_.genuine, trials_.groups, curve_flags_.oriented(threshold)));
    return points;
  }

  std::string path_, genuine_path_, impostor_path_;
  bool histogram_ = false, guard_ = false;
  NeymanPearsonOptions guard_options_;
  CostFlags cost_flags_;
  char decimal_ = 0;
  TrialFlags trial_flags_;
  CurveFlags curve_flags_;
  Publisher publisher_;
  Trials trials_;
  std::vector<double> genuine_, impostor_;
  std::vector<std::int64_t> impostor_counts_;
};

const Registration<ScoresCommand> scores_registration("scores", "ROC of scores that a matcher has already computed");

}  // namespace
}  // namespace pairrank::cli
