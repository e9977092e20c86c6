#pragma once
// What all the calls that count a curve share.

#include <memory>
#include <string>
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

/// The samples whose keyword is `rows`, and which of their pairs to score.
app::VerifyRequest pairs_request(Keywords& given, const std::string& rows);

void read_points(Keywords& given, app::CurveRequest& request);

nb::object curve_object(const app::Measurement& result, const app::CurveRequest& request);

/// For a curve within a result.
inline nb::object titled_curve(const RocCurve& curve, const std::string& title) {
  return result_object("RocCurve", Curve{std::make_shared<const RocCurve>(curve), {.title = title}});
}

}  // namespace pairrank::python
