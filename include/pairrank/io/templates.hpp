#pragma once
// Templates and enrolled models, pooled from embeddings that were read from files.

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/align.hpp>
#include <pairrank/io/detail/enrolment_file.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/label_columns.hpp>
#include <pairrank/io/detail/shards.hpp>
#include <pairrank/io/detail/stacked_rows.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/pairs/pool_templates.hpp>

namespace pairrank {

struct TemplateOptions {
  bool unit_length = false;  ///< Whether each row is scaled to length 1 before it is pooled.
};

namespace detail {

/// Each template's label. `plural` names labels that must agree within a template; others are "" where they differ.
inline std::vector<std::string> labels_of_templates(const InputFile& file, std::span<const std::string> labels,
                                                    std::span<const int> pooled_into,
                                                    std::span<const std::string> names, std::string_view plural = {}) {
  std::vector<std::string> pooled(labels.empty() ? 0 : names.size());
  std::vector<bool> is_mixed(pooled.size());
  for (Index row = 0; row < std::ssize(labels); ++row) {
    const int code = pooled_into[row];
    if (pooled[code].empty()) pooled[code] = labels[row];
    if (labels[row].empty() || labels[row] == pooled[code]) continue;
    if (!plural.empty())
      file.fail("the template ", excerpt(names[code]), " has two ", plural, ", ", excerpt(pooled[code]), " and ",
                excerpt(labels[row]), cure("correct the labels"), cure("split the template"));
    is_mixed[code] = true;
  }
  for (Index code = 0; code < std::ssize(pooled); ++code)
    if (is_mixed[code]) pooled[code].clear();
  return pooled;
}

/// `file` is the one that says what the templates are.
inline Embeddings pooled_embeddings(const InputFile& file, const Embeddings& data, const TemplateOptions& options) {
  Embeddings pooled{.notes = data.notes, .feature_names = data.feature_names, .inputs = data.inputs};
  const std::vector<int> media = encode_labels(data.media).codes;
  std::vector<int> pooled_into;
  const auto pool = [&](const auto& rows) {
    auto result = pool_templates(rows, data.templates,
                                 {.media = media, .weights = data.weights, .unit_length = options.unit_length});
    pooled.vectors = SharedRows(std::move(result.rows));
    pooled.templates = std::move(result.templates);
    pooled_into = std::move(result.pooled_into);
  };
  std::visit(pool, data.vectors);
  check_unchanged(data.vectors);
  pooled.keys = pooled.templates;
  pooled.row_keys = {.name = "template", .kind = KeyKind::stated, .others = {}};
  pooled.identities = labels_of_templates(file, data.identities, pooled_into, pooled.keys, "identities");
  pooled.groups = labels_of_templates(file, data.groups, pooled_into, pooled.keys, "groups");
  pooled.sessions = labels_of_templates(file, data.sessions, pooled_into, pooled.keys);
  return pooled;
}

inline std::string how_pooled(Index count, std::string_view noun, const TemplateOptions& options) {
  return concatenate(", pooled", options.unit_length ? " at unit length" : "", " into ", count, " ", noun);
}

}  // namespace detail

/// One row for each of `data.templates`, pooled as `pool_templates` does with any `media` and `weights` of `data`. The
/// templates' names are the keys of the result, so a list of pairs may name them. A template keeps a session only if
/// its rows have no other.
/// @throws std::invalid_argument naming a template that has two identities or two groups, or that pools to zero.
[[nodiscard]] inline Embeddings pool_embeddings(const Embeddings& data, const TemplateOptions& options = {}) {
  const detail::InputFile file{"pool_embeddings", data.inputs.empty() ? "embeddings" : data.inputs.back().path};
  Embeddings pooled = detail::pooled_embeddings(file, data, options);
  detail::own_record(pooled).format += detail::how_pooled(pooled.rows(), "templates", options);
  return pooled;
}

/// The rows of `samples`, followed by one for each model that the file enrols: the pooled rows of its samples. The file
/// is Kaldi's utt2spk (`sample model`) or spk2utt (`model sample sample ...`). Given the result, `read_pair_list` looks
/// up one side of each trial among the models, and the other among the samples.
/// @throws std::invalid_argument naming the line of an unknown sample, or a model as `pool_embeddings` does.
[[nodiscard]] inline Embeddings with_enrolled_models(const Embeddings& samples, const std::filesystem::path& path,
                                                     const TemplateOptions& options = {}) {
  const detail::InputFile file{"with_enrolled_models", path};
  const std::vector<detail::KeyView> keys = detail::key_views(samples);
  detail::Enrolment enrolment = detail::read_enrolment_file(file, keys);
  Embeddings enrolled{.vectors =
                          detail::rearranged(samples.vectors, enrolment.rows, detail::all_rows(samples.columns()))};
  for (const auto field : detail::kLabelFields) enrolled.*field = detail::taken_at(samples.*field, enrolment.rows);
  enrolled.weights = detail::taken_at(samples.weights, enrolment.rows);
  enrolled.templates = enrolment.models;
  Embeddings models = detail::pooled_embeddings(file, enrolled, options);

  Embeddings all = samples;
  all.vectors = detail::stacked_rows(std::array{samples.vectors, models.vectors});
  check_unchanged(samples.vectors);
  for (const auto field : {&Embeddings::identities, &Embeddings::groups, &Embeddings::sessions})
    detail::move_to_end(all.*field, models.*field);
  if (!all.keys.empty()) all.keys.insert(all.keys.end(), models.keys.begin(), models.keys.end());
  for (detail::KeyColumn& column : all.row_keys.others)
    column.keys.insert(column.keys.end(), models.keys.begin(), models.keys.end());
  all.row_keys.models = models.rows();
  const std::vector<int> model_of = encode_labels(enrolment.models).codes;
  for (Index entry = 0; entry < std::ssize(model_of); ++entry)
    all.row_keys.enrolled.emplace_back(enrolment.rows[entry], samples.rows() + model_of[entry]);
  std::ranges::sort(all.row_keys.enrolled);
  all.templates = all.media = {};
  all.weights = {};
  enrolment.input.format += detail::how_pooled(models.rows(), "models", options);
  all.inputs.push_back(std::move(enrolment.input));
  return all;
}

}  // namespace pairrank
