// Embeddings: holding them, scoring listed pairs of them, and pooling them into templates.

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/io/findings/resolution.hpp>
#include <pairrank/pairs/pool_templates.hpp>

#include "binding/arrays.hpp"
#include "binding/long_calls.hpp"
#include "engine/measuring.hpp"

namespace pairrank::python {
namespace {

template <Real T>
void hold_rows(LabelledRows* place, const MatrixIn<T>& rows, const VectorIn<int>& identities,
               std::vector<std::string> groups, std::vector<std::string> sessions) {
  new (place) LabelledRows{view_of(rows), vector_of(identities), std::move(groups), std::move(sessions)};
}

std::vector<std::string> resolution_warnings(const LabelledRows& data, const Matcher& matcher,
                                             const std::string& name) {
  Findings findings;
  if (const auto resolution = measure_resolution(data.rows, matcher)) add_resolution(findings, name, *resolution);
  return findings.warnings;
}

nb::object listed_scores(const LabelledRows& own, const LabelledRows* gallery, const PairsIn& listed,
                         const Matcher& matcher, int threads, nb::handle progress) {
  const std::vector<RowPair> pairs = pairs_of(listed);
  const auto score = [&](const RunOptions& options) { return score_pairs(own, gallery, pairs, matcher, options); };
  return vector_out(run_long(RunOptions{.threads = threads}, progress, score));
}

/// One row for each of `templates`, in ascending order of those names.
nb::object pooled_rows(const LabelledRows& data, const std::vector<std::string>& templates, const VectorIn<int>& media,
                       const VectorIn<double>& weights, bool unit_length) {
  const PoolOptions options{.media = span_of(media), .weights = span_of(weights), .unit_length = unit_length};
  const auto pool = [&](const auto& rows) {
    return matrix_out(without_gil([&] { return pool_templates(rows, templates, options).rows; }));
  };
  return std::visit(pool, data.rows);
}

}  // namespace

void bind_rows(nb::module_& module) {
  // Without `noconvert`, the view could be of a temporary copy.
  nb::class_<LabelledRows>(module, "LabelledRows")
      .def("__init__", hold_rows<float>, "rows"_a.noconvert(), "identities"_a, "groups"_a, "sessions"_a,
           nb::keep_alive<1, 2>())
      .def("__init__", hold_rows<double>, "rows"_a.noconvert(), "identities"_a, "groups"_a, "sessions"_a,
           nb::keep_alive<1, 2>());
  nb::class_<Matcher>(module, "Matcher").def_static("named", matcher_named);

  module.def("resolution_warnings", resolution_warnings, nb::call_guard<nb::gil_scoped_release>());
  module.def("pair_scores", listed_scores, "own"_a, "gallery"_a.none(), "pairs"_a, "matcher"_a, "threads"_a,
             "progress"_a.none());
  module.def("pool_templates", pooled_rows);
}

}  // namespace pairrank::python
