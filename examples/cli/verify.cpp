// pairrank verify: the exact ROC over all pairs of embeddings, or over a list of pairs.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/io/checkpoint_file.hpp>
#include <pairrank/io/findings/curve_plots.hpp>
#include <pairrank/io/findings/trials.hpp>
#include <pairrank/io/pair_list.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/roc/cap_rows.hpp>

#include "curve_flags.hpp"
#include "embeddings_flags.hpp"
#include "engine.hpp"
#include "evaluation_flags.hpp"
#include "matcher.hpp"

namespace pairrank::cli {
namespace {

/// The second matcher of a comparison, with its rows.
struct Rival {
  std::string name;
  StoredMatrix rows;
  Matcher matcher;
};

class VerifyCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    input_.options.missing_groups = MissingLabels::as_empty;
    matcher_flags_.declare(flags);
    curve_flags_.declare(flags);
    const Flag max_fpr =
        flags.add("--max-fpr,--max-far", max_fpr_, "Count the curve only up to this FPR: faster, but no AUC").form("A");
    const Flag pairs =
        flags.add("--pairs", pairs_path_, "Score only these pairs, and give any folds' accuracy").reads();
    const Flag checkpoint =
        flags.add("--checkpoint", checkpoint_path_, "Save the counts here as they grow, and resume from them");
    checkpoint.writes("FILE").under("Files");
    pairs.excludes(max_fpr).excludes(checkpoint);
    evaluation_flags_.declare(flags, input_.options.group);
    evaluation_flags_.exclude(pairs);
    evaluation_flags_.exclude(checkpoint);
    cost_flags_.declare(flags);
    declare_seed(flags, seed_);
  }

  [[nodiscard]] bool has_report() const override { return true; }
  [[nodiscard]] bool runs_on_all_ranks() const override { return pairs_path_.empty() && !evaluation_flags_.given(); }

  void run(const Context& context, Findings& findings) override {
    check_flags();
    context.ranks.together([&] { read(findings); });
    if (!pairs_path_.empty()) return measure_listed_pairs(context, findings);
    if (evaluation_flags_.given()) return evaluate_all_pairs(context, findings);
    const RocCurve curve = count_all_pairs(context);
    if (context.ranks.is_first()) add_all_pairs(curve, context, findings);
  }

 private:
  void check_flags() const {
    curve_flags_.check();
    check_rates("--max-fpr", {&max_fpr_, 1});
    for (const double fpr : curve_flags_.points.rates)
      if (fpr > max_fpr_) refuse("--fpr ", fpr, " is beyond --max-fpr ", max_fpr_, "; raise --max-fpr");
    cost_flags_.check();
  }

  void read(Findings& findings) {
    if (std::filesystem::exists(checkpoint_path_)) resumed_ = load_checkpoint(checkpoint_path_);
    input_.options.labelled = pairs_path_.empty() || !input_.options.labels.empty();
    data_ = input_.read(findings);
    matcher_ = matcher_flags_.load(input_.path, data_.vectors);
    identities_ = encode_labels(data_.identities);
    used_rows_.resize(data_.rows());
    std::iota(used_rows_.begin(), used_rows_.end(), 0);
    findings.json["dimension"] = data_.columns();
    findings.json["similarity"] = matcher_flags_.name();
  }

  [[nodiscard]] RocCurve count_all_pairs(const Context& context) const {
    PairRocOptions options{.max_fpr = max_fpr_,
                           .thresholds = curve_flags_.points.thresholds,
                           .threads = context.threads,
                           .progress = context.progress,
                           .resume_from = resumed_ ? &*resumed_ : nullptr};
    if (!checkpoint_path_.empty())
      options.on_checkpoint = [&](const PairRocCheckpoint& counts) {
        if (context.ranks.is_first()) save_checkpoint(checkpoint_path_, counts);
      };
    const std::string source = resumed_ ? input_.path + " with " + checkpoint_path_ : input_.path;
    return naming_file(
        source, [&] { return count_pairs(data_.vectors, identities_.codes, *matcher_, context.ranks, options); });
  }

  void add_all_pairs(const RocCurve& curve, const Context& context, Findings& findings) const {
    findings.title = "All pairs of " + input_.path + ", " + matcher_flags_.name();
    const ComparedRows rows{.rows = std::ssize(used_rows_),
                            .unused_rows = data_.rows() - std::ssize(used_rows_),
                            .dimension = data_.columns(),
                            .identities = std::ssize(identities_.classes)};
    curve_flags_.add(findings, curve, rows);
    if (!checkpoint_path_.empty()) findings.json["resumed"] = resumed_.has_value();
    if (resumed_) findings.sections[0].notes.push_back("Resumed from " + checkpoint_path_ + ".");
    cost_flags_.add(findings, curve);
    if (!context.wants_plots) return;
    const auto score = [&](const std::vector<RowPair>& pairs) { return scores_of(pairs, context); };
    plot_curve(findings, curve, sampled_distribution_plot(identities_.codes, used_rows_, score, seed_));
  }

