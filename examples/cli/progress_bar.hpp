#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <ostream>
#include <string>

#include <pairrank/core/progress.hpp>

namespace pairrank::cli {

inline std::string duration_text(double seconds) {
  using std::to_string;
  const auto whole = std::int64_t(std::ceil(std::clamp(seconds, 0.0, 1e12)));
  if (whole < 60) return to_string(whole) + " s";
  if (whole < 3600) return to_string(whole / 60) + " min " + to_string(whole % 60) + " s";
  return to_string(whole / 3600) + " h " + to_string(whole / 60 % 60) + " min";
}

/// One line that shows a stage, its share done and its time left, and is wiped at the end.
class ProgressBar {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ProgressBar(std::ostream& terminal) : terminal_(terminal) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) terminal_ << kWipe << std::flush;
  }

  void show(const Progress& progress, Clock::time_point now = Clock::now()) {
    if (progress.stage != stage_ || progress.done < last_done_) {
      stage_ = progress.stage;
      stage_start_ = now;
      first_done_ = progress.done;
    }
    last_done_ = progress.done;
    if (progress.total <= 0 || (drawn_ && now - last_drawn_ < std::chrono::milliseconds(100))) return;
    const double share = std::clamp(double(progress.done) / double(progress.total), 0.0, 1.0);
    const int filled = int(share * kCells);
    terminal_ << kWipe << stage_ << " [" << std::string(filled, '#') << std::string(kCells - filled, '.') << "] "
              << int(100 * share) << '%';
    if (progress.done > first_done_) {
      const double seconds = std::chrono::duration<double>(now - stage_start_).count();
      terminal_ << ", "
                << duration_text(seconds * double(progress.total - progress.done) / double(progress.done - first_done_))
                << " left";
    }
    terminal_ << std::flush;
    drawn_ = true;
    last_drawn_ = now;
  }

 private:
  static constexpr int kCells = 24;
  static constexpr const char* kWipe = "\r\033[K";

  std::ostream& terminal_;
  std::string stage_;
  Clock::time_point stage_start_, last_drawn_;
  std::int64_t first_done_ = 0, last_done_ = 0;
  bool drawn_ = false;
};

}  // namespace pairrank::cli
