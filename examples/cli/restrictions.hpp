#pragma once

#include <vector>

#include "app/restriction.hpp"
#include "flags.hpp"

namespace pairrank::cli {

/// Lists each restricted flag in the help under the choices that it goes with.
inline void list_under_choices(Flags& flags, const std::vector<app::Restriction>& restrictions) {
  for (const app::Restriction& one : restrictions)
    flags.named(flags.flag_for(one.name).value()).under("For " + app::with_commas(one.choices));
}

}  // namespace pairrank::cli
