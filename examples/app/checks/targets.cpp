#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include <pairrank/io/input_record.hpp>

#include "app/checks/targets.hpp"
#include "app/wording.hpp"

namespace pairrank::app {

std::vector<Warning> lone_classes(const std::vector<std::string>& labels) {
  std::map<std::string, Index> sizes;
  for (const std::string& label : labels) ++sizes[label];
  const auto is_alone = [](const auto& entry) { return entry.second == 1; };
  const auto first = std::ranges::find_if(sizes, is_alone);
  if (first == sizes.end()) return {};
  return {Warning("only one row stands for ", std::ranges::count_if(sizes, is_alone), " of the ", sizes.size(),
                  " classes, such as ", excerpt(first->first),
                  cure("check that ", option("label"), " names classes, spelt alike"))};
}

std::vector<Warning> unordered_labels(const RowMatrix<double>& places, const std::vector<std::string>& labels) {
  const auto are_ever_ordered = [&](Index low, Index high) {
    for (Index row = 0; row < places.rows(); ++row)
      if (places(row, low) < places(row, high) || places(row, high) < places(row, low)) return true;
    return false;
  };
  const Index count = std::ssize(labels);
  std::vector<std::pair<Index, Index>> unseen;
  for (Index high = 1; high < count; ++high)
    for (Index low = 0; low < high; ++low)
      if (!are_ever_ordered(low, high)) unseen.emplace_back(low, high);
  if (unseen.empty()) return {};
  return {Warning("no row orders ", unseen.size(), " of the ", count * (count - 1) / 2, " pairs of labels, such as ",
                  excerpt(labels[unseen[0].first]), " and ", excerpt(labels[unseen[0].second]),
                  cure("the one that wins more often against the other labels is favoured"))};
}

std::vector<Warning> unknown_labels(const std::vector<std::string>& labels, const std::vector<std::string>& classes) {
  const auto is_unknown = [&](const std::string& label) { return !std::ranges::binary_search(classes, label); };
  const auto first = std::ranges::find_if(labels, is_unknown);
  if (first == labels.end()) return {};
  if (std::ranges::all_of(labels, is_unknown))
    refuse("the model knows none of the labels, such as ", excerpt(*first), ", but has some such as ",
           excerpt(classes[0]), cure("write them as in training"), cure("check ", option("label")));
  return {Warning(std::ranges::count_if(labels, is_unknown), " of the labels, such as ", excerpt(*first),
                  ", are unknown to the model and count as misses")};
}

std::vector<Warning> missing_tau(const std::optional<RankingQuality>& quality) {
  if (!quality || !quality->against_places || quality->kendall_tau) return {};
  return {Warning("none of the rows measured orders two labels, so there is no Kendall's tau")};
}

}  // namespace pairrank::app
