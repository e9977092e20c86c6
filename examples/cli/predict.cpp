// pairrank predict: apply a model from classify or fair to each row of a table.

#include "app/predict.hpp"
#include "table_flags.hpp"

namespace pairrank::cli {
namespace {

class PredictCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("TABLE", request_.path, "A table with the columns that the model was fitted on").required().reads();
    flags.add("--model", request_.model, "A model from pairrank classify or pairrank fair").required().reads("MODEL");
    flags.add("--out", request_.out, "The table to write, a row for each input row").required().writes("FILE.csv");
    flags.add("--top", request_.top, "Write only this many labels of each ranking").positive();
    const Flag label = flags.add("--label", request_.label, "Measure the rankings against this column").form("COL");
    flags.add_list("--places", request_.places, "Measure them against these columns of places, or this one of rankings")
        .form("COL,COL")
        .excludes(label);
    flags.add_list("--key", request_.keys, "Columns to copy to the table written [those named as keys, such as id]")
        .form("COL,COL");
    flags.add_switch("--probabilities", request_.probabilities, "Write the probability of each class too");
    declare_label_spelling(flags, request_.spelling);
    declare_decimal(flags, request_.decimal);
  }

  Outcome run(const app::Context& context) override { return Outcome(app::predict(request_, context)); }

 private:
  app::PredictRequest request_;
};

const Registration<PredictCommand> predict_registration("predict", "Apply a model from classify or fair to a table");

}  // namespace
}  // namespace pairrank::cli
