#pragma once

#include <optional>

#include <pairrank/core/error.hpp>
#include <pairrank/core/progress.hpp>

#include "app/pace.hpp"

namespace pairrank::app {

/// Foresees from the first seconds of a pass over all pairs that it will be long, while stopping it still costs little.
class LongRunNotice {
 public:
  using Clock = Pace::Clock;

  /// The notice, at the first call that can tell that the stage will take over a minute, and never again.
  [[nodiscard]] std::optional<Warning> after(const Progress& progress, Clock::time_point now = Clock::now()) {
    constexpr double kLongRunSeconds = 60;
    constexpr double kSecondsToSettle = 1;  // a rate over less is at the mercy of one pause
    pace_.note(progress, now);
    const double elapsed = pace_.seconds_so_far();
    const std::optional<double> left = pace_.seconds_left();
    if (told_ || elapsed < kSecondsToSettle || !left || elapsed + *left <= kLongRunSeconds) return std::nullopt;
    told_ = true;
    return Warning(
        "counting every pair will take about ", duration_text(*left), " more",
        cure(option("false_accepts"), " 2500 scores a sample of the impostor pairs instead, and says how exact it is"));
  }

 private:
  Pace pace_;
  bool told_ = false;
};

}  // namespace pairrank::app
