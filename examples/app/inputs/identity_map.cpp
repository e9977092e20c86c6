// Looks up the keys of a list of trials in a table of keys, identities and groups.

#include <optional>
#include <string_view>
#include <unordered_map>

#include <pairrank/io/join.hpp>
#include <pairrank/io/table.hpp>

#include "app/inputs/trial_samples.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

struct MapColumns {
  Index key = 0;
  Index identity = 0;
  std::optional<Index> group{};
};

/// A map is all words, so only a known name marks a header. An unknown one is a row that no trial asks for.
Table read_identity_map(const TrialFile& file, const std::string& group) {
  TableOptions options{.header = TableHeader::if_expected,
                       .expected_names = {"identity", "speaker", "speaker_id", "subject", "subject_id", "person"}};
  for (const std::string& name : {file.identity, group})
    if (!name.empty()) options.expected_names.push_back(name);
  return read_table(file.labels, options);
}

MapColumns find_map_columns(const Table& table, const TrialFile& file, const std::string& group_name) {
  const std::optional<Index> group = group_name.empty() ? std::nullopt : std::optional(table.column(group_name));
  std::vector<Index> columns = table.data_columns();
  std::erase(columns, group);
  std::optional<Index> identity =
      file.identity.empty()
          ? table.find_any_column({"identity", "speaker", "speaker_id", "subject", "subject_id", "person"})
          : table.column(file.identity);
  if (!identity && columns.size() == 2) identity = columns[1];
  if (!identity)
    refuse(in_file(file.labels), "it needs a column of keys and one of identities",
           cure("name the latter with ", option("identity")));
  std::erase(columns, *identity);
  if (columns.empty())
    refuse(in_file(file.labels), "it has no column of keys", cure("add one, with a row for each key of the trials"));
  const std::optional<Index> key = table.find_any_column({"key", "utterance", "utt", "file", "filename", "path"});
  return {key.value_or(columns[0]), *identity, group};
}

KeyJoin join_to_map(const Table& table, const MapColumns& columns, const std::vector<std::string>& wanted) {
  std::unordered_map<std::string_view, Index> row_of_person;
  for (Index row = 0; row < table.rows(); ++row) row_of_person.emplace(table.cell(row, columns.identity), row);
  const std::vector<std::string_view> keys = table.cells(columns.key);
  for (const std::string_view key : keys) row_of_person.erase(key);

  std::vector<std::string_view> samples;
  for (const std::string& key : wanted)
    if (!row_of_person.contains(key)) samples.push_back(key);
  const KeyJoin join = join_keys(samples, keys);
  if (join.unmatched > 0)
    refuse(in_file(table.path().string()), "it ", join.failure, cure("give each key of the trials one row"));
  KeyJoin whole{.joined_by = join.joined_by};
  auto next = join.rows.begin();
  for (const std::string& key : wanted)
    whole.rows.push_back(row_of_person.contains(key) ? row_of_person[key] : *next++);
  return whole;
}

}  // namespace

void look_up_identities(TrialSamples& samples, const TrialFile& file, const std::string& group) {
  const Table table = read_identity_map(file, group);
  const MapColumns columns = find_map_columns(table, file, group);
  const KeyJoin join = join_to_map(table, columns, samples.keys);
  const auto labels_in = [&](Index column, MissingLabels missing) {
    const std::vector<std::string> all = table.labels(column, missing);
    std::vector<std::string> labels;
    labels.reserve(join.rows.size());
    for (const Index row : join.rows) labels.push_back(all[row]);
    return labels;
  };
  const std::vector<std::string>& names = table.names();
  std::vector<ColumnNote> used{{names[columns.key], "key"}, {names[columns.identity], "identity"}};
  samples.identities = labels_in(columns.identity, MissingLabels::refuse);
  if (columns.group) {
    samples.groups = labels_in(*columns.group, MissingLabels::as_empty);
    used.push_back({names[*columns.group], "group"});
  }
  samples.source = file.labels;
  samples.inputs.emplace_back(table.input_record("labels", used)).joined_by = join.joined_by;
}

}  // namespace pairrank::app
