#pragma once
// Which pairs a model is judged on. Nothing here depends on a model, so one of these serves every candidate.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/types.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/pairs/pair_weights.hpp>
#include <pairrank/roc/detail/infer/identity_counts.hpp>
#include <pairrank/roc/detail/infer/reweighed_rate.hpp>
#include <pairrank/roc/detail/protocol.hpp>
#include <pairrank/roc/evaluation.hpp>
#include <pairrank/roc/pair_roc_options.hpp>

namespace pairrank::detail {

/// The rows that one model is fitted on, and the held-out rows over whose pairs it is judged.
struct Fold {
  std::vector<Index> training{};
  std::vector<Index> judged{};
  /// Empty, or a side for each judged row. Then only pairs across sides count, since another fold has the others.
  std::vector<int> sides{};
};

/// For each row, a key that two rows share exactly if they share both identity and session. Empty without sessions.
inline std::vector<int> checked_sessions(std::string_view function, const std::vector<int>& codes,
                                         const Sessions& sessions) {
  if (labels_of(sessions).codes.empty()) return {};
  std::vector<int> keys = session_keys(function, {codes}, sessions, {}).codes;
  if (std::ranges::max(keys) == std::ranges::max(codes) && std::ranges::max(codes) + 1 < std::ssize(codes))
    reject(function, option("sessions"), " leaves no genuine pair, since no identity has rows from two sessions",
           cure("add people who were recorded twice, as one session cannot show what changes between two"));
  return keys;
}

/// Keeps only the first row of each identity that has one session: its others would teach a model to ignore the wrong
/// differences.
inline void drop_repeats_of_one_session(std::vector<Index>& rows, std::span<const int> codes,
                                        std::span<const int> sessions) {
  if (sessions.empty()) return;
  const RowsByClass identities = RowsByClass::of(codes, rows);
  rows.clear();
  for (Index code = 0; code < identities.classes(); ++code) {
    const std::span<const Index> own = identities.rows_of(code);
    const bool has_two = std::ranges::any_of(own, [&](Index row) { return sessions[row] != sessions[own[0]]; });
    rows.insert(rows.end(), own.begin(), has_two ? own.end() : own.begin() + 1);
  }
  std::ranges::sort(rows);
}

/// The pairs of some folds. No pair is in two of them.
class HeldOutPairs {
 public:
  /// The spans have an entry for each row of the data and must outlive this. `weights` and `sessions` may be empty.
  HeldOutPairs(std::vector<Fold> folds, std::span<const int> codes, std::span<const double> weights, Holdout holdout,
               std::span<const int> sessions = {}, WeightsOf weights_of = WeightsOf::rows)
      : folds_(std::move(folds)),
        codes_(codes),
        weights_(weights),
        holdout_(holdout),
        sessions_(sessions),
        weights_of_(weights_of) {
    genuine_by_row_ = pairs_by_row([&](Index row) { return codes[row]; });
    impostor_by_row_ = pairs_by_row([](Index) { return 0; });
    const std::vector<double> in_session =
        sessions.empty() ? std::vector<double>(codes.size()) : pairs_by_row([&](Index row) { return sessions[row]; });
    std::vector<bool> met(codes.size());
    double total_weight = 0;
    for (Index row = 0; row < std::ssize(codes); ++row) {
      if (impostor_by_row_[row] > 0) {
        ++rows_;
        total_weight += weight(row);
        met[codes[row]] = true;
      }
      impostor_by_row_[row] -= genuine_by_row_[row];
      genuine_by_row_[row] -= in_session[row];
      if (weights_of == WeightsOf::people && weight(row) > 0) genuine_by_row_[row] /= weight(row);
      genuine_ += genuine_by_row_[row] / 2;
      impostor_ += impostor_by_row_[row] / 2;
      mated_rows_ += Index(genuine_by_row_[row] > 0);
    }
    identities_ = std::count(met.begin(), met.end(), true);
    if (rows_ > 0) usual_weight_ = squared(total_weight / double(rows_));
  }

