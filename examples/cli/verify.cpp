// pairrank verify: the exact ROC over all pairs of embeddings.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/pairs/pair_samplers.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "curve_findings.hpp"
#include "embeddings_flags.hpp"
#include "launch.hpp"
#include "matcher.hpp"

namespace pairrank::cli {
namespace {

class VerifyCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    input_.declare(flags);
    matcher_flags_.declare(flags);
    curve_flags_.declare(flags);
    flags.add_option("--max-fpr,--max-far", max_fpr_, "Count the curve only up to this FPR: faster, but no AUC")
        ->type_name("A");
    publisher_.declare(flags);
    declare_seed(flags, seed_);
  }

  [[nodiscard]] bool runs_on_all_ranks() const override { return true; }

  void run(const Context& context, Output& output) override {
    check_rates("--fpr", curve_flags_.fprs);
    check_rates("--max-fpr", {&max_fpr_, 1});
    for (const double fpr : curve_flags_.fprs)
      if (fpr > max_fpr_) refuse("--fpr ", fpr, " is beyond --max-fpr ", max_fpr_, "; raise --max-fpr");
    Embeddings data;
    Matcher matcher;
    on_all_ranks(context, [&] {
      const std::vector inputs{input_.path, input_.options.labels.string(), matcher_flags_.model};
      publisher_.check_paths(inputs);
      Publisher::check_output(curve_flags_.curve_path, inputs);
      data = input_.read(output);
      matcher = matcher_flags_.load(input_.path, data.vectors);
    });
    const auto identities = encode_labels(data.identities);
    const PairRocOptions options{.max_fpr = max_fpr_,
                                 .thresholds = curve_flags_.thresholds,
                                 .threads = context.threads,
                                 .progress = context.progress};
    const RocCurve curve = naming_file(input_.path, [&] {
      return matcher.apply([&](const auto& rows, const auto& similarity) {
        return with_workers(context, [&](const auto& workers) {
          return pair_roc(rows, identities.codes, similarity, workers, options);
        });
      });
    });
    if (!is_first_rank(context)) return;
    Findings findings;
    findings.title = "All pairs of " + input_.path + ", " + matcher.name;
    findings.json = {{"rows", data.rows()},
                     {"dimension", data.dimension()},
                     {"identities", identities.classes.size()},
                     {"similarity", matcher.name}};
    add_curve(findings, curve, curve_flags_,
              {{"rows", with_commas(data.rows())},
               {"dimension", with_commas(data.dimension())},
               {"identities", with_commas(std::ssize(identities.classes))}});
    if (publisher_.wants_plots())
      add_curve_plots(findings, curve, curve_flags_, sampled_distributions(identities.codes, matcher, context));
    publisher_.publish(std::move(findings), output);
  }

 private:
  [[nodiscard]] Plot sampled_distributions(const std::vector<int>& identities, const Matcher& matcher,
                                           const Context& context) const {
    constexpr Index kDraws = 200'000;
    std::vector<RowPair> pairs = GenuinePairSampler(identities).draw(kDraws, seed_, 0);
    const std::vector<RowPair> impostors = ImpostorPairSampler(identities).draw(kDraws, seed_, 1);
    pairs.insert(pairs.end(), impostors.begin(), impostors.end());
    const Eigen::VectorXd scores = matcher.apply([&](const auto& rows, const auto& similarity) {
      return pair_scores(rows, pairs, similarity, {.threads = context.threads});
    });
    Plot plot = distribution_plot(roc_curve(scores.head(kDraws), scores.tail(kDraws)));
    plot.title += " (200,000 random pairs of each)";
    return plot;
  }

  EmbeddingsFlags input_;
  MatcherFlags matcher_flags_;
  CurveFlags curve_flags_;
  Publisher publisher_;
  double max_fpr_ = 1;
  std::uint64_t seed_ = 0;
};

const Registration<VerifyCommand> verify_registration("verify", "Exact ROC over all pairs of embeddings");

}  // namespace
}  // namespace pairrank::cli
