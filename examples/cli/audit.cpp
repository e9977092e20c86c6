// pairrank audit: how differently anyone's scores treat the groups.

#include <string>
#include <vector>

#include <pairrank/fairness/audit.hpp>
#include <pairrank/io/findings/audit.hpp>
#include <pairrank/io/findings/inputs.hpp>

#include "grouped_flags.hpp"

namespace pairrank::cli {
namespace {

class AuditCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    flags.add("--score", score_, "Column of scores, higher for positives").required().form("COL");
    gaps_.declare(flags);
    flags.add_list("--range", range_, "The levels over which to find the largest ROC gap [0,1]").form("LOW,HIGH");
    flags.add("--resamples", options_.resamples, "Of the bootstrap; 0 gives no intervals [1000]");
    flags.add("--confidence", options_.confidence, "Of the intervals [0.95]");
    declare_seed(flags, options_.seed);
  }

  [[nodiscard]] bool has_report() const override { return true; }

  void run(const Context& context, Findings& findings) override {
    options_.levels = gaps_.levels();
    options_.gamma = gaps_.gamma();
    options_.range = range_of(range_, "--range").value_or(options_.range);
    options_.threads = context.threads;
    options_.progress = context.progress;
    const GroupedTable data = input_.read(findings);
    options_.weights = data.weights;
    const Eigen::VectorXd scores = data.table.numbers(data.table.column(score_));
    InputRecord record = data.table.input_record("table");
    record.used = input_.used_columns();
    record.used.push_back({score_, "score"});
    add_input(findings, record);
    const FairnessAudit audit = naming_file(input_.path, [&] { return audit_scores(scores, data.labels, options_); });
    findings.title = input_.path + ": " + count_text(data.labels.rows()) + " rows, by " + input_.columns.group;
    findings.json["rows"] = data.labels.rows();
    add_audit(findings, audit, options_);
    if (context.wants_plots)
      add_gap_plots(findings, grouped_scores(scores, data.labels, data.weights), data.labels.names());
  }

 private:
  GroupedTableFlags input_;
  GapFlags gaps_;
  std::string score_;
  std::vector<double> range_;
  AuditOptions options_;
};

const Registration<AuditCommand> audit_registration("audit", "Measure how fairly a table's scores rank its groups");

}  // namespace
}  // namespace pairrank::cli
