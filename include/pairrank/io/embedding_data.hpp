#pragma once
// What `read_embeddings` takes and gives.

#include <array>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/core/detail/all_rows.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/keys/key_columns.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/label_spelling.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/io/table_options.hpp>

namespace pairrank {

/// One array of a .npz file. It is unpacked only when it is asked for, and those calls throw if it cannot be.
struct NamedArray {
  std::string name{};
  std::vector<Index> shape{};
  bool holds_numbers = false;
  std::string fault{};                      ///< Why it cannot be read, such as that it holds pickled objects.
  std::function<StoredMatrix()> numbers{};  ///< As `read_npy` gives them.
  std::function<std::vector<std::string>()> labels{};  ///< Its values as text. A NaN is "".
};

struct EmbeddingFileOptions {
  /// A table or a .npy vector with a row for each embedding. Empty if the embeddings' own table has the labels.
  std::filesystem::path labels{};
  std::string identity{};             ///< Its column. By default the one named identity, or the only one.
  std::string group{};                ///< The column of groups, if they are wanted, or several, as "sex,age".
  std::vector<std::string> ignore{};  ///< Columns that are not features. An array's are 1, 2, ...
  std::vector<std::string> keep{};    ///< Columns that are features, though they look like labels or row numbers.
  char decimal = 0;                   ///< As in `TableOptions`.
  bool labelled = true;               ///< Whether identities are needed. If not, none are read.
  MissingLabels missing_groups = MissingLabels::refuse;
  std::string key{};      ///< The column that names the rows, in each table that has it. By default it is looked for.
  bool by_order = false;  ///< Whether row k of the labels belongs to embedding k, whatever their keys say.
  TableHeader header = TableHeader::detect;     ///< That of the embeddings' table.
  std::vector<std::filesystem::path> shards{};  ///< Further files of embeddings, whose rows follow in this order.
  /// Without `labelled`, whether to read `labels` and the columns asked for all the same, and identities if there are
  /// any.
  bool labels_if_present = false;
  std::string session{};          ///< The column of videos, cameras or recordings, if they are wanted.
  std::string template_column{};  ///< Likewise of the template that each row is pooled into,
  std::string medium{};           ///< of the photograph or video within that template,
  std::string weight{};           ///< and of the row's weight there.
  /// Set this to `read_npz`, from io/npz.hpp, to read .npz files.
  std::vector<NamedArray> (*npz_reader)(const std::filesystem::path&) = nullptr;
  /// Like `ignore`, for names that a header may lack, such as those of another file's labels.
  std::vector<std::string> ignore_if_present{};
  LabelSpelling spelling = LabelSpelling::refuse;
  bool allows_unlabelled = false;  ///< Whether several rows may have an identity that `marks_nobody`.
  bool as_listed = false;          ///< Whether an .scp list is believed where its keys are not the archive's.
  bool any_scale = false;          ///< Whether a column may be far larger than the rest, as it may for a learned model.
  std::string stratum{};           ///< As `group`, for the strata by which rows are to be weighted.
};

struct Embeddings {
  StoredMatrix vectors{};  ///< All finite. A table gives `double`.
  std::vector<std::string> identities{};
  std::vector<std::string> groups{};  ///< Empty unless asked for.
  std::vector<std::string> keys{};  ///< Names of the rows, if the file has them: Kaldi's keys, a column of file names.
  std::vector<std::string> feature_names{};  ///< From a table's header, if each feature has a column there.
  std::vector<InputRecord> inputs{};         ///< How each file was read: the embeddings, then any labels.
  std::vector<std::string> sessions{};       ///< Like the next four, empty unless asked for. A missing one is "".
  std::vector<std::string> templates{};
  std::vector<std::string> media{};
  std::vector<double> weights{};
  std::vector<std::string> strata{};
  detail::RowKeys row_keys{};

  [[nodiscard]] Index rows() const {
    return std::visit([](const auto& matrix) { return matrix.rows(); }, vectors);
  }
  [[nodiscard]] Index columns() const {
    return std::visit([](const auto& matrix) { return matrix.cols(); }, vectors);
  }

  /// Keeps the `chosen` rows, in that order, with their labels and keys. There must be at least one.
  void keep_rows(std::span<const Index> chosen);
};

namespace detail {

/// The fields of `Embeddings` that hold a label for each row, or nothing.
inline constexpr std::array kLabelFields{&Embeddings::identities, &Embeddings::groups, &Embeddings::sessions,
                                         &Embeddings::templates,  &Embeddings::media,  &Embeddings::strata};

/// Embeddings that were not read from a file get a record here.
inline InputRecord& own_record(Embeddings& data) {
  if (data.inputs.empty()) data.inputs.push_back({.role = "embeddings", .path = "embeddings", .rows = data.rows()});
  return data.inputs[0];
}

/// All of `values` if there are no `rows`.
template <class T>
std::vector<T> taken_at(std::vector<T> values, std::span<const Index> rows) {
  if (rows.empty() || values.empty()) return values;
  std::vector<T> taken;
  taken.reserve(rows.size());
  for (const Index row : rows) taken.push_back(values[row]);
  return taken;
}

template <class T>
void move_to_end(std::vector<T>& all, std::vector<T>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// Every column that could name the rows, the likeliest first.
inline std::vector<KeyView> key_views(const Embeddings& data) { return data.row_keys.views(data.keys, data.rows()); }

}  // namespace detail

inline void Embeddings::keep_rows(std::span<const Index> chosen) {
  for (const auto field : detail::kLabelFields) this->*field = detail::taken_at(std::move(this->*field), chosen);
  keys = detail::taken_at(std::move(keys), chosen);
  weights = detail::taken_at(std::move(weights), chosen);
  std::erase_if(row_keys.others, [&](const detail::KeyColumn& column) { return std::ssize(column.keys) != rows(); });
  for (detail::KeyColumn& column : row_keys.others) column.keys = detail::taken_at(std::move(column.keys), chosen);
  vectors = detail::rearranged(vectors, chosen, detail::all_rows(columns()));
}

}  // namespace pairrank
