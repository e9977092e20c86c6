#pragma once

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank::detail {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

}  // namespace pairrank::detail
