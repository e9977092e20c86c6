// pairrank verify: the ROC over all pairs of embeddings, over probes by a gallery, or over a list of pairs.

#include <string>
#include <utility>

#include "app/verify.hpp"
#include "command.hpp"
#include "curve_flags.hpp"
#include "input_flags.hpp"

namespace pairrank::cli {
namespace {

class VerifyCommand : public Command {
 public:
  void declare(Flags& flags) override {
    declare_samples(flags, request_.samples, "EMBEDDINGS", "Compare each row with these, and not with the other rows");
    declare_curve(flags, request_.curve);
    const Flag pairs = declare_pairs(flags, request_.pairs, "Score only these pairs, and give any folds' accuracy");
    flags
        .add("--scores-out", request_.scores_out,
             "Write each pair's score in the list's own layout; it then needs no labels")
        .writes("FILE")
        .needs(pairs);
    declare_enrolment(flags, request_.samples.pooling, pairs);
    declare_pair_choice(flags, request_.choice, pairs);
    flags
        .add_list("--gallery-sizes", request_.gallery_sizes,
                  "At each point, the FPIR of a watch list of so many people")
        .form("N,N")
        .sets("sizes");
    declare_target(flags, request_.samples.reading);
    declare_checkpoint(flags, request_.checkpoint);
    declare_evaluation(flags);
    declare_requirements(flags, request_.evaluation);
    costs_.declare(flags, request_.curve.llr_model);
    pairs.excludes(flags.named("--checkpoint"));
  }

  [[nodiscard]] bool has_report() const override { return true; }
  [[nodiscard]] bool runs_on_all_ranks() const override { return request_.pairs.path.empty(); }

  Outcome run(const app::Context& context) override {
    request_.curve.costs = costs_.settings();
    app::Measurement result = app::verify(request_, context);
    const bool passed = result.passed();
    return Outcome(std::move(result), passed);
  }

 private:
  void declare_evaluation(Flags& flags) {
    const std::string heading = "Intervals, groups and comparisons";
    app::EvaluationRequest& asked = request_.evaluation;
    flags
        .add_switch("--intervals", asked.intervals,
                    "Add confidence intervals, and rates that count each identity equally")
        .under(heading);
    flags.add_switch("--guard", asked.guard, "Add thresholds that should hold each FPR on new identities")
        .under(heading);
    flags.add("--confidence", request_.curve.confidence, "Of the intervals and the guard [0.95]")
        .form("C")
        .under(heading);
    flags.add("--group", request_.samples.reading.group, "Column of groups, to give each one's error rates")
        .form("COL")
        .under(heading);
    declare_reference_group(flags, asked.reference_group).under(heading);
    flags
        .add("--worst", asked.worst_pairs,
             "List so many of the worst pairs, suspect rows, and identities that look alike")
        .form("N")
        .sets("worst_pairs")
        .under(heading);
    declare_more_rows(flags, "--versus", request_.rival.rows, "Compare with these embeddings of the same samples")
        .under(heading);
    declare_rival_matcher(flags, request_.rival.matcher, heading);
  }

  app::VerifyRequest request_;
  CostFlags costs_;
};

const Registration<VerifyCommand> verify_registration("verify", "Exact ROC over all pairs of embeddings");

}  // namespace
}  // namespace pairrank::cli
