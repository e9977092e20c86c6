#pragma once
// Where the data of a request is: in files, or in the caller's memory. Both then take the same path.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/table_options.hpp>
#include <pairrank/pairs/row_pair.hpp>

namespace pairrank {
struct StoredSimilarity;
}

namespace pairrank::app {

/// How rows and their labels are read. A text that is empty was not given.
struct Reading {
  std::string identity{}, key{}, group{}, session{};  ///< Columns.
  std::vector<std::string> ignore{};                  ///< Columns that are not features.
  std::vector<std::string> keep{};                    ///< Columns that are, though they look like labels.
  bool by_order = false;  ///< Whether rows and features go by their order, whatever their names say.
  TableHeader header = TableHeader::detect;
  char decimal = 0;
  std::string group_table{};  ///< A file with a row for each identity, which has the columns of groups and strata.

  // Each settles a doubt that is otherwise refused.
  std::string unlabelled{};    ///< Rows whose identity is a mark such as -1: "drop", "strangers" or "one-person".
  std::string spelling{};      ///< Labels that differ only in case or the like: "merge" or "distinct".
  std::string self_matches{};  ///< Probes that equal a gallery row of their identity: "drop" that pair, or "keep" it.
  bool as_listed = false;      ///< Whether a list counts as it stands, even with a pair twice or a row with itself.

  // The population that the rows are weighted to stand for.
  std::string stratum{};                   ///< A column.
  std::string target_shares{};             ///< "uniform", or a file with a share for each stratum;
  std::map<std::string, double> shares{};  ///< or else the shares themselves.
};

struct EmbeddingFiles {
  std::vector<std::string> paths{};  ///< The shards, in order.
  std::string labels{};
};

/// The vectors are not copied, so they must outlive the job. Its result does not refer to them.
struct RowsInMemory {
  std::string name{};  ///< What messages call them, such as "gallery".
  Embeddings data{};   ///< The vectors, any `feature_names`, and any labels. A missing label is "".
};

/// A view of the caller's rows, each of which starts `stride` numbers after the last.
template <Real Scalar>
StoredMatrix borrowed_rows(const Scalar* values, Index rows, Index columns, Index stride) {
  return SharedRows<Scalar>({std::shared_ptr<void>(), values}, rows, columns, stride);
}

using RowsSource = std::variant<EmbeddingFiles, RowsInMemory>;

/// The similarity of rows that are already scores: of each with each, or with each row of a gallery that is only
/// labels.
inline constexpr const char* kPrecomputed = "precomputed";

struct StockSimilarity {
  std::string name = "cosine";
};

struct ModelFile {
  std::string path{};
};

struct LoadedModel {
  std::string name{};
  std::shared_ptr<const StoredSimilarity> stored{};
};

using MatcherSource = std::variant<StockSimilarity, ModelFile, LoadedModel>;

/// How the rows of files are pooled before they are compared.
struct Pooling {
  std::string template_column{}, gallery_template{}, medium{}, weight{};  ///< Columns.
  std::string enrolment{};  ///< The file that lists the samples of each model.
  bool unit_length = false;

  [[nodiscard]] bool pools_probes() const { return !template_column.empty() || !enrolment.empty(); }
  [[nodiscard]] bool pools_gallery() const { return pools_probes() || !gallery_template.empty(); }
};

struct SamplesSource {
  RowsSource rows{};  ///< The probes, if there is a gallery.
  std::optional<RowsSource> gallery{};
  std::optional<RowsSource> distractors{};  ///< More rows of the gallery, of no probe's identity.
  MatcherSource matcher{};
  Reading reading{};
  Pooling pooling{};
};

/// A second system on the same samples: other embeddings of them, another matcher, or both.
struct RivalSource {
  std::optional<RowsSource> rows{};
  std::optional<MatcherSource> matcher{};

