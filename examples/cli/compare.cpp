// pairrank compare: any number of matchers on one set of samples.

#include <string>

#include "app/compare.hpp"
#include "command.hpp"
#include "curve_flags.hpp"
#include "input_flags.hpp"

namespace pairrank::cli {
namespace {

class CompareCommand : public Command {
 public:
  void declare(Flags& flags) override {
    app::VerifyRequest& first = request_.first;
    declare_samples(flags, first.samples, "FILE", "Compare each row with these; the others must then be models", false);
    const auto add_other = [this](const std::string& path) {
      app::RivalSource& other = request_.others.emplace_back();
      if (path.ends_with(".json")) {
        other.matcher = app::ModelFile{path};
      } else {
        other.rows = app::EmbeddingFiles{{path}};
      }
    };
    flags.add_each("OTHERS", add_other, "Other embeddings of the same samples, or models (.json) to apply to FILE")
        .required()
        .reads();
    declare_points(flags, first.curve);
    flags.add("--confidence", first.curve.confidence, "Of the intervals [0.95]").form("C");
    const Flag pairs = declare_pairs(flags, first.pairs, "Score only these pairs");
    declare_pair_choice(flags, first.choice, pairs);
    declare_target(flags, first.samples.reading);
  }

  [[nodiscard]] bool has_report() const override { return true; }
  [[nodiscard]] bool runs_on_all_ranks() const override { return request_.first.pairs.path.empty(); }

  Outcome run(const app::Context& context) override { return Outcome(app::compare(request_, context)); }

 private:
  app::CompareRequest request_;
};

const Registration<CompareCommand> compare_registration("compare",
                                                        "Several matchers on the same samples, side by side");

}  // namespace
}  // namespace pairrank::cli
