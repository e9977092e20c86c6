#pragma once
// Needs nlohmann-json.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <utility>

#include <pairrank/backends/llr.hpp>
#include <pairrank/io/models/model_file.hpp>

namespace pairrank {
namespace detail {

inline constexpr int kLlrFileVersion = 1;

inline void check_llr_model(std::string_view function, const LlrModel& model) {
  const auto is_finite = [](const LlrSystem& system) { return std::isfinite(system.weight); };
  if (model.systems.empty() || !std::isfinite(model.offset) || !std::ranges::all_of(model.systems, is_finite))
    reject(function, "the model has no system, or a weight or an offset that is not finite");
}

}  // namespace detail

/// Writes a model file of kind "llr", atomically. It reloads to the same ratios, bit for bit.
inline void save_model(const std::filesystem::path& path, const LlrModel& model) {
  detail::check_llr_model("save_model", model);
  detail::Json systems = detail::Json::array();
  for (const LlrSystem& system : model.systems)
    systems.push_back({{"weight", system.weight},
                       {"name", system.name},
                       {"lowest", detail::number_json(system.fitted_range.low)},
                       {"highest", detail::number_json(system.fitted_range.high)}});
  detail::write_model_file(path, "llr", detail::kLlrFileVersion,
                           {{"systems", std::move(systems)}, {"offset", model.offset}});
}

/// @throws std::invalid_argument if the file is damaged, of another kind, or of a later version.
[[nodiscard]] inline LlrModel load_llr(const std::filesystem::path& path) {
  const detail::ModelFile file("load_llr", path);
  const detail::ModelField stored = file.model("llr", detail::kLlrFileVersion);
  return file.checked([&] {
    LlrModel model{.offset = stored["offset"].number()};
    for (const detail::ModelField& system : stored["systems"].items())
      model.systems.push_back({.weight = system["weight"].number(),
                               .name = system["name"].text(),
                               .fitted_range = {system["lowest"].number(), system["highest"].number()}});
    detail::check_llr_model("LlrModel", model);
    return model;
  });
}

}  // namespace pairrank
