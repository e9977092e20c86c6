#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/input_record.hpp>

namespace pairrank::detail {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

inline constexpr std::uintmax_t kLargestTextFile = std::uintmax_t(16) << 30;

/// A file, and the public function that reads it; both are named in every error.
struct InputFile {
  std::string_view function;
  std::filesystem::path path;

  [[noreturn]] void fail(const auto&... parts) const { reject(function, in_file(path.string()), parts...); }
  [[noreturn]] void fail_at(Index line, const auto&... parts) const {
    reject(function, in_file(path.string(), line), parts...);
  }

  /// Runs a check of data that came from this file, and names the file in its error.
  void check(const std::function<void()>& run) const {
    try {
      run();
    } catch (const Error& error) {
      fail(error.diagnostic());
    }
  }

  [[nodiscard]] std::ifstream open() const {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) fail("this is a folder", cure("name a file in it"));
    std::ifstream stream(path, std::ios::binary);
    if (!stream) fail("cannot open it (", std::generic_category().message(errno), ")", cure("check the path"));
    return stream;
  }

  /// For binary formats, whose headers are checked against the size before anything is allocated.
  [[nodiscard]] Index size() const {
    std::error_code error;
    const auto bytes = std::filesystem::file_size(path, error);
    if (error) fail("a .npy array or other binary data cannot be read from a pipe", cure("save it to a regular file"));
    return Index(bytes);
  }

  /// Up to `count` bytes of a regular file. A pipe is left unread.
  [[nodiscard]] std::string first_bytes(std::size_t count) const {
    std::error_code ignored;
    std::string start(std::filesystem::is_regular_file(path, ignored) ? count : 0, '\0');
    if (!start.empty()) start.resize(open().read(start.data(), std::ssize(start)).gcount());
    return start;
  }
  [[nodiscard]] bool starts_with(std::string_view magic) const { return first_bytes(magic.size()) == magic; }

  /// Names a binary format that people keep data in, if the file begins with its signature.
  void refuse_foreign_format(std::string_view start) const {
    const auto refuse_if = [&](std::string_view magic, const char* kind, const char* conversion) {
      if (start.starts_with(magic)) fail("it is ", kind, cure(conversion));
    };
    refuse_if("PAR1\x15", "a Parquet file", "convert it with pandas.read_parquet(path).to_csv(out, index=False)");
    refuse_if({"ARROW1\0", 7}, "a Feather file", "convert it with pandas.read_feather(path).to_csv(out)");
    refuse_if("\x89HDF", "an HDF5 file", "save its array with numpy.save(out, h5py.File(path)[name][:])");
    refuse_if("MATLAB 5.0 MAT", "a MATLAB file", "save its array with writematrix, or with numpy.save");
    refuse_if("MATLAB 7.3 MAT", "a MATLAB file, in HDF5", "save its array with writematrix, or with numpy.save");
    for (const char* const protocol : {"\x80\2", "\x80\3", "\x80\4", "\x80\5"})
      refuse_if(protocol, "a Python pickle, which only Python can open",
                "load it there, and save it with numpy.save or to_csv");
    refuse_if("\x1F\x8B", "compressed with gzip", "unpack it with gunzip");
    refuse_if("PK\3\4", "a zip archive (a .npz file, a PyTorch file or a workbook)",
              "save the one array with numpy.save, or the sheet as CSV");
    refuse_if(kNpyMagic, "a .npy array, which is not read from a pipe or in place of a table",
              "save the array to a file and name that, or pass text");
  }

  /// All of a text file or a pipe, without its byte order mark.
  [[nodiscard]] std::string text() const {
    std::ifstream stream = open();
    std::error_code unknown;
    const auto stated = std::filesystem::file_size(path, unknown);
    const auto check_size = [&](std::uintmax_t size) {
      if (size > kLargestTextFile)
        fail("it has more than 16 GiB, which is the limit for text", cure("save the data as .npy"));
    };
    if (!unknown) check_size(stated);
    std::string bytes;
    std::array<char, 1 << 16> block{};
    while (stream.read(block.data(), block.size()) || stream.gcount() > 0) {
      const std::string_view part(block.data(), std::size_t(stream.gcount()));
      if (bytes.empty()) refuse_foreign_format(part);
      if (part.find('\0') != std::string_view::npos)
        fail("it holds NUL bytes, so it is probably UTF-16 text, or else binary (a workbook, an archive)",
             cure("save it as UTF-8 text"));
      if (bytes.empty() && !unknown) bytes.reserve(stated);
      check_size(bytes.size() + part.size());
      bytes += part;
    }
    if (stream.bad()) fail("reading failed", cure("check the disk"));
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    return bytes;
  }
};

}  // namespace pairrank::detail
