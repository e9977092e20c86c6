#pragma once
// Brings embeddings into line with those of another file, or with a model. Each function adds to the `inputs` of
// the embeddings that it changes.

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/keys/row_matching.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/shared_rows.hpp>

namespace pairrank {

struct AlignOptions {
  bool by_order = false;  ///< Whether rows and columns go by their order, whatever their keys and names say.
};

namespace detail {

struct FeatureOrder {
  std::vector<Index> columns{};  ///< For each wanted feature, its place among those at hand. Empty if they stay put.
  std::string matched_by{};
};

/// The places of `names` in the order of their numbers, if they are all of one numbered run. Else nothing.
inline std::vector<Index> order_of_run(std::span<const std::string> names) {
  if (names.empty() || numbered_run_lengths(names)[0] != std::ssize(names)) return {};
  std::vector<Index> order = all_rows(std::ssize(names));
  std::ranges::sort(order, {}, [&](Index column) { return std::pair(NumberedName(names[column]).number, column); });
  return order;
}

/// For each of `wanted`, the one of `names` that it is, in any letter case, or a negative number.
inline std::vector<Index> places_by_name(std::vector<std::string> wanted, std::vector<std::string> names) {
  const bool same_spelling = std::ranges::count(names, wanted[0]) > 0;
  KeyRows places(std::ssize(names));
  for (Index column = 0; column < std::ssize(names); ++column) {
    if (!same_spelling) std::ranges::transform(names[column], names[column].begin(), folded);
    places.add(names[column], column);
  }
  std::vector<Index> found;
  std::vector<bool> is_taken(names.size());
  for (std::string& name : wanted) {
    if (!same_spelling) std::ranges::transform(name, name.begin(), folded);
    const Index place = places.find(name);
    found.push_back(place >= 0 && is_taken[place] ? kAmbiguousKey : place);
    if (place >= 0) is_taken[place] = true;
  }
  return found;
}

/// `wanted`, from `source`, and `names` are equally long, or one is empty.
inline FeatureOrder order_features(const InputFile& file, const std::vector<std::string>& wanted,
                                   const std::vector<std::string>& names, const std::string& source) {
  const Diagnostic by_position = cure("match them by position with ", option("by_order"));
  const std::vector<Index> wanted_run = order_of_run(wanted), run = order_of_run(names);
  if (wanted.empty() || names.empty()) {
    // An array has no names, and is presumably in the order of the numbers in the other's.
    if (!std::ranges::is_sorted(wanted_run) || !std::ranges::is_sorted(run))
      file.fail("of its features and those of ", source,
                ", one set has no names and the other is not in the order of its numbers",
                cure("sort the columns by number"), by_position);
    return {.matched_by = "position"};
  }
  if (wanted == names) return {.matched_by = "name"};
  const std::vector<Index> places = places_by_name(wanted, names);
  const auto missing = std::ranges::find_if(places, [](Index place) { return place < 0; });
  if (missing == places.end()) return {.columns = places, .matched_by = "name"};
  const auto has_no_gap = [](const std::vector<std::string>& all, const std::vector<Index>& order) {
    return !order.empty() &&
           NumberedName(all[order.back()]).number - NumberedName(all[order[0]]).number == double(order.size() - 1);
  };
  if (has_no_gap(wanted, wanted_run) && has_no_gap(names, run)) {
    FeatureOrder order{.columns = run, .matched_by = "the numbers in their names"};
    for (Index k = 0; k < std::ssize(run); ++k) order.columns[wanted_run[k]] = run[k];
    return order;
  }
  Index unwanted = 0;
  while (std::ranges::count(places, unwanted) > 0) ++unwanted;
  file.fail("it has the feature ", excerpt(names[unwanted]), " where ", source, " has ",
            excerpt(wanted[missing - places.begin()]), cure("name them alike"), by_position);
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
inline void refuse_borrowed_keys(const InputFile& file, const Embeddings& other, const Embeddings& first) {
  const InputRecord& labels = other.inputs.back();
  const bool shares_labels = !first.inputs.empty() && first.inputs.back().path == labels.path;
  if (labels.role == "labels" && labels.joined_by == "order" && shares_labels)
    file.fail("it has no keys, so its rows could be in the order of ", labels.path, " or in that of ", source_of(first),
              cure("save them with keys"), cure("put the labels in the order of both files"));
}

}  // namespace detail

/// Puts the features of `data` in the order of `names`, which are those of `source`: a model, or another file. Two
/// numbered runs with different stems, such as f0, f1, ... and V1, V2, ..., are matched by their numbers. Where either
/// side has no names, features stay where they are.
/// @throws std::invalid_argument if the counts or the names differ, or if features without names meet f1, f10, f2, ...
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
                                                      : detail::order_features(file, names, data.feature_names, source);

  if (!data.feature_names.empty()) detail::record_join(input, order.matched_by + " to the features of " + source);
  if (std::ranges::is_sorted(order.columns)) return;
  data.vectors = detail::rearranged(data.vectors, detail::all_rows(data.rows()), order.columns);
  data.feature_names = detail::taken_at(std::move(data.feature_names), order.columns);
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
  if (!matching.failure.empty()) refuse("it ", matching.failure.diagnostic());
  if (matching.rows.empty() && other.rows() != first.rows())
    refuse("it has ", other.rows(), " rows, not ", first.rows(), cure("pass the same samples"),
           cure("give both files keys"));
  detail::record_join(input, matching.joined_by + " to the rows of " + source);

  if (!matching.rows.empty() && matching.rows != detail::all_rows(other.rows())) {
    detail::refuse_borrowed_keys(file, other, first);
    const StoredMatrix before = other.vectors;
    other.keep_rows(matching.rows);
    check_unchanged(before);
  }
  if (other.identities.empty() || first.identities.empty()) return;
  const auto [ours, theirs] = std::ranges::mismatch(other.identities, first.identities);
  if (ours != other.identities.end() && theirs != first.identities.end())
    refuse("the identity ", detail::at_row(ours - other.identities.begin()), " is ", excerpt(*ours), ", not ",
           excerpt(*theirs), cure("pass the same samples, with the same keys or in the same order"));
}

/// Adds rows of strangers to a gallery, to make its searches as hard as in use. Each is taken for a person of its own,
/// named "distractor 0", "distractor 1" and so on, and has no group, session or key. The rows of both are copied.
/// @throws std::invalid_argument if their widths differ, or if the gallery has no identities.
inline void append_distractors(Embeddings& gallery, const Embeddings& distractors) {
  detail::check_length("append_distractors", "identities", std::ssize(gallery.identities), "gallery", gallery.rows());
  if (gallery.columns() != distractors.columns())
    reject("append_distractors", option("gallery"), " has ", gallery.columns(), " features but ", option("distractors"),
           " has ", distractors.columns(), cure("pass embeddings from one model"));
  gallery.vectors = detail::stacked_rows(std::array{gallery.vectors, distractors.vectors});
  for (Index row = 0; row < distractors.rows(); ++row)
    gallery.identities.push_back("distractor " + std::to_string(row));
  for (auto* const labels : {&gallery.groups, &gallery.sessions, &gallery.keys})
    if (!labels->empty()) labels->resize(gallery.rows());
  gallery.row_keys = {};
}

}  // namespace pairrank
