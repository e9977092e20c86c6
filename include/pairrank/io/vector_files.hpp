#pragma once
// The vector files of speaker recognition and of nearest-neighbour search.

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/kaldi_archive.hpp>
#include <pairrank/io/detail/kaldi_script.hpp>
#include <pairrank/io/shared_rows.hpp>

namespace pairrank {

struct KeyedVectors {
  StoredMatrix vectors{};
  std::vector<std::string> keys{};  ///< One for each row, all different.
};

/// Reads a Kaldi archive of vectors, such as x-vectors: binary in its own precision, text as `double`. A file whose
/// name ends in .scp is a list of places in such archives.
/// @throws std::invalid_argument if it is damaged, its lengths differ, or a key comes twice.
[[nodiscard]] inline KeyedVectors read_kaldi_vectors(const std::filesystem::path& path) {
  detail::KaldiVectors read = detail::read_kaldi_file({"read_kaldi_vectors", path});
  return {read.vectors, std::move(read.keys)};
}

/// Reads an fvecs file, in which each vector is its length and then its values, in 32 bits, little-endian.
[[nodiscard]] inline RowMatrix<float> read_fvecs(const std::filesystem::path& path) {
  const detail::InputFile file{"read_fvecs", path};
  auto stream = file.open();
  const Index size = file.size();
  const Index length = detail::read_int32(file, stream);
  if (length < 1 || size % (4 + 4 * length) != 0)
    file.fail("its ", size, " bytes are not a whole number of vectors of length ", length,
              ", so it is truncated or not an fvecs file", cure("copy or save it again"));
  RowMatrix<float> vectors(size / (4 + 4 * length), length);
  for (Index row = 0; row < vectors.rows(); ++row) {
    if (const Index stated = row == 0 ? length : detail::read_int32(file, stream); stated != length)
      file.fail("the vector ", detail::at_row(row), " has length ", stated, " but the first has ", length,
                cure("pass vectors of one length"));
    detail::read_little_endian(file, stream, vectors.row(row).data(), length);
  }
  return vectors;
}

}  // namespace pairrank
