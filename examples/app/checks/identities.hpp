#pragma once
// What the labels of rows mean: which are the same, and which stand for nobody.

#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/label_spelling.hpp>

#include "app/inputs/sources.hpp"

namespace pairrank::app {

/// The rows that are left of those that were given.
struct KeptRows {
  Index given = 0;
  std::vector<Index> rows{};  ///< Empty if all are.

  [[nodiscard]] bool drops() const { return !rows.empty(); }
  [[nodiscard]] Index as_given(Index row) const { return drops() ? rows[row] : row; }
};

/// For `Reading::spelling`.
LabelSpelling spelling_named(const std::string& name);

/// Gives each label one spelling in both sets, and does as `reading` says with rows of nobody known. There may be no
/// `gallery`. Gives what is left of each set.
std::pair<KeptRows, KeptRows> settle_labels(Embeddings& rows, Embeddings* gallery, const Reading& reading);

}  // namespace pairrank::app
