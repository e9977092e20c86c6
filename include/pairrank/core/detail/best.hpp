#pragma once

#include <algorithm>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::detail {

/// Keeps the best `count` of the entries that it is offered. `kIsBetter` must order every two distinct entries, so that
/// the outcome does not depend on the order of the offers.
template <class Entry, auto kIsBetter>
class Best {
 public:
  explicit Best(Index count) : count_(count) {}

  /// Returns whether there is a `bar`, and it has risen.
  bool offer(const Entry& entry) {
    if (is_full()) {
      if (!kIsBetter(entry, bar())) return false;
      std::pop_heap(heap_.begin(), heap_.end(), IsBetter{});
      heap_.pop_back();
    }
    heap_.push_back(entry);
    std::push_heap(heap_.begin(), heap_.end(), IsBetter{});
    return is_full();
  }

  /// The same where the entry shares one place with any for which `is_alike` holds, and the better keeps it.
  bool offer(const Entry& entry, const auto& is_alike) {
    const auto twin = std::find_if(heap_.begin(), heap_.end(), is_alike);
    if (twin == heap_.end()) return offer(entry);
    if (!kIsBetter(entry, *twin)) return false;
    *twin = entry;
    std::make_heap(heap_.begin(), heap_.end(), IsBetter{});
    return is_full();
  }

  /// The worst of the `count` entries. Ask only after an offer has raised it.
  [[nodiscard]] const Entry& bar() const { return heap_.front(); }

  /// The best first.
  [[nodiscard]] std::vector<Entry> sorted() const {
    std::vector<Entry> best = heap_;
    std::sort_heap(best.begin(), best.end(), IsBetter{});
    return best;
  }

 private:
  struct IsBetter {
    bool operator()(const Entry& a, const Entry& b) const { return kIsBetter(a, b); }
  };

  [[nodiscard]] bool is_full() const { return std::ssize(heap_) == count_; }

  Index count_;
  std::vector<Entry> heap_;
};

}  // namespace pairrank::detail
