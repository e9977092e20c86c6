// pairrank learn: fit a similarity, set its threshold on held-out rows, and save both.

#include "app/learn.hpp"
#include "command.hpp"
#include "input_flags.hpp"
#include "restrictions.hpp"

namespace pairrank::cli {
namespace {

class LearnCommand : public Command {
 public:
  void declare(Flags& flags) override {
    declare_embeddings(flags, request_.rows, request_.reading);
    flags.add("--out", request_.out, "The model file to write").required().writes("MODEL");
    flags
        .add("--method", request_.method,
             "What to learn [auto, which chooses; proc if a flag of the networks is given]")
        .one_of(app::learn_choices("method"));
    flags.add("--fpr,--far", request_.fpr, "False-accept rate to aim at and to set the threshold for [0.001]")
        .form("A");
    flags.add("--holdout", request_.holdout, "Validate on new identities, or on new rows of known classes [automatic]")
        .one_of(app::learn_choices("holdout"));
    flags
        .add("--session", request_.reading.session,
             "Column of videos or recordings; pairs within one are not validated on")
        .form("COL")
        .sets("sessions");
    flags.add("--validation-share", request_.validation_share, "The share to hold out at a time [0.2]");
    flags.add_switch("!--no-embeddings", request_.embeddings, "Keep no cohort or prototypes in the model")
        .sets("embeddings");
    flags.add_switch("--insist", request_.insist, "Keep what was asked for, even where cosine does better");
    declare_seed(flags, request_.seed);
    declare_target(flags, request_.reading);
    declare_backends(flags);
    declare_parity(flags);
    declare_networks(flags);
    declare_other_learners(flags);
    list_under_choices(flags, app::restrictions(request_));
  }

  Outcome run(const app::Context& context) override {
    const app::LearnResult result = app::learn(request_, context);
    return Outcome(result, result.passed());
  }

 private:
  void declare_backends(Flags& flags) {
    flags.add("--centring", request_.centring, "What is first done to the columns [chosen]")
        .one_of(app::learn_choices("centring"));
    flags.add("--shrinkage", request_.shrinkage, "From 0, full whitening, to 1, none [chosen]");
    flags.add("--norm", request_.norm, "Normalise scores against a cohort, whether or not it helps")
        .one_of(app::learn_choices("norm"));
    declare_more_rows(flags, "--cohort", request_.cohort,
                      "Embeddings of other people, which the model will then hold [rows of nobody]");
    flags.add("--cohort-top", request_.cohort_top, "How many of a row's cohort scores count [chosen]");
  }

  void declare_parity(Flags& flags) {
    const Flag group =
        flags.add("--group", request_.reading.group, "Column of groups, to be given equal FPRs at one threshold");
    group.form("COL").sets("groups");
    flags.add_switch("--equal-fnr", request_.equal_fnr, "Equalise their FNRs too").needs(group);
    flags.add("--strength", request_.strength, "Bound on the penalty's multipliers [4]").needs(group);
    flags.add("--max-ratio", request_.max_ratio, "The most that two groups' rates may differ [1.5]").needs(group);
  }

  void declare_networks(Flags& flags) {
    flags.add("--max-fpr,--max-far", request_.max_fpr, "Aim at the range from --fpr to this");
    flags.add("--similarity", request_.similarity, "How embeddings are compared [cosine]")
        .one_of(app::learn_choices("similarity"));
    flags.add_list("--hidden", request_.hidden, "Widths of ReLU layers beside the linear map").form("N,N");
    flags.add("--dimensions", request_.dimensions, "Length of the embedding [from the data]");
    flags.add("--rank", request_.rank, "Learn a correction of this rank, not a full matrix");
    flags.add_switch("!--no-crowding", request_.crowding, "Do not correct for crowded identities");
    flags.add("--steps", request_.steps, "Training steps [from the data]");
    flags.add("--batch-size", request_.batch_size, "Rows in a step [from --fpr]");
    flags.add("--learning-rate", request_.learning_rate, "Adam's first rate [found by trial]");
  }

  void declare_other_learners(Flags& flags) {
    const Flag level = flags.add("--level", request_.level, "Bound on the impostors' mean score");
    flags.add("--multiplier", request_.multiplier, "Price of that mean [found by trial]").excludes(level);
    flags.add("--ridge", request_.ridge, "Shrinkage, needed with more columns than rows [0]");
    flags.add("--trees", request_.trees, "Number of trees [50]");
    flags.add("--depth", request_.depth, "The most splits from a root to a leaf");
    flags.add("--min-leaf", request_.min_leaf, "The fewest pairs in a leaf; more makes a smaller model");
    flags.add("--max-pairs", request_.max_pairs, "The most pairs to train on; more is slower and better");
  }

  app::LearnRequest request_;
};

const Registration<LearnCommand> learn_registration("learn", "Learn a similarity for a false-accept rate");

}  // namespace
}  // namespace pairrank::cli
