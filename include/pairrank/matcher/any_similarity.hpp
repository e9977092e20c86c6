#pragma once
// A learned similarity of any kind, with what is kept beside it in a model file.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/pairs/bilinear.hpp>
#include <pairrank/treerank/similarity.hpp>

namespace pairrank {

/// Any similarity that a file can hold. Make a `Matcher` of it, or use it through `std::visit`.
using AnySimilarity = std::variant<EmbeddingSimilarity<Network<float>>, EmbeddingSimilarity<Network<double>>, Bilinear,
                                   SimilarityTree, SimilarityForest>;

/// The threshold that met a false-accept rate on held-out rows.
struct CalibratedThreshold {
  double fpr = 0;
  double threshold = 0;
};

struct StoredSimilarity {
  AnySimilarity model;
  std::optional<CalibratedThreshold> calibration{};
  /// The names of the columns that it was fitted on, in order. Empty if they had none.
  std::vector<std::string> feature_names{};

  /// The width of the rows that the model takes.
  [[nodiscard]] Index columns() const {
    const auto width = [](const auto& similarity) -> Index {
      if constexpr (requires { similarity.model(); }) {
        return similarity.model().shape().inputs;
      } else if constexpr (requires { similarity.factor(); }) {
        return similarity.factor().cols();
      } else {
        return similarity.columns();
      }
    };
    return std::visit(width, model);
  }
};

}  // namespace pairrank
