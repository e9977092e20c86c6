// pairrank learn: fit a similarity, set its threshold on held-out rows, and save both.

#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include <pairrank/core/labels.hpp>
#include <pairrank/io/findings/detail/group_rates.hpp>
#include <pairrank/io/models/similarity_file.hpp>

#include "embeddings_flags.hpp"
#include "learn_methods.hpp"

namespace pairrank::cli {
namespace {

using detail::general_text, detail::group_rates_json, detail::json_number, detail::rate_text, detail::score_text;

class LearnCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    flags.add("--out", out_, "The model file to write").required().writes("MODEL");
    flags_.declare(flags);
  }

  void run(const Context& context, Findings& findings) override {
    flags_.settle(context);
    input_.options.group = flags_.group;
    const Embeddings data = input_.read(findings);
    const Learned learned = naming_file(input_.path, [&] { return learn(data); });
    std::optional<CalibratedThreshold> calibration;
    if (learned.validation.threshold) calibration = {flags_.embedding.fpr, *learned.validation.threshold};
    check_embeddings_unchanged();
    save_model(out_, StoredSimilarity{
                         .model = learned.model, .calibration = calibration, .feature_names = data.feature_names});
    describe(data, learned, findings);
    if (!learned.groups.empty()) describe_groups(learned, findings);
    warn(learned, findings);
  }

 private:
  [[nodiscard]] bool trains_network() const {
    return flags_.method != "bilinear" && flags_.method != "mmc" && flags_.method != "tree" &&
           flags_.method != "forest";
  }

  [[nodiscard]] std::string start_name() const {
    const std::string name = flags_.comparison() == Comparison::cosine ? "cosine" : "euclidean";
    return flags_.embedding.dimensions > 0 ? name + " after projection" : name;
  }

  [[nodiscard]] Learned learn(const Embeddings& data) const {
    const auto [codes, classes] = encode_labels(data.identities);
    if (!trains_network()) return HeldOutLearner(data.vectors, codes, std::ssize(classes), flags_).learn();
    const auto in_float = [](const auto& rows) -> RowMatrix<float> { return rows.template cast<float>(); };
    const RowMatrix<float> rows = std::visit(in_float, data.vectors);
    if (!flags_.group.empty()) return learn_fair_network(rows, codes, data.groups, flags_);
    return learn_network(rows, codes, std::ssize(classes), flags_);
  }

  void describe(const Embeddings& data, const Learned& learned, Findings& findings) const {
    const bool new_identities = learned.holdout == Holdout::identities;
    const auto point_json = [&](const OperatingPoint& point) {
      return Json{{"target_fpr", flags_.embedding.fpr},
                  {"fpr", point.fpr},
                  {"tpr", point.tpr},
                  {"threshold", json_number(point.threshold)}};
    };
    findings.json.update(learned.details);
    findings.json.update(Json{{"method", flags_.method},
                              {"status", to_string(learned.status)},
                              {"model", out_},
                              {"rows", data.rows()},
                              {"dimension", data.columns()},
                              {"holdout", new_identities ? "identities" : "rows"},
                              {"validation_rows", learned.validation_rows},
                              {"validation", point_json(learned.validation)},
                              {"start_validation", point_json(learned.start_validation)}});
    ReportTable table{.header = {"similarity", "FPR (FAR)", "TPR (TAR)", "FNR (FRR)", "false accepts", "threshold"}};
    const auto add = [&](const std::string& name, const OperatingPoint& point) {
      table.rows.push_back({name, rate_text(point.fpr), rate_text(point.tpr), rate_text(point.fnr),
                            count_text(std::llround(point.false_accepts)), score_text(point.threshold)});
    };
    add(start_name(), learned.start_validation);
    add(flags_.method, learned.validation);
    findings.title = "Wrote " + out_ + ": " + flags_.method + ", fitted on " +
                     count_text(data.rows() - learned.validation_rows) + " rows (" +
                     std::string(to_string(learned.status)) + ")";
    findings.sections.push_back({"At FPR " + general_text(flags_.embedding.fpr) + " on " +
                                     count_text(learned.validation_rows) + " held-out rows of " +
                                     (new_identities ? "other identities" : "the same classes"),
                                 {table}});
  }

