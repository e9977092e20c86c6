// Looks up the keys of a list of trials in a table of keys, identities and groups.

#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <pairrank/io/join.hpp>
#include <pairrank/io/table.hpp>

#include "app/inputs/trial_samples.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

struct MapColumns {
  std::optional<Index> key{};
  Index identity = 0;
  std::vector<Index> groups{};
};

/// A map is all words, so only a known name marks a header. An unknown one is a row that no trial asks for.
Table read_identity_map(const TrialFile& file, const std::string& group) {
  TableOptions options{.header = TableHeader::if_expected,
                       .expected_names = {"identity", "speaker", "speaker_id", "subject", "subject_id", "person"}};
  if (!file.identity.empty()) options.expected_names.push_back(file.identity);
  if (!group.empty()) options.expected_names.push_back(group.substr(0, group.find(',')));
  return read_table(file.labels, options);
}

MapColumns find_map_columns(const Table& table, const TrialFile& file, const std::string& group) {
  const std::vector<Index> groups = group.empty() ? std::vector<Index>() : table.columns_named(group);
  std::vector<Index> columns = table.data_columns();
  for (const Index column : groups) std::erase(columns, column);
  std::optional<Index> identity =
      file.identity.empty()
          ? table.find_any_column({"identity", "speaker", "speaker_id", "subject", "subject_id", "person"})
          : table.column(file.identity);
  if (!identity && !columns.empty() && columns.size() <= 2) identity = columns.back();
  if (!identity)
    refuse(in_file(file.labels), "it needs a column of keys and one of identities",
           cure("name the latter with ", option("identity")));
  std::erase(columns, *identity);
  std::optional<Index> key = table.find_any_column({"key", "utterance", "utt", "file", "filename", "path"});
  if (!key && !columns.empty()) key = columns[0];
  return {key, *identity, groups};
}

KeyJoin join_to_keys(const Table& table, Index key_column, Index identity_column,
                     const std::vector<std::string>& wanted) {
  std::unordered_map<std::string_view, Index> row_of_person;
  for (Index row = 0; row < table.rows(); ++row) row_of_person.emplace(table.cell(row, identity_column), row);
  const std::vector<std::string_view> keys = table.cells(key_column);
  for (const std::string_view key : keys) row_of_person.erase(key);

  std::vector<std::string_view> samples;
  for (const std::string& key : wanted)
    if (!row_of_person.contains(key)) samples.push_back(key);
  KeyJoin join = join_keys(samples, keys);
  const std::vector<Index> rows = std::exchange(join.rows, {});
  auto next = rows.begin();
  for (const std::string& key : wanted) join.rows.push_back(row_of_person.contains(key) ? row_of_person[key] : *next++);
  return join;
}

/// For a table with a row for each person. The trials' labels must then bear the identities out.
std::optional<KeyJoin> join_to_people(const Table& table, Index identity_column,
                                      const std::vector<std::string>& wanted) {
  const std::vector<std::string_view> people = table.cells(identity_column);
  for (const char separator : kKeySeparators) {
    const std::vector<std::string> parts = leading_parts(wanted, separator);
    KeyJoin join = join_keys(std::vector<std::string_view>(parts.begin(), parts.end()), people);
    join.joined_by = concatenate("the part of each key before '", separator, "'");
    if (join.unmatched == 0) return join;
  }
  return std::nullopt;
}

/// Forgets the column of keys if the rows turn out to be people.
KeyJoin join_to_map(const Table& table, MapColumns& columns, const std::vector<std::string>& wanted) {
  KeyJoin by_key = join_to_keys(table, columns.key.value_or(columns.identity), columns.identity, wanted);
  if (by_key.unmatched == 0) return by_key;
  const std::optional<KeyJoin> by_person = join_to_people(table, columns.identity, wanted);
  if (!by_person)
    refuse(in_file(table.path().string()), "it ", by_key.failure, cure("give each key of the trials one row"),
           cure("each person whose name starts a key"));
  columns.key.reset();
  return *by_person;
}

}  // namespace

void look_up_identities(TrialSamples& samples, const TrialFile& file, const std::string& group) {
  const Table table = read_identity_map(file, group);
  MapColumns columns = find_map_columns(table, file, group);
  const KeyJoin join = join_to_map(table, columns, samples.keys);
  const auto at_samples = [&](const std::vector<std::string>& all) {
    std::vector<std::string> labels;
    labels.reserve(join.rows.size());
    for (const Index row : join.rows) labels.push_back(all[row]);
    return labels;
  };
  samples.identities = at_samples(table.labels(columns.identity));
  if (!columns.groups.empty()) samples.groups = at_samples(table.labels(columns.groups, MissingLabels::as_empty));
  const std::vector<std::string>& names = table.names();
  std::vector<ColumnNote> used;
  if (columns.key) used.push_back({names[*columns.key], "key"});
  used.push_back({names[columns.identity], "identity"});
  for (const Index column : columns.groups) used.push_back({names[column], "group"});
  samples.source = file.labels;
  samples.inputs.emplace_back(table.input_record("labels", used)).joined_by = join.joined_by;
}

}  // namespace pairrank::app
