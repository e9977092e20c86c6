// pairrank embed: write a model's embeddings, ready for a vector index.

#include <filesystem>
#include <string>
#include <system_error>
#include <variant>

#include <pairrank/io/align.hpp>
#include <pairrank/io/findings/index_vectors.hpp>
#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/write_embeddings.hpp>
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
    flags.add("--out", out_, "A row for each input row, with its key: .npy, .csv, .tsv, .ark or .fvecs")
        .required()
        .writes("FILE");
    flags.add_switch("--queries", queries_,
                     "Write the queries' side, which differs for bilinear forms, PLDA and cohorts");
  }

  void run(const Context& /*context*/, Findings& findings) override {
    Embeddings data = input_.load();
    const StoredSimilarity stored = load_model_for(model_, input_.path, data.vectors);
    align_features(data, stored.feature_names, model_, {.by_order = input_.options.by_order});
    add_inputs(findings, data.inputs);
    if (std::holds_alternative<SimilarityTree>(stored.model) || std::holds_alternative<SimilarityForest>(stored.model))
      refuse(model_, ": a tree or a forest scores whole pairs and has no embedding; use it with verify --model");
    const PairSide side = queries_ ? PairSide::query : PairSide::gallery;
    const auto embed = [&](const auto& rows) { return index_vectors(rows, stored.model, side); };
    const IndexVectors embedded = naming_file(input_.path, [&] { return std::visit(embed, data.vectors); });
    if (embedded.two_sided && !queries_)
      findings.warnings.emplace_back("this model's two sides differ: embed the other side of a pair with --queries");
    check_embeddings_unchanged();
    std::visit([&](const auto& vectors) { data.vectors = SharedRows(vectors); }, embedded.vectors);
    add_index_vectors(findings, out_, embedded, stored.calibration);
    write(data, findings);
  }

 private:
  void write(const Embeddings& data, Findings& findings) const {
    const std::filesystem::path keys_file = keys_file_for(out_);
    std::error_code ignored;
    for (const InputRecord& input : data.inputs)
      if (std::filesystem::equivalent(keys_file, input.path, ignored))
        refuse(keys_file.string(), ": this is an input, and also where the keys of ", out_,
               " go; name another file to write");
    if (write_embeddings(out_, data).size() < 2) return;
    findings.json["keys_out"] = keys_file.string();
    findings.opening.push_back("The rows' keys and labels are in " + keys_file.string() + ", which --labels can read.");
  }

  EmbeddingsFlags input_;
  std::string model_, out_;
  bool queries_ = false;
};

const Registration<EmbedCommand> embed_registration("embed", "Write a model's embeddings, with their keys");

}  // namespace
}  // namespace pairrank::cli
