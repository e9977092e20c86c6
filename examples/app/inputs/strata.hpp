#pragma once
// The shares of a target population, and the weights under which embeddings stand for it.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/pairs/pair_weights.hpp>
#include <pairrank/tables/labels.hpp>
#include <pairrank/weighting/shares.hpp>

#include "app/inputs/sources.hpp"

namespace pairrank::app {

/// A table with a row for each key, and its share in the last column. A header is optional.
class ListedShares {
 public:
  ListedShares(const std::string& path, LabelSpelling spelling)
      : table_(read_table(path, {.header = TableHeader::absent})), spelling_(spelling) {}

  [[nodiscard]] const Table& table() const { return table_; }

  /// A column of names, spelt as the rows' `labels` are.
  [[nodiscard]] std::vector<std::string> names(Index column, const std::vector<std::string>& labels) const {
    std::vector<std::string> names(table_.rows());
    for (Index row = first_row(); row < table_.rows(); ++row) names[row] = table_.cell(row, column);
    respell_as(encode_labels(labels).classes, names, "strata", spelling_);
    return names;
  }

  /// `keys` has one for each row.
  template <class Key>
  [[nodiscard]] Shares<Key> by(const std::vector<Key>& keys) const {
    Shares<Key> shares;
    for (Index row = first_row(); row < table_.rows(); ++row)
      if (!shares.emplace(keys[row], table_.number(row, table_.columns() - 1)).second)
        table_.reject_cell(row, 0, "is listed again", cure("keep one line for it"));
    return shares;
  }

 private:
  /// Were what is taken for a header a damaged share, the others would not sum to 1.
  [[nodiscard]] Index first_row() const {
    return table_.cell(0, table_.columns() - 1).find_first_not_of("0123456789.,+-eE") == std::string::npos ? 0 : 1;
  }

  Table table_;
  LabelSpelling spelling_;
};

struct TargetWeights {
  std::vector<double> values{};  ///< One for each row. None if no target was asked for.
  std::optional<WeightsOf> of{};
  std::vector<InputRecord> inputs{};  ///< Says how the shares were read.
};

/// The shares are of people if each identity lies in one stratum and some stratum has several identities. Otherwise
/// they are of rows.
TargetWeights target_weights(const Embeddings& data, const Reading& reading);

}  // namespace pairrank::app
