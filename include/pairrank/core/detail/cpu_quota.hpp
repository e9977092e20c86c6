#pragma once
// A container may run on every core, and yet be granted the time of only a few. More threads than that are slower.

#ifdef __linux__

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <string>

#include <fcntl.h>
#include <unistd.h>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank::detail {

/// Empty if the system has no such setting.
inline std::string kernel_setting(const std::string& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 8192> text;
  const ssize_t size = ::read(file, text.data(), text.size());
  ::close(file);
  return {text.data(), std::size_t(std::max<ssize_t>(size, 0))};
}

/// The cores' worth of time that one control group grants, in either version of the interface, or infinity.
inline double quota_of_group(const std::string& folder) {
  std::istringstream fields(kernel_setting(folder + "/cpu.max") + kernel_setting(folder + "/cpu.cfs_quota_us") +
                            kernel_setting(folder + "/cpu.cfs_period_us"));
  double quota = 0;
  double period = 0;
  return fields >> quota >> period && quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

/// The least quota of this process's groups and of those above them. Tests pass another `root` for the system's files.
inline double cpu_quota(const std::string& root = {}) {
  double least = HUGE_VAL;
  std::istringstream groups(kernel_setting(root + "/proc/self/cgroup"));
  // Each line is "number:controllers:path". The second version names no controllers.
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    const std::string top = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A container may see its own group at the top, whatever the path says.
    least = std::min(least, quota_of_group(top));
    for (; path.size() > 1 && path.front() == '/'; path.resize(path.rfind('/')))
      least = std::min(least, quota_of_group(top + path));
  }
  return least;
}

}  // namespace pairrank::detail

#endif
