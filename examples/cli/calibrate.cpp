// pairrank calibrate: fits or applies a likelihood ratio, of one system's scores or of several.

#include <string>
#include <utility>
#include <vector>

#include <pairrank/backends/fit_llr.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/llr.hpp>
#include <pairrank/io/findings/trials.hpp>
#include <pairrank/io/models/llr_file.hpp>

#include "calibration_input.hpp"
#include "cost_flags.hpp"
#include "curve_flags.hpp"

namespace pairrank::cli {
namespace {

class CalibrateCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    const Flag apply = flags.add("--apply", model_path_, "Apply this model, rather than fit one").reads("MODEL");
    flags.add("--fit-prior", options_.fit_prior, "The weight of the genuine trials in the fit [0.5]")
        .form("P")
        .excludes(apply);
    flags.add("--out", out_path_, "Save the model").writes("MODEL").excludes(apply).under("Files");
    const Flag scores_out =
        flags.add("--scores-out", scores_path_, "Write each trial's LLR and probability").writes("FILE.csv");
    scores_out.under("Files");
    flags.add("--prior", prior_, "The share of genuine trials that those probabilities assume [0.5]")
        .form("P")
        .needs(scores_out)
        .under("Files");
    curve_flags_.declare(flags);
    cost_flags_.declare_for_ratios(flags);
  }

  [[nodiscard]] bool has_report() const override { return true; }

  void run(const Context& context, Findings& findings) override {
    check_level("--prior", prior_);
    check_level("--fit-prior", options_.fit_prior);
    curve_flags_.check();
    cost_flags_.prepare(curve_flags_.points);
    const bool fits = model_path_.empty();
    LlrModel model = fits ? LlrModel{} : load_llr(model_path_);

    const NamedSystems systems = input_.read(fits, context, findings);
    const bool labelled = !systems.trials.genuine.empty();
    if (fits && !labelled) refuse(systems.names[0], ": its scores have no labels; name the file of --trials too");
    if (!labelled && scores_path_.empty()) refuse("these scores have no labels to be judged by; pass --scores-out");
    if (!fits && model.systems.size() != systems.names.size())
      refuse(model_path_, " takes the scores of ", model.systems.size(), " systems but was given ",
             systems.names.size(), "; pass the same systems in the same order, starting with ", model.systems[0].name);
    SystemScores sound = systems.trials;
    Trials trials = drop_failed_trials(sound);
    add_inputs(findings, trials.inputs);
    if (labelled) add_left_out(findings, trials);

    if (fits) model = fitted(sound, systems.names, findings);
    findings.title = "Likelihood ratios of " + systems.names[0] + (systems.names.size() > 1 ? ", fused" : "");
    findings.json["trials"] = systems.trials.scores.rows();
    add_llr_model(findings, model, sound.scores, systems.names);
    if (labelled) {
      const Eigen::VectorXd llrs = model.llrs(sound.scores);
      trials.scores.assign(llrs.begin(), llrs.end());
      measure(ScoreSet(std::move(trials)), systems.names[0], context, findings);
    }
    write(systems.trials, model, findings);
  }

 private:
  [[nodiscard]] LlrModel fitted(const SystemScores& trials, const std::vector<std::string>& names,
                                Findings& findings) const {
    LlrFit fit = naming_file(names[0], [&] { return fit_llr(trials.scores, trials.genuine, options_); });
    for (std::size_t k = 0; k < names.size(); ++k) fit.model.systems[k].name = names[k];
    add_llr_fit(findings, fit, options_);
    findings.opening.emplace_back("The figures are of the trials that the model was fitted on; --apply it to others.");
    return std::move(fit.model);
  }

  void measure(const ScoreSet& ratios, const std::string& source, const Context& context, Findings& findings) const {
    const RocCurve curve = naming_file(source, [&] { return ratios.curve(); });
    curve_flags_.add(context, findings, curve);
    cost_flags_.add(findings, curve);
    warn_of_misleading_ratios(findings, curve);
    if (context.wants_plots) plot_curve(findings, curve);
  }

  void write(const SystemScores& trials, const LlrModel& model, Findings& findings) const {
    if (!out_path_.empty()) {
      save_model(out_path_, model);
      findings.closing.push_back("Saved the model as " + out_path_ + ".");
    }
    if (scores_path_.empty()) return;
    write_llr_csv(scores_path_, trials, model, prior_);
    findings.json["prior"] = prior_;
    findings.closing.push_back("Wrote " + scores_path_ + ". Its probabilities assume that a share " + csv_cell(prior_) +
                               " of trials is genuine; see --prior.");
  }

  CalibrationInput input_;
  CurveFlags curve_flags_;
  CostFlags cost_flags_;
  LlrOptions options_;
  std::string model_path_, out_path_, scores_path_;
  double prior_ = 0.5;
};

const Registration<CalibrateCommand> calibrate_registration("calibrate",
                                                            "Turn scores into likelihood ratios, or fuse systems");

}  // namespace
}  // namespace pairrank::cli
