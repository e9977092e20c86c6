#pragma once

#include <span>
#include <vector>

#include <pairrank/io/findings/findings.hpp>
#include <pairrank/io/input_record.hpp>

namespace pairrank {
namespace detail {

inline nlohmann::json column_notes_json(const std::vector<ColumnNote>& columns) {
  nlohmann::json list = nlohmann::json::array();
  for (const ColumnNote& column : columns) list.push_back({{"name", column.name}, {"note", column.note}});
  return list;
}

}  // namespace detail

/// Says how each file was read, in a line of text and in the JSON's `inputs`, and passes on the readers' warnings.
inline void add_inputs(Findings& findings, std::span<const InputRecord> inputs) {
  for (const InputRecord& input : inputs) {
    findings.inputs.push_back(describe(input));
    findings.json["inputs"].push_back({{"role", input.role},
                                       {"path", input.path},
                                       {"format", input.format},
                                       {"rows", input.rows},
                                       {"features", input.features},
                                       {"used", detail::column_notes_json(input.used)},
                                       {"left_out", detail::column_notes_json(input.left_out)},
                                       {"joined_by", input.joined_by}});
    add_warnings(findings, input.warnings);
  }
}

/// For one file.
inline void add_input(Findings& findings, const InputRecord& input) { add_inputs(findings, std::span(&input, 1)); }

}  // namespace pairrank
