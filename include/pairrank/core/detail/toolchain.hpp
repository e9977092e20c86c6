#pragma once
// Stops a compiler that is too old at one error. It would go on after `#error`, but not after a file that is missing.

#if __cplusplus < 202002L
#include "pairrank needs C++20: compile with -std=c++20, using GCC 12 or Clang 16 or later"
#elif defined(__apple_build_version__)
// Apple numbers its releases apart; its 15 is the first that is built on Clang 16.
#if __clang_major__ < 15
#include "pairrank needs Xcode 15 or later"
#endif
#elif defined(__clang__)
#if __clang_major__ < 16
#include "pairrank needs Clang 16 or later"
#endif
#elif !defined(__GNUC__) || __GNUC__ < 12
#include "pairrank needs GCC 12 or Clang 16 or later"
#endif
