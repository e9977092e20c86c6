// pairrank verify: the ROC over all pairs of embeddings, over probes by a gallery, or over a list of pairs.

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/findings/curve_plots.hpp>
#include <pairrank/roc/cap_rows.hpp>

#include "checkpoint_flag.hpp"
#include "cost_flags.hpp"
#include "curve_flags.hpp"
#include "engine.hpp"
#include "evaluation_flags.hpp"
#include "listed_pairs.hpp"
#include "pair_choice_flags.hpp"
#include "samples.hpp"

namespace pairrank::cli {
namespace {

bool has_both_labels(const PairList& list) {
  const auto genuine = std::count(list.genuine.begin(), list.genuine.end(), true);
  return genuine > 0 && genuine < std::ssize(list.genuine);
}

class VerifyCommand : public Command {
 public:
  void declare(Flags& flags) override {
    sample_flags_.declare(flags, "EMBEDDINGS", "Compare each row with these, and not with the other rows");
    curve_flags_.declare(flags);
    const Flag pairs = listed_flags_.declare(flags);
    sample_flags_.pooling.declare_enrolment(flags, pairs);
    choice_flags_.declare(flags, pairs);
    checkpoint_.declare(flags);
    evaluation_flags_.declare(flags, sample_flags_.input.options.group);
    cost_flags_.declare(flags);
    for (const char* const name : {"--fpr", "--threshold", "--curve", "--costs"})
      of_the_curve_.push_back(flags.named(name));
    for (const char* const name : {"--gallery", "--session", "--checkpoint", "--max-rows-per-identity"})
      pairs.excludes(flags.named(name));
    for (const char* const name : {"--versus", "--max-rows-per-identity"})
      flags.named("--gallery").excludes(flags.named(name));
  }

  [[nodiscard]] bool has_report() const override { return true; }
  [[nodiscard]] bool runs_on_all_ranks() const override { return !is_listed(); }
  [[nodiscard]] bool passed() const override { return passed_; }

  void run(const Context& context, Findings& findings) override {
    curve_flags_.check();
    choice_flags_.check(points().rates);
    evaluation_flags_.check(points().rates);
    cost_flags_.prepare(points());
    if (evaluation_flags_.intervals) {
      evaluation_flags_.options.costs = cost_flags_.wanted();
      evaluation_flags_.options.identity_weighting = IdentityWeighting::where_few_dominate;
    }
    points().confidence = evaluation_flags_.options.confidence;
    context.ranks.together([&] { read(findings); });
    if (is_listed()) {
      measure_listed_pairs(context, findings);
    } else {
      measure_all_pairs(choice_flags_.with_long_run_notice(context), findings);
    }
    check_resolution(*samples_, findings);
    if (rival_) check_resolution(*rival_, findings);
  }

 private:
  [[nodiscard]] bool is_listed() const { return !listed_flags_.path.empty(); }
  [[nodiscard]] ReportedPoints& points() { return curve_flags_.points; }

  void read(Findings& findings) {
    EmbeddingFileOptions& reading = sample_flags_.input.options;
    reading.labelled = !is_listed() || evaluation_flags_.given();
    sample_flags_.has_rival_file = !evaluation_flags_.versus_paths.empty();
    samples_ = sample_flags_.read(findings);
    findings.json["dimension"] = samples_->rows.columns();
    findings.json["similarity"] = samples_->matcher_name;
    if (evaluation_flags_.compares()) {
      rival_ = sample_flags_.read_rival(*samples_, evaluation_flags_.versus_paths, evaluation_flags_.versus, findings);
      rival_checkpoint_ = checkpoint_.beside(".versus");
      rival_checkpoint_.resume(rival_->files);
    }
    checkpoint_.resume(samples_->files);
  }

  void measure_all_pairs(const Context& context, Findings& findings) {
    choose_rows();
    const bool needs_targets = evaluation_flags_.given() || choice_flags_.samples_pairs();
    if (needs_targets && points().rates.empty()) points().rates = choice_flags_.default_fprs(*samples_, used_rows_);
    if (!evaluation_flags_.given()) return add_all_pairs(count_all_pairs(context), context, findings);

    const auto evaluate = [&](const Samples& samples, const CheckpointFlag& checkpoint) {
      EvaluateOptions options = evaluation_options(samples, context);
      checkpoint.prepare(options, context);
      return evaluate_pairs(samples, options);
    };
    Evaluations evaluations{evaluate(*samples_, checkpoint_)};
    if (rival_) evaluations.rival = evaluate(*rival_, rival_checkpoint_);
    if (!context.ranks.is_first()) return;
    add_all_pairs(evaluations.own.curve, context, findings);
    add_evaluations(evaluations, context, findings);
  }

  void choose_rows() {
    const Index cap = evaluation_flags_.options.max_rows_per_identity;
    used_rows_.resize(samples_->rows.rows());
    std::iota(used_rows_.begin(), used_rows_.end(), 0);
    if (cap > 0) used_rows_ = cap_rows_per_identity(samples_->identities, cap, choice_flags_.seed);
  }

  [[nodiscard]] RocCurve count_all_pairs(const Context& context) {
    PairRocOptions options{.thresholds = points().thresholds};
    choice_flags_.prepare(options);
    checkpoint_.prepare(options, context);
    if (choice_flags_.samples_pairs()) options.lowest_fpr = std::ranges::min(points().rates);
    return count_pairs(*samples_, options);
  }