  void describe_groups(const Learned& learned, Findings& findings) const {
    ReportTable table{
        .header = {"similarity", "group", "FPR (FAR)", "FNR (FRR)", "false accepts", "FPR over the largest group's"}};
    const auto add = [&](const std::string& name, const EvaluatedPoint& point, Json& json) {
      json["fpr_ratio"] = json_number(point.disparity.fpr.ratio);
      json["fnr_ratio"] = json_number(point.disparity.fnr.ratio);
      for (std::size_t k = 0; k < learned.groups.size(); ++k) {
        const GroupErrors& errors = point.groups.at(k);
        json["groups"][learned.groups[k]] = group_rates_json(errors.fpr, errors.fnr);
        table.rows.push_back({k == 0 ? name : "", learned.groups[k], rate_text(errors.fpr.value),
                              rate_text(errors.fnr.value), count_text(errors.fpr.errors),
                              detail::estimate_text(errors.fpr_ratio, detail::ratio_text)});
      }
    };
    add("cosine", learned.start_by_group, findings.json["start_validation"]);
    add(flags_.method, learned.by_group, findings.json["validation"]);
    findings.sections.push_back({"Within each group, at that one threshold, with 95% intervals", {table}});
    const std::string limit = general_text(flags_.parity.max_ratio) + "x";
    const auto apart = [&](const RateSpread& rates) { return !rates.ratio || *rates.ratio > flags_.parity.max_ratio; };
    const Disparity& held_out = learned.by_group.disparity;
    if (learned.status == FitStatus::constraint_unmet) {
      findings.warnings.push_back("the constraint is not met: the groups' rates are not within " + limit +
                                  "; raise --strength or --steps, or add people to the small groups");
    } else if (apart(held_out.fpr) || (flags_.parity.fnr && apart(held_out.fnr))) {
      findings.warnings.push_back("the groups' rates are within " + limit +
                                  " on the training rows, but the held-out rows have too few errors to confirm it; "
                                  "check on more people with pairrank verify --group");
    }
  }

  void warn(const Learned& learned, Findings& findings) const {
    constexpr double kFewFalseAccepts = 30;
    auto& warnings = findings.warnings;
    if (learned.status == FitStatus::diverged) {
      warnings.emplace_back("training diverged, and the model is the last sound one; lower --learning-rate");
    } else if (learned.status == FitStatus::no_improvement && trains_network()) {
      warnings.push_back("learning did not beat " + start_name() +
                         " on the held-out rows, so the model is that itself");
    } else if (learned.validation.tpr < learned.start_validation.tpr) {
      warnings.push_back("this model is worse than " + start_name() + " on the held-out rows" +
                         (flags_.method == "bilinear" ? "; bilinear is meant for rows of length 1" : ""));
    }
    if (!learned.validation.threshold) {
      const std::string cure = flags_.method == "tree" ? "raise --depth, or use --method forest" : "raise --fpr";
      warnings.push_back("no threshold accepts a genuine pair within --fpr, so the model file holds none; " + cure);
    } else if (learned.validation.false_accepts < kFewFalseAccepts && learned.validation.tpr < 1) {
      warnings.push_back("the threshold rests on " + count_text(std::llround(learned.validation.false_accepts)) +
                         " false accepts, so its rate on new data is uncertain; raise --validation-share or --fpr");
    }
  }

  EmbeddingsFlags input_;
  LearnFlags flags_;
  std::string out_;
};

const Registration<LearnCommand> learn_registration("learn", "Learn a similarity for a false-accept rate");

}  // namespace
}  // namespace pairrank::cli
