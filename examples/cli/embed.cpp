// pairrank embed: write a model's embeddings, ready for a vector index.

#include <string>
#include <variant>

#include <pairrank/io/npy.hpp>

#include "embeddings_flags.hpp"
#include "findings.hpp"
#include "matcher.hpp"

namespace pairrank::cli {
namespace {

class EmbedCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    input_.options.labelled = false;
    input_.declare(flags);
    flags.add_option("--model", model_, "A model from pairrank learn")->required()->type_name("MODEL");
    flags.add_option("--out", out_, "The array to write, a row for each input row")->required()->type_name("FILE.npy");
    flags.add_flag("--queries", queries_, "Write the queries' side, which differs only for a bilinear model");
  }

  void run(const Context& /*context*/, Output& output) override {
    Publisher::check_output(out_, {input_.path, model_});
    const Matcher matcher =
        MatcherFlags{.similarity = {}, .model = model_}.load(input_.path, input_.read(output).vectors);
    const auto* const kernel = std::get_if<KernelSimilarity>(&matcher.similarity);
    if (kernel == nullptr)
      refuse(model_, ": a tree or a forest scores whole pairs and has no embedding; use it with verify --model");
    std::visit([&]<class Scalar>(const SharedRows<Scalar>& rows) { write<Scalar>(rows, *kernel, output); },
               matcher.rows);
    if (!matcher.calibration) return;
    output.json["threshold"] = json_number(matcher.calibration->threshold);
    output.json["target_fpr"] = matcher.calibration->fpr;
    output.text << "For FPR " << significant(matcher.calibration->fpr) << ", accept a score of at least "
                << score_text(matcher.calibration->threshold) << ".\n";
  }

 private:
  template <Real Scalar>
  void write(RowMatrix<Scalar> points, KernelSimilarity kernel, Output& output) const {
    // What cannot be scored, such as a zero vector under cosine, must not reach an index either.
    naming_file(input_.path, [&] { return detail::PackedRows<Scalar>("embed", "embeddings", points, kernel.kind); });
    if (kernel.kind == Comparison::cosine) detail::scale_to_unit_rows(points);
    if (queries_) {
      points.rightCols(kernel.negatives) *= -1;
    } else if (kernel.negatives > 0) {
      output.warnings.emplace_back("this bilinear form is indefinite: embed the other side of a pair with --queries");
    }
    write_npy(out_, points);
    const bool distance = kernel.kind == Comparison::euclidean;
    output.json.update(Json{{"out", out_},
                            {"rows", points.rows()},
                            {"dimension", points.cols()},
                            {"similarity", distance ? "euclidean" : "dot"}});
    output.text << "Wrote " << out_ << ": " << with_commas(points.rows()) << " rows of " << points.cols()
                << " numbers. A pair's score is " << (distance ? "minus its squared distance" : "its dot product")
                << ".\n";
  }

  EmbeddingsFlags input_;
  std::string model_, out_;
  bool queries_ = false;
};

const Registration<EmbedCommand> embed_registration("embed", "Write a model's embeddings as .npy");

}  // namespace
}  // namespace pairrank::cli
