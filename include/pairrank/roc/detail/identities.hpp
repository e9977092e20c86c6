#pragma once

#include <concepts>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>

namespace pairrank::detail {

std::vector<int> identity_codes(std::string_view function, const Sample auto& embeddings,
                                const LabelRange auto& identities) {
  check_length(function, "identities", std::ssize(identities), "embeddings", item_count(embeddings));
  return encode_labels(identities).codes;
}

/// The codes of the probes and of the gallery, in one numbering.
template <LabelRange L, LabelsLike<L> M>
std::pair<std::vector<int>, std::vector<int>> identity_codes(std::string_view function, const Sample auto& probes,
                                                             const L& probe_identities, const Sample auto& gallery,
                                                             const M& gallery_identities) {
  check_length(function, "probe_identities", std::ssize(probe_identities), "probes", item_count(probes));
  check_length(function, "gallery_identities", std::ssize(gallery_identities), "gallery", item_count(gallery));
  std::vector<std::common_type_t<LabelOf<L>, LabelOf<M>>> labels;
  labels.reserve(std::size(probe_identities) + std::size(gallery_identities));
  for (const auto& label : probe_identities) labels.emplace_back(label);
  for (const auto& label : gallery_identities) labels.emplace_back(label);
  const std::vector<int> codes = encode_labels(labels).codes;
  const auto middle = codes.begin() + std::ssize(probe_identities);
  return {{codes.begin(), middle}, {middle, codes.end()}};
}

}  // namespace pairrank::detail
