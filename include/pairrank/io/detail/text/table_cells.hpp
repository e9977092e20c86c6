#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/records.hpp>
#include <pairrank/io/detail/text/table_layout.hpp>
#include <pairrank/io/table_options.hpp>

namespace pairrank::detail {

/// Ascending offsets in four bytes each, which is most of the memory of a table of short cells.
class AscendingOffsets {
 public:
  void reserve(std::size_t count) { low_.reserve(count); }
  void push_back(std::size_t offset) {
    if (offset >> kLowBits != 0) carries_.resize(offset >> kLowBits, std::ssize(low_));
    low_.push_back(std::uint32_t(offset));
  }
  [[nodiscard]] std::size_t operator[](Index place) const {
    if (carries_.empty()) return low_[place];
    return std::size_t(std::ranges::upper_bound(carries_, place) - carries_.begin()) << kLowBits | low_[place];
  }

 private:
  static constexpr int kLowBits = 32;
  std::vector<std::uint32_t> low_;
  std::vector<Index> carries_;  ///< The places at which the offsets pass each further 4 GiB.
};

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
    std::size_t lines = 1;
    for (auto at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) ++lines;
    // Rows may be ragged, but a cell takes at least its delimiter.
    bounds_.reserve(std::min(text_.size(), lines * width_) + 2);
    bounds_.push_back(0);
    while (scanner.next(record)) {
      check_shape(file, record);
      append(record);
    }
    if (rows_ == 0) file.fail(layout.header ? "it has a header but no rows" : "it is empty", cure("check the export"));
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] Index line(Index row) const {
    const LineJump& jump = *std::prev(std::ranges::upper_bound(jumps_, row, {}, &LineJump::row));
    return jump.line + row - jump.row;
  }
  [[nodiscard]] bool quoted(Index row, Index column) const {
    const Index cell = row * width_ + column;
    return cell < std::ssize(quoted_) && quoted_[cell];
  }
  [[nodiscard]] std::string_view at(Index row, Index column) const {
    const Index cell = row * width_ + column;
    return {text_.data() + bounds_[cell], bounds_[cell + 1] - bounds_[cell]};
  }
  [[nodiscard]] bool contains(char byte) const {
    return std::string_view(text_.data(), packed_).find(byte) != std::string_view::npos;
  }

 private:
  /// A row that is not on the line after the last one.
  struct LineJump {
    Index row;
    Index line;
  };

  void check_shape(const InputFile& file, TextRecord& record) const {
    check_record_width(file, record);
    if (record.open_quote) file.fail_at(record.line, "a quote opens and never closes", cure("close it or remove it"));
    while (record.width() > width_ && record.cells.back().text.empty()) record.cells.pop_back();
    if (record.width() != width_)
      file.fail_at(record.line, "this row has ", record.width(), record.width() == 1 ? " cell" : " cells",
                   " but the table has ", width_, width_ == 1 ? " column" : " columns",
                   cure("complete or remove the row, and quote any cell that holds the delimiter"));
  }

  /// A no-break space becomes the space that it looks like. `to` may overlap the cell's text if it does not start after
  /// it.
  std::size_t copy_unquoted(const RecordCell& cell, char* to) const {
    const auto [text, quoted] = cell;  // a copy, which the writes below cannot be taken to change
    if (text.empty()) return 0;        // its pointer may be null, which memmove forbids
    if (!quoted && !may_have_no_break_) {
      std::memmove(to, text.data(), text.size());
      return text.size();
    }
    std::size_t size = 0;
    for (std::size_t from = 0; from < text.size(); ++from) {
      const char byte = text[from];
      const bool no_break = byte == kNoBreakSpace[0] && text.substr(from).starts_with(kNoBreakSpace);
      to[size++] = no_break ? ' ' : byte;
      if (no_break || (quoted && byte == '"')) ++from;
    }
    return size;
  }

  void mark_quoted(Index cell) {
    if (cell >= std::ssize(quoted_)) quoted_.resize(2 * cell + 1);
    quoted_[cell] = true;
  }

  void append(const TextRecord& record) {
    for (const RecordCell& cell : record.cells) {
      packed_ += copy_unquoted(cell, text_.data() + packed_);
      bounds_.push_back(packed_);
      if (cell.quoted) mark_quoted(rows_ * width_ + (&cell - record.cells.data()));
    }
    const bool follows_on = !jumps_.empty() && record.line - jumps_.back().line == rows_ - jumps_.back().row;
    if (!follows_on) jumps_.push_back({rows_, record.line});
    ++rows_;
  }

  std::string text_;
  bool may_have_no_break_ = text_.find(kNoBreakSpace[0]) != std::string::npos;
  Index width_ = 0;
  std::vector<std::string> header_;
  Index rows_ = 0;
  std::size_t packed_ = 0;  ///< The bytes of `text_` that hold cells.
  AscendingOffsets bounds_;
  std::vector<bool> quoted_;  ///< It may end before the cells do.
  std::vector<LineJump> jumps_;
};

}  // namespace pairrank::detail
