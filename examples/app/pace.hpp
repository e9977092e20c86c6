#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include <pairrank/core/progress.hpp>

namespace pairrank::app {

inline std::string duration_text(double seconds) {
  using std::to_string;
  const auto whole = std::int64_t(std::ceil(std::clamp(seconds, 0.0, 1e12)));
  if (whole < 60) return to_string(whole) + " s";
  if (whole < 3600) return to_string(whole / 60) + " min " + to_string(whole % 60) + " s";
  return to_string(whole / 3600) + " h " + to_string(whole / 60 % 60) + " min";
}

/// How fast the current stage of a long call goes.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  void note(const Progress& progress, Clock::time_point now) {
    const bool new_stage = progress.stage != stage_ || progress.done < done_;
    if (new_stage) {
      stage_ = progress.stage;
      start_ = now;
      done_at_start_ = progress.done;
    }
    done_ = progress.done;
    total_ = progress.total;
    seconds_ = std::chrono::duration<double>(now - start_).count();
  }

  [[nodiscard]] double seconds_so_far() const { return seconds_; }

  /// Empty until the stage has advanced.
  [[nodiscard]] std::optional<double> seconds_left() const {
    if (done_ <= done_at_start_) return std::nullopt;
    return seconds_ * double(total_ - done_) / double(done_ - done_at_start_);
  }

 private:
  std::string stage_;
  Clock::time_point start_;
  std::int64_t done_at_start_ = 0, done_ = 0, total_ = 0;
  double seconds_ = 0;
};

}  // namespace pairrank::app
