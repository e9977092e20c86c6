#pragma once
// The vector files of speaker recognition and of nearest-neighbour search: Kaldi's archives and lists, and fvecs.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <pairrank/io/detail/files/binary_numbers.hpp>
#include <pairrank/io/detail/keys/key_rows.hpp>
#include <pairrank/io/detail/text/records.hpp>
#include <pairrank/io/embedding_data.hpp>
#include <pairrank/io/npy.hpp>

namespace pairrank::detail {

struct MappedBytes {
  std::shared_ptr<const char> owner;
  std::string_view bytes;

  explicit MappedBytes(const InputFile& file) {
    (void)file.open();
    const Index size = file.size();
    if (size > 0) owner = map_file(file, size);
    bytes = {owner.get(), std::size_t(size)};
  }
};

/// A vector of an archive. Its values are in one of the last three members.
struct KaldiEntry {
  std::string_view key;
  Index line = 0;  ///< Of the list or the text archive. 0 in a binary archive.
  std::string_view floats{}, doubles{};
  std::vector<double> parsed{};

  [[nodiscard]] Index length() const { return std::ssize(floats) / 4 + std::ssize(doubles) / 8 + std::ssize(parsed); }
  [[nodiscard]] double operator[](Index k) const {
    if (!floats.empty()) return load_number<float>(&floats[4 * k]);
    return doubles.empty() ? parsed[k] : load_number<double>(&doubles[8 * k]);
  }

  [[noreturn]] void fail(const InputFile& file, const auto&... parts) const {
    file.fail_at(line, "the entry ", excerpt(key), " ", parts...);
  }

  /// Takes the values from the front of `rest`. A matrix of one row counts as a vector.
  void take_values(const InputFile& file, std::string_view& rest) {
    const auto take = [&](std::size_t count) {
      if (count > rest.size()) fail(file, "ends early, so its archive is truncated", cure("copy it again"));
      return std::exchange(rest, rest.substr(count)).substr(0, count);
    };
    if (!rest.empty() && rest[0] != '\0') {
      if (!trimmed(rest).starts_with('['))
        fail(file, "is not 'key [ v1 v2 ... ]'", cure("pass a Kaldi archive of vectors"),
             cure("a list whose name ends in .scp"));
      return parse_text(file, take(std::min(rest.find(']'), rest.size()) + 1));
    }
    const std::string_view type = take(6).substr(1);
    if (type.starts_with("BCM")) fail(file, "is a compressed matrix", cure("pass an archive of vectors"));
    if (type != "BFV \4" && type != "BDV \4" && type != "BFM \4" && type != "BDM \4")
      fail(file, "is not a binary vector of floats or doubles", cure("write the archive again with copy-vector"));
    auto count = load_number<std::uint32_t>(&take(4).front());
    if (type[2] == 'M') {
      if (count != 1) fail(file, "is a matrix of ", count, " rows", cure("pool the frames into one vector"));
      count = load_number<std::uint32_t>(&take(5)[1]);
    }
    (type[1] == 'D' ? doubles : floats) = take(std::size_t(count) * (type[1] == 'D' ? 8 : 4));
  }

