#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include <pairrank/io/table_encoder.hpp>
#include <pairrank/learn/detail/sparse_rows.hpp>

namespace pairrank::detail {

/// A table as an encoder reads it, in one number for each cell. It gives the features of any rows on demand, in
/// single precision. It refers to the table and the encoder.
class CodedTable {
 public:
  CodedTable(const Table& table, const TableEncoder& encoder) : table_(table), encoder_(encoder) {
    check_unnamed_columns(table, encoder.columns(), encoder.unnamed_columns());
    for (const ColumnCoding& coding : encoder.columns())
      cells_.push_back(coded_column(table, coding, kLargestFeature, notes_));
  }

  [[nodiscard]] Index width() const { return encoder_.width(); }
  /// Those of `TableEncoder::transform`.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// Whether a matrix of these rows would be both large and mostly zeros, as with a column of many categories.
  [[nodiscard]] bool is_sparse(Index rows) const {
    constexpr Index kSmallMatrix = Index(1) << 22;  // entries
    constexpr Index kZerosForEachValue = 12;
    Index most_values = 0;
    for (const ColumnCoding& coding : encoder_.columns()) most_values += 1 + coding.ramps();
    return rows * encoder_.width() > kSmallMatrix && encoder_.width() > (kZerosForEachValue + 1) * most_values;
  }

  [[nodiscard]] RowMatrix<float> dense(std::span<const Index> rows) const {
    check_features_fit<float>(table_, std::ssize(rows), encoder_.width());
    RowMatrix<float> features(std::ssize(rows), encoder_.width());
    std::fill_n(features.data(), features.size(), 0.0F);
    for (Index k = 0; k < features.rows(); ++k)
      spread_row(rows[k], [&](Index feature, float value) { features(k, feature) = value; });
    return features;
  }

  [[nodiscard]] SparseRows sparse(std::span<const Index> rows) const {
    SparseRows features(encoder_.width());
    for (const Index row : rows) {
      spread_row(row, [&](Index feature, float value) { features.append({int(feature), value}); });
      features.end_row();
    }
    return features;
  }

  /// Calls `use(features)` for consecutive blocks of `rows`, each of a few MiB.
  void for_each_block(std::span<const Index> rows, auto use) const {
    constexpr Index kBlockEntries = Index(1) << 20;
    constexpr Index kFewestRows = 1024;  // enough to share among threads
    const Index step = std::max(kBlockEntries / encoder_.width(), kFewestRows);
    for (Index first = 0; first < std::ssize(rows); first += step)
      use(dense(rows.subspan(first, std::min(step, std::ssize(rows) - first))));
  }

 private:
  /// Far enough below the largest float that a model's sums stay finite.
  static constexpr double kLargestFeature = 1e30;

  template <class Set>
  void spread_row(Index row, Set set) const {
    Index first = 0;
    for (Index column = 0; column < std::ssize(cells_); ++column) {
      const ColumnCoding& coding = encoder_.columns()[column];
      spread_cell(coding, cells_[column][row], [&](Index own, double value) { set(first + own, float(value)); });
      first += coding.width();
    }
  }

  const Table& table_;
  const TableEncoder& encoder_;
  std::vector<std::vector<double>> cells_;  ///< By column, then by row.
  std::vector<std::string> notes_;
};

}  // namespace pairrank::detail
