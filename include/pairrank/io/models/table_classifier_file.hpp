#pragma once
// Needs nlohmann-json.

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>

#include <pairrank/io/models/detail/classifier_json.hpp>
#include <pairrank/io/models/detail/table_encoder_json.hpp>
#include <pairrank/io/models/model_file.hpp>

namespace pairrank {

using TableRanker = std::variant<OvoRanker<std::string, LinearScore>, OvoRanker<std::string, Network<float>>,
                                 SoftmaxClassifier<std::string, float>>;

/// A label ranker for the rows of a table: `rank_labels(encoder.transform(table).rows.cast<float>(), ranker)`.
struct TableClassifier {
  TableEncoder encoder;
  TableRanker ranker;
};

/// Ranks labels by whichever ranker is held.
template <RealMatrix Matrix>
[[nodiscard]] LabelRankings<std::string> rank_labels(const Matrix& rows, const std::same_as<TableRanker> auto& ranker,
                                                     const RankLabelsOptions& options = {}) {
  return std::visit([&](const auto& held) { return rank_labels(rows, held, options); }, ranker);
}

namespace detail {

inline void check_table_classifier(std::string_view function, const TableClassifier& model) {
  const Index features = std::visit([](const auto& ranker) { return ranker.columns(); }, model.ranker);
  if (features != model.encoder.width())
    reject(function, "the ranker takes ", features, " features, but the encoder makes ", model.encoder.width());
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

}  // namespace detail

/// Writes a model file of kind "table_classifier", atomically. It reloads to the same rankings.
inline void save_model(const std::filesystem::path& path, const TableClassifier& model) {
  detail::check_table_classifier("save_model", model);
  detail::write_model_file(
      path, "table_classifier", detail::table_model_version(model.encoder),
      {{"encoder", detail::table_encoder_json(model.encoder)},
       {"ranker", std::visit([](const auto& ranker) { return detail::classifier_json(ranker); }, model.ranker)}});
}

/// @throws std::invalid_argument if the file is damaged, of another kind, or of a later version.
[[nodiscard]] inline TableClassifier load_table_classifier(const std::filesystem::path& path) {
  const detail::ModelFile file("load_table_classifier", path);
  const detail::ModelField field = file.model("table_classifier", detail::kNewestTableModel);
  return file.checked([&] {
    TableClassifier model{detail::read_table_encoder(field["encoder"]), detail::read_table_ranker(field["ranker"])};
    detail::check_table_classifier("TableClassifier", model);
    return model;
  });
}

}  // namespace pairrank
