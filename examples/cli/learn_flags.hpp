#pragma once
// The flags of `pairrank learn` that say what to fit.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/fairness/rate_parity.hpp>
#include <pairrank/learn/embedding_fit_options.hpp>
#include <pairrank/pairs/similarity.hpp>
#include <pairrank/treerank/options.hpp>

#include "command.hpp"

namespace pairrank::cli {

class LearnFlags {
 public:
  std::string method = "proc";
  EmbeddingFitOptions embedding;
  std::string group;
  RateParity parity;
  std::optional<double> level, multiplier;
  double ridge = 0;
  int trees = ForestOptions{}.trees;
  std::optional<int> depth;
  std::optional<Index> min_leaf;
  std::optional<std::int64_t> max_pairs;

  void declare(CLI::App& flags) {
    const Methods on_pairs{"proc", "contrastive", "triplet"};
    const Methods trained{"proc", "contrastive", "triplet", "softmax", "center"};
    flags.add_option("--method", method, "What to learn [proc]")
        ->check(
            CLI::IsMember({"proc", "bilinear", "mmc", "contrastive", "triplet", "softmax", "center", "tree", "forest"}))
        ->type_name("");
    flags.add_option("--fpr,--far", embedding.fpr, "False-accept rate to aim at and to set the threshold for [0.001]")
        ->type_name("A");
    flags
        .add_option("--holdout", holdout_, "Validate on new identities, or on new rows of the same classes [automatic]")
        ->check(CLI::IsMember({"automatic", "identities", "rows"}))
        ->type_name("");
    flags.add_option("--validation-share", embedding.validation_share, "The most to hold out [0.2]");
    declare_seed(flags, embedding.seed);

    only(trained, flags.add_option("--max-fpr,--max-far", embedding.max_fpr, "Aim at the range from --fpr to this"));
    only(on_pairs, flags.add_option("--similarity", similarity_, "How embeddings are compared [cosine]"))
        ->check(CLI::IsMember({"cosine", "euclidean"}))
        ->type_name("");
    only(trained,
         declare_list(flags, "--hidden", embedding.hidden, "Widths of ReLU layers beside the linear map", "N,N"));
    only(trained, flags.add_option("--dimensions", embedding.dimensions, "Length of the embedding [that of a row]"));
    only(trained, flags.add_option("--rank", embedding.rank, "Learn a correction of this rank, not a full matrix"));
    only(trained,
         flags.add_flag("!--no-crowding", embedding.correct_crowding, "Do not correct for crowded identities"));
    only(trained, flags.add_option("--steps", embedding.steps, "Training steps [from the data]"));
    only(trained, flags.add_option("--batch-size", embedding.batch_size, "Rows in a step [from --fpr]"));
    only(trained, flags.add_option("--learning-rate", embedding.learning_rate, "Adam's first rate [found by trial]"));
    declare_parity(flags);
    CLI::Option* by_level =
        only({"bilinear"}, flags.add_option("--level", level, "Bound on the impostors' mean score"));
    only({"bilinear"}, flags.add_option("--multiplier", multiplier, "Price of that mean [found by trial]"))
        ->excludes(by_level);
    only({"mmc"}, flags.add_option("--ridge", ridge, "Shrinkage, needed with more columns than rows [0]"));
    only({"forest"}, flags.add_option("--trees", trees, "Number of trees [" + std::to_string(trees) + "]"));
    only({"tree", "forest"}, flags.add_option("--depth", depth, "The most splits from a root to a leaf"));
    only({"tree", "forest"},
         flags.add_option("--min-leaf", min_leaf, "The fewest pairs in a leaf; more makes a smaller model"));
    only({"tree", "forest"},
         flags.add_option("--max-pairs", max_pairs, "The most pairs to train on; more is slower and better"));
  }

  /// Refuses a flag that the method would ignore, and completes `embedding`.
  void settle(const Context& context) {
    for (const auto& [option, methods] : restricted_)
      if (option->count() > 0 && std::ranges::count(methods, method) == 0)
        refuse(option->get_name(), " does not go with --method ", method, "; it is for ",
               CLI::detail::join(methods, ", "));
    if (!group.empty() && comparison() != Comparison::cosine) refuse("--group goes with --similarity cosine only");
    detail::check_level("learn", "--fpr", embedding.fpr);
    detail::check_level("learn", "--validation-share", embedding.validation_share);
    if (holdout_ != "automatic") embedding.holdout = holdout_ == "rows" ? Holdout::rows : Holdout::identities;
    embedding.threads = context.threads;
    embedding.progress = context.progress;
  }

  [[nodiscard]] Comparison comparison() const {
    return similarity_ == "cosine" ? Comparison::cosine : Comparison::euclidean;
  }

  using Methods = std::vector<std::string>;

  /// Ties a flag to the methods that read it.
  CLI::Option* only(Methods methods, CLI::Option* option) {
    option->group("For " + CLI::detail::join(methods, ", "));
    restricted_.emplace_back(option, std::move(methods));
    return option;
  }

 private:
  void declare_parity(CLI::App& flags) {
    CLI::Option* by_group =
        only({"proc"}, flags.add_option("--group", group, "Column of groups, to be given equal FPRs at one threshold"))
            ->type_name("COL");
    for (CLI::Option* option :
         {flags.add_flag("--equal-fnr", parity.fnr, "Equalise their FNRs too"),
          flags.add_option("--strength", parity.strength, "Bound on the penalty's multipliers [4]"),
          flags.add_option("--max-ratio", parity.max_ratio, "Warn if two groups' rates differ by more [1.5]")})
      only({"proc"}, option)->needs(by_group);
  }

  std::string holdout_ = "automatic";
  std::string similarity_ = "cosine";
  std::vector<std::pair<const CLI::Option*, Methods>> restricted_;
};

}  // namespace pairrank::cli