  void parse_text(const InputFile& file, std::string_view bracketed) {
    const std::string_view numbers = bracketed.substr(bracketed.find_first_not_of("[ \t\r\n"));
    if (numbers.find_first_of("\r\n,") != std::string_view::npos)
      fail(file, "is not one line of numbers between spaces", cure("pass one whole vector for each key"));
    if (const std::string_view word = parse_vector_cell(numbers, parsed); !word.empty())
      fail(file, "lists ", excerpt(word), ", which is not a number", cure("correct it"));
  }
};

/// Every entry is checked before the matrix is allocated.
inline void gather_entries(const InputFile& file, const std::vector<KaldiEntry>& entries, Embeddings& data) {
  if (entries.empty()) file.fail("it is empty", cure("check the export"));
  const Index length = entries[0].length();
  for (const KaldiEntry& entry : entries) {
    if (length == 0 || entry.length() != length)
      entry.fail(file, "has ", entry.length(), " values, and the first has ", length,
                 cure("pass vectors of one length above 0"));
    data.keys.emplace_back(entry.key);
  }
  if (const auto rows = repeated_key(data.keys)) {
    const Index line = entries[rows->first].line;
    entries[rows->second].fail(file, "is a duplicate of ", line > 0 ? "line " : "entry ",
                               line > 0 ? line : rows->first + 1, cure("remove one"));
  }
  const auto fill = [&]<class Scalar>(RowMatrix<Scalar> rows) -> StoredMatrix {
    for (Index row = 0; row < rows.rows(); ++row)
      for (Index k = 0; k < length; ++k) rows(row, k) = Scalar(entries[row][k]);
    return SharedRows(std::move(rows));
  };
  const bool is_wide = std::ranges::any_of(entries, [](const KaldiEntry& entry) { return entry.floats.empty(); });
  data.vectors =
      is_wide ? fill(RowMatrix<double>(entries.size(), length)) : fill(RowMatrix<float>(entries.size(), length));
}

inline void read_kaldi_archive(const InputFile& file, std::string_view rest, bool is_text, Embeddings& data) {
  constexpr std::string_view kBlanks = " \t\r\n";
  std::vector<KaldiEntry> entries;
  Index line = is_text ? 1 : 0;
  for (std::string_view counted = rest; rest.find_first_not_of(kBlanks) != std::string_view::npos;) {
    rest.remove_prefix(rest.find_first_not_of(kBlanks));
    if (is_text) line += std::ranges::count(counted.substr(0, counted.size() - rest.size()), '\n');
    counted = rest;
    KaldiEntry& entry = entries.emplace_back(KaldiEntry{rest.substr(0, rest.find_first_of(kBlanks)), line});
    rest.remove_prefix(std::min(entry.key.size() + 1, rest.size()));
    entry.take_values(file, rest);
  }
  gather_entries(file, entries, data);
}

enum class KaldiForm { none, text, binary };

/// Told from what follows the first key.
inline KaldiForm kaldi_form(const InputFile& file) {
  constexpr std::size_t kLongestKey = 4096;
  const std::string start = file.first_bytes(kLongestKey);
  const std::string_view rest = std::string_view(start).substr(std::min(start.find_first_of(" \t\n"), start.size()));
  if (rest.starts_with(std::string_view(" \0B", 3))) return KaldiForm::binary;
  const std::string_view next = trimmed(rest);
  return next.starts_with('[') && next.find_first_of(" \r\n") == 1 ? KaldiForm::text : KaldiForm::none;
}

/// Kaldi takes a path from the working folder. A recipe's folder is often read from elsewhere or moved, so the path is
/// also tried from the list's own folder and those above it. Last comes a file of that name beside the list.
inline InputFile find_kaldi_archive(const InputFile& list, const std::filesystem::path& named, Index line) {
  std::error_code ignored;
  const auto exists = [&](const auto& path) { return std::filesystem::is_regular_file(path, ignored); };
  const std::filesystem::path home = std::filesystem::absolute(list.path, ignored).lexically_normal().parent_path();
  std::filesystem::path folder = home;
  while (!exists(folder / named) && folder.has_relative_path()) folder = folder.parent_path();
  const std::filesystem::path near = folder / named;
  if (exists(named) && exists(near) && !std::filesystem::equivalent(named, near, ignored) &&
      MappedBytes({list.function, named}).bytes != MappedBytes({list.function, near}).bytes)
    list.fail_at(line, "two different archives fit ", excerpt(named.string()), ", the working folder's and ",
                 near.string(), cure("name the archive in place of the list"),
                 cure("write its whole path in the list"));
  for (const std::filesystem::path& place : {named, near, home / named.filename()})
    if (exists(place)) return {list.function, place};
  list.fail_at(line, "there is no archive ", excerpt(named.string()),
               cure("run from the folder that the list was made in"), cure("put the archive beside the list"));
}

/// A line of an .scp list is `key archive:offset`, where the offset is that of the byte after the entry's key.
inline void read_kaldi_list(const InputFile& list, bool as_listed, Embeddings& data) {
  const std::string text = list.text();
  RecordScanner scanner(text, kNoDelimiter);
  std::map<std::string_view, MappedBytes> archives;
  std::vector<KaldiEntry> entries;
  for (TextRecord record; scanner.next(record);) {
    const std::string_view whole = record.cells[0].text;
    KaldiEntry& entry = entries.emplace_back(KaldiEntry{whole.substr(0, whole.find_first_of(" \t")), record.line});
    const std::string_view place = trimmed(whole.substr(entry.key.size())), named = place.substr(0, place.rfind(':'));
    if (place.ends_with('|'))
      entry.fail(list, "is a command, and none is ever run", cure("write an archive with copy-vector"));
    if (named == place || !all_digits(place.substr(named.size() + 1)))
      entry.fail(list, "is not 'key archive:offset'", cure("pass a list of vectors, such as xvector.scp"));
    if (!archives.contains(named)) {
      const InputFile archive = find_kaldi_archive(list, named, record.line);
      if (archives.empty()) data.inputs[0].format = "Kaldi list of " + archive.path.string();
      archives.try_emplace(named, archive);
    }
    const std::string_view bytes = archives.at(named).bytes;
    const double offset = parse_number(place.substr(named.size() + 1)).value_or(HUGE_VAL);
    const std::string_view before = bytes.substr(0, offset < double(bytes.size()) ? std::size_t(offset) : 0);
    if (!before.ends_with(' '))
      entry.fail(list, "starts no vector, so the list is stale or its archive is truncated", cure("write both again"));
    if (!before.ends_with(std::string(entry.key) + ' ') && !as_listed)
      entry.fail(list, "has another key in its archive, so the list may be stale", cure("write it again"),
                 cure("if its keys were renamed, set ", option("as_listed")));
    std::string_view rest = bytes.substr(before.size());
    entry.take_values(list, rest);
  }
  if (archives.size() > 1) data.inputs[0].format += concatenate(" and ", archives.size() - 1, " more");
  gather_entries(list, entries, data);
}

inline void read_kaldi_file(const InputFile& file, bool as_listed, Embeddings& data) {
  data.inputs[0].format = "Kaldi archive";
  const KaldiForm form = kaldi_form(file);
  if (form == KaldiForm::binary) return read_kaldi_archive(file, MappedBytes(file).bytes, false, data);
  if (form == KaldiForm::none && same_name(file.path.extension().string(), ".scp"))
    return read_kaldi_list(file, as_listed, data);
  read_kaldi_archive(file, file.text(), true, data);
}

/// Reads an fvecs file, in which each vector is its length and then its values, in 32 bits, little-endian.
inline RowMatrix<float> read_fvecs(const InputFile& file) {
  const MappedBytes mapped(file);
  const Index size = std::ssize(mapped.bytes), length = size < 4 ? 0 : load_number<std::int32_t>(&mapped.bytes.front());
  if (length < 1 || size % (4 + 4 * length) != 0)
    file.fail("its ", size, " bytes are not a whole number of vectors of length ", length,
              ", so it is truncated or not an fvecs file", cure("copy or save it again"));
  RowMatrix<float> vectors(size / (4 + 4 * length), length);
  for (Index row = 0; row < vectors.rows(); ++row) {
    const char* const start = &mapped.bytes[row * (4 + 4 * length)];
    if (const auto stated = load_number<std::int32_t>(start); stated != length)
      file.fail("the vector ", at_row(row), " has length ", stated, " but the first has ", length,
                cure("pass vectors of one length"));
    for (Index k = 0; k < length; ++k) vectors(row, k) = load_number<float>(start + 4 + 4 * k);
  }
  return vectors;
}

}  // namespace pairrank::detail
