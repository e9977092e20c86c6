#pragma once
// Binary formats that people keep data in, recognised only to name them in a refusal.

#include <array>
#include <string_view>

namespace pairrank::detail {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr std::string_view kZipMagic = "PK\3\4";

/// What a file that begins with these bytes is, and the cure; or nothing if they are no known signature.
inline std::string_view foreign_format(std::string_view start) {
  using namespace std::string_view_literals;
  struct Signature {
    std::string_view magic, message;
  };
  constexpr std::string_view kPickle =
      "it is a Python pickle, which only Python can open; load it there, and save it with numpy.save or to_csv";
  constexpr std::array kSignatures{
      Signature{"PAR1\x15", "it is a Parquet file; convert it with pandas.read_parquet(path).to_csv(out, index=False)"},
      Signature{"ARROW1\0"sv, "it is a Feather file; convert it with pandas.read_feather(path).to_csv(out)"},
      Signature{"\x89HDF", "it is an HDF5 file; save its array with numpy.save(out, h5py.File(path)[name][:])"},
      Signature{"MATLAB 5.0 MAT", "it is a MATLAB file; save its array with writematrix, or with numpy.save"},
      Signature{"MATLAB 7.3 MAT", "it is a MATLAB file, in HDF5; save its array with writematrix, or with numpy.save"},
      Signature{"\x80\2", kPickle},
      Signature{"\x80\3", kPickle},
      Signature{"\x80\4", kPickle},
      Signature{"\x80\5", kPickle},
      Signature{"\x1F\x8B", "it is compressed with gzip; unpack it with gunzip"},
      Signature{kZipMagic,
                "it is a zip archive (a .npz file, a PyTorch file or a workbook); save the one array with "
                "numpy.save, or the sheet as CSV"},
      Signature{kNpyMagic,
                "it is a .npy array, which is not read from a pipe or in place of a table; save the array to a file "
                "and name that, or pass text"}};
  for (const auto& [magic, message] : kSignatures)
    if (start.starts_with(magic)) return message;
  return {};
}

}  // namespace pairrank::detail
