#pragma once

#include <concepts>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/roc/disparity.hpp>

namespace pairrank::detail {

inline constexpr int kNoGroup = -1;

/// As `encode_labels`, with names for integers, and `kNoGroup` for the empty string.
template <LabelRange L>
EncodedLabels<std::string> encode_groups(const L& groups) {
  auto encoded = encode_labels(groups);
  if constexpr (std::integral<LabelOf<L>>) {
    std::vector<std::string> names;
    names.reserve(encoded.classes.size());
    for (const LabelOf<L> label : encoded.classes) names.push_back(std::to_string(label));
    return {std::move(encoded.codes), std::move(names)};
  } else {
    if (!encoded.classes.empty() && encoded.classes.front().empty()) {
      encoded.classes.erase(encoded.classes.begin());
      for (int& code : encoded.codes) --code;
    }
    return encoded;
  }
}

/// The rows of `first` and then those of `second`, in one numbering. Names that only `second` has come last.
inline EncodedLabels<std::string> join_groups(const EncodedLabels<std::string>& first,
                                              const EncodedLabels<std::string>& second) {
  EncodedLabels<std::string> joined;
  std::map<std::string, int> code_of;
  for (const EncodedLabels<std::string>* side : {&first, &second}) {
    std::vector<int> renumbered;
    for (const std::string& name : side->classes) {
      const auto [entry, is_new] = code_of.try_emplace(name, int(joined.classes.size()));
      if (is_new) joined.classes.push_back(name);
      renumbered.push_back(entry->second);
    }
    for (const int code : side->codes) joined.codes.push_back(code == kNoGroup ? kNoGroup : renumbered[code]);
  }
  return joined;
}

/// Over the groups, each with an `fpr` and an `fnr`, where those are defined.
Disparity disparity_of(const auto& groups, const DisparityOptions& options) {
  std::vector<double> fprs;
  std::vector<double> fnrs;
  for (const auto& group : groups) {
    if (group.fpr.value) fprs.push_back(*group.fpr.value);
    if (group.fnr.value) fnrs.push_back(*group.fnr.value);
  }
  return disparity(fprs, fnrs, options);
}

}  // namespace pairrank::detail