  [[nodiscard]] const std::vector<Fold>& folds() const { return folds_; }
  [[nodiscard]] std::span<const int> codes() const { return codes_; }
  [[nodiscard]] Holdout holdout() const { return holdout_; }
  [[nodiscard]] bool weighted() const { return !weights_.empty(); }
  [[nodiscard]] double weight(Index row) const { return weighted() ? weights_[row] : 1; }
  /// That of a pair of average rows.
  [[nodiscard]] double usual_weight() const { return usual_weight_; }
  /// Rounded so coarsely that sums of them are exact, and so the same in whatever order threads find the pairs.
  [[nodiscard]] double weight_of(const ScoredPair& pair) const {
    if (!weighted()) return 1;
    const bool is_genuine = codes_[pair.first] == codes_[pair.second];
    const double second = is_genuine ? mate_weight(weights_of_, weights_[pair.second]) : weights_[pair.second];
    const double above_any_sum = 8 * (is_genuine ? genuine_ : impostor_);
    return (weights_[pair.first] * second + above_any_sum) - above_any_sum;
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index mated_rows() const { return mated_rows_; }
  [[nodiscard]] Index identities() const { return identities_; }
  /// The number of pairs of each kind, or their weight; and the same for the impostor pairs that a row is in.
  [[nodiscard]] double genuine() const { return genuine_; }
  [[nodiscard]] double impostor() const { return impostor_; }
  [[nodiscard]] const std::vector<double>& impostor_by_row() const { return impostor_by_row_; }

  /// What is drawn independently, and so what noise is measured over: a row's identity or, for known classes, the row.
  [[nodiscard]] Index unit_of(Index row) const { return holdout_ == Holdout::rows ? row : codes_[row]; }
  [[nodiscard]] bool share_a_session(Index first, Index second) const {
    return !sessions_.empty() && sessions_[first] == sessions_[second];
  }
  [[nodiscard]] bool judges(Index row) const { return genuine_by_row_[row] + impostor_by_row_[row] > 0; }

  /// Other pairs of the same data.
  [[nodiscard]] HeldOutPairs over(std::vector<Fold> folds) const {
    return {std::move(folds), codes_, weights_, holdout_, sessions_, weights_of_};
  }

  /// The pairs whose two rows are in `group`. `groups` has a code for each row of the data.
  [[nodiscard]] HeldOutPairs within(std::span<const int> groups, int group) const {
    std::vector<Fold> folds(folds_.size());
    for (Index k = 0; k < std::ssize(folds); ++k) {
      for (Index place = 0; place < std::ssize(folds_[k].judged); ++place) {
        if (groups[folds_[k].judged[place]] != group) continue;
        folds[k].judged.push_back(folds_[k].judged[place]);
        if (!folds_[k].sides.empty()) folds[k].sides.push_back(folds_[k].sides[place]);
      }
    }
    return over(std::move(folds));
  }

  /// The share of the impostor pairs that are `accepted`, with the interval that `evaluate` gives a single model.
  [[nodiscard]] ErrorRate false_accept_rate(std::span<const ScoredPair> accepted) const {
    // Kish's size needs the squared weight of the pairs between each two units. Those pairs have it, if each row's
    // weight is multiplied by its unit's.
    std::vector<double> of_unit(codes_.size());
    for (Index row = 0; row < std::ssize(codes_); ++row) of_unit[unit_of(row)] += judges(row) ? weight(row) : 0;
    std::vector<double> weights(codes_.size());
    for (Index row = 0; row < std::ssize(codes_); ++row) weights[row] = weight(row) * of_unit[unit_of(row)];
    IdentityCounts counts = by_unit(impostor_by_row_, accepted, 2, usual_weight_);
    if (impostor_ > 0)
      counts.kish_size = squared(impostor_) / HeldOutPairs(folds_, codes_, weights, holdout_).impostor_;
    return ReweighedRate(counts).error_rate(kConfidence);
  }

  [[nodiscard]] ErrorRate false_reject_rate(std::span<const ScoredPair> rejected) const {
    const double usual = weights_of_ == WeightsOf::people ? std::sqrt(usual_weight_) : usual_weight_;
    IdentityCounts counts = by_unit(genuine_by_row_, rejected, holdout_ == Holdout::rows ? 2 : 1, usual);
    counts.kish_size = genuine_counts({}, counts.pairs).kish_size;
    return ReweighedRate(counts).error_rate(kConfidence);
  }

 private:
  static constexpr double kConfidence = 0.95;

  /// `sides` is the number of units that share a pair. Each of a pair's rows brings half of that, in `usual`
  /// weights, since the intervals take them for counts.
  [[nodiscard]] IdentityCounts by_unit(const std::vector<double>& by_row, std::span<const ScoredPair> errors, int sides,
                                       double usual) const {
    const double each = sides / (2 * usual);
    IdentityCounts counts{std::vector<double>(by_row.size()), std::vector<double>(by_row.size()), sides};
    for (Index row = 0; row < std::ssize(by_row); ++row) counts.pairs[unit_of(row)] += by_row[row] * each;
    for (const ScoredPair& pair : errors) {
      if (!judges(pair.first) || !judges(pair.second)) continue;
      for (const Index row : {pair.first, pair.second}) counts.errors[unit_of(row)] += weight_of(pair) * each;
    }
    return counts;
  }

  /// For each row of the data, the weight of its pairs with the rows that have the same `key_of(row)`.
  [[nodiscard]] std::vector<double> pairs_by_row(auto&& key_of) const {
    std::vector<double> pairs(codes_.size());
    for (const Fold& fold : folds_) {
      std::map<std::pair<std::int64_t, int>, double> totals;  // by key and side
      const auto side_of = [&](Index place) { return fold.sides.empty() ? 0 : fold.sides[place]; };
      for (Index place = 0; place < std::ssize(fold.judged); ++place)
        totals[{key_of(fold.judged[place]), side_of(place)}] += weight(fold.judged[place]);
      for (Index place = 0; place < std::ssize(fold.judged); ++place) {
        const Index row = fold.judged[place];
        const double partners =
            fold.sides.empty() ? totals[{key_of(row), 0}] - weight(row) : totals[{key_of(row), 1 - side_of(place)}];
        pairs[row] += weight(row) * partners;
      }
    }
    return pairs;
  }

  std::vector<Fold> folds_;
  std::span<const int> codes_;
  std::span<const double> weights_;
  Holdout holdout_;
  std::span<const int> sessions_;
  WeightsOf weights_of_;
  std::vector<double> genuine_by_row_;
  std::vector<double> impostor_by_row_;
  double genuine_ = 0;
  double impostor_ = 0;
  double usual_weight_ = 1;
  Index rows_ = 0;
  Index mated_rows_ = 0;
  Index identities_ = 0;
};

}  // namespace pairrank::detail
