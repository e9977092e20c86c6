#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/sample.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/number_rows.hpp>

namespace pairrank::detail {

/// A number for each row of one sample, or for each probe and then each gallery row. A *joint row* is a place in it.
struct RowCodes {
  std::vector<int> codes{};
  std::optional<Index> gallery_start{};

  [[nodiscard]] std::span<const int> of_rows() const {
    return std::span(codes).first(gallery_start.value_or(std::ssize(codes)));
  }
  [[nodiscard]] std::span<const int> of_columns() const { return std::span(codes).subspan(gallery_start.value_or(0)); }
};

std::vector<int> identity_codes(std::string_view function, const Sample auto& embeddings,
                                const LabelRange auto& identities) {
  check_length(function, "identities", std::ssize(identities), "embeddings", item_count(embeddings));
  return encode_labels(identities).codes;
}

RowCodes coded_identities(std::string_view function, const Sample auto& embeddings, const LabelRange auto& identities) {
  return {identity_codes(function, embeddings, identities)};
}

template <LabelRange L, LabelsLike<L> M>
auto joined_labels(const L& first, const M& second) {
  std::vector<std::common_type_t<LabelOf<L>, LabelOf<M>>> labels;
  labels.reserve(std::size(first) + std::size(second));
  for (const auto& label : first) labels.emplace_back(label);
  for (const auto& label : second) labels.emplace_back(label);
  return labels;
}

/// The codes of the probes and of the gallery, in one numbering.
template <LabelRange L, LabelsLike<L> M>
RowCodes coded_identities(std::string_view function, const Sample auto& probes, const L& probe_identities,
                          const Sample auto& gallery, const M& gallery_identities) {
  check_length(function, "probe_identities", std::ssize(probe_identities), "probes", item_count(probes));
  check_length(function, "gallery_identities", std::ssize(gallery_identities), "gallery", item_count(gallery));
  return {encode_labels(joined_labels(probe_identities, gallery_identities)).codes, std::ssize(probe_identities)};
}

}  // namespace pairrank::detail
