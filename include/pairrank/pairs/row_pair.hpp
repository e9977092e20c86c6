#pragma once

#include <pairrank/core/types.hpp>

namespace pairrank {

/// Two rows, counting from 0.
struct RowPair {
  Index first = 0;
  Index second = 0;

  friend bool operator==(const RowPair&, const RowPair&) = default;
};

}  // namespace pairrank