  [[nodiscard]] EvaluateOptions evaluation_options(const Samples& samples, const Context& context) {
    EvaluateOptions options = evaluation_flags_.options;
    choice_flags_.prepare(options);
    options.fprs = points().rates;
    options.thresholds = points().thresholds;
    options.band = evaluation_flags_.intervals && context.wants_plots;
    options.threads = context.threads;
    if (samples.rows.groups.empty()) options.reference_group.clear();
    const bool is_rival = &samples != &*samples_;
    if (is_rival) options.identity_weighting = IdentityWeighting::never;  // it would cost a pass, and not be shown
    return options;
  }

  void add_all_pairs(const RocCurve& curve, const Context& context, Findings& findings) const {
    if (!context.ranks.is_first()) return;
    const Samples& samples = *samples_;
    const std::string gallery = samples.gallery ? " with " + sample_flags_.gallery_paths[0] : "";
    findings.title = (curve.sampling() ? "Sampled pairs of " : "All pairs of ") + sample_flags_.input.path + gallery +
                     ", " + samples.matcher_name;
    const std::string& session = sample_flags_.input.options.session;
    if (!session.empty()) findings.opening.push_back("Pairs with one identity and one " + session + " are left out.");
    curve_flags_.add(context, findings, curve,
                     ComparedRows{.rows = std::ssize(used_rows_),
                                  .unused_rows = samples.rows.rows() - std::ssize(used_rows_),
                                  .dimension = samples.rows.columns(),
                                  .identities = samples.identity_count,
                                  .gallery_rows = samples.gallery ? samples.gallery->rows() : 0});
    checkpoint_.add(findings);
    cost_flags_.add(findings, curve);
    if (context.wants_plots) plot_curve(findings, curve, distributions(context));
  }

  /// They come from random pairs of the rows, so there are none where other pairs than those were counted.
  [[nodiscard]] Plot distributions(const Context& context) const {
    if (samples_->gallery || !samples_->rows.sessions.empty()) return {};
    const auto score = [&](const std::vector<RowPair>& pairs) {
      return score_pairs(*samples_, pairs, context.threads);
    };
    return sampled_distribution_plot(samples_->identities, used_rows_, score, choice_flags_.seed);
  }

  void add_evaluations(Evaluations& evaluations, const Context& context, Findings& findings) {
    if (rival_) evaluations.rival_name = rival_->matcher_name;
    passed_ = evaluation_flags_.add(findings, *samples_, evaluations, context);
  }

  void measure_listed_pairs(const Context& context, Findings& findings) {
    PairList list = listed_flags_.read(*samples_, findings);
    // Some lists hold only one kind of pair, or put one label on all in place of the secret ones.
    const bool is_only_scored = listed_flags_.writes_scores() && !has_both_labels(list);
    if (is_only_scored) refuse_any_rates();
    if (evaluation_flags_.given()) listed_flags_.check_identities(list, *samples_);
    const Eigen::VectorXd scores = score_pairs(*samples_, list.pairs, context.threads);
    findings.title = "The pairs " + listed_flags_.path + " of " + samples_->files + ", " + samples_->matcher_name;
    findings.json["rows"] = samples_->rows.rows();
    listed_flags_.write_any_scores(findings, list, scores);
    if (is_only_scored) {
      findings.opening.emplace_back("It does not label pairs of both kinds, so it has no rates.");
      return;
    }

    if (!evaluation_flags_.given()) list.pairs = std::vector<RowPair>();  // makes room for sorting the scores
    const RocCurve curve = listed_flags_.curve(list, scores);
    if (points().rates.empty()) points().rates = usual_rates(double(curve.impostor_pairs()));
    curve_flags_.add(context, findings, curve);
    listed_flags_.add_any_folds(findings, list, scores);
    cost_flags_.add(findings, curve);
    if (context.wants_plots) plot_curve(findings, curve);
    if (evaluation_flags_.given()) evaluate_listed_pairs(list, scores, context, findings);
  }

  void refuse_any_rates() const {
    if (evaluation_flags_.given() || std::ranges::any_of(of_the_curve_, &Flag::given))
      refuse(listed_flags_.path, ": it does not label both genuine and impostor pairs, so it has no rates; ",
             "label them, or ask only for --scores-out");
  }

  void evaluate_listed_pairs(const PairList& list, const Eigen::VectorXd& scores, const Context& context,
                             Findings& findings) {
    Evaluations evaluations{evaluate_listed(*samples_, list.pairs, scores, evaluation_options(*samples_, context))};
    if (rival_) {
      const Eigen::VectorXd rival_scores = score_pairs(*rival_, list.pairs, context.threads);
      evaluations.rival = evaluate_listed(*rival_, list.pairs, rival_scores, evaluation_options(*rival_, context));
    }
    add_evaluations(evaluations, context, findings);
  }

  SampleFlags sample_flags_;
  CurveFlags curve_flags_;
  ListedPairFlags listed_flags_;
  PairChoiceFlags choice_flags_;
  EvaluationFlags evaluation_flags_;
  CostFlags cost_flags_;
  CheckpointFlag checkpoint_, rival_checkpoint_;
  std::vector<Flag> of_the_curve_;  ///< The flags that a list without labels cannot serve.

  std::optional<Samples> samples_, rival_;
  std::vector<Index> used_rows_;  ///< All of them, unless identities are capped.
  bool passed_ = true;
};

const Registration<VerifyCommand> verify_registration("verify", "Exact ROC over all pairs of embeddings");

}  // namespace
}  // namespace pairrank::cli
