#pragma once
// The vector files of speaker recognition and of nearest-neighbour search: Kaldi's archives and lists, and fvecs.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <istream>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/arrays/npy_format.hpp>
#include <pairrank/io/detail/files/binary_numbers.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/text/cell_text.hpp>
#include <pairrank/io/detail/text/records.hpp>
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
};

/// `lines` has the line of each key.
inline void refuse_repeated_keys(const InputFile& file, const std::vector<std::string>& keys,
                                 std::span<const Index> lines) {
  if (keys.empty()) file.fail("it is empty", cure("check the export"));
  if (const auto rows = repeated_key(keys))
    file.fail_at(lines[rows->second], "the key ", excerpt(keys[rows->first]), " is a duplicate of line ",
                 lines[rows->first], cure("remove one"));
}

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
      read_little_endian(file, stream.seekg(offsets[row]), row_values(vectors, row).data(), first.length);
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
  refuse_repeated_keys(file, archive.keys, lines);
  archive.vectors = SharedRows(matrix_of(values, std::ssize(archive.keys)));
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

/// A line of an .scp list is `key archive:offset`, where the offset is that of the byte after the entry's key.
struct ScriptLine {
  Index row = 0;
  Index line = 0;
  Index offset = 0;
};

inline bool have_same_bytes(const InputFile& one, const InputFile& other) {
  std::error_code ignored;
  if (std::filesystem::equivalent(one.path, other.path, ignored)) return true;
  std::ifstream first = one.open(), second = other.open();
  using Bytes = std::istreambuf_iterator<char>;
  return std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

/// Kaldi takes a path from the working folder. A recipe's folder is often read from elsewhere or moved, so the path is
/// also tried from the list's own folder and those above it. Last comes a file of that name beside the list.
inline std::filesystem::path find_kaldi_archive(const InputFile& script, const std::filesystem::path& named,
                                                Index line) {
  std::error_code ignored;
  const auto exists = [&](const std::filesystem::path& path) {
    return std::filesystem::is_regular_file(path, ignored);
  };
  const std::filesystem::path home = std::filesystem::absolute(script.path, ignored).lexically_normal().parent_path();
  std::filesystem::path folder = home;
  while (!exists(folder / named) && folder.has_relative_path()) folder = folder.parent_path();
  const std::filesystem::path near = folder / named;
  if (exists(named) && exists(near) && !have_same_bytes({script.function, named}, {script.function, near}))
    script.fail_at(line, "two different archives fit ", excerpt(named.string()), ", the working folder's and ",
                   near.string(), cure("name the archive in place of the list"),
                   cure("write its whole path in the list"));
  for (const std::filesystem::path& place : {named, near, home / named.filename()})
    if (exists(place)) return place;
  script.fail_at(line, "there is no archive ", excerpt(named.string()),
                 cure("run from the folder that the list was made in"), cure("put the archive beside the list"));
}

class KaldiScriptReader {
 public:
  KaldiScriptReader(const InputFile& script, bool as_listed) : script_(script), as_listed_(as_listed) {}

  KaldiVectors read() && {
    read_lines();
    for (const auto& [named, lines] : lines_by_archive_) {
      const InputFile archive{script_.function, find_kaldi_archive(script_, named, lines[0].line)};
      if (named == lines_by_archive_.begin()->first) result_.format = "Kaldi list of " + archive.path.string();
      std::ifstream stream = archive.open();
      const Index size = archive.size();
      for (const ScriptLine& line : lines) read_vector(archive, size, stream, line);
    }
    if (lines_by_archive_.size() > 1) result_.format += concatenate(" and ", lines_by_archive_.size() - 1, " more");

    result_.vectors = first_.is_double ? StoredMatrix(SharedRows(std::move(doubles_))) : SharedRows(std::move(floats_));
    return std::move(result_);
  }

 private:
  void read_lines() {
    const std::string text = script_.text();
    RecordScanner scanner(text, kNoDelimiter);
    std::vector<Index> lines;
    for (TextRecord record; scanner.next(record);) {
      const std::string_view whole = record.cells[0].text;
      const std::size_t gap = std::min(whole.find_first_of(" \t"), whole.size());
      const std::string_view place = trimmed(whole.substr(gap));
      if (place.ends_with('|'))
        script_.fail_at(record.line, "this is a command, and none is ever run",
                        cure("write an archive with copy-vector"));
      const std::size_t colon = place.rfind(':');
      const std::string_view digits = colon == std::string_view::npos ? "" : place.substr(colon + 1);
      const double offset = all_digits(digits) ? parse_number(digits).value_or(-1) : -1;
      if (offset < 0 || offset > 0x1p53)
        script_.fail_at(record.line, "this is not 'key archive:offset'",
                        cure("pass a list of vectors, such as xvector.scp"));
      lines_by_archive_[std::string(place.substr(0, colon))].push_back({std::ssize(lines), record.line, Index(offset)});
      result_.keys.emplace_back(whole.substr(0, gap));
      lines.push_back(record.line);
    }
    refuse_repeated_keys(script_, result_.keys, lines);
  }

  void read_vector(const InputFile& archive, Index size, std::ifstream& stream, const ScriptLine& line) {
    const std::string& key = result_.keys[line.row];
    const auto refuse_stale = [&] {
      script_.fail_at(line.line, "no whole vector starts at byte ", line.offset, " of ", archive.path.string(),
                      ", so the list is stale or the archive is truncated", cure("write both again"));
    };
    if (line.offset >= size) refuse_stale();
    std::string before(std::min(line.offset, std::ssize(key) + 1), '\0');
    // Consecutive entries need no seek, which would empty the stream's buffer.
    if (const Index start = line.offset - std::ssize(before); stream.tellg() != start) stream.seekg(start);
    read_exactly(archive, stream, before.data(), std::ssize(before));
    if (!before.ends_with(' ')) refuse_stale();
    if (before != key + ' ' && !as_listed_)
      script_.fail_at(line.line, "the archive has another key than ", excerpt(key), " there, so the list may be stale",
                      cure("write it again"), cure("if its keys were renamed, set ", option("as_listed")));

    if (stream.peek() != '\0') {
      std::string text;
      std::vector<double> values;
      std::getline(stream, text, ']');
      if (stream.eof() || !trimmed(text).starts_with('[') || !parse_vector_cell(text, values).empty()) refuse_stale();
      if (values.empty()) refuse_stale();
      make_room({key, true, std::ssize(values)});
      std::ranges::copy(values, row_values(doubles_, line.row).data());
      return;
    }
    const KaldiEntry entry = read_kaldi_entry(archive, stream, key, line.line);
    if (line.offset + entry.length * (entry.is_double ? 8 : 4) > size) refuse_stale();
    make_room(entry);
    if (entry.is_double) {
      read_little_endian(archive, stream, row_values(doubles_, line.row).data(), entry.length);
    } else {
      read_little_endian(archive, stream, row_values(floats_, line.row).data(), entry.length);
    }
  }

  /// The first vector settles the length and the precision.
  void make_room(const KaldiEntry& entry) {
    if (first_.length == 0) {
      first_ = entry;
      doubles_.resize(entry.is_double ? std::ssize(result_.keys) : 0, entry.length);
      floats_.resize(entry.is_double ? 0 : std::ssize(result_.keys), entry.length);
    }
    check_like_first(script_, entry, first_);
  }

  const InputFile& script_;
  bool as_listed_;
  std::map<std::string, std::vector<ScriptLine>> lines_by_archive_;
  KaldiVectors result_;
  KaldiEntry first_;
  RowMatrix<float> floats_;
  RowMatrix<double> doubles_;
};

inline KaldiVectors read_kaldi_file(const InputFile& file, bool as_listed) {
  const KaldiForm form = kaldi_form(file);
  if (form == KaldiForm::none && file.path.extension() == ".scp") return KaldiScriptReader(file, as_listed).read();
  return form == KaldiForm::binary ? read_binary_kaldi(file) : read_text_kaldi(file);
}

/// Reads an fvecs file, in which each vector is its length and then its values, in 32 bits, little-endian.
inline RowMatrix<float> read_fvecs(const InputFile& file) {
  auto stream = file.open();
  const Index size = file.size();
  const Index length = read_int32(file, stream);
  if (length < 1 || size % (4 + 4 * length) != 0)
    file.fail("its ", size, " bytes are not a whole number of vectors of length ", length,
              ", so it is truncated or not an fvecs file", cure("copy or save it again"));
  RowMatrix<float> vectors(size / (4 + 4 * length), length);
  for (Index row = 0; row < vectors.rows(); ++row) {
    if (const Index stated = row == 0 ? length : read_int32(file, stream); stated != length)
      file.fail("the vector ", at_row(row), " has length ", stated, " but the first has ", length,
                cure("pass vectors of one length"));
    read_little_endian(file, stream, row_values(vectors, row).data(), length);
  }
  return vectors;
}

}  // namespace pairrank::detail
