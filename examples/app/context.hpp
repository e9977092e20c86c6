#pragma once

#include <functional>

#include <pairrank/core/error.hpp>
#include <pairrank/core/progress.hpp>

#include "app/ranks.hpp"

namespace pairrank::app {

/// How a job runs, as opposed to what it is asked. None of it changes a figure.
struct Context {
  int threads = 0;
  ProgressCallback progress{};
  Ranks ranks{};  ///< Those that run the job. Only the first one's result is whole.
  std::function<void(const Warning&)> say = [](const Warning&) {};  ///< For what cannot wait until the end.
  bool wants_plots = false;  ///< Whether the result should hold what only plots need.
};

}  // namespace pairrank::app
