#pragma once
// The one way in for embeddings, from files or from memory.

#include <span>
#include <string>
#include <vector>

#include <pairrank/core/error.hpp>

#include "app/inputs/sources.hpp"

namespace pairrank::app {

/// What a job needs of its rows.
struct RowNeeds {
  bool labelled = true;  ///< If not, any identities are read all the same.
  MissingLabels missing_groups = MissingLabels::refuse;
  std::string role = "embeddings";         ///< For the record.
  Pooling pooling{};                       ///< Its template, medium and weight are read too.
  std::vector<std::string> no_features{};  ///< Columns that are not features, if the table has them.
  bool settles_labels = true;              ///< If not, the caller does `settle_labels`, on probes and gallery together.
  bool are_scores = false;                 ///< Whether the columns are scores, and no features.
  bool for_model = false;  ///< Whether a learned model takes the rows. It gives each column its own scale.
};

/// Reads the rows and checks them. The first of the result's `inputs` is the record of the rows themselves, and takes
/// their name as its path if they are in memory.
Embeddings read_rows(const RowsSource& source, const Reading& reading, const RowNeeds& needs = {});

/// For rows that the job has made up, of which `source` gives only the labels.
Embeddings read_labels_onto(const StoredMatrix& vectors, const RowsSource& source, const Reading& reading,
                            RowNeeds needs);

/// Says under "Inputs" what was done with the rows.
void note_reading(Embeddings& data, const std::string& note);

/// The first file, or nothing for rows in memory.
std::string path_of(const RowsSource& source);

/// The first file, or the name of rows in memory.
std::string name_of(const RowsSource& source);

/// Puts the features of `data` in the order of `names`, which are those of `source`.
void order_features(Embeddings& data, const std::vector<std::string>& names, const std::string& source,
                    const Reading& reading);

/// One row for each of the `templates` of the rows, in ascending order of those names.
Embeddings pool_rows(const RowsInMemory& rows, bool unit_length);

/// The format in the record of data that no file holds.
inline constexpr const char* kInMemory = "in memory";

std::vector<Warning> warnings_of(std::span<const InputRecord> inputs);

}  // namespace pairrank::app
