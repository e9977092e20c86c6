#include <algorithm>
#include <cstddef>

#include "app/inputs/rows.hpp"
#include "app/render/inputs.hpp"

namespace pairrank::app {
namespace {

bool is_worth_showing(const InputRecord& input) {
  return input.format != kInMemory || !input.used.empty() || !input.left_out.empty();
}

std::string column_notes_text(const std::vector<ColumnNote>& columns) {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::string> items;
  items.reserve(columns.size());
  for (const ColumnNote& column : columns) items.push_back(column.name + " (" + column.note + ")");
  return abridged_list(items, kMostShown);
}

std::string input_sentence(const InputRecord& input) {
  constexpr std::size_t kMostFeaturesShown = 4;
  const auto counted = [](Index count, const char* noun) {
    return concatenate(count, " ", noun, count == 1 ? "" : "s");
  };
  std::string line = input.path + ": " + input.role + ", " + counted(input.rows, "row");
  if (!input.format.empty()) line += ", " + input.format;
  if (!input.features.empty())
    line += "; " + counted(std::ssize(input.features), "feature") + ": " +
            abridged_list(input.features, kMostFeaturesShown);
  if (!input.used.empty()) line += "; read: " + column_notes_text(input.used);
  if (!input.left_out.empty()) line += "; left out: " + column_notes_text(input.left_out);
  if (!input.joined_by.empty()) line += "; joined by " + input.joined_by;
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return line;
}

Json column_notes_json(const std::vector<ColumnNote>& columns) {
  Json list = Json::array();
  for (const ColumnNote& column : columns) list.push_back({{"name", column.name}, {"note", column.note}});
  return list;
}

}  // namespace

std::vector<std::string> input_sentences(std::span<const InputRecord> inputs) {
  std::vector<std::string> sentences;
  for (const InputRecord& input : inputs)
    if (is_worth_showing(input)) sentences.push_back(input_sentence(input));
  return sentences;
}

Json inputs_json(std::span<const InputRecord> inputs) {
  Json json = Json::object();
  for (const InputRecord& input : inputs) {
    if (!is_worth_showing(input)) continue;
    json["inputs"].push_back({{"role", input.role},
                              {"path", input.path},
                              {"format", input.format},
                              {"rows", input.rows},
                              {"features", input.features},
                              {"used", column_notes_json(input.used)},
                              {"left_out", column_notes_json(input.left_out)},
                              {"joined_by", input.joined_by}});
  }
  return json;
}

}  // namespace pairrank::app
