#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/records.hpp>
#include <pairrank/io/detail/table_layout.hpp>
#include <pairrank/io/table_options.hpp>

namespace pairrank::detail {

/// The cells of a table, packed end to end over the text that they came from.
class TableCells {
 public:
  TableCells(const InputFile& file, std::string text, const TableOptions& options) : text_(std::move(text)) {
    const TableLayout layout = find_table_layout(text_, options);
    width_ = layout.width;
    RecordScanner scanner(text_, layout.delimiter);
    TextRecord record;
    for (Index title = 0; title < layout.titles; ++title) scanner.next(record);
    if (layout.header && scanner.next(record)) {
      if (layout.row_names) record.cells.insert(record.cells.begin(), RecordCell{});
      TableTop::drop_comment_mark(record, layout.delimiter);
      check_shape(file, record);
      header_.resize(width_);
      for (Index column = 0; column < width_; ++column) {
        std::string& name = header_[column] = record.cells[column].text;
        name.resize(copy_unquoted(record.cells[column], name.data()));
      }
    }
    while (scanner.next(record)) {
      check_shape(file, record);
      append(record);
    }
    if (lines_.empty()) file.fail(layout.header ? "it has a header but no rows" : "it is empty", "; check the export");
  }

  [[nodiscard]] Index rows() const { return std::ssize(lines_); }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] Index line(Index row) const { return lines_[row]; }
  [[nodiscard]] bool quoted(Index row, Index column) const { return quoted_[row * width_ + column]; }
  [[nodiscard]] std::string_view at(Index row, Index column) const {
    const Index cell = row * width_ + column;
    return {text_.data() + bounds_[cell], bounds_[cell + 1] - bounds_[cell]};
  }
  [[nodiscard]] bool contains(char byte) const {
    return std::string_view(text_.data(), bounds_.back()).find(byte) != std::string_view::npos;
  }

 private:
  void check_shape(const InputFile& file, TextRecord& record) const {
    check_record_width(file, record);
    if (record.open_quote) file.fail_at(record.line, "a quote opens and never closes; close it or remove it");
    while (record.width() > width_ && record.cells.back().text.empty()) record.cells.pop_back();
    if (record.width() != width_)
      file.fail_at(record.line, "this row has ", record.width(), record.width() == 1 ? " cell" : " cells",
                   " but the table has ", width_, width_ == 1 ? " column" : " columns",
                   "; complete or remove the row, and quote any cell that holds the delimiter");
  }

  /// A no-break space becomes the space that it looks like. `to` may overlap the cell's text if it does not start after
  /// it.
  static std::size_t copy_unquoted(const RecordCell& cell, char* to) {
    std::size_t size = 0;
    for (std::size_t from = 0; from < cell.text.size(); ++from) {
      const char byte = cell.text[from];
      const bool no_break = byte == kNoBreakSpace[0] && cell.text.substr(from).starts_with(kNoBreakSpace);
      to[size++] = no_break ? ' ' : byte;
      if (no_break || (cell.quoted && byte == '"')) ++from;
    }
    return size;
  }

  void append(const TextRecord& record) {
    for (const RecordCell& cell : record.cells) {
      bounds_.push_back(bounds_.back() + copy_unquoted(cell, text_.data() + bounds_.back()));
      quoted_.push_back(cell.quoted);
    }
    lines_.push_back(record.line);
  }

  std::string text_;
  Index width_ = 0;
  std::vector<std::string> header_;
  std::vector<std::size_t> bounds_{0};
  std::vector<bool> quoted_;
  std::vector<Index> lines_;
};

}  // namespace pairrank::detail
