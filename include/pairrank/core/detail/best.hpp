#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Keeps the best `count` of the entries that it is offered. `kIsBetter` must order every two distinct entries, so that
/// the outcome does not depend on the order of the offers.
template <class Entry, auto kIsBetter>
class Best {
 public:
  explicit Best(Index count) : count_(count), room_(count) {}

  /// Returns whether the `bar` has risen.
  bool offer(const Entry& entry) {
    if (is_full() && !kIsBetter(entry, entries_[count_ - 1])) return false;
    entries_.push_back(entry);
    if (std::ssize(entries_) < room_) return false;
    trim();
    return true;
  }

  /// An entry that `count` entries match or beat. Ask only after an offer has raised it.
  [[nodiscard]] const Entry& bar() const { return entries_[count_ - 1]; }

  /// The best first.
  [[nodiscard]] std::vector<Entry> sorted() const {
    std::vector<Entry> best = entries_;
    std::sort(best.begin(), best.end(), IsBetter{});
    best.resize(std::min(std::ssize(best), count_));
    return best;
  }

 private:
  struct IsBetter {
    bool operator()(const Entry& a, const Entry& b) const { return kIsBetter(a, b); }
  };

  [[nodiscard]] bool is_full() const { return room_ > count_; }

  void trim() {
    std::nth_element(entries_.begin(), entries_.begin() + (count_ - 1), entries_.end(), IsBetter{});
    entries_.resize(count_);
    // With a quarter to spare, an offer takes constant time on average, and the bar lags little.
    room_ = count_ + divide_up(count_, 4);
  }

  Index count_;
  Index room_;
  std::vector<Entry> entries_;
};

}  // namespace pairrank::detail
