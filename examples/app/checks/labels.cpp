#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <pairrank/io/label_spelling.hpp>

#include "app/checks/labels.hpp"
#include "app/wording.hpp"

namespace pairrank::app {

void check_label_count(const std::string& name, std::size_t labels, Index rows) {
  if (Index(labels) != rows)
    refuse(option(name), " has ", labels, " entries but there are ", rows, " rows", cure("pass one for each"));
}

void refuse_missing_label(const std::string& name, Index row) {
  refuse(option(name), " is missing at row ", row, cure("give that row a label"), cure("drop it"));
}

void check_complete(const std::string& name, const std::vector<std::string>& labels, Index rows) {
  check_label_count(name, labels.size(), rows);
  const auto missing = std::ranges::find(labels, "");
  if (missing != labels.end()) refuse_missing_label(name, missing - labels.begin());
}

std::string positive_among(const std::vector<std::string>& labels, const std::string& positive) {
  using Synonym = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Synonym, 4> kSynonyms{{{"1", "True"}, {"0", "False"}, {"True", "1"}, {"False", "0"}}};
  const auto occurs = [&](std::string_view name) { return std::ranges::find(labels, name) != labels.end(); };
  if (occurs(positive)) return positive;
  if (occurs(plain_label(positive))) return plain_label(positive);
  for (const auto& [given, other] : kSynonyms)
    if (positive == given && occurs(other)) return std::string(other);
  refuse("no label equals ", option("positive"), ", which is ", excerpt(positive), cure("pass the positives' label"));
}

}  // namespace pairrank::app
