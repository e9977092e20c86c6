#pragma once
// The arguments of one call, as the members of a request.

#include <cmath>
#include <concepts>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "app/curve.hpp"
#include "app/inputs/sources.hpp"
#include "binding/arrays.hpp"
#include "binding/interpreter.hpp"

namespace pairrank::python {

using Numbers = std::span<const double>;

/// An argument, as `_request.call` hands it over.
struct Argument {
  std::string name;
  nb::handle value;

  [[noreturn]] void refuse(const char* wanted) const;
};

void convert(const Argument& given, bool& flag);
void convert(const Argument& given, double& number);
void convert(const Argument& given, std::string& text);
void convert(const Argument& given, std::vector<std::string>& texts);  ///< Each row's label, or a list of names.
void convert(const Argument& given, std::vector<RowPair>& pairs);
void convert(const Argument& given, DetectionCostOptions& costs);
void convert(const Argument& given, LabelSpelling& spelling);
void convert(const Argument& given, WeightsOf& meaning);
void convert(const Argument& given, app::MatcherSource& similarity);
void convert(const Argument& given, app::RowsInMemory& rows);

inline void convert(const Argument& given, app::RowsSource& rows) { convert(given, rows.emplace<app::RowsInMemory>()); }

/// People write 1e9 for a count.
void convert(const Argument& given, std::integral auto& count) {
  const bool is_float = nb::isinstance<nb::float_>(given.value);
  const bool is_whole = is_float && std::fmod(nb::cast<double>(given.value), 1) == 0;
  if (!nb::try_cast(is_whole ? nb::int_(given.value) : given.value, count, /*convert=*/false))
    given.refuse("a whole number within its range");
}

template <class T>
void convert(const Argument& given, std::span<const T>& values) {
  values = span_of<T>(given.value);
}

/// One value stands for a list of one.
template <class T>
void convert(const Argument& given, std::vector<T>& values) {
  values.clear();
  if (!nb::isinstance<nb::list>(given.value)) return convert(given, values.emplace_back());
  for (const nb::handle value : given.value) convert({given.name, value}, values.emplace_back());
}

template <class T>
void convert(const Argument& given, std::optional<T>& value) {
  convert(given, value.emplace());
}

class Keywords {
 public:
  explicit Keywords(nb::dict given) : given_(std::move(given)) {}

  /// None if it was not given.
  nb::handle take(const std::string& name);

  /// Refuses None.
  Argument present(const std::string& name);

  /// Leaves `member` as it is, at the application's default, unless the keyword was given.
  void read(const std::string& name, auto& member) {
    if (const nb::handle value = take(name); !value.is_none()) convert({name, value}, member);
  }

  template <class T>
  T required(const std::string& name) {
    T value{};
    convert(present(name), value);
    return value;
  }

  /// The rows called `name`, with any identities, groups and sessions.
  app::RowsInMemory labelled_rows(const std::string& name);

  /// The keywords that settle a doubt about rows, and those for scores.
  app::Reading reading();
  app::ScoreReading score_reading();

  /// The rows called `name`, any gallery, the similarity, and how they are read.
  app::SamplesSource samples(const std::string& name);

  /// Runs a job of the application without the GIL. It comes after the last `read`.
  auto run(const auto& job, const auto& request, bool wants_plots = false) {
    const app::Context context = last_keywords(wants_plots);
    const WithoutGil released;
    return job(request, context);
  }

 private:
  void read_labels(const std::string& prefix, Embeddings& data);
  app::Context last_keywords(bool wants_plots);

  nb::dict given_;
  std::set<std::string> taken_{"self"};
};

}  // namespace pairrank::python
