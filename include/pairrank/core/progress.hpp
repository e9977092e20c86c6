#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string_view>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

/// How far one stage of a long call has come. A call may have several stages, each counting from 0.
struct Progress {
  std::string_view stage{};  ///< What is being counted, such as "impostor pairs".
  std::int64_t done = 0;
  std::int64_t total = 0;
};

enum class Flow { proceed, stop };

/// Called now and then, always on the thread that made the long call. After `Flow::stop` a measurement throws
/// `Cancelled`, since part of one means nothing, and a fit returns what it has with `FitStatus::stopped`.
using ProgressCallback = std::function<Flow(const Progress&)>;

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("pairrank: stopped by the progress callback") {}
};

namespace detail {

[[nodiscard]] inline bool asks_to_stop(const ProgressCallback& callback, const Progress& progress) {
  return callback && callback(progress) == Flow::stop;
}

inline void report_or_cancel(const ProgressCallback& callback, const Progress& progress) {
  if (asks_to_stop(callback, progress)) throw Cancelled();
}

}  // namespace detail
}  // namespace pairrank
