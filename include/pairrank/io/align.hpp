#pragma once
// Brings embeddings into line with those of another file, or with a model. Each function adds to the `inputs` and the
// `notes` of the embeddings that it changes.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/feature_order.hpp>
#include <pairrank/io/detail/gallery_doubts.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/label_columns.hpp>
#include <pairrank/io/detail/row_matching.hpp>
#include <pairrank/io/detail/stacked_rows.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/npy.hpp>

namespace pairrank {

struct AlignOptions {
  bool by_order = false;  ///< Whether rows and columns go by their order, whatever their keys and names say.
};

namespace detail {

/// Embeddings that were not read from a file get a record here.
inline InputRecord& own_record(Embeddings& data) {
  if (data.inputs.empty()) data.inputs.push_back({.role = "embeddings", .path = "embeddings", .rows = data.rows()});
  return data.inputs[0];
}

inline std::string source_of(const Embeddings& data) { return data.inputs.empty() ? "the first" : data.inputs[0].path; }

inline void record_join(InputRecord& input, const std::string& how) {
  input.joined_by += (input.joined_by.empty() ? "" : "; ") + how;
}

/// The first of `names` that `others` lacks, for a message.
inline std::string first_lacking(const std::vector<std::string>& names, const std::vector<std::string>& others) {
  const auto lacking =
      std::ranges::find_if(names, [&](const auto& name) { return std::ranges::count(others, name) == 0; });
  return others.empty() || lacking == names.end() ? "" : " (only one has " + excerpt(*lacking) + ")";
}

/// An array has no keys of its own. If it shares its labels with a file that lists the rows in another order, it could
/// be in either order.
inline std::string borrowed_keys_doubt(const Embeddings& other, const Embeddings& first) {
  const InputRecord& labels = other.inputs.back();
  const bool shares_labels = !first.inputs.empty() && first.inputs.back().path == labels.path;
  if (labels.role != "labels" || labels.joined_by != "order" || !shares_labels) return {};
  return concatenate("it has no keys, so its rows are taken to be in the order of ", labels.path,
                     ", which is not that of ", source_of(first),
                     "; if they are in that file's order, save them with keys");
}

}  // namespace detail

/// Puts the features of `data` in the order of `names`, which are those of `source`: a model, or another file. Two
/// numbered runs with different stems, such as f0, f1, ... and V1, V2, ..., are matched by their numbers. Where either
/// side has no names, or the names are unrelated, features stay where they are, with a warning if that is doubtful.
/// @throws std::invalid_argument if the counts differ, or if only some names are shared and those are in another order.
inline void align_features(Embeddings& data, const std::vector<std::string>& names, const std::string& source,
                           const AlignOptions& options = {}) {
  InputRecord& input = detail::own_record(data);
  const detail::InputFile file{"align_features", input.path};
  if (!names.empty() && std::ssize(names) != data.columns())
    file.fail("it has ", data.columns(), " features but ", source, " has ", names.size(),
              data.columns() > std::ssize(names) ? detail::first_lacking(data.feature_names, names)
                                                 : detail::first_lacking(names, data.feature_names),
              cure("pass the same features, and name any others in ", option("ignore")));
  const detail::FeatureOrder order = options.by_order ? detail::FeatureOrder{.matched_by = "position, as asked"}
                                                      : detail::order_features(names, data.feature_names, source);
  if (!order.failure.empty()) file.fail(order.failure);
  detail::warn(data, input, order.doubt);
  if (!data.feature_names.empty()) detail::record_join(input, order.matched_by + " to the features of " + source);
  if (std::ranges::is_sorted(order.columns)) return;
  data.vectors = detail::rearranged(data.vectors, detail::all_rows(data.rows()), order.columns);
  data.feature_names = detail::taken_at(std::move(data.feature_names), order.columns);
}

/// Gives `gallery` the order of features of `probes`, as `align_features` does. Warns of probes that are also rows of
/// the gallery, and of identities that the two files spell differently.
/// @throws std::invalid_argument as `align_features` does.
inline void align_gallery(Embeddings& gallery, const Embeddings& probes, const AlignOptions& options = {}) {
  InputRecord& input = detail::own_record(gallery);
  const std::string source = detail::source_of(probes);
  if (gallery.columns() != probes.columns())
    reject("align_gallery", source, " has ", probes.columns(), " features but ", input.path, " has ", gallery.columns(),
           detail::first_lacking(probes.feature_names, gallery.feature_names), cure("pass embeddings from one model"));
  align_features(gallery, probes.feature_names, source, options);
  detail::warn(gallery, input, detail::shared_rows_doubt(gallery, probes, source));
  detail::warn(gallery, input, detail::mate_spelling_doubt(gallery, probes, source));
}

/// Makes row k of `other` the sample that is row k of `first`, so that two systems can be compared. Rows are joined as
/// labels are: by key if both have keys, and otherwise by order. Rows that only `other` has are dropped.
/// @throws std::invalid_argument if `other` lacks a sample, or gives it another identity.
inline void align_rows(Embeddings& other, const Embeddings& first, const AlignOptions& options = {}) {
  InputRecord& input = detail::own_record(other);
  const detail::InputFile file{"align_rows", input.path};
  const std::string source = detail::source_of(first);
  const std::vector<detail::KeyView> wanted = detail::key_views(first), own = detail::key_views(other);
  const detail::RowMatching matching =
      detail::match_rows({source, first.rows(), wanted}, {input.path, other.rows(), own}, options.by_order);
  const auto refuse = [&](const auto&... parts) { file.fail("its samples are not those of ", source, ": ", parts...); };
  if (!matching.failure.empty()) refuse("it ", matching.failure);
  if (matching.rows.empty() && other.rows() != first.rows())
    refuse("it has ", other.rows(), " rows, not ", first.rows(), cure("pass the same samples"),
           cure("give both files keys"));
  detail::record_join(input, matching.joined_by + " to the rows of " + source);
  detail::warn(other, input, matching.doubt);

  if (!matching.rows.empty() && matching.rows != detail::all_rows(other.rows())) {
    detail::warn(other, input, detail::borrowed_keys_doubt(other, first));
    const StoredMatrix before = other.vectors;
    other.vectors = detail::rearranged(before, matching.rows, detail::all_rows(other.columns()));
    check_unchanged(before);
    for (const auto field : detail::kLabelFields)
      other.*field = detail::taken_at(std::move(other.*field), matching.rows);
    other.keys = detail::taken_at(std::move(other.keys), matching.rows);
    other.weights = detail::taken_at(std::move(other.weights), matching.rows);
    for (detail::KeyColumn& column : other.row_keys.others)
      column.keys = detail::taken_at(std::move(column.keys), matching.rows);
  }
  if (other.identities.empty() || first.identities.empty()) return;
  const auto [ours, theirs] = std::ranges::mismatch(other.identities, first.identities);
  if (ours != other.identities.end() && theirs != first.identities.end())
    refuse("the identity ", detail::at_row(ours - other.identities.begin()), " is ", detail::excerpt(*ours), ", not ",
           detail::excerpt(*theirs), cure("pass the same samples, with the same keys or in the same order"));
}

}  // namespace pairrank
