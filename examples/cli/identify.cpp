// pairrank identify: 1:N search and retrieval, from embeddings or from a file of scores.

#include <optional>
#include <span>
#include <string>

#include <pairrank/io/findings/identification.hpp>
#include <pairrank/io/findings/search_groups.hpp>
#include <pairrank/io/findings/search_intervals.hpp>

#include "checkpoint_flag.hpp"
#include "curve_flags.hpp"
#include "engine.hpp"
#include "samples.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {
namespace {

class IdentifyCommand : public Command {
 public:
  void declare(Flags& flags) override {
    constexpr int kDeepestRank = 1'000'000;  // the CMC is kept for every rank up to it
    sample_flags_.declare(flags, "PROBES", "The enrolled embeddings");
    sample_flags_.gallery_has_groups = false;
    flags.add_repeated("--distractors", sample_flags_.distractor_paths, "More gallery rows, of no probe's identity")
        .reads()
        .needs(flags.named("--gallery"));
    flags.add_switch("--retrieval", options_.retrieval,
                     "Add mAP, mINP, MAP@R and R-precision; without --gallery, search each row among the rest");
    flags.add_switch("--rank-by-identity", options_.rank_by_identity, "The CMC counts people, and not their rows");
    flags.add("--group", sample_flags_.input.options.group, "Column of the probes' groups, to give each one's rates")
        .form("COL");
    flags.add_list("--ranks", asked_.ranks, "Ranks at which to give the CMC [1,5,10,20]")
        .form("R,S")
        .within(1, kDeepestRank);
    flags.add_list("--fpir", asked_.points.rates, "False positive identification rates at which to give the FNIR")
        .form("A,B");
    flags.add_list("--threshold", asked_.points.thresholds, "Thresholds at which to give both").form("T,U");
    flags.add("--candidates", asked_.candidates, "How many rows a search returns, for the FNIR and --out [1]")
        .form("N")
        .within(1, kDeepestRank);
    const Flag intervals = flags.add_switch("--intervals", intervals_, "Add confidence intervals");
    flags.add("--confidence", asked_.points.confidence, "Of the intervals [0.95]").form("C").needs(intervals);
    flags.add("--out", out_, "Write each probe's candidates; the probes then need no labels")
        .writes("FILE.csv")
        .under("Files");
    checkpoint_.declare(flags);
    declare_score_file(flags);
  }

  [[nodiscard]] bool has_report() const override { return true; }
  [[nodiscard]] bool runs_on_all_ranks() const override { return trial_flags_.format.empty(); }

  void run(const Context& context, Findings& findings) override {
    check_rates("--fpir", asked_.points.rates);
    check_thresholds(asked_.points);
    check_level("--confidence", asked_.points.confidence);
    asked_.plots = context.wants_plots;
    if (!trial_flags_.format.empty()) return search_score_file(findings);
    const bool has_gallery = !sample_flags_.gallery_paths.empty();
    if (!has_gallery && !options_.retrieval)
      refuse("pass PROBES --gallery EMBEDDINGS, or --retrieval, or a file of scores with --format NAME");
    sample_flags_.input.options.labelled = out_.empty() || options_.retrieval || intervals_;
    search_embeddings(context, findings);
  }

 private:
  void declare_score_file(Flags& flags) {
    const std::string heading = "Scores in place of PROBES";
    trial_flags_.declare(flags, heading);
    flags.add_switch("--distance", asked_.points.distances, "A lower number is the better match").under(heading);
    const Flag format = flags.named("--format");
    for (const char* const name : {"--trials", "--skip-failed", "--score-column", "--subset", "--distance"})
      flags.named(name).needs(format);
    for (const char* const name :
         {"SHARDS", "--gallery", "--labels", "--similarity", "--model", "--session", "--group", "--rank-by-identity",
          "--intervals", "--out", "--checkpoint", "--template", "--medium", "--weight", "--unit-length"})
      format.excludes(flags.named(name));
  }

  void search_score_file(Findings& findings) const {
    const EmbeddingsFlags& file = sample_flags_.input;
    TrialFlags reading = trial_flags_;
    reading.decimal = file.options.decimal;
    reading.header = file.options.header;
    const Trials trials = reading.read(file.path, asked_.points.distances, findings);
    if (trials.probes.empty()) refuse(file.path, ": it names no probes; pass a format that does, such as bob4");
    findings.title = "Searches in " + file.path;
    add_identification(findings, search_scores(trials.scores, trials.genuine, trials.probes, options_), asked_);
  }

  void search_embeddings(const Context& context, Findings& findings) {
    std::optional<Samples> samples;
    context.ranks.together([&] {
      samples = sample_flags_.read(findings);
      checkpoint_.resume(samples->files);
    });
    const bool labelled = !samples->identities.empty();
    if (!labelled) samples->identities.assign(samples->rows.rows(), int(samples->identity_count));  // nobody's mates
    options_.candidates = out_.empty() ? 1 : asked_.candidates;
    checkpoint_.prepare(options_, context);
    const Identification found = search_gallery(*samples, options_);
    if (!context.ranks.is_first()) return;

    const Embeddings& gallery = samples->gallery ? *samples->gallery : samples->rows;
    announce(*samples, findings);
    findings.json["gallery_rows"] = gallery.rows();
    if (labelled) {
      add_identification(findings, found, asked_);
      if (intervals_) add_intervals(findings, found, samples->identities, asked_);
    } else {
      add_plain_searches(findings, found);
    }
    if (!samples->rows.groups.empty() && labelled) add_groups(findings, found, samples->rows.groups, asked_);
    checkpoint_.add(findings);
    check_resolution(*samples, findings);
    check_embeddings_unchanged();
    if (!out_.empty()) write_candidates(found, samples->rows, gallery);
  }

  /// Keys are added where a row's number and identity would not say what it is.
  void write_candidates(const Identification& found, const Embeddings& probes, const Embeddings& gallery) const {
    const bool needs_keys = probes.identities.empty() || sample_flags_.pooling.pools(PoolingFlags::Side::gallery);
    const auto keys_of = [&](const Embeddings& data) {
      return needs_keys && data.keys != data.identities ? std::span(data.keys) : std::span<const std::string>();
    };
    write_candidates_csv(out_, found, probes.identities, gallery.identities, keys_of(probes), keys_of(gallery));
  }

  void announce(const Samples& samples, Findings& findings) const {
    const std::string place = samples.gallery ? " in " + sample_flags_.gallery_paths[0] : " among its other rows";
    findings.title = "Searches of " + sample_flags_.input.path + place + ", " + samples.matcher_name;
    findings.json["similarity"] = samples.matcher_name;
    const std::string& session = sample_flags_.input.options.session;
    if (!session.empty()) findings.opening.push_back("Mates with the probe's own " + session + " are left out.");
    if (options_.rank_by_identity) findings.opening.emplace_back("The ranks of the CMC count people.");
  }

  SampleFlags sample_flags_;
  TrialFlags trial_flags_;
  CheckpointFlag checkpoint_;
  IdentifyOptions options_;
  ReportedSearches asked_;
  std::string out_;
  bool intervals_ = false;
};

const Registration<IdentifyCommand> identify_registration("identify", "1:N search: CMC, FNIR at an FPIR, and mAP");

}  // namespace
}  // namespace pairrank::cli
