#pragma once

#include <atomic>
#include <string_view>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/avx2.hpp>
#include <pairrank/pairs/simd/avx512.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/portable.hpp>

namespace pairrank::detail::simd {

/// A processor that runs one of these runs those before it.
enum class InstructionSet { portable, avx2, avx512 };

inline std::string_view name_of(InstructionSet set) {
  if (set == InstructionSet::avx512) return "AVX-512";
  return set == InstructionSet::avx2 ? "AVX2" : "portable";
}

inline InstructionSet best_instruction_set() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return __builtin_cpu_supports("avx512f") ? InstructionSet::avx512 : InstructionSet::avx2;
#endif
  return InstructionSet::portable;
}

/// Tests and benchmarks lower this, between calls, to reach the other kernels.
inline std::atomic<InstructionSet>& chosen_instruction_set() {
  static std::atomic<InstructionSet> chosen = best_instruction_set();
  return chosen;
}

template <Real T>
const Kernels<T>& kernels() {
#if defined(__x86_64__)
  const InstructionSet set = chosen_instruction_set().load(std::memory_order_relaxed);
  if (set == InstructionSet::avx512) return avx512::kKernels<T>;
  if (set == InstructionSet::avx2) return avx2::kKernels<T>;
#endif
  return portable::kKernels<T>;
}

}  // namespace pairrank::detail::simd
