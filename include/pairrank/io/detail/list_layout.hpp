#pragma once
// A list of pairs as it was written, kept so that its scores can be written in the same way.

#include <memory>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

struct ListLayout {
  std::shared_ptr<const Table> table{};  ///< None for LFW's list, which is no table,
  std::vector<std::string> keys{};       ///< and is written as two keys and a score.
  char delimiter = ' ';
  std::optional<Index> label{};

  void write(std::ostream& out, std::span<const double> scores) const {
    if (table && table->has_header()) write_header(out);
    for (Index pair = 0; pair < std::ssize(scores); ++pair) {
      if (table) {
        write_row(out, pair, csv_cell(scores[pair]));
      } else {
        out << keys[2 * pair] << ' ' << keys[2 * pair + 1] << ' ' << csv_cell(scores[pair]) << '\n';
      }
    }
  }

 private:
  /// No spreadsheet opens a file with spaces between its cells, and Kaldi's tools need the keys as they are.
  [[nodiscard]] std::string cell(std::string_view text) const {
    if (delimiter != ' ') return csv_cell(text);
    const bool is_one_word = !text.empty() && text.find_first_of(" \t\r\n") == std::string_view::npos;
    const std::string quoted = is_one_word ? std::string(text) : csv_cell(text);
    return is_one_word || quoted.starts_with('"') ? quoted : '"' + quoted + '"';
  }

  /// An earlier score gives way. Without a header to tell them apart, so does the label, as in Kaldi and VoxCeleb.
  [[nodiscard]] std::optional<Index> score_column() const {
    return table->has_header() ? table->find_column("score") : label;
  }

  void write_header(std::ostream& out) const {
    for (Index column = 0; column < table->columns(); ++column)
      out << (column > 0 ? std::string(1, delimiter) : "") << cell(table->names()[column]);
    if (!score_column()) out << delimiter << "score";
    out << '\n';
  }

  void write_row(std::ostream& out, Index row, const std::string& score) const {
    const std::optional<Index> place = score_column();
    for (Index column = 0; column < table->columns(); ++column) {
      if (column > 0) out << delimiter;
      out << (column == place ? score : cell(table->cell(row, column)));
    }
    if (!place) out << delimiter << score;
    out << '\n';
  }
};

}  // namespace pairrank::detail
