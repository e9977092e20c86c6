#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/ranges.hpp>

namespace pairrank::detail {

struct Trial {
  double score;
  int code;  ///< Of its fold, group or probe.
  bool genuine;
};

/// A threshold that accepts one score and rejects a lower one: halfway, unless rounding or an infinity forbids it.
inline double threshold_between(double rejected, double accepted) {
  const double halfway = accepted / 2 + rejected / 2;
  return halfway > rejected ? halfway : accepted;
}

std::vector<Trial> list_trials(std::string_view function, const NumberRange auto& scores, std::string_view flags_name,
                               const NumberRange auto& flags, std::string_view codes_name, std::span<const int> codes) {
  check_length(function, flags_name, std::ssize(flags), "scores", std::ssize(scores));
  check_length(function, codes_name, std::ssize(codes), "scores", std::ssize(scores));
  check_scores(function, "scores", scores);
  std::vector<Trial> trials;
  trials.reserve(codes.size());
  auto next_flag = std::begin(flags);
  for (const auto score : scores) {
    const auto flag = double(*next_flag++);
    if (flag != 0 && flag != 1)
      reject(function, option(flags_name), " is ", flag, " ", at_row(std::ssize(trials)),
             cure("pass 1 for yes and 0 for no"));
    trials.push_back({double(score), codes[trials.size()], flag == 1});
  }
  return trials;
}

}  // namespace pairrank::detail
