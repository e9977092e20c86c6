// pairrank classify: learn to rank the labels of a table's rows, for a population that may differ from the table's.

#include "app/classify.hpp"
#include "restrictions.hpp"
#include "table_flags.hpp"

namespace pairrank::cli {
namespace {

class ClassifyCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("TABLE", request_.path, "A delimited table, with columns of numbers or text").required().reads();
    const Flag label = flags.add("--label", request_.label, "The column to predict").form("COL");
    flags
        .add_list("--places", request_.places,
                  "In place of --label, a column with each label's place, or one of rankings such as a>b>c")
        .form("COL,COL")
        .excludes(label);
    flags.add("--out", request_.out, "The model to write").required().writes("MODEL");
    flags.add("--validation-share", request_.validation_share,
              "Rows held out of a second fit, which is measured; 0 for none [0.2]");
    declare_decimal(flags, request_.decimal);
    declare_label_spelling(flags, request_.encoding.spelling);
    declare_ranker(flags);
    declare_weighting(flags, request_.weighting);
    const auto add_columns = [&](const char* name, std::vector<std::string>& names, const char* help) {
      flags.add_list(name, names, help).form("COL,COL").under("Columns");
    };
    add_columns("--ignore", request_.encoding.ignore, "Columns that are not features");
    add_columns("--categorical", request_.encoding.categorical, "Columns of numbers to read as categories");
    add_columns("--keep", request_.encoding.keep, "Columns to use even if they seem only to name the rows");
    declare_date_order(flags, request_.encoding.date_order).under("Columns");
    flags
        .add("--ramps", request_.encoding.ramps,
             "Code each number as ramps between this many quantiles too; try 16 or 64 [0]")
        .under("Columns");
  }

  Outcome run(const app::Context& context) override { return Outcome(app::classify(request_, context)); }

 private:
  void declare_ranker(Flags& flags) {
    constexpr int kMostMebibytes = 1 << 20;
    flags.add("--method", request_.method, "A duel for each pair of classes, or one model of all [ovo]")
        .one_of({"ovo", "softmax"});
    flags.add("--learner", request_.learner, "The kind of classifier [logistic]").one_of({"logistic", "svm", "mlp"});
    flags.add("--steps", request_.steps, "The most training steps of a classifier [1000]");
    flags.add("--memory-limit", request_.mebibytes, "The largest model to fit, in MiB [256]").within(1, kMostMebibytes);
    declare_seed(flags, request_.seed);
    const Flag strength = flags.add("--l2", request_.l2, "Strength of the penalty [1]");
    flags.add("--folds", request_.folds, "Choose --l2 by cross-validation in this many folds").excludes(strength);
    flags.add_list("--hidden", request_.hidden, "Widths of the ReLU layers [64]").form("N,N");
    flags.add("--learning-rate", request_.learning_rate, "Adam's first rate [0.003]");
    flags.add("--weight-decay", request_.weight_decay, "Strength of the penalty [0.001]");
    list_under_choices(flags, app::restrictions(request_));
  }

  static void declare_weighting(Flags& flags, app::Weighting& weighting) {
    const std::string heading = "Weights";
    const Flag shares =
        flags.add("--target-shares", weighting.target_shares, "The classes' shares where the model will be used");
    shares.reads("uniform|FILE").under(heading);
    flags.add("--stratum", weighting.stratum, "The shares are those of this column's values")
        .form("COL")
        .needs(shares)
        .under(heading);
    flags.add("--weight", weighting.weight, "A column with each row's weight")
        .form("COL")
        .excludes(shares)
        .under(heading);
    flags.add("--clip", weighting.ceiling, "Cap the weights at this many times their mean")
        .sets("ceiling")
        .under(heading);
  }

  app::ClassifyRequest request_;
};

const Registration<ClassifyCommand> classify_registration("classify", "Learn to rank the labels of a table's rows");

}  // namespace
}  // namespace pairrank::cli
