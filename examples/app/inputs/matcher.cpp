#include <variant>

#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/matcher/stock_matcher.hpp>

#include "app/inputs/matcher.hpp"
#include "app/inputs/rows.hpp"
#include "app/wording.hpp"

namespace pairrank::app {

std::string name_of(const MatcherSource& source) {
  if (const auto* const file = std::get_if<ModelFile>(&source)) return file->path;
  if (const auto* const model = std::get_if<LoadedModel>(&source)) return model->name;
  return std::get<StockSimilarity>(source).name;
}

bool is_stock(const MatcherSource& source, const std::string& name) {
  return std::holds_alternative<StockSimilarity>(source) && name_of(source) == name;
}

std::optional<LoadedModel> model_of(const MatcherSource& source) {
  if (const auto* const file = std::get_if<ModelFile>(&source)) return load_model(*file);
  if (const auto* const model = std::get_if<LoadedModel>(&source)) return *model;
  return std::nullopt;
}

void fit_rows_to(const LoadedModel& model, Embeddings& data, const Reading& reading) {
  const Index columns = model.stored->columns();
  if (data.columns() != columns)
    refuse(data.inputs[0].path, " has ", data.columns(), " features but the model ", model.name, " takes ", columns,
           cure("pass the features that it was learned on"));
  order_features(data, model.stored->feature_names, model.name, reading);
}

NamedMatcher matcher_for(const MatcherSource& source, Embeddings& data, const Reading& reading) {
  const std::string name = name_of(source);
  const std::optional<LoadedModel> model = model_of(source);
  if (!model) return {name, stock_matcher(name), model};
  fit_rows_to(*model, data, reading);
  return {name, matcher_of(*model), model};
}

}  // namespace pairrank::app
