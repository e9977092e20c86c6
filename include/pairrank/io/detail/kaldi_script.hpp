#pragma once
// Kaldi's .scp lists: each line is `key archive:offset`, where the offset is that of the byte after the entry's key.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/cell_text.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/kaldi_archive.hpp>
#include <pairrank/io/detail/records.hpp>
#include <pairrank/io/detail/vector_cells.hpp>
#include <pairrank/io/shared_rows.hpp>

namespace pairrank::detail {

struct ScriptLine {
  Index row = 0;
  Index line = 0;
  Index offset = 0;
};

/// Kaldi takes a path from the working folder. A recipe's folder is often read from elsewhere or moved, so the list's
/// own folder and those above it come next, and last a file of that name beside the list.
inline std::filesystem::path find_kaldi_archive(const InputFile& script, const std::filesystem::path& named,
                                                Index line) {
  std::error_code ignored;
  const std::filesystem::path home = std::filesystem::absolute(script.path, ignored).lexically_normal().parent_path();
  std::vector<std::filesystem::path> places{named, home / named};
  for (auto folder = home; folder.has_relative_path();) places.push_back((folder = folder.parent_path()) / named);
  places.push_back(home / named.filename());
  for (const std::filesystem::path& place : places)
    if (std::filesystem::is_regular_file(place, ignored)) return place;
  script.fail_at(line, "there is no archive ", excerpt(named.string()),
                 cure("run from the folder that the list was made in"), cure("put the archive beside the list"));
}

class KaldiScriptReader {
 public:
  explicit KaldiScriptReader(const InputFile& script) : script_(script) {}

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
    if (renamed_ > 0)
      result_.warnings.push_back(concatenate(script_.path.string(), ": ", renamed_, " of its keys differ from those ",
                                             "at the same places in the archives, first on line ", first_renamed_,
                                             "; unless they were renamed, the list is stale, so write it again"));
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
    if (lines.empty()) script_.fail("it is empty", cure("check the export"));
    if (const auto rows = repeated_key(result_.keys))
      script_.fail_at(lines[rows->second], "the key ", excerpt(result_.keys[rows->first]), " is a duplicate of line ",
                      lines[rows->first], cure("remove one"));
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
    if (before != key + ' ' && renamed_++ == 0) first_renamed_ = line.line;

    if (stream.peek() != '\0') {
      std::string text;
      std::vector<double> values;
      std::getline(stream, text, ']');
      if (stream.eof() || !trimmed(text).starts_with('[') || !parse_vector_cell(text, values).empty()) refuse_stale();
      if (values.empty()) refuse_stale();
      make_room({key, true, std::ssize(values)});
      std::ranges::copy(values, doubles_.row(line.row).data());
      return;
    }
    const KaldiEntry entry = read_kaldi_entry(archive, stream, key, line.line);
    if (line.offset + entry.length * (entry.is_double ? 8 : 4) > size) refuse_stale();
    make_room(entry);
    if (entry.is_double) {
      read_little_endian(archive, stream, doubles_.row(line.row).data(), entry.length);
    } else {
      read_little_endian(archive, stream, floats_.row(line.row).data(), entry.length);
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
  std::map<std::string, std::vector<ScriptLine>> lines_by_archive_;
  KaldiVectors result_;
  KaldiEntry first_;
  RowMatrix<float> floats_;
  RowMatrix<double> doubles_;
  Index renamed_ = 0;
  Index first_renamed_ = 0;
};

inline KaldiVectors read_kaldi_file(const InputFile& file) {
  const KaldiForm form = kaldi_form(file);
  if (form == KaldiForm::none && file.path.extension() == ".scp") return KaldiScriptReader(file).read();
  return form == KaldiForm::binary ? read_binary_kaldi(file) : read_text_kaldi(file);
}

}  // namespace pairrank::detail
