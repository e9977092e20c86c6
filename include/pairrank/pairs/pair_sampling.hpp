#pragma once

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

/// How much of the pairs a sampled run has scored. Both shares are 1 if its budget covered all the pairs.
struct PairSampling {
  double impostor_share = 1;
  double genuine_share = 1;
};

}  // namespace pairrank
