#pragma once
// Decides, on a small sample of the pairs, which is fastest: to score them all, to screen them on every coordinate, or
// to screen them on some number of leading axes.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/core/threads.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/pairs/detail/pair_set.hpp>
#include <pairrank/pairs/detail/quantised_rows.hpp>
#include <pairrank/pairs/detail/screen.hpp>
#include <pairrank/pairs/simd/dispatch.hpp>

namespace pairrank::detail {

enum class Screening { where_it_pays, never, never_shortened, always, always_shortened };

/// Tests and benchmarks set this, between calls, to compare the paths.
inline std::atomic<Screening>& chosen_screening() {
  static std::atomic<Screening> chosen = Screening::where_it_pays;
  return chosen;
}

inline bool screening_is_forced() {
  return chosen_screening() == Screening::always || chosen_screening() == Screening::always_shortened;
}

// Rough cycles for each way to a pair. They only choose between ways to the same result.

struct PairCosts {
  double scoring = 0;    ///< A pair in a float tile.
  double screening = 0;  ///< A pair in bytes.
  double rescoring = 0;  ///< A survivor, whose rows are fetched and scored in a list.
  double preparing = 0;  ///< A row, on its way to bytes.
};

/// Cycles for one multiply-add in a matrix product, of which a core does two vectors in a cycle.
template <Real T>
double cycles_per_product() {
  return 1 / double(2 * simd::product_kernels<T>().lanes);
}

/// For rows that are screened as `length` bytes, which are shortened if that is under their depth.
template <Real T>
PairCosts pair_costs(const KernelOperands<T>& operands, const simd::ScreenKernel& kernel, Index length) {
  // What each step takes whatever the depth.
  constexpr double kPerScore = 0.3;
  constexpr double kPerTest = 0.25;
  constexpr double kPerSurvivor = 60;
  constexpr double kPerFetchedByte = 0.3;
  // For one coordinate, in doubles.
  constexpr double kCentring = 2;
  constexpr double kRounding = 4;

  const auto depth = double(operands.left.depth());
  const auto bytes = double(length);
  const double operations = operands.form.comparison == Comparison::euclidean ? 1.25 : 1;
  const double projecting = bytes < depth ? depth * bytes * cycles_per_product<float>() : 0;
  // Screening whole rows takes so long that it hides the wait for a survivor's floats.
  const double fetching = bytes < depth ? depth * double(sizeof(T)) * kPerFetchedByte : 0;
  return {.scoring = operations * depth * cycles_per_product<T>() + kPerScore,
          .screening = bytes * kernel.screening_cycles + kPerTest,
          .rescoring = depth * kernel.rescoring_cycles * double(sizeof(T)) / 4 + fetching + kPerSurvivor,
          .preparing = depth * kCentring + projecting + bytes * kRounding};
}

/// Cycles for `LeadingAxes::fitted_to`: two matrix products a round, and Gram and Schmidt's method in short vectors.
inline double cost_of_fitting_axes(Index rows, Index depth, Index axes) {
  const double products = 2 * double(rows * depth * axes) * cycles_per_product<float>();
  const double orthonormalising = double(axes * axes * depth) / 4;
  return LeadingAxes::kRounds * (products + orthonormalising) + 2 * orthonormalising;
}

/// The share of a sample's pairs that survive, or 1 once that passes `most`. A row with no floor yet is taken to be
/// about to get a high one.
template <Real T>
double surviving_share(const QuantisedSet<T>& quantised, const Thinned& sample, const RowFloor<T>& floor_of,
                       double most = 0.25) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  const RowFloor<T> sample_floor = [&](Index row) {
    const T floor = floor_of(sample.row_places[row]);
    return floor == -kInfinity ? kInfinity : floor;
  };
  Screen<T> screen(quantised);
  std::vector<RowPair> survivors;
  const BlockPlan plan(sample.set.regions, {.rows = Screen<T>::kBandRows, .columns = 256});
  const auto pairs = double(std::max<std::int64_t>(sample.set.pairs(), 1));
  for (Index block = 0; block < plan.size(); ++block)
    if (!screen.find_survivors(plan[block], sample_floor, {}, Index(most * pairs), survivors)) return 1;
  return double(survivors.size()) / pairs;
}

