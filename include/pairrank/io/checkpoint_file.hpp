#pragma once
// A checkpoint file is the line "pairrank-checkpoint" and then little-endian 64-bit words: the version, the
// fingerprint and the number of passes; for each pass its lowest edge (a double), its columns done, its number of
// counts and those counts; and last a checksum of all the words. Versions differ in their fingerprints and passes.

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <ostream>
#include <string_view>

#include <pairrank/core/detail/digest.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/detail/files/binary_numbers.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/roc/checkpoint.hpp>

namespace pairrank {
namespace detail {

inline constexpr std::string_view kCheckpointMagic = "pairrank-checkpoint\n";

}  // namespace detail

/// Writes what `PairRocOptions::on_checkpoint` was given. If the program is killed meanwhile, the last file stays
/// whole.
/// @throws std::invalid_argument if the file cannot be written.
inline void save_checkpoint(const std::filesystem::path& path, const PairRocCheckpoint& checkpoint) {
  write_atomically(path, [&](std::ostream& out) {
    detail::Digest checksum;
    const auto put = [&](std::uint64_t word) {
      checksum.add(word);
      detail::write_little_endian(out, word);
    };
    out << detail::kCheckpointMagic;
    put(checkpoint.version);
    put(checkpoint.fingerprint);
    put(checkpoint.passes.size());
    for (const PairRocCheckpoint::Pass& pass : checkpoint.passes) {
      put(std::bit_cast<std::uint64_t>(pass.lowest_edge));
      put(std::uint64_t(pass.columns_done));
      put(pass.counts.size());
      for (const std::int64_t count : pass.counts) put(std::uint64_t(count));
    }
    put(checksum.value());
  });
}

/// Reads a checkpoint for `PairRocOptions::resume_from`. It is the measurement that refuses one of other input.
/// @throws std::invalid_argument if the file is not a checkpoint, is damaged, or has a later version.
[[nodiscard]] inline PairRocCheckpoint load_checkpoint(const std::filesystem::path& path) {
  const detail::InputFile file{"load_checkpoint", path};
  std::ifstream stream = file.open();
  if (!file.starts_with(detail::kCheckpointMagic))
    file.fail("it is not a pairrank checkpoint", cure("name another file"));
  stream.seekg(std::ssize(detail::kCheckpointMagic));
  const auto require = [&](bool holds) {
    if (!holds) file.fail("this checkpoint is truncated or damaged", cure("remove it and start again"));
  };
  detail::Digest checksum;
  const auto word = [&] {
    std::array<char, 8> bytes{};
    require(bool(stream.read(bytes.data(), bytes.size())));
    const auto value = detail::load_number<std::uint64_t>(bytes.data());
    checksum.add(value);
    return value;
  };
  const std::uint64_t version = word();
  if (version < 1 || version > PairRocCheckpoint::kNewestVersion)
    file.fail("it has version ", version, ", and this pairrank reads versions 1 to ", PairRocCheckpoint::kNewestVersion,
              cure("update pairrank"), cure("remove it and start again"));
  PairRocCheckpoint checkpoint{.fingerprint = word(), .version = version};
  // The lists grow as they are read, so a damaged length allocates nothing.
  for (std::uint64_t passes = word(); passes > 0; --passes) {
    PairRocCheckpoint::Pass& pass = checkpoint.passes.emplace_back();
    pass.lowest_edge = std::bit_cast<double>(word());
    pass.columns_done = Index(word());
    for (std::uint64_t counts = word(); counts > 0; --counts) pass.counts.push_back(std::int64_t(word()));
  }
  const std::uint64_t expected = checksum.value();
  require(word() == expected && stream.peek() == std::ifstream::traits_type::eof());
  return checkpoint;
}

}  // namespace pairrank
