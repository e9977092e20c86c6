#pragma once

#include <cerrno>
#include <cstddef>
#include <ios>
#include <streambuf>
#include <vector>

#include <unistd.h>

namespace pairrank::detail {

/// A stream's buffer that writes to a file descriptor, and closes it. `std::ofstream` can only open a path.
class DescriptorBuffer final : public std::streambuf {
 public:
  DescriptorBuffer() { setp(bytes_.data(), bytes_.data() + bytes_.size()); }
  DescriptorBuffer(const DescriptorBuffer&) = delete;
  DescriptorBuffer& operator=(const DescriptorBuffer&) = delete;
  ~DescriptorBuffer() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  /// Takes the result of `open` or `dup`, and returns whether that call succeeded.
  bool adopt(int descriptor) {
    descriptor_ = descriptor;
    return descriptor >= 0;
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// The `errno` of the write that failed, or 0.
  [[nodiscard]] int error() const { return error_; }

 private:
  static constexpr std::size_t kBytes = std::size_t(1) << 16;  // what a pipe holds

  int sync() override {
    for (const char* next = pbase(); next < pptr() && error_ == 0;) {
      const auto written = ::write(descriptor_, next, std::size_t(pptr() - next));
      if (written >= 0) {
        next += written;
      } else if (errno != EINTR) {
        error_ = errno;
      }
    }
    setp(pbase(), epptr());
    return error_ == 0 ? 0 : -1;
  }

  int_type overflow(int_type byte) override {
    if (sync() != 0) return traits_type::eof();
    if (byte == traits_type::eof()) return traits_type::not_eof(byte);
    return sputc(traits_type::to_char_type(byte));
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
    if (sync() != 0) return {off_type(-1)};
    if (from == std::ios::beg) return {::lseek(descriptor_, offset, SEEK_SET)};
    return {::lseek(descriptor_, offset, from == std::ios::cur ? SEEK_CUR : SEEK_END)};
  }

  pos_type seekpos(pos_type position, std::ios::openmode mode) override {
    return seekoff(off_type(position), std::ios::beg, mode);
  }

  std::vector<char> bytes_ = std::vector<char>(kBytes);
  int descriptor_ = -1;
  int error_ = 0;
};

}  // namespace pairrank::detail