  [[nodiscard]] bool given() const { return rows || matcher; }
};

struct PairFile {
  std::string path{};
  std::string ids{};  ///< Whether its numbers are "rows" or "keys". Empty to have that found.
};

/// How files of scores are read. A text that is empty was not given.
struct ScoreReading {
  std::string format{};  ///< One of `kTrialFormatNames`.
  std::string trials{};  ///< The file of the trials' labels.
  std::string group{}, score_column{}, subset{};
  std::string label_column{};
  bool skip_failed = false;
  TableHeader header = TableHeader::detect;
  char decimal = 0;
  // As in `Reading`.
  std::string unlabelled{}, spelling{};
  bool as_listed = false;

  /// For a job whose one file may hold embeddings or scores.
  [[nodiscard]] ScoreReading with_choices_of(const Reading& reading) const {
    ScoreReading both = *this;
    both.header = reading.header;
    both.decimal = reading.decimal;
    both.unlabelled = reading.unlabelled;
    both.spelling = reading.spelling;
    both.as_listed = reading.as_listed;
    return both;
  }
};

inline constexpr const char* kTrialFormatNames =
    "bob2, bob4, bob5, bob-csv, kaldi, voxceleb, sre, asvspoof, pyeer-cmc or csv";

/// All but the path is read only where the trials' identities are wanted.
struct TrialFile {
  std::string path{};
  std::string labels{};    ///< A table of each key's identity,
  std::string identity{};  ///< and its column of those.
  std::string versus{};    ///< A second system's scores are in this file, in that column, or both.
  std::string versus_column{};
};

/// A file for each class.
struct ScoreLists {
  std::string genuine{}, impostor{};
  bool histogram = false;  ///< Whether line k of the impostors' file counts the score k.
};

template <class T>
struct ByClass {
  std::span<const T> genuine{}, impostor{};
};

/// Whole numbers count equal scores.
using ScoreWeights = std::variant<std::monostate, ByClass<std::int64_t>, ByClass<double>>;

/// Not copied, like `RowsInMemory`.
struct ScoresInMemory {
  ByClass<double> scores{};
  ScoreWeights weights{};
};

/// The scores whose label is `positive` are the genuine ones.
struct LabelledScoresInMemory {
  std::span<const double> scores{};
  std::span<const int> codes{};      ///< The place of each score's label in `names`,
  std::vector<std::string> names{};  ///< which may repeat.
  std::string positive{};
  std::variant<std::monostate, std::span<const std::int64_t>, std::span<const double>> weights{};
};

/// A trial is genuine if its two samples have one identity.
struct TrialsInMemory {
  std::span<const double> scores{};
  std::vector<RowPair> pairs{};                     ///< Places in `identities` and `groups`.
  std::vector<std::string> identities{}, groups{};  ///< There may be no groups.
  std::optional<std::span<const double>> versus{};
};

using ScoresSource = std::variant<TrialFile, ScoreLists, ScoresInMemory, LabelledScoresInMemory, TrialsInMemory>;

/// The scores that one or more systems gave the same trials.
struct SystemFiles {
  /// Embeddings to score, if there are labels, a column of identities, pairs or a matcher. Or else a file of scores for
  /// each system.
  RowsSource files{};
  Reading reading{};
  std::optional<MatcherSource> matcher{};
  PairFile pairs{};
  std::uint64_t seed = 0;                          ///< Without a list, many pairs are represented by a sample.
  std::vector<std::string> with{};                 ///< The scores of further systems.
  std::vector<std::string> genuine{}, impostor{};  ///< In place of `files`: two lists for each system.
  ScoreReading scores{};  ///< It takes the choices of `reading`, and may list several score columns.
};

struct SystemsInMemory {
  RowMatrix<double> scores{};        ///< A row for each trial and a column for each system.
  std::vector<std::string> names{};  ///< Of the systems, if they have any.
  std::optional<std::vector<double>> is_genuine{};
};

using SystemsSource = std::variant<SystemFiles, SystemsInMemory>;

}  // namespace pairrank::app
