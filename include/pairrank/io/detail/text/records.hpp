#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/binary_numbers.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>

namespace pairrank::detail {

/// As a delimiter, keeps each line whole.
inline constexpr char kNoDelimiter = '\n';

/// Cells beyond one more than this are passed over, so that an endless row takes no memory before it is refused.
inline constexpr Index kWidestRecord = 1'000'000;

struct RecordCell {
  std::string_view text;  ///< Trimmed, without the outer quotes; inner quotes are still doubled.
  bool quoted = false;
};

struct TextRecord {
  std::vector<RecordCell> cells;
  Index line = 0;           ///< Where it starts, counting from 1.
  bool open_quote = false;  ///< A quote opens and is never properly closed.

  [[nodiscard]] Index width() const { return std::ssize(cells); }
  [[nodiscard]] Index count(const auto& test) const {
    Index passed = 0;
    for (const RecordCell& cell : cells) passed += test(cell.text) ? 1 : 0;
    return passed;
  }
  [[nodiscard]] Index filled() const {
    return count([](std::string_view text) { return !text.empty(); });
  }
  [[nodiscard]] bool too_wide() const { return width() > kWidestRecord; }
  /// A lone pair of quotes is how a table of one column writes a missing value.
  [[nodiscard]] bool blank() const {
    return cells[0].text.empty() && filled() == 0 && !too_wide() && (width() != 1 || !cells[0].quoted);
  }
};

inline void check_record_width(const InputFile& file, const TextRecord& record) {
  if (record.too_wide())
    file.fail_at(record.line, "this row has more than ", kWidestRecord, " cells, which is the limit",
                 cure("save wide data as .npy"));
}

/// Splits text into records and cells as RFC 4180 does, with any line ending. A space as the delimiter stands for
/// any run of spaces and tabs.
class RecordScanner {
 public:
  RecordScanner(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {
    for (const char byte : {'\n', '\r', delimiter, delimiter == ' ' ? '\t' : delimiter})
      ends_cells_[static_cast<unsigned char>(byte)] = true;
  }

  /// Reads the next record that is not blank; false at the end.
  bool next(TextRecord& record) {
    while (at_ < text_.size()) {
      record.cells.clear();
      record.line = line_;
      record.open_quote = false;
      do {
        if (record.width() > kWidestRecord) record.cells.pop_back();
        read_cell(record, record.cells.emplace_back());
      } while (pass_delimiter());
      if (text_.substr(at_).starts_with("\r\n")) ++at_;
      ++at_;
      ++line_;
      if (!record.blank()) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] bool ends_line(std::size_t at) const {
    return at >= text_.size() || text_[at] == '\n' || text_[at] == '\r';
  }
  [[nodiscard]] bool ends_cell(std::size_t at) const {
    return at >= text_.size() || ends_cells_[static_cast<unsigned char>(text_[at])];
  }
  /// Passes eight bytes at a time while none is the delimiter or as low as a line break, which a subtraction shows by
  /// borrowing from the byte's top bit.
  [[nodiscard]] std::size_t end_of_cell() const {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    const auto bytes_below = [](std::uint64_t word, std::uint64_t bound) {
      return (word - kOnes * bound) & ~word & kOnes << 7;
    };
    std::size_t end = at_;
    for (; end + 8 <= text_.size(); end += 8) {
      const auto word = load_number<std::uint64_t>(text_.data() + end);
      const std::uint64_t marks =
          bytes_below(word, '\r' + 1) | bytes_below(word ^ kOnes * static_cast<unsigned char>(delimiter_), 1);
      if (marks == 0) continue;
      end += std::countr_zero(marks) / 8;
      break;
    }
    while (!ends_cell(end)) ++end;
    return end;
  }

  [[nodiscard]] std::size_t after_padding(std::size_t at) const {
    while (at < text_.size() && (text_[at] == ' ' || (text_[at] == '\t' && delimiter_ != '\t'))) ++at;
    return at;
  }

  bool pass_delimiter() {
    at_ = after_padding(at_);
    if (ends_line(at_)) return false;
    if (delimiter_ != ' ') ++at_;
    return true;
  }

  [[nodiscard]] std::size_t closing_quote() const {
    std::size_t quote = text_.find('"', at_ + 1);
    while (quote != std::string_view::npos && text_.substr(quote).starts_with("\"\""))
      quote = text_.find('"', quote + 2);
    return quote;
  }

  /// The cell is filled in place, since copying one that was just written stalls the processor.
  void read_cell(TextRecord& record, RecordCell& cell) {
    at_ = after_padding(at_);
    if (at_ < text_.size() && text_[at_] == '"') {
      const std::size_t quote = closing_quote();
      const std::string_view inside = text_.substr(at_ + 1, quote - at_ - 1);
      const Index breaks = std::ranges::count(inside, '\n');
      if (quote != std::string_view::npos && (ends_cell(quote + 1) || ends_cell(after_padding(quote + 1)))) {
        at_ = quote + 1;
        line_ += breaks;
        cell = {trimmed(inside), true};
        return;
      }
      record.open_quote |= quote == std::string_view::npos || breaks > 0;
    }
    const std::size_t end = end_of_cell();
    cell.text = trimmed(text_.substr(at_, end - at_));
    at_ = end;
  }

  std::string_view text_;
  char delimiter_;
  std::array<bool, 256> ends_cells_{};  ///< For each byte.
  std::size_t at_ = 0;
  Index line_ = 1;
};

}  // namespace pairrank::detail
