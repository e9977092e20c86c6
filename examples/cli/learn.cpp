// pairrank learn: fit a similarity, set its threshold on held-out rows, and save both.

#include <string>
#include <variant>

#include <pairrank/io/align.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/matcher_fit.hpp>

#include "embeddings_flags.hpp"
#include "learn_flags.hpp"
#include "learn_methods.hpp"

namespace pairrank::cli {
namespace {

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
    if (!flags_.cohort.empty()) flags_.matcher.cohort = read_cohort(data, findings);
    flags_.matcher.groups = data.groups;
    flags_.learner.groups = data.groups;
    const MatcherFit fit = naming_file(input_.path, [&] {
      if (flags_.cross_validates()) return fit_stored(data.vectors, data.identities, flags_.matcher);
      return fit_stored(data.vectors, data.identities, flags_.learner);
    });
    check_embeddings_unchanged();
    save_similarity(out_, {fit.model, fit.calibration, data.feature_names});
    findings.json.update({{"method", flags_.method}, {"rows", data.rows()}, {"dimension", data.columns()}});
    add_matcher_fit(findings, out_, fit);
  }

 private:
  [[nodiscard]] RowMatrix<float> read_cohort(const Embeddings& data, Findings& findings) const {
    EmbeddingsFlags file = input_.for_files({flags_.cohort});
    file.options.labelled = false;
    file.options.labels.clear();
    file.options.group.clear();
    Embeddings cohort = file.load();
    align_features(cohort, data.feature_names, input_.path, {.by_order = input_.options.by_order});
    add_inputs(findings, cohort.inputs);
    return std::visit([](const auto& rows) -> RowMatrix<float> { return rows.template cast<float>(); }, cohort.vectors);
  }

  EmbeddingsFlags input_;
  LearnFlags flags_;
  std::string out_;
};

const Registration<LearnCommand> learn_registration("learn", "Learn a similarity for a false-accept rate");

}  // namespace
}  // namespace pairrank::cli
