#pragma once
// Model files of the kinds table_classifier and table_scorer. Needs nlohmann-json. A loaded model gives the saved one's
// results bit for bit. Loading throws std::invalid_argument for a file that is damaged, newer or of another kind.

#include <array>
#include <cstddef>
#include <filesystem>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/io/models/classifier_file.hpp>
#include <pairrank/tables/table_models.hpp>

namespace pairrank {
namespace detail {

/// Version 2 added dates and ramps, and 3 the order of dates, log odds, the rule of spelling and `gives_odds`.
inline constexpr int kTableFileVersion = 3;

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 3> kDateOrderNames{"unknown", "day_first", "month_first"};
inline constexpr std::array<std::string_view, 3> kSpellingNames{"refuse", "merge", "distinct"};

inline Json table_encoder_json(const TableEncoder& encoder) {
  Json columns = Json::array();
  for (const ColumnCoding& coding : encoder.columns()) {
    Json column{{"name", coding.name}, {"flags_missing", coding.flags_missing}};
    if (coding.categories.empty()) {
      column["mean"] = coding.mean;
      column["deviation"] = coding.deviation;
      if (coding.dates) column.update({{"dates", true}, {"date_order", kDateOrderNames.at(int(coding.date_order))}});
      if (coding.log_odds) column["log_odds"] = true;
      if (!coding.knots.empty()) column["knots"] = coding.knots;
    } else {
      column["categories"] = coding.categories;
    }
    columns.push_back(std::move(column));
  }
  return {{"columns", std::move(columns)},
          {"unnamed_columns", encoder.unnamed_columns()},
          {"spelling", kSpellingNames.at(int(encoder.spelling()))}};
}

inline TableEncoder read_table_encoder(const ModelField& field) {
  std::vector<ColumnCoding> codings;
  for (const ModelField& column : field["columns"].items()) {
    ColumnCoding coding{.name = column["name"].text(), .flags_missing = column["flags_missing"].flag()};
    if (const auto categories = column.find("categories")) coding.categories = categories->texts();
    if (coding.categories.empty()) {
      coding.mean = column["mean"].number();
      coding.deviation = column["deviation"].number();
      if (const auto dates = column.find("dates")) coding.dates = dates->flag();
      if (const auto order = column.find("date_order")) coding.date_order = order->named<DateOrder>(kDateOrderNames);
      if (const auto log_odds = column.find("log_odds")) coding.log_odds = log_odds->flag();
      if (const auto knots = column.find("knots"))
        for (const ModelField& knot : knots->items()) coding.knots.push_back(knot.number());
    }
    codings.push_back(std::move(coding));
  }
  const auto spelling = field.find("spelling");
  return TableEncoder(std::move(codings), field["unnamed_columns"].integer(),
                      spelling ? spelling->named<LabelSpelling>(kSpellingNames) : LabelSpelling::refuse);
}

template <std::size_t Choice = 0>
TableRanker read_table_ranker(const ModelField& field) {
  if constexpr (Choice == std::variant_size_v<TableRanker>) {
    field["type"].fail("is the unknown name ", excerpt(field["type"].text()));
  } else {
    using Stored = ClassifierJson<std::variant_alternative_t<Choice, TableRanker>>;
    return field["type"].text() == Stored::name() ? TableRanker(Stored::read(field))
                                                  : read_table_ranker<Choice + 1>(field);
  }
}

inline void check_table_model(std::string_view function, const TableClassifier& model) {
  const Index features = std::visit([](const auto& ranker) { return ranker.columns(); }, model.ranker);
  if (features != model.encoder.width())
    reject(function, "the ranker takes ", features, " features, but the encoder makes ", model.encoder.width());
}

inline void check_table_model(std::string_view function, const TableScorer& scorer) {
  const NetworkShape& shape = scorer.network.shape();
  if (shape.inputs != scorer.encoder.width() || shape.outputs != 1)
    reject(function, "the network maps ", shape.inputs, " inputs to ", shape.outputs, " outputs, but must map the ",
           scorer.encoder.width(), " features of the encoder to one score");
}

}  // namespace detail

/// Each replaces the file atomically.
inline void save_model(const std::filesystem::path& path, const TableClassifier& model) {
  detail::check_table_model("save_model", model);
  detail::write_model_file(
      path, "table_classifier", detail::kTableFileVersion,
      {{"encoder", detail::table_encoder_json(model.encoder)},
       {"gives_odds", model.gives_odds},
       {"ranker", std::visit([](const auto& ranker) { return detail::classifier_json(ranker); }, model.ranker)}});
}
inline void save_model(const std::filesystem::path& path, const TableScorer& scorer) {
  detail::check_table_model("save_model", scorer);
  detail::write_model_file(
      path, "table_scorer", detail::kTableFileVersion,
      {{"encoder", detail::table_encoder_json(scorer.encoder)}, {"network", detail::network_json(scorer.network)}});
}

/// Each reads what `save_model` wrote of that type.
[[nodiscard]] inline TableClassifier load_table_classifier(const std::filesystem::path& path) {
  const detail::ModelFile file("load_table_classifier", path);
  const detail::ModelField field = file.model("table_classifier", detail::kTableFileVersion);
  return file.checked([&] {
    TableClassifier model{detail::read_table_encoder(field["encoder"]), detail::read_table_ranker(field["ranker"])};
    if (const auto odds = field.find("gives_odds")) model.gives_odds = odds->flag();
    detail::check_table_model("TableClassifier", model);
    return model;
  });
}
[[nodiscard]] inline TableScorer load_table_scorer(const std::filesystem::path& path) {
  const detail::ModelFile file("load_table_scorer", path);
  const detail::ModelField field = file.model("table_scorer", detail::kTableFileVersion);
  return file.checked([&] {
    TableScorer scorer{detail::read_table_encoder(field["encoder"]), detail::read_network<float>(field["network"])};
    detail::check_table_model("TableScorer", scorer);
    return scorer;
  });
}

}  // namespace pairrank
