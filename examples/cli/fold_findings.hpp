#pragma once

#include <utility>

#include <pairrank/roc/trials.hpp>

#include "findings.hpp"

namespace pairrank::cli {

inline void add_folds(Findings& findings, const FoldAccuracy& accuracy) {
  Json& json = findings.json["fold_accuracy"] = {{"mean", accuracy.mean}, {"standard_error", accuracy.standard_error}};
  for (const FoldResult& fold : accuracy.folds)
    json["folds"].push_back({{"accuracy", fold.accuracy}, {"threshold", json_number(fold.threshold)}});
  ReportTable table{.rows = {{"folds", with_commas(std::ssize(accuracy.folds))},
                             {"mean accuracy", rate_text(accuracy.mean)},
                             {"its standard error", fixed(accuracy.standard_error)}}};
  findings.sections.push_back({"Accuracy over folds",
                               {std::move(table)},
                               {},
                               {"Each fold is judged at the threshold that is most accurate on the others."}});
}

}  // namespace pairrank::cli
