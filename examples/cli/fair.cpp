// pairrank fair: learn a score for a table's rows under a fairness constraint.

#include "app/fair.hpp"
#include "table_flags.hpp"

namespace pairrank::cli {
namespace {

class FairCommand : public Command {
 public:
  void declare(Flags& flags) override {
    TableEncoderOptions& encoding = request_.options.encoding;
    FairOptions& training = request_.options.training;
    declare_grouped_table(flags, request_.table);
    flags.add("--constraint", request_.constraint, "What to equalise; pairrank audit describes each")
        .required()
        .one_of(app::constraint_names());
    flags.add("--out", request_.out, "The model file to write, for pairrank predict").required().writes("MODEL");
    declare_gaps(flags, request_.gaps);
    flags.add_list("--ignore", encoding.ignore, "Columns that are not features").form("COL,COL");
    flags.add_list("--categorical", encoding.categorical, "Columns of numbers that are categories").form("COL,COL");
    flags.add_list("--keep", encoding.keep, "Columns that are features, though they hold the group or name the rows")
        .form("COL,COL");
    flags
        .add_list("--ramps", request_.options.ramps,
                  "How many ramps to try for each number; 0 only standardises it [0,16,64]")
        .form("N,N");
    declare_date_order(flags, encoding.date_order);
    flags.add("--start", request_.options.start, "Column with another model's score, to be repaired").form("COL");
    flags.add("--max-gap", training.max_gap, "The largest gap that meets the constraint [0.02]");
    flags.add("--gap-share", training.gap_share,
              "The share of that gap to leave open for a higher AUC, on large tables [0.5]");
    flags.add_list("--strengths", training.strengths, "Values of lambda to try [0,0.0625,0.25,1]")
        .form("A,B")
        .sets("strength");
    flags.add_list("--weight-decays", training.weight_decays, "Weight decays to try [0.001,0.01,0.1]")
        .form("A,B")
        .sets("weight_decay");
    const Flag hidden = flags.add_list("--hidden", training.hidden, "Widths of the ReLU layers [64]").form("N,N");
    flags.add_switch("--linear", request_.linear, "Learn a linear score").excludes(hidden);
    flags.add("--steps", training.steps, "Training steps of each model [2000]");
    flags.add("--batch-size", training.batch_size, "Rows in a step [256]");
    flags.add("--learning-rate", training.learning_rate, "Adam's first rate [0.003]");
    flags.add("--validation-share", training.validation_share, "The share of the rows to hold out [0.4]");
    flags.add_switch("--refit", training.refit, "Train the chosen settings again on all the rows; for small tables");
    declare_seed(flags, training.seed);
  }

  Outcome run(const app::Context& context) override {
    const app::FairResult result = app::fair(request_, context);
    return Outcome(result, result.passed());
  }

 private:
  app::FairRequest request_;
};

const Registration<FairCommand> fair_registration("fair", "Learn a score for a table under a fairness constraint");

}  // namespace
}  // namespace pairrank::cli
