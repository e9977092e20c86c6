// pairrank scores: the ROC of scores that a matcher has already computed.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/findings/trials.hpp>
#include <pairrank/io/score_list.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "curve_flags.hpp"
#include "engine.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {
namespace {

class ScoresCommand : public Command {
 public:
  void declare(Flags& flags) override {
    const Flag file = flags.add("FILE", path_, "Scored trials, with --format").reads();
    const Flag genuine = flags.add("--genuine", genuine_path_, "Genuine scores, one a line, or .npy").reads();
    const Flag impostor = flags.add("--impostor", impostor_path_, "Impostor scores, likewise").reads();
    genuine.needs(impostor).excludes(file);
    impostor.needs(genuine);
    const Flag histogram =
        flags.add_switch("--histogram", histogram_, "Line k of the impostor file counts the score k, as in PyEER");
    histogram.needs(impostor);
    trial_flags_.declare(flags);
    flags.named("--format").needs(file);
    flags.named("--trials").needs(file);
    flags.add_switch("--distance", curve_flags_.points.distances, "A lower number is the better match");
    curve_flags_.declare(flags);
    flags.add("--group", trial_flags_.group, "Column of groups, to give each one's error rates")
        .form("COL")
        .needs(file);
    const Flag guard = flags.add_switch("--guard", guard_,
                                        "Add thresholds that hold each FPR, if the impostor scores are independent");
    guard.excludes(histogram);
    flags.add("--confidence", guard_options_.confidence, "Of --guard [0.95]").form("C").needs(guard);
    cost_flags_.declare(flags);
    declare_decimal(flags, decimal_);
  }

  [[nodiscard]] bool has_report() const override { return true; }

  void run(const Context& context, Findings& findings) override {
    if (path_.empty() && genuine_path_.empty()) refuse("pass --genuine FILE --impostor FILE, or FILE --format NAME");
    curve_flags_.check();
    cost_flags_.check();

    const bool distances = curve_flags_.points.distances;
    const std::string source = path_.empty() ? genuine_path_ + " and " + impostor_path_ : path_;
    findings.title = (distances ? "Distances of " : "Scores of ") + source;
    read(findings);
    const RocCurve curve = naming_file(source, [&] {
      if (!histogram_) return curve_of_scores(genuine_, impostor_);
      return roc_curve(genuine_, impostor_, std::vector<std::int64_t>(genuine_.size(), 1), impostor_counts_);
    });
    curve_flags_.add(findings, curve);
    if (guard_) add_guards(findings, curve, impostor_, guard_options_);
    if (!trial_flags_.group.empty()) add_groups(findings, curve, trials_);
    cost_flags_.add(findings, curve);
    if (curve.auc() < 0.5)
      findings.warnings.emplace_back(
          distances ? "the AUC is below 0.5; if a higher number is the better match, leave out --distance"
                    : "the AUC is below 0.5; if a lower number is the better match, pass --distance");
    if (context.wants_plots) plot_curve(findings, curve);
  }

 private:
  void read(Findings& findings) {
    const bool distances = curve_flags_.points.distances;
    if (!path_.empty()) {
      trials_ = trial_flags_.read(path_, decimal_, distances, findings);
      genuine_ = trials_.genuine_scores();
      impostor_ = trials_.impostor_scores();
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
    if (!distances) return;
    for (std::vector<double>* const scores : {&genuine_, &impostor_})
      for (double& score : *scores) score = 0 - score;
  }

  std::string path_, genuine_path_, impostor_path_;
  bool histogram_ = false, guard_ = false;
  NeymanPearsonOptions guard_options_;
  CostFlags cost_flags_;
  char decimal_ = 0;
  TrialFlags trial_flags_;
  CurveFlags curve_flags_;
  Trials trials_;
  std::vector<double> genuine_, impostor_;
  std::vector<std::int64_t> impostor_counts_;
};

const Registration<ScoresCommand> scores_registration("scores", "ROC of scores that a matcher has already computed");

}  // namespace
}  // namespace pairrank::cli
