#pragma once
// Resident memory, as Linux counts it: pages of mapped files included.

#include <fstream>
#include <limits>
#include <string>

namespace pairrank::bench {

/// The highest resident size since `reset_peak_memory`, or NaN on a system that does not tell.
inline double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024 / 1e6;
  return std::numeric_limits<double>::quiet_NaN();
}

inline void reset_peak_memory() { std::ofstream("/proc/self/clear_refs") << 5; }

/// How far `work` raises the resident size. Run it first in a process, or the allocator's spare pages will hide some.
double megabytes_of(auto&& work) {
  reset_peak_memory();
  const double before = peak_megabytes();
  work();
  return peak_megabytes() - before;
}

}  // namespace pairrank::bench