  void evaluate_all_pairs(const Context& context, Findings& findings) {
    EvaluateOptions options = settle_evaluation(context);
    std::optional<Rival> rival;
    if (evaluation_flags_.compares()) rival = load_rival(findings);
    const Evaluation evaluation = naming_file(input_.path, [&] {
      return evaluate_pairs(data_.vectors, identities_.codes, data_.groups, *matcher_, options);
    });
    std::optional<Evaluation> rival_evaluation;
    options.reference_group.clear();
    if (rival)
      rival_evaluation = naming_file(
          rival->name, [&] { return evaluate_pairs(rival->rows, identities_.codes, {}, rival->matcher, options); });
    add_all_pairs(evaluation.curve, context, findings);
    evaluation_flags_.add(findings, data_, evaluation, rival ? &*rival_evaluation : nullptr, rival ? rival->name : "");
  }

  /// Settles the rows in use and the target FPRs, which `evaluate` needs before it has a curve.
  [[nodiscard]] EvaluateOptions settle_evaluation(const Context& context) {
    EvaluateOptions options = evaluation_flags_.options;
    if (options.max_rows_per_identity > 0)
      used_rows_ = cap_rows_per_identity(identities_.codes, options.max_rows_per_identity, seed_);
    ReportedPoints& points = curve_flags_.points;
    if (points.rates.empty()) {
      const ImpostorPairSampler impostors(take_entries(identities_.codes, used_rows_));
      points.rates = usual_rates(double(impostors.size()), max_fpr_);
    }
    options.fprs = points.rates;
    options.thresholds = points.thresholds;
    options.max_fpr = max_fpr_;
    options.band = evaluation_flags_.intervals && context.wants_plots;
    options.seed = seed_;
    options.threads = context.threads;
    options.progress = context.progress;
    return options;
  }

  [[nodiscard]] Rival load_rival(Findings& findings) const {
    MatcherFlags flags = evaluation_flags_.versus;
    if (!flags.given()) flags.similarity = matcher_flags_.similarity;
    if (evaluation_flags_.versus_path.empty())
      return {flags.name(), data_.vectors, flags.load(input_.path, data_.vectors)};
    EmbeddingsFlags input = input_;
    input.path = evaluation_flags_.versus_path;
    input.options.group.clear();
    const Embeddings other = input.read(findings);
    const bool keyed = !other.keys.empty() && !data_.keys.empty();
    if (other.identities != data_.identities || (keyed && other.keys != data_.keys))
      refuse(input.path, ": its samples are not those of ", input_.path, "; pass the same ones, in the same order");
    return {input.path + ", " + flags.name(), other.vectors, flags.load(input.path, other.vectors)};
  }

  void measure_listed_pairs(const Context& context, Findings& findings) const {
    const PairList list = read_pair_list(pairs_path_, data_.rows(), data_.keys);
    const Eigen::VectorXd scores = scores_of(list.pairs, context);
    std::vector<double> genuine, impostor;
    for (Index k = 0; k < scores.size(); ++k) (list.genuine[k] ? genuine : impostor).push_back(scores[k]);
    const RocCurve curve = naming_file(pairs_path_, [&] { return curve_of_scores(genuine, impostor); });
    findings.title = "The pairs " + pairs_path_ + " of " + input_.path + ", " + matcher_flags_.name();
    findings.json["rows"] = data_.rows();
    curve_flags_.add(findings, curve);
    if (std::ranges::any_of(list.folds, [](int fold) { return fold > 0; }))
      add_folds(findings, naming_file(pairs_path_, [&] { return fold_accuracy(scores, list.genuine, list.folds); }));
    cost_flags_.add(findings, curve);
    if (context.wants_plots) plot_curve(findings, curve);
  }

  [[nodiscard]] Eigen::VectorXd scores_of(const std::vector<RowPair>& pairs, const Context& context) const {
    return naming_file(input_.path, [&] { return score_pairs(data_.vectors, pairs, *matcher_, context.threads); });
  }

  EmbeddingsFlags input_;
  MatcherFlags matcher_flags_;
  CurveFlags curve_flags_;
  EvaluationFlags evaluation_flags_;
  CostFlags cost_flags_;
  std::string pairs_path_, checkpoint_path_;
  double max_fpr_ = 1;
  std::uint64_t seed_ = 0;

  Embeddings data_;
  std::optional<Matcher> matcher_;
  EncodedLabels<std::string> identities_;
  std::vector<Index> used_rows_;  ///< All of them, unless identities are capped.
  std::optional<PairRocCheckpoint> resumed_;
};

const Registration<VerifyCommand> verify_registration("verify", "Exact ROC over all pairs of embeddings");

}  // namespace
}  // namespace pairrank::cli
