#pragma once
// The job `predict`: apply a model from `classify` or `fair` to each row of a table.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/input_record.hpp>
#include <pairrank/io/label_spelling.hpp>

#include "app/context.hpp"
#include "app/present/document.hpp"
#include "app/ranking_quality.hpp"

namespace pairrank::app {

struct PredictRequest {
  std::string path{}, model{}, out{};
  char decimal = 0;
  Index top = 0;                      ///< How many labels of each ranking to write; 0 for all.
  std::string label{};                ///< The column to measure the rankings against,
  std::vector<std::string> places{};  ///< or the columns of their places, or the one of whole rankings.
  std::vector<std::string> keys{};  ///< The columns to copy. By default, those that are named as keys and are not read.
  bool probabilities = false;
  LabelSpelling spelling = LabelSpelling::refuse;  ///< If it is another, it takes the place of the model's.
};

struct PredictResult {
  std::string out{};
  Index rows = 0;
  bool has_scores = false;             ///< If not, it has rankings of labels.
  std::optional<Index> cyclic_rows{};  ///< For a ranker that has duels: the rows in which they hold a cycle.
  std::optional<RankingQuality> quality{};
  std::vector<InputRecord> inputs{};
  std::vector<Warning> warnings{};
};

PredictResult predict(const PredictRequest& request, const Context& context);

Document render(const PredictResult& result, const RenderOptions& options);

}  // namespace pairrank::app