template <Real T>
class ScreeningPilot {
 public:
  ScreeningPilot(const KernelOperands<T>& operands, const PairSet& set, const RowFloor<T>& floor_of, ThreadTeam& team)
      : operands_(operands), set_(set), floor_of_(floor_of), pairs_(double(set.pairs())), team_(team) {}

  /// The quantiser for the set, unless screening cannot be used or would not pay.
  std::optional<Quantiser<T>> choose() && {
    const Screening choice = chosen_screening();
    if (choice == Screening::never || !Centring<T>::suits(operands_)) return std::nullopt;
    if (set_.row_ids.empty() || set_.column_ids.empty()) return std::nullopt;
    best_cycles_ = kWorthwhileShare * pairs_ * costs(depth()).scoring;
    if (!screening_is_forced() && !is_worth_a_look()) return std::nullopt;

    const std::vector<simd::ScaledRow<T>> rows =
        drawn_rows(std::min(2 * kFirstLook, std::ssize(set_.row_ids) + std::ssize(set_.column_ids)));
    const Centring<T> centring(operands_, rows);
    if (choice == Screening::always) return Quantiser<T>(centring, std::nullopt, rows, kernel_);
    if (choice == Screening::always_shortened) {
      const Index axes = std::min({depth() / 2 + 1, std::ssize(rows) / 2, kLengths.back()});
      return Quantiser<T>(centring, LeadingAxes::fitted_to(centred(centring, rows), axes), rows, kernel_);
    }
    const double share = consider(Quantiser<T>(centring, std::nullopt, rows, kernel_), sample_of(kFirstLook));
    if (choice == Screening::where_it_pays) consider_shortening(centring, rows, share);
    return std::move(best_);
  }

 private:
  /// The first look costs as much as scoring 100,000 pairs, which must be about a hundredth of the run.
  static constexpr double kFewestPairs = 8e6;
  /// The costs are rough, so screening must promise to take under this share of the floats' time.
  static constexpr double kWorthwhileShare = 0.8;
  /// The most of the floats' time that making the bytes may take. Beyond it, too little is gained for their memory.
  static constexpr double kShareForBytes = 0.25;
  /// The same where no sample can tell whether the bytes will be of use.
  static constexpr double kShareForBytesUnseen = 0.1;
  /// Rows and columns of the samples. Lengths differ in a few survivors among 10,000 pairs, so they need the larger.
  static constexpr Index kFirstLook = 128;
  static constexpr Index kCloserLook = 384;
  /// More rows than this barely raise the variance that the axes hold.
  static constexpr Index kRowsForAxes = 1024;
  /// The share of the run that may go to trying axes, and is lost if none is chosen.
  static constexpr double kShareForTrying = 0.04;
  /// The lengths of shortened rows that are tried, in whole steps of the kernels.
  static constexpr std::array<Index, 11> kLengths{256, 192, 128, 96, 80, 64, 48, 40, 32, 24, 16};

  [[nodiscard]] Index depth() const { return operands_.left.depth(); }
  [[nodiscard]] PairCosts costs(Index length) const { return pair_costs(operands_, kernel_, length); }

  [[nodiscard]] double cycles_for_bytes(Index length) const {
    const bool one_set = &operands_.left == &operands_.right;
    return double(set_.row_ids.size() + (one_set ? 0 : set_.column_ids.size())) * costs(length).preparing;
  }

  /// Of the whole run, screened at `length` bytes a row.
  [[nodiscard]] double cycles(Index length, double surviving) const {
    return cycles_for_bytes(length) + pairs_ * (costs(length).screening + surviving * costs(length).rescoring);
  }

  [[nodiscard]] bool is_worth_a_look() const {
    if (pairs_ < kFewestPairs || cycles(depth(), 0) >= best_cycles_) return false;
    const double share = is_telling(sample_of(kFirstLook)) ? kShareForBytes : kShareForBytesUnseen;
    return cycles_for_bytes(depth()) <= share * pairs_ * costs(depth()).scoring;
  }

  /// From both sides in turn, with replacement.
  [[nodiscard]] std::vector<simd::ScaledRow<T>> drawn_rows(Index count) const {
    RandomStream random(1);
    std::vector<simd::ScaledRow<T>> rows;
    while (std::ssize(rows) < count) {
      rows.push_back(operands_.left[set_.row_ids[random.below(std::ssize(set_.row_ids))]]);
      rows.push_back(operands_.right[set_.column_ids[random.below(std::ssize(set_.column_ids))]]);
    }
    return rows;
  }

