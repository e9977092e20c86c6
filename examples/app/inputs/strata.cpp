#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "app/checks/identities.hpp"
#include "app/checks/labels.hpp"
#include "app/inputs/strata.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

/// Empty unless the shares are of people.
std::vector<std::string> strata_of_people(const EncodedLabels<std::string>& people,
                                          const std::vector<std::string>& strata) {
  std::vector<std::string> own(people.classes.size());
  for (std::size_t row = 0; row < people.codes.size(); ++row) {
    std::string& stratum = own[people.codes[row]];
    if (stratum.empty()) stratum = strata[row];
    if (stratum != strata[row]) return {};
  }
  if (std::set(own.begin(), own.end()).size() == own.size()) own.clear();
  return own;
}

std::pair<Shares<std::string>, InputRecord> target_of(const std::vector<std::string>& strata, const Reading& reading) {
  const LabelSpelling spelling = spelling_named(reading.spelling);
  if (reading.shares.empty() && reading.target_shares != "uniform") {
    const ListedShares listed(reading.target_shares, spelling);
    if (listed.table().columns() != 2)
      refuse("it has ", listed.table().columns(), " columns", cure("give a stratum and its share on each line"));
    return {listed.by(listed.names(0, strata)), {.path = reading.target_shares}};
  }
  if (reading.shares.empty()) return {uniform_shares(strata), {.path = "uniform"}};
  std::vector<std::string> names;
  names.reserve(reading.shares.size());
  for (const auto& entry : reading.shares) names.push_back(entry.first);
  respell_as(encode_labels(strata).classes, names, "strata", spelling);
  Shares<std::string> shares;
  for (auto name = names.begin(); const auto& entry : reading.shares) shares[*name++] += entry.second;
  return {shares, {.path = "target_shares"}};
}

}  // namespace

TargetWeights target_weights(const Embeddings& data, const Reading& reading) {
  const bool has_target = !reading.target_shares.empty() || !reading.shares.empty();
  if (has_target == data.strata.empty())
    refuse(option("stratum"), " and ", option("target_shares"), " go together", cure("pass both"));
  if (!has_target) return {};
  check_complete("stratum", data.strata, data.rows());
  const EncodedLabels<std::string> people = encode_labels(data.identities);
  const std::vector<std::string> of_people = strata_of_people(people, data.strata);
  return naming_file(reading.target_shares == "uniform" ? "" : reading.target_shares, [&] {
    auto [shares, record] = target_of(data.strata, reading);
    record.role = of_people.empty() ? "target shares of rows" : "target shares of people";
    record.rows = std::ssize(shares);
    record.joined_by = reading.stratum.empty() ? "stratum" : reading.stratum;
    if (of_people.empty()) return TargetWeights{stratum_weights(data.strata, shares), WeightsOf::rows, {record}};
    const std::vector<double> by_person = stratum_weights(of_people, shares);
    TargetWeights weights{.of = WeightsOf::people, .inputs = {record}};
    for (const int person : people.codes) weights.values.push_back(by_person[person]);
    return weights;
  });
}

}  // namespace pairrank::app
