#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/score_table.hpp>
#include <pairrank/io/detail/trial_join.hpp>
#include <pairrank/io/input_record.hpp>
#include <pairrank/io/join.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank::detail {

/// Looks up the keys of a list of trials in a table of keys, identities and groups.
class IdentityMap {
 public:
  IdentityMap(const InputFile& file, const std::string& identity, const std::string& group,
              const std::vector<std::string>& wanted)
      : table_(read(file, identity, group)) {
    if (!group.empty()) group_ = table_.column(group);
    find_columns(file, identity);
    find_rows(file, wanted);
  }

  [[nodiscard]] std::vector<std::string> identities() const { return at_rows(table_.labels(identity_)); }
  [[nodiscard]] std::vector<std::string> groups() const {
    return group_ ? at_rows(table_.labels(*group_, MissingLabels::as_empty)) : std::vector<std::string>();
  }

  [[nodiscard]] InputRecord record() const {
    const std::vector<std::string>& names = table_.names();
    InputRecord input{.role = "labels", .used = {{names[key_], "key"}, {names[identity_], "identity"}}};
    if (group_) input.used.push_back({names[*group_], "group"});
    input.joined_by = joined_by_;
    record_table(table_, input);
    return input;
  }

 private:
  /// A map is all words, so only a known name marks a header. An unknown one is a row that no trial asks for.
  static Table read(const InputFile& file, const std::string& identity, const std::string& group) {
    TableOptions options{.expected_names = {"identity", "speaker", "speaker_id", "subject", "subject_id", "person"}};
    for (const std::string& name : {identity, group})
      if (!name.empty()) options.expected_names.push_back(name);
    std::string text = file.text();
    options.header = TableHeader::absent;
    const TableTop top = split_top(text, options);
    for (const TextRecord& record : top.records)
      if (has_expected_name(record, options)) options.header = TableHeader::detect;
    return {file, std::move(text), options};
  }

  void find_columns(const InputFile& file, const std::string& identity) {
    std::vector<Index> columns = data_columns(table_);
    std::erase(columns, group_);
    std::optional<Index> found =
        identity.empty()
            ? find_any_column(table_, {"identity", "speaker", "speaker_id", "subject", "subject_id", "person"})
            : table_.column(identity);
    if (!found && columns.size() == 2) found = columns[1];
    if (!found)
      file.fail("it needs a column of keys and one of identities", cure("name the latter with ", option("identity")));
    identity_ = *found;
    std::erase(columns, identity_);
    if (columns.empty()) file.fail("it has no column of keys", cure("add one, with a row for each key of the trials"));
    key_ = find_any_column(table_, {"key", "utterance", "utt", "file", "filename", "path"}).value_or(columns[0]);
  }

  void find_rows(const InputFile& file, const std::vector<std::string>& wanted) {
    std::unordered_map<std::string_view, Index> row_of_person;
    for (Index row = 0; row < table_.rows(); ++row) row_of_person.emplace(table_.cell(row, identity_), row);
    const std::vector<std::string_view> keys = cells_of(table_, key_);
    for (const std::string_view key : keys) row_of_person.erase(key);

    std::vector<std::string_view> samples;
    for (const std::string& key : wanted)
      if (!row_of_person.contains(key)) samples.push_back(key);
    const KeyJoin join = join_keys(samples, keys);
    if (join.unmatched > 0) file.fail("it ", join.failure, cure("give each key of the trials one row"));
    joined_by_ = join.joined_by;
    auto next = join.rows.begin();
    for (const std::string& key : wanted) rows_.push_back(row_of_person.contains(key) ? row_of_person[key] : *next++);
  }

  [[nodiscard]] std::vector<std::string> at_rows(const std::vector<std::string>& column) const {
    std::vector<std::string> values;
    values.reserve(rows_.size());
    for (const Index row : rows_) values.push_back(column[row]);
    return values;
  }

  Table table_;
  Index key_ = 0;
  Index identity_ = 0;
  std::optional<Index> group_;
  std::vector<Index> rows_;  ///< For each wanted key.
  std::string joined_by_;
};

}  // namespace pairrank::detail
