#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// The form in which reducers are saved.
using Words = std::vector<std::int64_t>;

inline std::int64_t word_of(double score) { return std::bit_cast<std::int64_t>(score); }

[[noreturn]] inline void refuse_damaged(std::string_view function) {
  reject(function, "the checkpoint is damaged, since its counts do not fit these pairs", cure("start without it"));
}

/// Hands each reducer of a pass the words that it saved, and refuses any that cannot be right.
class SavedCounts {
 public:
  SavedCounts(std::string_view function, std::span<const std::int64_t> words, std::int64_t pairs_done)
      : function_(function), rest_(words), pairs_done_(pairs_done) {}

  [[nodiscard]] std::int64_t pairs_done() const { return pairs_done_; }
  [[nodiscard]] bool is_spent() const { return rest_.empty(); }

  void require(bool holds) const {
    if (!holds) refuse_damaged(function_);
  }

  std::span<const std::int64_t> take(Index count) {
    require(count <= std::ssize(rest_));
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  Index take_below(Index limit) {
    const Index value = take(1).front();
    require(value >= 0 && value < limit);
    return value;
  }

  /// The length of a list that follows.
  Index take_length() { return take_below(std::ssize(rest_)); }

  double take_score() {
    const auto score = std::bit_cast<double>(take(1).front());
    require(!std::isnan(score));
    return score;
  }

 private:
  std::string_view function_;
  std::span<const std::int64_t> rest_;
  std::int64_t pairs_done_;
};

}  // namespace pairrank::detail
