// pairrank calibrate: fits or applies a likelihood ratio, of one system's scores or of several.

#include <variant>

#include "app/calibrate.hpp"
#include "command.hpp"
#include "curve_flags.hpp"
#include "input_flags.hpp"

namespace pairrank::cli {
namespace {

void declare_systems(Flags& flags, app::SystemFiles& systems) {
  declare_embeddings(flags, systems.files, systems.reading, "FILE");
  const Flag file = flags.named("FILE").optional("Scores with --format, a plain list to --apply to, or embeddings");
  flags.named("SHARDS").optional("The scores of further systems, or further shards of the embeddings");
  flags.add_repeated("--with", systems.with, "The scores of one more system, to fuse; a plain list goes by order")
      .reads()
      .needs(file);
  const Flag genuine = flags.add_repeated("--genuine", systems.genuine, "Genuine scores; repeat it for each system");
  const Flag impostor = flags.add_repeated("--impostor", systems.impostor, "Impostor scores, likewise");
  genuine.reads().needs(impostor).excludes(file);
  impostor.reads().needs(genuine);
  declare_score_reading(flags, systems.scores);
  declare_matcher(flags, systems.matcher);
  declare_pairs(flags, systems.pairs, "Score these pairs of the embeddings, rather than all");
  for (const char* const name : {"--pairs", "--labels", "--identity", "--similarity", "--model"})
    flags.named(name).needs(file).excludes(flags.named("--format"));
  flags.named("--format").needs(file);
  declare_seed(flags, systems.seed);
}

class CalibrateCommand : public Command {
 public:
  void declare(Flags& flags) override {
    declare_systems(flags, std::get<app::SystemFiles>(request_.systems));
    const Flag apply = flags.add("--apply", request_.apply, "Apply this model, rather than fit one").reads("MODEL");
    flags.add("--fit-prior", request_.fit_prior, "The weight of the genuine trials in the fit [0.5]")
        .form("P")
        .excludes(apply);
    flags.add("--failed-score", request_.failed_score, "The score that marks a failed comparison, such as -9999")
        .form("S");
    flags.add("--out", request_.out, "Save the model").writes("MODEL").excludes(apply).under("Files");
    const Flag scores_out = flags.add("--scores-out", request_.scores_out, "Write each trial's LLR and probability");
    scores_out.writes("FILE.csv").under("Files");
    flags.add("--prior", request_.prior, "The share of genuine trials that those probabilities assume [0.5]")
        .form("P")
        .needs(scores_out)
        .under("Files");
    declare_curve(flags, request_.curve);
    costs_.declare_for_ratios(flags);
  }

  [[nodiscard]] bool has_report() const override { return true; }

  Outcome run(const app::Context& context) override {
    request_.curve.costs = costs_.settings();
    return Outcome(app::calibrate(request_, context));
  }

 private:
  app::CalibrateRequest request_;
  CostFlags costs_;
};

const Registration<CalibrateCommand> calibrate_registration("calibrate",
                                                            "Turn scores into likelihood ratios, or fuse systems");

}  // namespace
}  // namespace pairrank::cli
