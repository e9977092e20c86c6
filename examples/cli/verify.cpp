// pairrank verify: the exact ROC over all pairs of embeddings, or over a list of pairs.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/io/checkpoint_file.hpp>
#include <pairrank/io/pair_list.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/cap_rows.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "comparison_findings.hpp"
#include "cost_findings.hpp"
#include "curve_findings.hpp"
#include "embeddings_flags.hpp"
#include "evaluation_findings.hpp"
#include "evaluation_flags.hpp"
#include "fold_findings.hpp"
#include "group_findings.hpp"
#include "launch.hpp"
#include "matcher.hpp"

namespace pairrank::cli {
namespace {

class VerifyCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    input_.declare(flags);
    input_.options.missing_groups = MissingLabels::as_empty;
    matcher_flags_.declare(flags);
    curve_flags_.declare(flags);
    auto* const max_fpr =
        flags.add_option("--max-fpr,--max-far", max_fpr_, "Count the curve only up to this FPR: faster, but no AUC")
            ->type_name("A");
    auto* const pairs =
        flags.add_option("--pairs", pairs_path_, "Score only these pairs, and give any folds' accuracy")
            ->type_name("FILE");
    auto* const checkpoint =
        flags.add_option("--checkpoint", checkpoint_path_, "Save the counts here as they grow, and resume from them")
            ->type_name("FILE")
            ->group("Files");
    evaluation_flags_.declare(flags, input_.options.group);
    evaluation_flags_.exclude(pairs->excludes(max_fpr, checkpoint));
    evaluation_flags_.exclude(checkpoint);
    cost_flags_.declare(flags);
    publisher_.declare(flags);
    declare_seed(flags, seed_);
  }

  [[nodiscard]] bool runs_on_all_ranks() const override { return pairs_path_.empty() && !evaluation_flags_.given(); }

  void run(const Context& context, Output& output) override {
    check_rates("--fpr", curve_flags_.fprs);
    check_rates("--max-fpr", {&max_fpr_, 1});
    for (const double fpr : curve_flags_.fprs)
      if (fpr > max_fpr_) refuse("--fpr ", fpr, " is beyond --max-fpr ", max_fpr_, "; raise --max-fpr");
    cost_flags_.check();
    if (runs_on_all_ranks()) {
      on_all_ranks(context, [&] { read(output); });
      const RocCurve curve = count_all_pairs(context);
      if (!is_first_rank(context)) return;
      add_all_pairs(curve, context);
    } else {
      if (context.ranks != nullptr) output.warnings.emplace_back("with these flags the first MPI rank works alone");
      read(output);
      pairs_path_.empty() ? evaluate_all_pairs(context, output) : measure_listed_pairs(context);
    }
    publisher_.publish(std::move(findings_), output);
  }

 private:
  void read(Output& output) {
    publisher_.check_paths({curve_flags_.curve_path, checkpoint_path_},
                           {input_.path, input_.options.labels.string(), matcher_flags_.model, pairs_path_,
                            evaluation_flags_.versus_path, evaluation_flags_.versus.model});
    if (std::filesystem::exists(checkpoint_path_)) resumed_ = load_checkpoint(checkpoint_path_);
    input_.options.labelled = pairs_path_.empty() || !input_.options.labels.empty();
    data_ = input_.read(output);
    matcher_ = matcher_flags_.load(input_.path, data_.vectors);
    identities_ = encode_labels(data_.identities);
    used_rows_.resize(data_.rows());
    std::iota(used_rows_.begin(), used_rows_.end(), 0);
    findings_.json = {{"dimension", data_.columns()}, {"similarity", matcher_.name}};
  }

  [[nodiscard]] RocCurve count_all_pairs(const Context& context) {
    PairRocOptions options{.max_fpr = max_fpr_,
                           .thresholds = curve_flags_.thresholds,
                           .threads = context.threads,
                           .progress = context.progress,
                           .resume_from = resumed_ ? &*resumed_ : nullptr};
    if (!checkpoint_path_.empty()) {
      findings_.json["resumed"] = resumed_.has_value();
      options.on_checkpoint = [&](const PairRocCheckpoint& counts) {
        if (is_first_rank(context)) save_checkpoint(checkpoint_path_, counts);
      };
    }
    return naming_file(resumed_ ? input_.path + " with " + checkpoint_path_ : input_.path, [&] {
      return matcher_.apply([&](const auto& rows, const auto& similarity) {
        return with_workers(context, [&](const auto& workers) {
          return pair_roc(rows, identities_.codes, similarity, workers, options);
        });
      });
    });
  }

