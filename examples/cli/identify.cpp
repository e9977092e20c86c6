// pairrank identify: 1:N search, from embeddings or from a file of scores.

#include <string>

#include <pairrank/io/findings/identification.hpp>

#include "curve_flags.hpp"
#include "embeddings_flags.hpp"
#include "engine.hpp"
#include "matcher.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {
namespace {

class IdentifyCommand : public Command {
 public:
  void declare(Flags& flags) override {
    constexpr int kDeepestRank = 1'000'000;  // the CMC is kept for every rank up to it
    probes_.declare(flags, "PROBES");
    const Flag gallery = flags.add("--gallery", gallery_.path, "The enrolled embeddings").reads();
    flags.add("--gallery-labels", gallery_labels_, "Their identities, if not a column of the gallery")
        .reads()
        .needs(gallery);
    matcher_flags_.declare(flags);
    flags.add_list("--ranks", asked_.ranks, "Ranks at which to give the CMC [1,5,10,20]")
        .form("R,S")
        .within(1, kDeepestRank);
    flags.add_list("--fpir", asked_.points.rates, "False positive identification rates at which to give the FNIR")
        .form("A,B");
    flags.add_list("--threshold", asked_.points.thresholds, "Thresholds at which to give both").form("T,U");
    flags.add("--candidates", asked_.candidates, "How many rows a search returns, for the FNIR and --out [1]")
        .form("N")
        .within(1, kDeepestRank);
    declare_score_file(flags);
    flags.add("--out", out_, "Write each probe's candidates").writes("FILE.csv").needs(gallery).under("Files");
  }

  [[nodiscard]] bool has_report() const override { return true; }

  void run(const Context& context, Findings& findings) override {
    if (gallery_.path.empty() && trial_flags_.format.empty())
      refuse("pass PROBES --gallery EMBEDDINGS, or a file of scores with --format NAME");
    check_rates("--fpir", asked_.points.rates);
    check_thresholds(asked_.points);
    asked_.plots = context.wants_plots;
    const Identification found = gallery_.path.empty() ? search_scores(findings) : search(context, findings);
    add_identification(findings, found, asked_);
  }

 private:
  void declare_score_file(Flags& flags) {
    const std::string heading = "Scores in place of PROBES";
    trial_flags_.declare(flags, heading);
    flags.add_switch("--distance", asked_.points.distances, "A lower number is the better match").under(heading);
    const Flag format = flags.named("--format");
    for (const char* const name : {"--trials", "--skip-failed", "--distance"}) flags.named(name).needs(format);
    for (const char* const name : {"--gallery", "--labels", "--similarity", "--model"})
      format.excludes(flags.named(name));
  }

  [[nodiscard]] Identification search_scores(Findings& findings) const {
    const Trials trials = trial_flags_.read(probes_.path, probes_.options.decimal, asked_.points.distances, findings);
    if (trials.probes.empty()) refuse(probes_.path, ": it names no probes; pass a format that does, such as bob4");
    findings.title = "Searches in " + probes_.path;
    return identify(trials.scores, trials.genuine, trials.probes);
  }

  [[nodiscard]] Identification search(const Context& context, Findings& findings) {
    gallery_.options = probes_.options;
    gallery_.options.labels = gallery_labels_;
    const Embeddings probes = probes_.read(findings);
    const Embeddings gallery = gallery_.read(findings);
    if (probes.columns() != gallery.columns())
      refuse(probes_.path, " has ", probes.columns(), " features but ", gallery_.path, " has ", gallery.columns(),
             "; pass embeddings from one model");
    const Matcher matcher = matcher_flags_.load(probes_.path, probes.vectors);
    findings.title = "Searches of " + probes_.path + " in " + gallery_.path + ", " + matcher_flags_.name();
    findings.json["gallery_rows"] = gallery.rows();
    findings.json["similarity"] = matcher_flags_.name();
    const IdentifyOptions options{
        .candidates = out_.empty() ? 1 : asked_.candidates, .threads = context.threads, .progress = context.progress};
    Identification found = naming_file(probes_.path + " and " + gallery_.path, [&] {
      return search_gallery(probes.vectors, probes.identities, gallery.vectors, gallery.identities, matcher, options);
    });
    if (!out_.empty()) write_candidates_csv(out_, found, probes.identities, gallery.identities);
    return found;
  }

  EmbeddingsFlags probes_, gallery_;
  std::string gallery_labels_, out_;
  MatcherFlags matcher_flags_;
  TrialFlags trial_flags_;
  ReportedSearches asked_;
};

const Registration<IdentifyCommand> identify_registration("identify", "1:N search: CMC, and FNIR at an FPIR");

}  // namespace
}  // namespace pairrank::cli
