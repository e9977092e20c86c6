// pairrank embed: write a model's embeddings, ready for a vector index.

#include "app/embed.hpp"
#include "command.hpp"
#include "input_flags.hpp"

namespace pairrank::cli {
namespace {

class EmbedCommand : public Command {
 public:
  void declare(Flags& flags) override {
    declare_embeddings(flags, request_.rows, request_.reading);
    flags.add("--model", request_.model.emplace<app::ModelFile>().path, "A model from pairrank learn")
        .required()
        .reads("MODEL");
    flags.add("--out", request_.out, "A row for each input row, with its key: .npy, .csv, .tsv, .ark or .fvecs")
        .required()
        .writes("FILE");
    const Flag side =
        flags.add("--side", request_.side, "What the rows are; needed for bilinear forms, PLDA and cohorts");
    side.one_of({"query", "gallery"});
    flags.add_switch("--queries", queries_, "Short for --side query").excludes(side);
  }

  Outcome run(const app::Context& context) override {
    if (queries_) request_.side = "query";
    return Outcome(app::embed(request_, context));
  }

 private:
  app::EmbedRequest request_;
  bool queries_ = false;
};

const Registration<EmbedCommand> embed_registration("embed", "Write a model's embeddings, with their keys");

}  // namespace
}  // namespace pairrank::cli
