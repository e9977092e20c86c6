#pragma once
// A table's labels and keys, however they are spelt.

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <pairrank/io/detail/text/column_names.hpp>
#include <pairrank/io/label_spelling.hpp>
#include <pairrank/io/table.hpp>

namespace pairrank {

/// The labels in the column `name`, or in several as "a,b", each spelt in one way as by `unify_labels`.
[[nodiscard]] inline std::vector<std::string> labels_in(const Table& table, const std::string& name,
                                                        std::string_view plural,
                                                        LabelSpelling spelling = LabelSpelling::refuse) {
  std::vector<std::string> labels = table.labels(table.columns_named(name));
  unify_labels({&labels}, plural, spelling);
  return labels;
}

/// Rewrites each label that is another spelling of a `known` one, such as a model holds. It throws as `unify_labels`
/// does, but only for a label that is not known as it stands.
inline void respell_as(const std::vector<std::string>& known, std::vector<std::string>& labels, std::string_view plural,
                       LabelSpelling spelling = LabelSpelling::refuse) {
  std::set<std::string_view> distinct(labels.begin(), labels.end());
  for (const std::string& label : known) distinct.erase(label);
  if (distinct.empty()) return;
  const std::vector<std::string> others(distinct.begin(), distinct.end());
  std::vector<std::string> forms = others;
  std::vector<std::string> known_forms = known;
  unify_labels({&known_forms, &forms}, plural, spelling == LabelSpelling::distinct ? spelling : LabelSpelling::merge);
  std::map<std::string_view, std::string_view> known_by_form;
  for (std::size_t k = 0; k < known.size(); ++k) known_by_form[known_forms[k]] = known[k];
  std::map<std::string_view, std::string_view> respelt;
  for (std::size_t k = 0; k < others.size(); ++k) {
    if (!known_by_form.contains(forms[k])) continue;
    std::vector<std::string> both{std::string(respelt[others[k]] = known_by_form[forms[k]]), others[k]};
    unify_labels({&both}, plural, spelling);  // for its refusal
  }
  for (std::string& label : labels)
    if (const auto found = respelt.find(label); found != respelt.end()) label = found->second;
}

/// Whether a column's name says that it names the rows: id, user_id, PassengerId, key, file, name, ...
[[nodiscard]] inline bool names_rows(std::string_view name) {
  return detail::is_key_name(name) || detail::is_index_name(name) || detail::same_name(name, "name") ||
         name.ends_with("Id") || name.ends_with("ID");
}

}  // namespace pairrank