  void add_all_pairs(const RocCurve& curve, const Context& context) {
    findings_.title = "All pairs of " + input_.path + ", " + matcher_.name;
    findings_.json.update({{"rows", used_rows_.size()}, {"identities", identities_.classes.size()}});
    std::string rows = with_commas(std::ssize(used_rows_));
    if (std::ssize(used_rows_) < data_.rows()) rows += " of " + with_commas(data_.rows());
    add_curve(findings_, curve, curve_flags_,
              {{"rows", rows},
               {"dimension", with_commas(data_.columns())},
               {"identities", with_commas(std::ssize(identities_.classes))}});
    if (resumed_) findings_.sections[0].notes.push_back("Resumed from " + checkpoint_path_ + ".");
    cost_flags_.add(findings_, curve, curve_flags_);
    if (publisher_.wants_plots()) add_curve_plots(findings_, curve, curve_flags_, sampled_distributions(context));
  }

  void evaluate_all_pairs(const Context& context, Output& output) {
    const EvaluateOptions options = settle_evaluation(context);
    const std::optional<Matcher> rival =
        evaluation_flags_.compares() ? std::optional(load_rival(output)) : std::nullopt;
    const Evaluation evaluation = evaluate_with(matcher_, input_.path, data_.groups, options);
    add_all_pairs(evaluation.curve, context);
    if (evaluation_flags_.intervals) add_intervals(findings_, evaluation);
    if (options.guard) add_identity_guards(findings_, evaluation, curve_flags_);
    if (!data_.groups.empty()) add_groups(findings_, evaluation);
    if (rival) add_comparison(findings_, evaluation, evaluate_with(*rival, rival->name, {}, options), rival->name);
    if (options.worst_pairs > 0) add_worst_pairs(findings_, evaluation, data_);
    if (evaluation_flags_.intervals || options.guard || !data_.groups.empty() || rival)
      for (const EvaluationWarning& warning : evaluation.warnings)
        findings_.warnings.push_back(plain_message(warning.message));
    if (!publisher_.wants_plots()) return;
    add_band(findings_, evaluation);
    add_group_plot(findings_, evaluation);
  }

  /// Settles the rows in use and the target FPRs, which `evaluate` needs before it has a curve.
  [[nodiscard]] EvaluateOptions settle_evaluation(const Context& context) {
    EvaluateOptions options = evaluation_flags_.options;
    if (options.max_rows_per_identity > 0)
      used_rows_ = cap_rows_per_identity(identities_.codes, options.max_rows_per_identity, seed_);
    std::vector<Index> seen(identities_.classes.size());
    Index impostors = 0;
    for (Index k = 0; k < std::ssize(used_rows_); ++k) impostors += k - seen[identities_.codes[used_rows_[k]]]++;
    if (curve_flags_.fprs.empty()) curve_flags_.fprs = usual_rates(double(impostors), max_fpr_);
    options.fprs = curve_flags_.fprs;
    options.thresholds = curve_flags_.thresholds;
    options.max_fpr = max_fpr_;
    options.band = evaluation_flags_.intervals && publisher_.wants_plots();
    options.seed = seed_;
    options.threads = context.threads;
    options.progress = context.progress;
    return options;
  }

  [[nodiscard]] Evaluation evaluate_with(const Matcher& matcher, const std::string& source,
                                         const std::vector<std::string>& groups, const EvaluateOptions& options) const {
    EvaluateOptions asked = options;
    if (groups.empty()) asked.reference_group.clear();
    return naming_file(source, [&] {
      return matcher.apply([&](const auto& rows, const auto& similarity) {
        return groups.empty() ? evaluate(rows, identities_.codes, similarity, asked)
                              : evaluate(rows, identities_.codes, groups, similarity, asked);
      });
    });
  }

