#include <utility>
#include <variant>

#include <pairrank/io/align.hpp>
#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/matcher/stock_matcher.hpp>

#include "matcher.hpp"

namespace pairrank::cli {

StoredSimilarity load_model_for(const std::string& model, const std::string& path, const StoredMatrix& vectors) {
  StoredSimilarity stored = load_similarity(model);
  const Index columns = std::visit([](const auto& rows) { return rows.cols(); }, vectors);
  if (columns != stored.columns())
    refuse(path, " has ", columns, " features but the model ", model, " takes ", stored.columns(),
           "; pass the features that it was learned on");
  return stored;
}

void MatcherFlags::declare(Flags& flags, const std::string& prefix, const std::string& heading) {
  const bool second = !prefix.empty();
  const char* const stock_help = second ? "Compare with this similarity"
                                        : "How rows are compared [cosine]; euclidean is minus the squared distance, "
                                          "and hamming minus the differing bits of packed bytes";
  const char* const model_help = second ? "Compare with this learned similarity" : "A similarity from `pairrank learn`";
  const Flag stock = flags.add("--" + prefix + "similarity", similarity, stock_help);
  stock.one_of({kStockMatchers.begin(), kStockMatchers.end()}).under(heading);
  flags.add("--" + prefix + "model", model, model_help).reads().excludes(stock).under(heading);
}

std::string MatcherFlags::name() const {
  if (!model.empty()) return model;
  return similarity.empty() ? "cosine" : similarity;
}

Matcher MatcherFlags::load(const std::string& path, Embeddings& data, bool by_order) const {
  if (model.empty()) return stock_matcher(name());
  StoredSimilarity stored = load_model_for(model, path, data.vectors);
  align_features(data, stored.feature_names, model, {.by_order = by_order});
  return Matcher(std::move(stored.model));
}

}  // namespace pairrank::cli
