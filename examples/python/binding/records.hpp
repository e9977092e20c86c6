#pragma once
// Results as Python objects. Each is made by position, so the fields here are in the order of its dataclass.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/calls.hpp"
#include "app/present/document.hpp"
#include "binding/interpreter.hpp"

namespace pairrank::python {

/// A keyword in backticks, or nothing for an option that Python does not have.
std::optional<std::string> keyword_for(const std::string& option);

/// Specialised for each of the library's structs.
template <class T>
nb::object to_python(const T& value) {
  return nb::cast(value);
}

template <class T>
nb::object to_python(const std::optional<T>& value) {
  return value ? to_python(*value) : nb::none();
}

template <class T>
nb::object to_python(const std::vector<T>& values) {
  nb::list converted;
  for (const T& value : values) converted.append(to_python(value));
  return converted;
}

/// One of the classes in `pairrank.records`.
nb::object record(const char* name, const auto&... fields) {
  return call_python("pairrank.records", name, nb::make_tuple(to_python(fields)...));
}

/// One of the classes in `pairrank`.
nb::object result_object(const char* name, const auto&... fields) {
  return call_python("pairrank", name, nb::make_tuple(to_python(fields)...));
}

template <>
inline nb::object to_python(const std::string& value) {
  return nb::cast(app::valid_utf8(value));
}

template <>
inline nb::object to_python(const Warning& value) {
  return to_python(app::in_words(value.diagnostic(), keyword_for));
}

template <>
inline nb::object to_python(const Interval& value) {
  return record("Interval", value.low, value.high);
}

template <>
inline nb::object to_python(const IntervalEstimate& value) {
  return record("IntervalEstimate", value.value, value.interval);
}

template <>
inline nb::object to_python(const OperatingPoint& value) {
  return record("OperatingPoint", value.fpr, value.tpr, value.fnr, value.threshold, value.false_accepts,
                value.false_rejects, value.below_resolution, value.is_estimate);
}

/// What the class `Report` holds: a job's result, which is rendered again if its plots are wanted.
struct Rendering {
  std::function<app::Document(const app::RenderOptions&)> render;
};

template <class Result>
nb::object report_of(Result result) {
  const auto kept = std::make_shared<const Result>(std::move(result));
  return result_object("Report", Rendering{[kept](const auto& options) { return render(*kept, options); }});
}

/// What every job hands to `_request.call`.
inline nb::tuple answer(const nb::object& result, const std::vector<Warning>& warnings = {}) {
  return nb::make_tuple(result, to_python(warnings));
}

/// The same for a `FixedResult`, whose warnings are those of its report.
nb::tuple fixed_answer(const char* name, const nb::object& report, const auto&... fields) {
  return nb::make_tuple(result_object(name, report, fields...), report.attr("warnings"));
}

}  // namespace pairrank::python
