#pragma once
// Any number of matchers on one set of samples, each against the first.

#include <string>
#include <vector>

#include "app/verify.hpp"

namespace pairrank::app {

struct CompareRequest {
  VerifyRequest first{};  ///< The samples, the pairs and the points are those of every matcher.
  std::vector<RivalSource> others{};
  std::vector<std::string> names{};  ///< One for each matcher, or none to name them by their sources.
};

struct CompareResult {
  Measurement first{};  ///< The others are its rivals.
  std::vector<std::string> names{};
};

CompareResult compare(const CompareRequest& request, const Context& context);

Document render(const CompareResult& result, const RenderOptions& options);

}  // namespace pairrank::app
