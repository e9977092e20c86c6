#pragma once
// A checkpoint file is the line "pairrank-checkpoint" and then little-endian 64-bit words: the version, the
// fingerprint and the number of passes; for each pass its lowest edge (a double), its columns done, its number of
// counts and those counts; and last a checksum of all the words. Versions differ in their fingerprints and passes.

#include <array>
#include <bit>
#include <cstddef>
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

class CheckpointReader {
 public:
  explicit CheckpointReader(const InputFile& file) : file_(file), stream_(file.open()) {
    if (!file.starts_with(kCheckpointMagic)) file.fail("it is not a pairrank checkpoint", cure("name another file"));
    bytes_left_ = std::uint64_t(file.size()) - kCheckpointMagic.size();
    stream_.seekg(std::ssize(kCheckpointMagic));
  }

  std::uint64_t word() {
    std::array<char, 8> bytes{};
    if (bytes_left_ < bytes.size() || !stream_.read(bytes.data(), bytes.size())) fail();
    bytes_left_ -= bytes.size();
    const auto value = load_number<std::uint64_t>(bytes.data());
    checksum_.add(value);
    return value;
  }

  /// The length of a list, which is refused before it is allocated if the rest of the file cannot hold it.
  std::size_t length(std::uint64_t words_each) {
    const std::uint64_t stated = word();
    if (stated > bytes_left_ / 8 / words_each) fail();
    return std::size_t(stated);
  }

  void finish() {
    const std::uint64_t expected = checksum_.value();
    if (word() != expected || bytes_left_ != 0) fail();
  }

 private:
  [[noreturn]] void fail() const {
    file_.fail("this checkpoint is truncated or damaged", cure("remove it and start again"));
  }

  const InputFile& file_;
  std::ifstream stream_;
  std::uint64_t bytes_left_ = 0;
  Digest checksum_;
};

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
  detail::CheckpointReader reader(file);
  const std::uint64_t version = reader.word();
  if (version < 1 || version > PairRocCheckpoint::kNewestVersion)
    file.fail("it has version ", version, ", and this pairrank reads versions 1 to ", PairRocCheckpoint::kNewestVersion,
              cure("update pairrank"), cure("remove it and start again"));
  PairRocCheckpoint checkpoint{.fingerprint = reader.word(), .version = version};
  checkpoint.passes.resize(reader.length(3));
  for (PairRocCheckpoint::Pass& pass : checkpoint.passes) {
    pass.lowest_edge = std::bit_cast<double>(reader.word());
    pass.columns_done = Index(reader.word());
    pass.counts.resize(reader.length(1));
    for (std::int64_t& count : pass.counts) count = std::int64_t(reader.word());
  }
  reader.finish();
  return checkpoint;
}

}  // namespace pairrank
