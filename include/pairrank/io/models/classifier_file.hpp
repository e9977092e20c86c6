#pragma once
// Model files of classifiers and label rankers. Needs nlohmann-json.

#include <concepts>
#include <filesystem>
#include <iterator>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/io/models/detail/network_json.hpp>
#include <pairrank/labelrank/ova.hpp>
#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/learn/stump.hpp>

namespace pairrank {
namespace detail {

/// For each type that can be stored: its `name()` in a file, `write(model)` and `read(field)`.
template <class Model>
struct ClassifierJson;

template <>
struct ClassifierJson<LinearScore> {
  static std::string name() { return "linear"; }
  static Json write(const LinearScore& score) {
    return {{"coefficients", vector_json(score.coefficients())}, {"intercept", score.intercept()}};
  }
  static LinearScore read(const ModelField& field) {
    return {field["coefficients"].vector(), field["intercept"].number()};
  }
};

template <>
struct ClassifierJson<Stump> {
  static std::string name() { return "stump"; }
  static Json write(const Stump& stump) {
    return {{"feature", stump.feature},
            {"threshold", number_json(stump.threshold)},
            {"positive_above", stump.positive_above}};
  }
  static Stump read(const ModelField& field) {
    return {field["feature"].integer(), field["threshold"].number(), field["positive_above"].flag()};
  }
};

template <Real Scalar>
struct ClassifierJson<Network<Scalar>> {
  static std::string name() { return "network"; }
  static Json write(const Network<Scalar>& network) { return network_json(network); }
  static Network<Scalar> read(const ModelField& field) { return read_network<Scalar>(field); }
};

template <class Model>
concept StorableClassifier = requires { ClassifierJson<Model>::name(); };

template <class Label>
std::vector<Label> read_classes(const ModelField& field) {
  if constexpr (std::integral<Label>) {
    using Limits = std::numeric_limits<Label>;
    const Index most = std::cmp_less(+Limits::max(), std::numeric_limits<Index>::max())
                           ? Index(Limits::max())
                           : std::numeric_limits<Index>::max();
    const std::vector<Index> values = field.integers(Index(Limits::min()), most);
    return {values.begin(), values.end()};
  } else {
    return field.texts();
  }
}

template <class Ranker, class Label, class Classifier>
Ranker read_bank_ranker(const ModelField& field) {
  std::vector<Classifier> classifiers;
  for (const ModelField& item : field["classifiers"].items())
    classifiers.push_back(ClassifierJson<Classifier>::read(item));
  return {read_classes<Label>(field["classes"]), field["features"].integer(1), std::move(classifiers)};
}

template <class Label, StorableClassifier Classifier>
struct ClassifierJson<OvoRanker<Label, Classifier>> {
  using Ranker = OvoRanker<Label, Classifier>;
  static std::string name() { return "ovo " + ClassifierJson<Classifier>::name(); }
  static Json write(const Ranker& ranker) {
    Json duels = Json::array();
    for (Index high = 1; high < std::ssize(ranker.classes()); ++high)
      for (Index low = 0; low < high; ++low) duels.push_back(ClassifierJson<Classifier>::write(ranker.duel(low, high)));
    return {{"classes", ranker.classes()}, {"features", ranker.columns()}, {"classifiers", std::move(duels)}};
  }
  static Ranker read(const ModelField& field) { return read_bank_ranker<Ranker, Label, Classifier>(field); }
};

template <class Label, StorableClassifier Classifier>
struct ClassifierJson<OvaRanker<Label, Classifier>> {
  using Ranker = OvaRanker<Label, Classifier>;
  static std::string name() { return "ova " + ClassifierJson<Classifier>::name(); }
  static Json write(const Ranker& ranker) {
    Json all = Json::array();
    for (Index k = 0; k < std::ssize(ranker.classes()); ++k)
      all.push_back(ClassifierJson<Classifier>::write(ranker.classifier(k)));
    return {{"classes", ranker.classes()}, {"features", ranker.columns()}, {"classifiers", std::move(all)}};
  }
  static Ranker read(const ModelField& field) { return read_bank_ranker<Ranker, Label, Classifier>(field); }
};

template <class Label, Real Scalar>
struct ClassifierJson<SoftmaxClassifier<Label, Scalar>> {
  static std::string name() { return "softmax"; }
  static Json write(const SoftmaxClassifier<Label, Scalar>& model) {
    return {{"classes", model.classes()}, {"network", network_json(model.network())}};
  }
  static SoftmaxClassifier<Label, Scalar> read(const ModelField& field) {
    return {read_classes<Label>(field["classes"]), read_network<Scalar>(field["network"])};
  }
};

template <StorableClassifier Model>
Json classifier_json(const Model& model) {
  Json json = ClassifierJson<Model>::write(model);
  json["type"] = ClassifierJson<Model>::name();
  return json;
}

}  // namespace detail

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
