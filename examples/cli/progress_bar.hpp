#pragma once

#include <algorithm>
#include <chrono>
#include <ostream>
#include <string>

#include "app/pace.hpp"

namespace pairrank::cli {

/// One line that shows a stage, its share done and its time left, and is wiped at the end.
class ProgressBar {
 public:
  using Clock = app::Pace::Clock;

  explicit ProgressBar(std::ostream& terminal) : terminal_(terminal) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { wipe(); }

  void show(const Progress& progress, Clock::time_point now = Clock::now()) {
    constexpr std::chrono::milliseconds kBetweenDraws(100);  // any faster could not be read
    pace_.note(progress, now);
    const bool too_soon = drawn_ && now - last_drawn_ < kBetweenDraws;
    if (progress.total <= 0 || too_soon) return;
    const double share = std::clamp(double(progress.done) / double(progress.total), 0.0, 1.0);
    const int filled = int(share * kCells);
    terminal_ << kWipe << progress.stage << " [" << std::string(filled, '#') << std::string(kCells - filled, '.')
              << "] " << int(100 * share) << '%';
    if (const auto left = pace_.seconds_left()) terminal_ << ", " << app::duration_text(*left) << " left";
    terminal_ << std::flush;
    drawn_ = true;
    last_drawn_ = now;
  }

  /// Frees the line for other text.
  void wipe() {
    if (drawn_) terminal_ << kWipe << std::flush;
    drawn_ = false;
  }

 private:
  static constexpr int kCells = 24;
  static constexpr const char* kWipe = "\r\033[K";

  std::ostream& terminal_;
  app::Pace pace_;
  Clock::time_point last_drawn_;
  bool drawn_ = false;
};

}  // namespace pairrank::cli
