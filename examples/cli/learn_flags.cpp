#include <algorithm>
#include <array>

#include "learn_flags.hpp"

namespace pairrank::cli {
namespace {

// Each in the order of its enumeration.
constexpr std::array kBackendNames{"auto", "cosine", "centring", "whitening", "lda", "plda"};
constexpr std::array kCentringNames{"none", "mean", "standardise"};
constexpr std::array kNormNames{"z", "t", "s"};
constexpr std::array kHoldoutNames{"automatic", "identities", "rows"};

std::vector<std::string> choices_of(const auto& names) { return {names.begin(), names.end()}; }

template <class Enumeration>
Enumeration enumerator_named(const std::string& name, const auto& names) {
  return Enumeration(std::find(names.begin(), names.end(), name) - names.begin());
}

}  // namespace

void LearnFlags::declare(Flags& flags) {
  Methods methods = choices_of(kBackendNames);
  methods.insert(methods.end(), kLearnerNames.begin(), kLearnerNames.end());
  EmbeddingFitOptions& common = learner.embedding;
  flags.add("--method", method, "What to learn [auto, which chooses; proc if a flag of the networks is given]")
      .one_of(methods);
  flags.add("--fpr,--far", common.fpr, "False-accept rate to aim at and to set the threshold for [0.001]").form("A");
  flags.add("--holdout", holdout_, "Validate on new identities, or on new rows of known classes [automatic]")
      .one_of(choices_of(kHoldoutNames));
  flags.add("--validation-share", common.validation_share, "The share to hold out at a time [0.2]");
  flags.add_switch("!--no-embeddings", matcher.embeddings, "Keep no embedding of a person in the model")
      .sets("embeddings");
  declare_seed(flags, common.seed);
  declare_backends(flags);
  declare_parity(flags);
  declare_networks(flags);
  declare_other_learners(flags);
}

void LearnFlags::declare_backends(Flags& flags) {
  only({"auto", "centring", "whitening", "lda", "plda"},
       flags.add("--centring", centring_, "What is first done to the columns [chosen]"))
      .one_of(choices_of(kCentringNames));
  only({"auto", "whitening", "lda", "plda"},
       flags.add("--shrinkage", matcher.shrinkage, "From 0, full whitening, to 1, none [chosen]"));
  const Methods cosines{"auto", "cosine", "centring", "whitening", "lda"};
  only(cosines, flags.add("--norm", norm_, "Normalise scores against a cohort, whether or not it helps"))
      .one_of(choices_of(kNormNames));
  only(cosines,
       flags.add("--cohort", cohort, "Embeddings of other people, to be kept in the model [identities' means]"))
      .reads();
  only(cosines, flags.add("--cohort-top", matcher.cohort_top, "How many of a row's cohort scores count [chosen]"));
}

void LearnFlags::declare_parity(Flags& flags) {
  const Methods fair{"auto", "proc"};
  RateParity& parity = learner.parity;
  const Flag by_group =
      only(fair, flags.add("--group", group, "Column of groups, to be given equal FPRs at one threshold"));
  by_group.form("COL").sets("groups");
  for (const Flag option :
       {flags.add_switch("--equal-fnr", parity.fnr, "Equalise their FNRs too"),
        flags.add("--strength", parity.strength, "Bound on the penalty's multipliers [4]"),
        flags.add("--max-ratio", parity.max_ratio, "The most that two groups' rates may differ [1.5]")})
    only(fair, option).needs(by_group);
}

void LearnFlags::declare_networks(Flags& flags) {
  const Methods trained{"proc", "contrastive", "triplet", "softmax", "center"};
  Methods reducing = trained;
  reducing.insert(reducing.end(), {"lda", "plda"});
  EmbeddingFitOptions& network = learner.embedding;
  only(trained, flags.add("--max-fpr,--max-far", network.max_fpr, "Aim at the range from --fpr to this"));
  only({"proc", "contrastive", "triplet"},
       flags.add("--similarity", similarity_, "How embeddings are compared [cosine]"))
      .one_of({"cosine", "euclidean"});
  only(trained, flags.add_list("--hidden", network.hidden, "Widths of ReLU layers beside the linear map").form("N,N"));
  only(reducing, flags.add("--dimensions", network.dimensions, "Length of the embedding [from the data]"));
  only(trained, flags.add("--rank", network.rank, "Learn a correction of this rank, not a full matrix"));
  only(trained, flags.add_switch("!--no-crowding", network.correct_crowding, "Do not correct for crowded identities"));
  only(trained, flags.add("--steps", network.steps, "Training steps [from the data]"));
  only(trained, flags.add("--batch-size", network.batch_size, "Rows in a step [from --fpr]"));
  only(trained, flags.add("--learning-rate", network.learning_rate, "Adam's first rate [found by trial]"));
}

void LearnFlags::declare_other_learners(Flags& flags) {
  const Methods grown{"tree", "forest"};
  const Flag by_level = only({"bilinear"}, flags.add("--level", learner.level, "Bound on the impostors' mean score"));
  only({"bilinear"}, flags.add("--multiplier", learner.multiplier, "Price of that mean [found by trial]"))
      .excludes(by_level);
  only({"mmc"}, flags.add("--ridge", learner.ridge, "Shrinkage, needed with more columns than rows [0]"));
  only({"forest"}, flags.add("--trees", learner.trees, "Number of trees [" + std::to_string(learner.trees) + "]"));
  only(grown, flags.add("--depth", learner.depth, "The most splits from a root to a leaf"));
  only(grown, flags.add("--min-leaf", learner.min_leaf, "The fewest pairs in a leaf; more makes a smaller model"));
  only(grown, flags.add("--max-pairs", learner.max_pairs, "The most pairs to train on; more is slower and better"));
}

Flag LearnFlags::only(const Methods& methods, Flag flag) {
  if (std::ranges::count(methods, "auto") == 0) not_for_auto_.push_back(flag);
  return restricted_.only(methods, flag);
}

bool LearnFlags::cross_validates() const { return std::count(kBackendNames.begin(), kBackendNames.end(), method) > 0; }

void LearnFlags::settle(const Context& context) {
  if (method.empty()) method = std::ranges::any_of(not_for_auto_, &Flag::given) ? "proc" : "auto";
  restricted_.check("--method", method);
  if (!group.empty() && similarity_ != "cosine") refuse("--group goes with --similarity cosine only");
  EmbeddingFitOptions& common = learner.embedding;
  check_level("--fpr", common.fpr);
  check_level("--validation-share", common.validation_share);
  common.holdout = enumerator_named<Holdout>(holdout_, kHoldoutNames);
  common.threads = context.threads;
  common.progress = context.progress;
  if (!cross_validates()) {
    learner.kind = enumerator_named<LearnerKind>(method, kLearnerNames);
    learner.comparison = similarity_ == "cosine" ? Comparison::cosine : Comparison::euclidean;
    common.correct_crowding = common.correct_crowding && matcher.embeddings;
    return;
  }
  matcher.backend = enumerator_named<Backend>(method, kBackendNames);
  if (!centring_.empty()) matcher.centring = enumerator_named<ColumnCentring>(centring_, kCentringNames);
  if (!norm_.empty()) matcher.norm = enumerator_named<ScoreNorm>(norm_, kNormNames);
  // With a named method, the user has chosen the cohort too.
  if (!cohort.empty() && method != "auto" && !matcher.norm) matcher.norm = ScoreNorm::s;
  matcher.fpr = common.fpr;
  matcher.holdout = common.holdout;
  matcher.validation_share = common.validation_share;
  matcher.dimensions = common.dimensions;
  matcher.parity = learner.parity;
  matcher.seed = common.seed;
  matcher.threads = common.threads;
  matcher.progress = common.progress;
}

}  // namespace pairrank::cli
