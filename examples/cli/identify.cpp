// pairrank identify: 1:N search and retrieval, from embeddings or from a file of scores.

#include <string>

#include "app/identify.hpp"
#include "command.hpp"
#include "curve_flags.hpp"
#include "input_flags.hpp"

namespace pairrank::cli {
namespace {

class IdentifyCommand : public Command {
 public:
  void declare(Flags& flags) override {
    constexpr int kDeepestRank = 1'000'000;  // the CMC is kept for every rank up to it
    app::SearchQuestions& asked = request_.asked;
    declare_samples(flags, request_.samples, "PROBES", "The enrolled embeddings");
    declare_more_rows(flags, "--distractors", request_.samples.distractors, "More gallery rows, of no probe's identity")
        .needs(flags.named("--gallery"));
    flags.add_switch("--retrieval", request_.retrieval,
                     "Add mAP, mINP, MAP@R and R-precision; without --gallery, search each row among the rest");
    flags.add_switch("--rank-by-identity", request_.rank_by_identity,
                     "Ranks and candidates count people, and not their rows");
    flags.add("--group", request_.samples.reading.group, "Column of the probes' groups, to give each one's rates")
        .form("COL");
    flags.add_list("--ranks", asked.ranks, "Ranks at which to give the CMC [1,5,10,20]")
        .form("R,S")
        .within(1, kDeepestRank);
    flags.add_list("--fpir", asked.fpirs, "False positive identification rates at which to give the FNIR")
        .form("A,B")
        .sets("fpirs");
    flags.add_list("--threshold", asked.thresholds, "Thresholds at which to give both").form("T,U").sets("thresholds");
    flags.add("--candidates", asked.candidates, "How many rows a search returns, for the FNIR and --out [1]")
        .form("N")
        .within(1, kDeepestRank);
    const Flag intervals = flags.add_switch("--intervals", asked.intervals, "Add confidence intervals");
    flags.add("--confidence", asked.confidence, "Of the intervals [0.95]").form("C").needs(intervals);
    flags
        .add("--out", request_.out,
             "Write each probe's candidates, or with no gallery its nearest others; needs no labels")
        .writes("FILE.csv")
        .under("Files");
    declare_checkpoint(flags, request_.checkpoint);
    declare_score_file(flags);
  }

  [[nodiscard]] bool has_report() const override { return true; }
  [[nodiscard]] bool runs_on_all_ranks() const override { return request_.scores.format.empty(); }

  Outcome run(const app::Context& context) override { return Outcome(app::identify(request_, context)); }

 private:
  void declare_score_file(Flags& flags) {
    const std::string heading = "Scores in place of PROBES";
    declare_score_reading(flags, request_.scores, heading);
    flags.add_switch("--distance", request_.distances, "A lower number is the better match").under(heading);
    const Flag format = flags.named("--format");
    for (const char* const name :
         {"--trials", "--skip-failed", "--score-column", "--label-column", "--subset", "--distance"})
      flags.named(name).needs(format);
    for (const char* const name : {"SHARDS", "--gallery", "--gallery-labels", "--labels", "--similarity", "--model",
                                   "--session", "--group", "--rank-by-identity", "--intervals", "--out", "--checkpoint",
                                   "--template", "--medium", "--weight", "--unit-length"})
      format.excludes(flags.named(name));
  }

  app::IdentifyRequest request_;
};

const Registration<IdentifyCommand> identify_registration("identify", "1:N search: CMC, FNIR at an FPIR, and mAP");

}  // namespace
}  // namespace pairrank::cli
