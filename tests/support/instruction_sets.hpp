#pragma once

#include <vector>

#include <pairrank/pairs/simd/dispatch.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

/// Runs `check` under each micro-kernel that this processor has.
void for_each_instruction_set(auto&& check) {
  using namespace detail::simd;
  struct Restore {
    ~Restore() { chosen_instruction_set() = best_instruction_set(); }
  } restore;
  for (const auto set : {InstructionSet::portable, InstructionSet::avx2, InstructionSet::avx512}) {
    if (set > best_instruction_set()) break;
    CAPTURE(name_of(set));
    chosen_instruction_set() = set;
    check();
  }
}

}  // namespace pairrank::testing
