// pairrank scores: the ROC of scores that a matcher has already computed.

#include <optional>
#include <string>
#include <utility>

#include "app/scores.hpp"
#include "command.hpp"
#include "curve_flags.hpp"
#include "input_flags.hpp"

namespace pairrank::cli {
namespace {

/// One set of scores, in a file of trials or in a list for each class.
struct ScoreFiles {
  app::TrialFile trials;
  app::ScoreLists lists;

  [[nodiscard]] std::optional<app::ScoresSource> source() const {
    if (!trials.path.empty()) return trials;
    if (!lists.genuine.empty()) return lists;
    return std::nullopt;
  }
};

class ScoresCommand : public Command {
 public:
  void declare(Flags& flags) override {
    const Flag file = flags.add("FILE", files_.trials.path, "Scored trials, with --format").reads();
    app::ScoreLists& lists = files_.lists;
    const Flag genuine = flags.add("--genuine", lists.genuine, "Genuine scores, one a line, or .npy").reads();
    const Flag impostor = flags.add("--impostor", lists.impostor, "Impostor scores, likewise").reads();
    genuine.needs(impostor).excludes(file);
    impostor.needs(genuine);
    const Flag histogram =
        flags.add_switch("--histogram", lists.histogram, "Line k of the impostor file counts the score k, as in PyEER");
    histogram.needs(impostor);
    declare_score_reading(flags, request_.reading);
    for (const char* const name : {"--format", "--trials", "--subset"}) flags.named(name).needs(file);
    flags.add_switch("--distance", request_.distances, "A lower number is the better match");
    declare_curve(flags, request_.curve);
    flags
        .add("--group", request_.reading.group,
             "Column of groups, of --labels or else of the trials, to give their rates")
        .form("COL")
        .needs(file);
    const char* const guard_help =
        "Add thresholds that hold each FPR; without identities, only if the impostor scores are independent";
    flags.add_switch("--guard", request_.evaluation.guard, guard_help).excludes(histogram);
    flags.add("--confidence", request_.curve.confidence, "Of --guard and the intervals [0.95]").form("C");
    declare_evaluation(flags, file);
    declare_development(flags);
    costs_.declare(flags, request_.curve.llr_model);
    declare_decimal_and_header(flags, request_.reading);
  }

  [[nodiscard]] bool has_report() const override { return true; }

  Outcome run(const app::Context& context) override {
    development_files_.lists.histogram = files_.lists.histogram;
    request_.scores = files_.source();
    request_.development.scores = development_files_.source();
    request_.curve.costs = costs_.settings();
    app::Measurement result = app::scores(request_, context);
    const bool passed = result.passed();
    return Outcome(std::move(result), passed);
  }

 private:
  void declare_evaluation(Flags& flags, Flag file) {
    const std::string heading = "Intervals and comparisons, which need the trials' identities";
    app::TrialFile& trials = files_.trials;
    app::EvaluationRequest& asked = request_.evaluation;
    const Flag labels =
        flags.add("--labels", trials.labels, "Each key's identity, unless the file or the start of the key gives it");
    labels.reads().under(heading);
    flags.add("--identity", trials.identity, "Its column of identities").form("COL").needs(labels).under(heading);
    declare_reference_group(flags, asked.reference_group).under(heading);
    flags.add_switch("--intervals", asked.intervals, "Add confidence intervals").under(heading);
    flags.add("--worst", asked.worst_pairs, "List so many of the highest impostor and lowest genuine trials")
        .form("N")
        .sets("worst_pairs")
        .under(heading);
    flags.add("--versus", trials.versus, "Compare with these scores of the same trials").reads().under(heading);
    flags.add("--versus-column", trials.versus_column, "Compare with this column, of FILE or of --versus")
        .form("COL")
        .under(heading);
    for (const Flag flag : flags.under(heading)) flag.needs(file);
    for (const Flag flag : declare_requirements(flags, asked)) flag.needs(file);
  }

  void declare_development(Flags& flags) {
    const std::string heading = "A threshold chosen on other scores";
    auto& [trials, lists] = development_files_;
    app::DevelopmentRequest& asked = request_.development;
    const Flag file =
        flags.add("--dev", trials.path, "Development trials, in the same --format").reads().under(heading);
    const Flag genuine = flags.add("--dev-genuine", lists.genuine, "Or their genuine scores").reads().under(heading);
    const Flag impostor = flags.add("--dev-impostor", lists.impostor, "And their impostors'").reads().under(heading);
    genuine.needs(impostor).excludes(file);
    impostor.needs(genuine);
    file.needs(flags.named("--format"));
    flags.add("--dev-trials", asked.trials, "The labels of --dev, as --trials").reads().needs(file).under(heading);
    flags.add("--dev-subset", asked.subset, "As --subset [the same]").form("COL=VALUE").needs(file).under(heading);
    flags.add_list("--criterion", asked.criteria, "How to choose: eer, hter (the least), fpr [each --fpr, or else eer]")
        .form("A,B")
        .under(heading);
  }

  app::ScoresRequest request_;
  ScoreFiles files_, development_files_;
  CostFlags costs_;
};

const Registration<ScoresCommand> scores_registration("scores", "ROC of scores that a matcher has already computed");

}  // namespace
}  // namespace pairrank::cli
