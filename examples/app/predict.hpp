#pragma once
// The job `predict`: apply a model from `classify` or `fair` to each row of a table.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/io/input_record.hpp>

#include "app/context.hpp"
#include "app/present/document.hpp"
#include "app/ranking_quality.hpp"

namespace pairrank::app {

struct PredictRequest {
  std::string path{}, model{}, out{};
  char decimal = 0;
  Index top = 0;                      ///< How many labels of each ranking to write; 0 for all.
  std::string label{};                ///< The column to measure the rankings against,
  std::vector<std::string> places{};  ///< or the columns, each with the places of the label that names it.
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
