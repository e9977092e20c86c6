#pragma once
// The library's plain results become the dataclasses of the same names in pairrank.records.

#include <optional>
#include <utility>
#include <vector>

#include <pairrank/core/interval.hpp>
#include <pairrank/roc/curve.hpp>
#include <pairrank/roc/error_rate.hpp>

#include "binding/binding.hpp"

namespace pairrank::python {

template <class... Fields>
nb::object record(const char* name, Fields&&... fields) {
  return nb::module_::import_("pairrank.records").attr(name)(std::forward<Fields>(fields)...);
}

template <class T, class Convert>
nb::object if_any(const std::optional<T>& value, const Convert& convert) {
  return value ? nb::object(convert(*value)) : nb::none();
}

nb::object list_of(const auto& values, const auto& convert) {
  nb::list converted;
  for (const auto& value : values) converted.append(convert(value));
  return converted;
}

inline nb::object interval_record(const std::optional<Interval>& interval) {
  return interval ? record("Interval", interval->low, interval->high) : nb::none();
}

inline nb::object estimate_record(const IntervalEstimate& estimate) {
  return record("IntervalEstimate", "value"_a = estimate.value, "interval"_a = interval_record(estimate.interval));
}

inline nb::object point_record(const OperatingPoint& point) {
  return record("OperatingPoint", "fpr"_a = point.fpr, "tpr"_a = point.tpr, "fnr"_a = point.fnr,
                "threshold"_a = point.threshold, "false_accepts"_a = point.false_accepts,
                "false_rejects"_a = point.false_rejects, "below_resolution"_a = point.below_resolution);
}

}  // namespace pairrank::python
