#pragma once
// The similarity that a command measures, whether stock or from a model file.

#include <string>

#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/matcher/any_similarity.hpp>
#include <pairrank/matcher/matcher.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// Loads the model file `model`, and checks that it takes `vectors`, which came from `path`.
StoredSimilarity load_model_for(const std::string& model, const std::string& path, const StoredMatrix& vectors);

struct MatcherFlags {
  std::string similarity, model;

  /// With a `prefix`, the flags are those of a second matcher.
  void declare(Flags& flags, const std::string& prefix = "", const std::string& heading = "Options");

  [[nodiscard]] bool given() const { return !similarity.empty() || !model.empty(); }
  [[nodiscard]] std::string name() const;

  /// For a model, it puts the features of `data`, which came from `path`, in the order that the model takes.
  [[nodiscard]] Matcher load(const std::string& path, Embeddings& data, bool by_order) const;
};

}  // namespace pairrank::cli
