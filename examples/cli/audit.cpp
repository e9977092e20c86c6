// pairrank audit: how differently anyone's scores treat the groups.

#include "app/audit.hpp"
#include "table_flags.hpp"

namespace pairrank::cli {
namespace {

class AuditCommand : public Command {
 public:
  void declare(Flags& flags) override {
    app::ScoredFile& file = request_.scores.emplace<app::ScoredFile>();
    declare_grouped_table(flags, file);
    flags.add("--score", file.score, "Column of scores").required().form("COL");
    flags.add_list("--threshold", request_.thresholds, "Give each group's rates of passing these scores")
        .form("T,T")
        .sets("thresholds");
    flags.add("--direction", request_.direction, "Whether positives should score higher or lower [higher]")
        .one_of({"higher", "lower"});
    declare_gaps(flags, request_.gaps);
    flags.add_list("--range", request_.range, "The levels over which to find the largest ROC gap [0,1]")
        .form("LOW,HIGH");
    flags.add("--resamples", request_.resamples, "Of the bootstrap; 0 gives no intervals [1000]");
    flags.add("--confidence", request_.confidence, "Of the intervals [0.95]");
    declare_seed(flags, request_.seed);
  }

  [[nodiscard]] bool has_report() const override { return true; }

  Outcome run(const app::Context& context) override { return Outcome(app::audit(request_, context)); }

 private:
  app::AuditRequest request_;
};

const Registration<AuditCommand> audit_registration("audit", "Measure how fairly a table's scores rank its groups");

}  // namespace
}  // namespace pairrank::cli
