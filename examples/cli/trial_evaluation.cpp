#include <algorithm>
#include <optional>
#include <utility>

#include <pairrank/io/findings/evaluation.hpp>
#include <pairrank/io/findings/groups.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/roc/evaluate_trials.hpp>

#include "trial_evaluation.hpp"

namespace pairrank::cli {

void TrialEvaluation::declare(Flags& flags, Flag file) {
  const std::string heading = "Intervals and comparisons, which need the trials' identities";
  const auto set_labels = [this](const std::string& path) { sample_options_.labels = path; };
  const Flag labels =
      flags.add_parsed("--labels", set_labels, "Each key's identity, unless the file or the start of the key gives it");
  labels.reads().under(heading);
  flags.add("--identity", sample_options_.identity, "Its column of identities")
      .form("COL")
      .needs(labels)
      .under(heading);
  flags.add("--reference-group", options_.reference_group, "What the groups' ratios divide by [the largest]")
      .form("NAME")
      .needs(flags.named("--group"))
      .under(heading);
  flags.add_switch("--intervals", intervals_, "Add confidence intervals").under(heading);
  flags.add("--worst", options_.worst_pairs, "List so many of the highest impostor and lowest genuine trials")
      .form("N")
      .sets("worst_pairs")
      .under(heading);
  flags.add("--versus", versus_path_, "Compare with these scores of the same trials").reads().under(heading);
  flags.add("--versus-column", versus_column_, "Compare with this column, of FILE or of --versus")
      .form("COL")
      .under(heading);
  declared_ = flags.under(heading);
  for (const Flag requirement : requirements_.declare(flags)) declared_.push_back(requirement);
  for (const Flag flag : declared_) flag.needs(file);
}

void TrialEvaluation::check(const std::vector<double>& fprs) const {
  if (requirements_.limits.max_tpr_loss && !compares())
    refuse("--max-tpr-loss needs a second system; pass --versus or --versus-column");
  requirements_.check(fprs);
}

bool TrialEvaluation::given() const { return std::ranges::any_of(declared_, &Flag::given); }

Trials TrialEvaluation::read(const std::string& path, const TrialFlags& flags, bool distances, Findings& findings) {
  std::vector<SystemFile> files{{path, flags.score_column}};
  if (compares()) {
    files.push_back({versus_path_.empty() ? path : versus_path_, versus_column_});
    versus_name_ = files[1].path.string() + (versus_column_.empty() ? "" : ", column " + versus_column_);
  }
  TrialFileOptions options = flags.options();
  if (!sample_options_.labels.empty()) sample_options_.group = std::exchange(options.group, "");
  SystemScores systems = read_system_scores(files, flags.parsed_format(), options);
  if (distances) systems.scores = 0 - systems.scores.array();
  Trials trials = drop_failed_trials(systems);
  samples_ = find_trial_samples(systems, sample_options_);
  if (!trials.groups.empty() && !has_groups()) {
    const std::string cause = "--group " + flags.group + " puts the trials of one key in several groups";
    if (requirements_.limits.max_fpr_ratio || !options_.reference_group.empty())
      refuse(cause, ", so their ratios have no intervals; pass a table of each key's identity and group as --labels");
    findings.warnings.push_back(cause + ", so their rates have no intervals; give each key's group in --labels");
  }
  trials.inputs.insert(trials.inputs.end(), samples_.inputs.begin(), samples_.inputs.end());
  findings.inputs.push_back("The identities come from " + samples_.source + ".");
  findings.json["identities_from"] = samples_.source;
  scores_ = std::move(systems.scores);
  return trials;
}

Evaluation TrialEvaluation::evaluate_system(Index system, EvaluateOptions options) const {
  const Eigen::VectorXd scores = scores_.col(system);
  if (system == 0 && has_groups())
    return evaluate_trials(scores, samples_.pairs, samples_.identities, samples_.groups, options);
  options.reference_group.clear();
  return evaluate_trials(scores, samples_.pairs, samples_.identities, options);
}

bool TrialEvaluation::add(Findings& findings, const Context& context, bool guard, double confidence,
                          const std::vector<DetectionCostOptions>& costs) const {
  EvaluateOptions options = options_;
  options.fprs = findings.points.rates;
  for (const double threshold : findings.points.thresholds)
    options.thresholds.push_back(findings.points.distances ? 0 - threshold : threshold);
  options.guard = guard;
  options.confidence = confidence;
  if (intervals_) options.costs = costs;
  options.band = intervals_ && context.wants_plots;
  options.threads = context.threads;
  const Evaluation own = evaluate_system(0, options);
  std::optional<Evaluation> rival;
  if (compares()) rival = evaluate_system(1, options);

  if (intervals_) add_intervals(findings, own, options.costs);
  if (guard) add_guards(findings, own);
  if (has_groups()) add_groups(findings, own);
  if (rival) add_comparison(findings, own, *rival, versus_name_);
  if (options.worst_pairs > 0) add_worst_pairs(findings, own, {samples_.identities, samples_.keys});
  if (findings.points.distances && (has_groups() || rival || options.worst_pairs > 0))
    findings.closing.emplace_back("For groups, worst pairs and the other system, a score is minus the distance.");
  const bool shows_intervals = intervals_ || guard || has_groups() || rival || requirements_.given();
  if (shows_intervals)
    for (const EvaluationWarning& warning : own.warnings) findings.warnings.push_back(warning.message);
  return requirements_.add(findings, own, rival ? &*rival : nullptr);
}

}  // namespace pairrank::cli
