#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/pairs/simd/avx2.hpp>
#include <pairrank/pairs/simd/avx512.hpp>
#include <pairrank/pairs/simd/jobs.hpp>
#include <pairrank/pairs/simd/portable.hpp>
#include <pairrank/pairs/simd/screen_avx2.hpp>
#include <pairrank/pairs/simd/screen_neon.hpp>
#include <pairrank/pairs/simd/screen_vnni.hpp>
#include <pairrank/pairs/simd/words_vnni.hpp>

namespace pairrank::detail::simd {

enum class InstructionSet { portable, neon, avx2, avx512 };

inline std::string_view name_of(InstructionSet set) {
  if (set == InstructionSet::avx512) return "AVX-512";
  if (set == InstructionSet::avx2) return "AVX2";
  return set == InstructionSet::neon ? "NEON" : "portable";
}

/// Those that this processor runs, the best last.
inline std::vector<InstructionSet> instruction_sets() {
  std::vector<InstructionSet> sets{InstructionSet::portable};
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return sets;
  sets.push_back(InstructionSet::avx2);
  if (__builtin_cpu_supports("avx512f")) sets.push_back(InstructionSet::avx512);
#elif defined(__aarch64__)
  if (neon::has_dot_products()) sets.push_back(InstructionSet::neon);
#endif
  return sets;
}

inline InstructionSet best_instruction_set() { return instruction_sets().back(); }

/// Tests and benchmarks lower this, between calls, to reach the other kernels.
inline std::atomic<InstructionSet>& chosen_instruction_set() {
  static std::atomic<InstructionSet> chosen = best_instruction_set();
  return chosen;
}

#if defined(__x86_64__)
inline bool has_vnni() { return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw"); }
#endif

template <Real T>
const ProductKernels<T>& product_kernels() {
#if defined(__x86_64__)
  const InstructionSet set = chosen_instruction_set().load(std::memory_order_relaxed);
  if (set == InstructionSet::avx512) return avx512::kProductKernels<T>;
  if (set == InstructionSet::avx2) return avx2::kProductKernels<T>;
#endif
  return portable::kProductKernels<T>;
}
PAIRRANK_COMPILED_ONCE(product_kernels);

template <Real T>
const Kernels<T>& kernels() {
#if defined(__x86_64__)
  const InstructionSet set = chosen_instruction_set().load(std::memory_order_relaxed);
  if (set == InstructionSet::avx512) return has_vnni() ? vnni::kKernels<T> : avx512::kKernels<T>;
  if (set == InstructionSet::avx2) return avx2::kKernels<T>;
#endif
  return portable::kKernels<T>;
}
PAIRRANK_COMPILED_ONCE(kernels);

inline const ScreenKernel& screen_kernel() {
  [[maybe_unused]] const InstructionSet set = chosen_instruction_set().load(std::memory_order_relaxed);
#if defined(__x86_64__)
  if (set == InstructionSet::avx512 && has_vnni()) return vnni::kScreenKernel;
  if (set != InstructionSet::portable) return avx2::kScreenKernel;
#elif defined(__aarch64__)
  if (set == InstructionSet::neon) return neon::kScreenKernel;
#endif
  return portable::kScreenKernel;
}

}  // namespace pairrank::detail::simd
