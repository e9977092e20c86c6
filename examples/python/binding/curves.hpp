#pragma once
// What all the calls that count a curve share.

#include <memory>
#include <vector>

#include "app/verify.hpp"
#include "binding/keywords.hpp"
#include "binding/records.hpp"

namespace pairrank::python {

/// What the class `RocCurve` holds.
struct Curve {
  std::shared_ptr<const RocCurve> counts;
  app::CurveOrigin origin;
  std::vector<double> thresholds{};  ///< Those of the call, which its report shows by default.
};

/// The samples, and which of their pairs to score.
app::VerifyRequest pairs_request(Keywords& given);

void read_points(Keywords& given, app::CurveRequest& request);

nb::object curve_object(const app::Measurement& result, const app::CurveRequest& request);

}  // namespace pairrank::python
