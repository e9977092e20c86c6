#pragma once

#include <vector>

namespace pairrank::app {

template <class Item, class Other = Item>
void append(std::vector<Item>& list, const std::vector<Other>& more) {
  for (const Other& item : more) list.emplace_back(item);
}

}  // namespace pairrank::app