  [[nodiscard]] Matcher load_rival(Output& output) const {
    MatcherFlags flags = evaluation_flags_.versus;
    if (!flags.given()) flags.similarity = matcher_flags_.similarity;
    if (evaluation_flags_.versus_path.empty()) return flags.load(input_.path, data_.vectors);
    EmbeddingsFlags input = input_;
    input.path = evaluation_flags_.versus_path;
    input.options.group.clear();
    const Embeddings other = input.read(output);
    const bool keyed = !other.keys.empty() && !data_.keys.empty();
    if (other.identities != data_.identities || (keyed && other.keys != data_.keys))
      refuse(input.path, ": its samples are not those of ", input_.path, "; pass the same ones, in the same order");
    Matcher rival = flags.load(input.path, other.vectors);
    rival.name = input.path + ", " + rival.name;
    return rival;
  }

  void measure_listed_pairs(const Context& context) {
    const PairList list = read_pair_list(pairs_path_, data_.rows(), data_.keys);
    const Eigen::VectorXd scores = scores_of(list.pairs, context);
    std::vector<double> genuine, impostor;
    for (Index k = 0; k < scores.size(); ++k) (list.genuine[k] ? genuine : impostor).push_back(scores[k]);
    const RocCurve curve = naming_file(pairs_path_, [&] { return roc_curve(genuine, impostor); });
    findings_.title = "The pairs " + pairs_path_ + " of " + input_.path + ", " + matcher_.name;
    findings_.json["rows"] = data_.rows();
    add_curve(findings_, curve, curve_flags_);
    if (std::ranges::any_of(list.folds, [](int fold) { return fold > 0; }))
      add_folds(findings_, naming_file(pairs_path_, [&] { return fold_accuracy(scores, list.genuine, list.folds); }));
    cost_flags_.add(findings_, curve, curve_flags_);
    if (publisher_.wants_plots()) add_curve_plots(findings_, curve, curve_flags_, distribution_plot(curve));
  }

  [[nodiscard]] Eigen::VectorXd scores_of(const std::vector<RowPair>& pairs, const Context& context) const {
    return naming_file(input_.path, [&] {
      return matcher_.apply([&](const auto& rows, const auto& similarity) {
        return pair_scores(rows, pairs, similarity, {.threads = context.threads});
      });
    });
  }

  [[nodiscard]] Plot sampled_distributions(const Context& context) const {
    constexpr Index kDraws = 200'000;
    std::vector<int> identities(used_rows_.size());
    std::ranges::transform(used_rows_, identities.begin(), [&](Index row) { return identities_.codes[row]; });
    std::vector<RowPair> pairs = GenuinePairSampler(identities).draw(kDraws, seed_, 0);
    const std::vector<RowPair> impostors = ImpostorPairSampler(identities).draw(kDraws, seed_, 1);
    pairs.insert(pairs.end(), impostors.begin(), impostors.end());
    for (RowPair& pair : pairs) pair = {used_rows_[pair.first], used_rows_[pair.second]};
    const Eigen::VectorXd scores = scores_of(pairs, context);
    Plot plot = distribution_plot(roc_curve(scores.head(kDraws), scores.tail(kDraws)));
    plot.title += " (200,000 random pairs of each)";
    return plot;
  }

  EmbeddingsFlags input_;
  MatcherFlags matcher_flags_;
  CurveFlags curve_flags_;
  EvaluationFlags evaluation_flags_;
  CostFlags cost_flags_;
  Publisher publisher_;
  std::string pairs_path_, checkpoint_path_;
  double max_fpr_ = 1;
  std::uint64_t seed_ = 0;

  Embeddings data_;
  Matcher matcher_;
  EncodedLabels<std::string> identities_;
  std::vector<Index> used_rows_;  ///< All of them, unless identities are capped.
  std::optional<PairRocCheckpoint> resumed_;
  Findings findings_;
};

const Registration<VerifyCommand> verify_registration("verify", "Exact ROC over all pairs of embeddings");

}  // namespace
}  // namespace pairrank::cli
