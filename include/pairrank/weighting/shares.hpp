#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/sum.hpp>

namespace pairrank {

/// The share of a population that each class or stratum makes up. They sum to 1, and one that is not listed is 0.
template <class Key>
using Shares = std::map<Key, double>;

/// The shares found in a sample, such as one of the target population.
template <LabelRange L>
[[nodiscard]] Shares<LabelOf<L>> shares_of(const L& labels) {
  Shares<LabelOf<L>> shares;
  for (const auto& label : labels) ++shares[LabelOf<L>(label)];
  for (auto& entry : shares) entry.second /= double(std::size(labels));
  return shares;
}

/// The same share for each distinct label.
template <LabelRange L>
[[nodiscard]] Shares<LabelOf<L>> uniform_shares(const L& labels) {
  Shares<LabelOf<L>> shares = shares_of(labels);
  for (auto& entry : shares) entry.second = 1 / double(shares.size());
  return shares;
}

namespace detail {

template <class Key>
std::string key_text(const Key& key) {
  if constexpr (requires { key.second; }) {
    return key_text(key.first) + " in " + key_text(key.second);
  } else if constexpr (std::integral<Key>) {
    return std::to_string(key);
  } else {
    return "'" + key + "'";
  }
}

/// Returns their sum, which may miss 1 by what rounding to six digits explains.
template <class Key>
double check_shares(std::string_view function, const Shares<Key>& shares) {
  CompensatedSum total;
  for (const auto& [key, share] : shares) {
    if (std::isnan(share) || share < 0 || share > 1)
      reject(function, "the share of ", key_text(key), " is ", share, cure("pass shares from 0 to 1"));
    total += share;
  }
  if (std::abs(total.value() - 1) > 1e-5)
    reject(function, "the shares sum to ", total.value(), ", not 1", cure("divide each by that sum"),
           cure("add those left out"));
  return total.value();
}

/// For each row, its key's target share over its share of the rows. `unit` is what errors call a key.
template <class Key>
std::vector<double> share_ratios(std::string_view function, std::string_view unit, const std::vector<Key>& keys,
                                 const Shares<Key>& target) {
  const double total = check_shares(function, target);
  std::map<Key, double> ratios;
  for (const Key& key : keys) ++ratios[key];
  for (const auto& [key, share] : target)
    if (share > 0 && !ratios.contains(key))
      reject(function, unit, " ", key_text(key), " has a target share of ", share,
             " but no row, so no weight can stand for it", cure("check its spelling, add rows of it"),
             cure("merge it with another"));
  for (auto& [key, ratio] : ratios)
    ratio = target.contains(key) ? target.at(key) / total * double(keys.size()) / ratio : 0;
  std::vector<double> weights;
  weights.reserve(keys.size());
  for (const Key& key : keys) weights.push_back(ratios.at(key));
  return weights;
}

template <LabelRange L>
std::vector<LabelOf<L>> as_labels(const L& labels) {
  std::vector<LabelOf<L>> values;
  values.reserve(std::size(labels));
  for (const auto& label : labels) values.emplace_back(label);
  return values;
}

}  // namespace detail

// Each function below gives weights of mean 1, under which the rows have the target's shares. It throws
// std::invalid_argument if those do not sum to 1 within 1e-5, or if a share above 0 has no row.

/// For a target that differs only in the shares of its classes (thesis 9.2).
template <LabelRange L>
[[nodiscard]] std::vector<double> class_weights(const L& labels, const Shares<LabelOf<L>>& target) {
  return detail::share_ratios("class_weights", "class", detail::as_labels(labels), target);
}

/// For a target that differs only in the shares of its strata (thesis 9.3.1).
template <LabelRange S>
[[nodiscard]] std::vector<double> stratum_weights(const S& strata, const Shares<LabelOf<S>>& target) {
  return detail::share_ratios("stratum_weights", "stratum", detail::as_labels(strata), target);
}

/// For a target that gives the share of each pair of a class and a stratum.
template <LabelRange L, LabelRange S>
[[nodiscard]] std::vector<double> class_stratum_weights(const L& labels, const S& strata,
                                                        const Shares<std::pair<LabelOf<L>, LabelOf<S>>>& target) {
  detail::check_length("class_stratum_weights", "strata", std::ssize(strata), "labels", std::ssize(labels));
  std::vector<std::pair<LabelOf<L>, LabelOf<S>>> cells;
  cells.reserve(std::size(labels));
  for (auto stratum = std::begin(strata); const auto& label : labels) cells.emplace_back(label, *stratum++);
  return detail::share_ratios("class_stratum_weights", "class", cells, target);
}

}  // namespace pairrank
