#pragma once
// A learned similarity of any kind, with what is kept beside it in a model file.

#include <cmath>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/interval.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/holdout.hpp>
#include <pairrank/learn/network.hpp>
#include <pairrank/pairs/bilinear.hpp>
#include <pairrank/treerank/similarity.hpp>

namespace pairrank {
namespace detail {

/// Rounded to two significant digits, for a sentence.
inline double two_digits(double value) {
  if (!std::isnormal(value)) return value;
  const double unit = std::pow(10.0, std::floor(std::log10(std::abs(value))) - 1);
  return std::round(value / unit) * unit;
}

}  // namespace detail

/// Any similarity that a file can hold. Make a `Matcher` of it, or use it through `std::visit`.
using AnySimilarity = std::variant<EmbeddingSimilarity<Network<float>>, EmbeddingSimilarity<Network<double>>, Bilinear,
                                   SimilarityTree, SimilarityForest>;

/// How the pairs of people like the training ones score, for `check_drift`. It describes no single person.
struct DriftReference {
  double decile = 0;           ///< The score that a tenth of the impostor pairs reach.
  double decile_error = 0;     ///< The standard error of that tenth.
  double person_variance = 0;  ///< Of the share of one row's impostor pairs that reach `decile`.
  double mate_score = 0;       ///< The score that a hundredth of them reach.
  double mate_share = 0;       ///< The share of the genuine pairs that reach it.
  double genuine_spread = 0;   ///< The mean squared distance between the two rows of a genuine pair.
  double impostor_spread = 0;  ///< The same for an impostor pair.
  double squared_length = 0;   ///< The mean for one row.
  Eigen::VectorXd mean{};      ///< Of all the rows.
};

/// The threshold that meets a false-accept rate on people whom the model never saw.
struct CalibratedThreshold {
  double fpr = 0;
  double threshold = 0;
  std::optional<Interval> fpr_interval{};  ///< Of its FPR on new data, at 95%, if that could be measured.
  Index identities = 0;                    ///< Of the held-out rows; 0 if unknown.
  Holdout holdout = Holdout::identities;   ///< `rows` if the model was trained on those same identities.
  bool supported = true;                   ///< Whether `fpr_interval` lies within a third to twice `fpr`.
  std::optional<DriftReference> drift{};
};

namespace detail {

/// A threshold is taken to hold if its FPR is known to lie within these multiples of the target.
inline constexpr Interval kTolerableFpr{1.0 / 3, 2};

}  // namespace detail

/// What someone who deploys the threshold must be told.
[[nodiscard]] inline std::vector<Warning> threshold_warnings(const CalibratedThreshold& calibration) {
  std::vector<Warning> warnings;
  if (calibration.holdout == Holdout::rows) warnings.push_back(detail::known_classes_warning());
  if (calibration.supported) return warnings;
  const bool of_people = calibration.holdout != Holdout::rows;
  const auto& interval = calibration.fpr_interval;
  std::string rate = "far higher";
  if (interval && interval->high > detail::kTolerableFpr.high * calibration.fpr) {
    rate = concatenate("as high as ", detail::two_digits(interval->high));
  } else if (interval && interval->low < detail::kTolerableFpr.low * calibration.fpr) {
    rate = concatenate("as low as ", detail::two_digits(interval->low));
  }
  warnings.emplace_back("the held-out rows, of ", calibration.identities,
                        " identities, are too few to support an FPR of ", calibration.fpr,
                        ", so the threshold's rate on new ", of_people ? "people" : "rows", " is uncertain and may be ",
                        rate, cure("set it on more ", of_people ? "people" : "rows"), cure("aim at a higher rate"));
  return warnings;
}

/// How many embeddings of real people the model holds: the rows of a cohort that was passed to its fit or, in a file
/// of version 1 or 2, any cohort or prototypes.
[[nodiscard]] inline Index stored_embeddings(const AnySimilarity& model) {
  const auto count = [](const auto& similarity) -> Index {
    if constexpr (requires { similarity.crowding(); }) {
      if (const auto& crowding = similarity.crowding(); crowding && crowding->of_people())
        return crowding->prototypes().rows();
      if (const auto& norm = similarity.cohort_norm(); norm && norm->of_people()) return norm->cohort().rows();
    }
    return 0;
  };
  return std::visit(count, model);
}

struct StoredSimilarity {
  AnySimilarity model;
  std::optional<CalibratedThreshold> calibration{};
  /// The names of the columns that it was fitted on, in order. Empty if they had none.
  std::vector<std::string> feature_names{};

  /// The width of the rows that the model takes.
  [[nodiscard]] Index columns() const {
    const auto width = [](const auto& similarity) -> Index {
      if constexpr (requires { similarity.model(); }) {
        return similarity.model().shape().inputs;
      } else if constexpr (requires { similarity.factor(); }) {
        return similarity.factor().cols();
      } else {
        return similarity.columns();
      }
    };
    return std::visit(width, model);
  }
};

}  // namespace pairrank
