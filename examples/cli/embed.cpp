// pairrank embed: write a model's embeddings, ready for a vector index.

#include <string>
#include <variant>

#include <pairrank/io/findings/index_vectors.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/matcher/index_vectors.hpp>

#include "embeddings_flags.hpp"
#include "matcher.hpp"

namespace pairrank::cli {
namespace {

class EmbedCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.options.labelled = false;
    input_.declare(flags);
    flags.add("--model", model_, "A model from pairrank learn").required().reads("MODEL");
    flags.add("--out", out_, "The array to write, a row for each input row").required().writes("FILE.npy");
    flags.add_switch("--queries", queries_, "Write the queries' side, which differs only for a bilinear model");
  }

  void run(const Context& /*context*/, Findings& findings) override {
    const Embeddings data = input_.read(findings);
    const StoredSimilarity stored = load_model_for(model_, input_.path, data.vectors);
    if (std::holds_alternative<SimilarityTree>(stored.model) || std::holds_alternative<SimilarityForest>(stored.model))
      refuse(model_, ": a tree or a forest scores whole pairs and has no embedding; use it with verify --model");
    const PairSide side = queries_ ? PairSide::query : PairSide::gallery;
    const auto embed = [&](const auto& rows) { return index_vectors(rows, stored.model, side); };
    const IndexVectors embedded = naming_file(input_.path, [&] { return std::visit(embed, data.vectors); });
    if (embedded.two_sided && !queries_)
      findings.warnings.emplace_back("this bilinear form is indefinite: embed the other side of a pair with --queries");
    std::visit([&](const auto& vectors) { write_npy(out_, vectors); }, embedded.vectors);
    add_index_vectors(findings, out_, embedded, stored.calibration);
  }

  EmbeddingsFlags input_;
  std::string model_, out_;
  bool queries_ = false;
};

const Registration<EmbedCommand> embed_registration("embed", "Write a model's embeddings as .npy");

}  // namespace
}  // namespace pairrank::cli
