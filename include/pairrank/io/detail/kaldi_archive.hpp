#pragma once
// Kaldi's archives of vectors, binary and text.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/binary_numbers.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_rows.hpp>
#include <pairrank/io/detail/npy_data.hpp>
#include <pairrank/io/detail/records.hpp>
#include <pairrank/io/shared_rows.hpp>

namespace pairrank::detail {

inline Index read_int32(const InputFile& file, std::istream& stream) {
  std::string bytes(4, '\0');
  read_exactly(file, stream, bytes.data(), 4);
  return load_number<std::int32_t>(bytes.data());
}

template <Real Scalar>
void read_little_endian(const InputFile& file, std::istream& stream, Scalar* values, Index count) {
  read_exactly(file, stream, values, count * Index(sizeof(Scalar)));
  for (Index k = 0; k < count; ++k) values[k] = load_number<Scalar>(reinterpret_cast<const char*>(values + k));
}

struct KaldiVectors {
  StoredMatrix vectors{};
  std::vector<std::string> keys{};
  std::string format = "Kaldi archive";
  std::vector<std::string> warnings{};
};

struct KaldiEntry {
  std::string key;
  bool is_double = false;
  Index length = 0;
};

inline constexpr std::size_t kLongestKaldiKey = 4096;

/// Reads from the end of a key up to the values. A matrix of one row counts as a vector.
inline KaldiEntry read_kaldi_entry(const InputFile& file, std::istream& stream, std::string key, Index entry_number) {
  KaldiEntry entry{.key = std::move(key)};
  std::string mark(6, '\0');
  read_exactly(file, stream, mark.data(), 6);
  const auto fail = [&](const auto&... parts) {
    file.fail("entry ", entry_number, ", ", excerpt(entry.key), ", ", parts...);
  };
  const std::string_view type = std::string_view(mark).substr(2);
  if (type.starts_with("CM")) fail("is a compressed matrix", cure("pass an archive of vectors"));
  if (mark[0] != 0 || mark[1] != 'B' || (type != "FV \4" && type != "DV \4" && type != "FM \4" && type != "DM \4"))
    fail("is not a binary vector of floats or doubles", cure("write the archive again with copy-vector"));
  entry.is_double = type[0] == 'D';
  entry.length = read_int32(file, stream);
  if (type[1] == 'M') {
    if (entry.length != 1) fail("is a matrix of ", entry.length, " rows", cure("pool the frames into one vector"));
    stream.ignore();
    entry.length = read_int32(file, stream);
  }
  if (entry.length < 1) fail("has length ", entry.length, cure("write the archive again"));
  return entry;
}

inline void check_like_first(const InputFile& file, const KaldiEntry& entry, const KaldiEntry& first) {
  if (entry.length != first.length || entry.is_double != first.is_double)
    file.fail(excerpt(entry.key), " has ", entry.length, entry.is_double ? " doubles" : " floats", " but ",
              excerpt(first.key), " has ", first.length, first.is_double ? " doubles" : " floats",
              cure("pass vectors of one length and precision"));
}

/// Two passes: the first checks every entry against the size of the file, so that the matrix is allocated once.
inline KaldiVectors read_binary_kaldi(const InputFile& file) {
  auto stream = file.open();
  const Index size = file.size();
  KaldiVectors archive;
  KaldiEntry first;
  std::vector<Index> offsets;
  for (Index end = 0; end < size;) {
    std::string key;
    for (char byte = 0; stream.get(byte) && byte != ' ' && key.size() < kLongestKaldiKey;) key += byte;
    const KaldiEntry entry = read_kaldi_entry(file, stream, std::move(key), std::ssize(offsets) + 1);
    if (offsets.empty()) first = entry;
    check_like_first(file, entry, first);
    offsets.push_back(stream.tellg());
    end = offsets.back() + entry.length * (entry.is_double ? 8 : 4);
    if (end > size)
      file.fail("it ends inside the vector of ", excerpt(entry.key), ", so it is truncated", cure("copy it again"));
    stream.seekg(end);
    archive.keys.push_back(entry.key);
  }
  if (const auto rows = repeated_key(archive.keys))
    file.fail("entries ", rows->first + 1, " and ", rows->second + 1, " both have the key ",
              excerpt(archive.keys[rows->first]), cure("remove one"));
  const auto fill = [&](auto vectors) {
    for (Index row = 0; row < vectors.rows(); ++row)
      read_little_endian(file, stream.seekg(offsets[row]), vectors.row(row).data(), first.length);
    archive.vectors = SharedRows(std::move(vectors));
  };
  if (first.is_double) {
    fill(RowMatrix<double>(offsets.size(), first.length));
  } else {
    fill(RowMatrix<float>(offsets.size(), first.length));
  }
  return archive;
}

inline KaldiVectors read_text_kaldi(const InputFile& file) {
  const std::string text = file.text();
  RecordScanner scanner(text, ' ');
  KaldiVectors archive;
  std::vector<double> values;
  std::vector<Index> lines;
  Index length = 0;
  for (TextRecord record; scanner.next(record);) {
    if (record.width() < 2 || record.cells[1].text != "[")
      file.fail_at(record.line, "this is not 'key [ v1 v2 ... ]'", cure("pass a Kaldi archive of vectors"),
                   cure("a list whose name ends in .scp"));
    archive.keys.emplace_back(record.cells[0].text);
    lines.push_back(record.line);
    Index start = 2;
    if (record.width() == 2 && scanner.next(record)) start = 0;  // a matrix, whose one row is on the next line
    const Index count = record.width() - start - 1;
    check_record_width(file, record);
    if (count < 1 || record.cells.back().text != "]")
      file.fail_at(record.line, "the vector does not end with ' ]' on this line",
                   cure("pass one whole vector for each key"));
    if (length == 0) length = count;
    if (count != length)
      file.fail_at(record.line, "this vector has ", count, " values but the first has ", length,
                   cure("pass vectors of one length"));
    for (Index k = start; k < start + count; ++k) {
      const auto value = parse_number(record.cells[k].text);
      if (!value) file.fail_at(record.line, excerpt(record.cells[k].text), " is not a number", cure("correct it"));
      values.push_back(*value);
    }
  }
  if (values.empty()) file.fail("it is empty", cure("check the export"));
  if (const auto rows = repeated_key(archive.keys))
    file.fail_at(lines[rows->second], "the key ", excerpt(archive.keys[rows->first]), " is a duplicate of line ",
                 lines[rows->first], cure("remove one"));
  archive.vectors = SharedRows<double>(Eigen::Map<RowMatrix<double>>(values.data(), std::ssize(archive.keys), length));
  return archive;
}

enum class KaldiForm { none, text, binary };

/// Told from what follows the first key.
inline KaldiForm kaldi_form(const InputFile& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file.path, ignored)) return KaldiForm::none;
  std::string start(kLongestKaldiKey, '\0');
  start.resize(file.open().read(start.data(), std::ssize(start)).gcount());
  const auto gap = start.find_first_of(std::string_view(" \t\n\0", 4));
  if (gap == std::string::npos) return KaldiForm::none;
  const std::string_view rest = std::string_view(start).substr(gap);
  if (rest.starts_with(std::string_view(" \0B", 3))) return KaldiForm::binary;
  const std::string_view next = trimmed(rest);
  return next.starts_with("[ ") || next.starts_with("[\n") || next.starts_with("[\r") ? KaldiForm::text
                                                                                      : KaldiForm::none;
}

}  // namespace pairrank::detail
