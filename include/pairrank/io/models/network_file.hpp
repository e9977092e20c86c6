#pragma once
// Model files of the kinds network, standardiser and pca. Needs nlohmann-json. A loaded model gives the saved one's
// outputs bit for bit. Loading throws std::invalid_argument for a file that is damaged, newer or of another kind.

#include <filesystem>

#include <pairrank/io/models/detail/network_json.hpp>
#include <pairrank/learn/pca.hpp>
#include <pairrank/learn/standardise.hpp>

namespace pairrank {
namespace detail {
inline constexpr int kNetworkFileVersion = 1;
}  // namespace detail

/// Each replaces the file atomically.
template <Real Scalar>
void save_model(const std::filesystem::path& path, const Network<Scalar>& model) {
  detail::write_model_file(path, "network", detail::kNetworkFileVersion, detail::network_json(model));
}
inline void save_model(const std::filesystem::path& path, const Standardiser& model) {
  detail::write_model_file(
      path, "standardiser", detail::kNetworkFileVersion,
      {{"mean", detail::vector_json(model.mean())}, {"deviation", detail::vector_json(model.deviation())}});
}
inline void save_model(const std::filesystem::path& path, const Pca& model) {
  detail::write_model_file(path, "pca", detail::kNetworkFileVersion,
                           {{"mean", detail::vector_json(model.mean())},
                            {"axes", detail::matrix_json(model.axes())},
                            {"variances", detail::vector_json(model.variances())},
                            {"whiten", model.whitens()}});
}

/// Each reads what `save_model` wrote of that type. A network saved in the other precision is converted.
template <Real Scalar>
[[nodiscard]] Network<Scalar> load_network(const std::filesystem::path& path) {
  const detail::ModelFile file("load_network", path);
  return file.checked([&] { return detail::read_network<Scalar>(file.model("network", detail::kNetworkFileVersion)); });
}
[[nodiscard]] inline Standardiser load_standardiser(const std::filesystem::path& path) {
  const detail::ModelFile file("load_standardiser", path);
  const detail::ModelField model = file.model("standardiser", detail::kNetworkFileVersion);
  return file.checked([&] { return Standardiser(model["mean"].vector(), model["deviation"].vector()); });
}
[[nodiscard]] inline Pca load_pca(const std::filesystem::path& path) {
  const detail::ModelFile file("load_pca", path);
  const detail::ModelField model = file.model("pca", detail::kNetworkFileVersion);
  return file.checked([&] {
    return Pca(model["mean"].vector(), model["axes"].matrix(), model["variances"].vector(), model["whiten"].flag());
  });
}

}  // namespace pairrank