  static bool is_sparse(const PairSet& set) {
    return 8 * set.pairs() < std::ssize(set.row_ids) * std::ssize(set.column_ids);
  }

  /// A sampled run's impostors fill a narrow band, which few of a sample's pairs fall in. Its rows are shuffled, and
  /// its genuine pairs left in as holes, so any pairs of those rows are like its own.
  [[nodiscard]] Thinned sample_of(Index rows) const {
    Thinned sample =
        thinned(set_, divide_up(std::ssize(set_.row_ids), rows), divide_up(std::ssize(set_.column_ids), rows));
    if (set_.has_holes() && is_sparse(sample.set))
      sample.set.regions = {Staircase::rectangle(std::ssize(sample.set.row_ids), std::ssize(sample.set.column_ids))};
    return sample;
  }

  /// Whether the sample shows how many pairs will survive: it needs many pairs, and every row's floor.
  [[nodiscard]] bool is_telling(const Thinned& sample) const {
    const auto has_floor = [&](Index row) { return floor_of_(row) > -std::numeric_limits<T>::infinity(); };
    return !is_sparse(sample.set) && std::all_of(sample.row_places.begin(), sample.row_places.end(), has_floor);
  }

  static PlainRows<float> centred(const Centring<T>& centring, RowList<T> rows) {
    PlainRows<float> matrix{std::ssize(rows), centring.depth()};
    std::vector<double> vector;
    for (Index i = 0; i < matrix.rows; ++i) {
      centring.centre(rows[i], Side::rows, vector);
      std::copy(vector.begin(), vector.end(), matrix[i]);
    }
    return matrix;
  }

  /// Keeps `quantiser` if it is the fastest so far, and returns the share of the sample that survives it.
  double consider(Quantiser<T> quantiser, const Thinned& sample) {
    const Index length = 4 * quantiser.quads();
    const double hopeless_share = costs(length).scoring / costs(length).rescoring;
    const QuantisedSet<T> quantised(quantiser, operands_, sample.set, team_);
    const double share = surviving_share(quantised, sample, floor_of_, hopeless_share);
    if (cycles(length, share) < best_cycles_) {
      best_cycles_ = cycles(length, share);
      best_ = std::move(quantiser);
    }
    return share;
  }

  [[nodiscard]] double cost_of_trying(std::span<const Index> lengths) const {
    double total = cost_of_fitting_axes(kRowsForAxes, depth(), lengths.front());
    for (const Index length : lengths)
      total += kCloserLook * (2 * costs(length).preparing + kCloserLook * costs(length).screening);
    return total;
  }

  /// Shortened rows let through at least the `share` that whole ones do, and more the shorter they are.
  void consider_shortening(const Centring<T>& centring, RowList<T> rows, double share) {
    std::span<const Index> lengths = kLengths;
    const auto drop_longest_while = [&](auto too_long) {
      while (!lengths.empty() && too_long(lengths.front())) lengths = lengths.subspan(1);
    };
    drop_longest_while([&](Index length) {
      const bool saves_little = 4 * length > 3 * depth() || cycles(length, share) >= best_cycles_;
      return saves_little || cost_of_trying(lengths) > kShareForTrying * best_cycles_;
    });
    if (lengths.empty()) return;
    // Fewer axes than the effective dimension leave too much, and a flat spectrum ends here at almost no cost.
    if (effective_dimension(centred(centring, rows.first(kFirstLook))) > double(lengths.front())) return;
    const Thinned sample = sample_of(kCloserLook);
    if (!is_telling(sample)) return;

    const auto axes = LeadingAxes::fitted_to(centred(centring, drawn_rows(kRowsForAxes)), lengths.front() - 1);
    for (const Index length : lengths) {
      share = consider(Quantiser<T>(centring, axes.first(length - 1), rows, kernel_), sample);
      if (cycles(lengths.back(), share) >= best_cycles_) return;
    }
  }

  const KernelOperands<T>& operands_;
  const PairSet& set_;
  const RowFloor<T>& floor_of_;
  double pairs_;
  ThreadTeam& team_;
  const simd::ScreenKernel& kernel_ = simd::screen_kernel();
  std::optional<Quantiser<T>> best_;
  double best_cycles_ = 0;
};

}  // namespace pairrank::detail
