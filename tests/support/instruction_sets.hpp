#pragma once

#include <pairrank/pairs/detail/screening_pilot.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {

/// Runs `check` under each micro-kernel that this processor has.
void for_each_instruction_set(auto&& check) {
  using namespace detail::simd;
  struct Restore {
    ~Restore() { chosen_instruction_set() = best_instruction_set(); }
  } restore;
  for (const InstructionSet set : instruction_sets()) {
    CAPTURE(name_of(set));
    chosen_instruction_set() = set;
    check();
  }
}

void with_screening(detail::Screening screening, auto&& check) {
  struct Restore {
    ~Restore() { detail::chosen_screening() = detail::Screening::where_it_pays; }
  } restore;
  detail::chosen_screening() = screening;
  check();
}

}  // namespace pairrank::testing
