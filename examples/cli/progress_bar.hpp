#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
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

/// One line that shows a stage, its share done and its time left, and is wiped at the end.
class ProgressBar {
 public:
  using Clock = Pace::Clock;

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
    if (const auto left = pace_.seconds_left()) terminal_ << ", " << duration_text(*left) << " left";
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
  Pace pace_;
  Clock::time_point last_drawn_;
  bool drawn_ = false;
};

}  // namespace pairrank::cli
