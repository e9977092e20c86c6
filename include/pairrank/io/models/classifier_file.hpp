#pragma once
// Needs nlohmann-json.

#include <filesystem>

#include <pairrank/io/models/detail/classifier_json.hpp>
#include <pairrank/io/models/model_file.hpp>

namespace pairrank {

/// A `LinearScore`, a `Stump`, a `SoftmaxClassifier`, or an `OvoRanker` or `OvaRanker` of linear scores, stumps or
/// networks. A network alone has its own kind of file.
template <class Model>
concept SavableClassifier = detail::StorableClassifier<Model> && !DifferentiableModel<Model>;

/// Writes a model file of kind "classifier", atomically. It reloads to the same margins, bit for bit.
template <SavableClassifier Model>
void save_model(const std::filesystem::path& path, const Model& model) {
  detail::write_model_file(path, "classifier", 1, detail::classifier_json(model));
}

/// Name the type that was saved, as in `load_classifier<OvoRanker<std::string, LinearScore>>(path)`.
/// @throws std::invalid_argument if the file is damaged, of another kind or type, or of a later version.
template <SavableClassifier Model>
[[nodiscard]] Model load_classifier(const std::filesystem::path& path) {
  using Stored = detail::ClassifierJson<Model>;
  const detail::ModelFile file("load_classifier", path);
  const detail::ModelField model = file.model("classifier", 1);
  if (model["type"].text() != Stored::name())
    detail::InputFile{"load_classifier", path}.fail("it holds a classifier of type ", excerpt(model["type"].text()),
                                                    ", not ", excerpt(Stored::name()),
                                                    cure("name the type that was saved"));
  return file.checked([&] { return Stored::read(model); });
}

}  // namespace pairrank
