#pragma once

#include <optional>
#include <string>

#include <pairrank/matcher/matcher.hpp>

#include "app/engine/stored_model.hpp"
#include "app/inputs/sources.hpp"

namespace pairrank::app {

/// The similarity's name, or the model's file.
std::string name_of(const MatcherSource& source);

bool is_stock(const MatcherSource& source, const std::string& name);

/// Nothing for a stock similarity.
std::optional<LoadedModel> model_of(const MatcherSource& source);

/// Refuses rows that the model does not take, and puts their features in its order.
void fit_rows_to(const LoadedModel& model, Embeddings& data, const Reading& reading);

struct NamedMatcher {
  std::string name;
  Matcher matcher;
  std::optional<LoadedModel> model;
};

/// For a model, it also does `fit_rows_to`.
NamedMatcher matcher_for(const MatcherSource& source, Embeddings& data, const Reading& reading);

}  // namespace pairrank::app
