#pragma once
// Weights for several samples of one population, each drawn with a bias that is known up to a factor. The thesis leaves
// this open (chapter 11); the estimate is Vardi's, which Laforgue and Clémençon brought to learning.
//
// Sample k has n_k of the n rows, and the density b_k(x) p(x) / W_k, where p is the target's and W_k is unknown.
// Pooled, the rows have the density p(x) m(x) with m(x) = sum of (n_k / n) b_k(x) / W_k, so a row weighs 1 / m(x).
// With u_k = -log W_k, the most likely factors minimise the convex function
//   mean over the rows of log m(x)  -  sum of (n_k / n) u_k.

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/core/sum.hpp>
#include <pairrank/learn/minimise.hpp>
#include <pairrank/weighting/shares.hpp>
#include <pairrank/weighting/weights.hpp>

namespace pairrank {
namespace detail {

/// The pooled rows. It works in logarithms, since two samples' biases may be of any two sizes.
class PooledSamples {
 public:
  static constexpr std::string_view kName = "debiasing_weights";

  /// `codes` gives each row's sample, by its place in `names`.
  PooledSamples(const std::vector<int>& codes, std::vector<std::string> names, RowMatrix<double> biases)
      : names_(std::move(names)), log_terms_(std::move(biases)), shares_(names_.size()) {
    check_biases(codes);
    for (const int code : codes) shares_[code] += 1 / double(rows());
    // Dividing each bias by its geometric mean on its own sample removes its factor, and puts u near 0.
    std::vector<double> mean_logs(samples());
    for (Index row = 0; row < rows(); ++row)
      mean_logs[codes[row]] += std::log(log_terms_(row, codes[row])) / (shares_[codes[row]] * double(rows()));
    for (Index row = 0; row < rows(); ++row)
      for (Index k = 0; k < samples(); ++k)
        log_terms_(row, k) = std::log(log_terms_(row, k)) - mean_logs[k] + std::log(shares_[k]);
  }

  [[nodiscard]] Index rows() const { return log_terms_.rows(); }
  [[nodiscard]] Index samples() const { return std::ssize(names_); }

  /// The function to minimise. Models `SmoothFunction`.
  double operator()(const Eigen::VectorXd& u, Eigen::VectorXd& gradient) const {
    std::vector<double> chances(samples());
    CompensatedSum logs;
    for (Index row = 0; row < rows(); ++row) {
      logs += log_mixture(row, u, chances);
      for (Index k = 0; k < samples(); ++k) gradient[k] += (chances[k] - shares_[k]) / double(rows());
    }
    double value = logs.value() / double(rows());
    for (Index k = 0; k < samples(); ++k) value -= shares_[k] * u[k];
    return value;
  }

  /// Refuses samples that the rows do not tie together, directly or through others. The overlaps are the information
  /// about the differences of u, and combine as the conductances of a network do. So each sample in turn is taken out,
  /// and its neighbours are linked through it.
  void check_overlap(const Eigen::VectorXd& u) const {
    // With less, the ratio of two factors is uncertain by more than a factor of e.
    constexpr double kLeastOverlap = 1;
    RowMatrix<double> links = overlaps(u);
    for (Index last = samples() - 1; last > 0; --last) {
      double with_earlier = 0;
      for (Index k = 0; k < last; ++k) with_earlier += links(last, k);
      if (with_earlier < kLeastOverlap)
        reject(kName, "sample ", names_[last], " does not overlap sample ", names_[0],
               ", directly or through others, so their shares of the target cannot be found",
               cure("add rows that more than one sample could have drawn"));
      for (Index k = 0; k < last; ++k)
        for (Index l = 0; l < k; ++l) links(k, l) += links(last, k) * links(last, l) / with_earlier;
    }
  }

  [[nodiscard]] std::vector<double> weights(const Eigen::VectorXd& u) const {
    std::vector<double> chances(samples());
    std::vector<double> values(rows());
    for (Index row = 0; row < rows(); ++row) values[row] = log_mixture(row, u, chances);
    const double least = std::ranges::min(values);
    for (double& value : values) value = std::exp(least - value);
    return with_mean_one(kName, std::move(values));
  }

 private:
  void check_biases(const std::vector<int>& codes) const {
    check_length(kName, "samples", std::ssize(codes), "biases", rows());
    if (rows() == 0) reject(kName, option("biases"), " has no row", cure("pass at least one"));
    if (log_terms_.cols() != samples())
      reject(kName, option("biases"), " has ", log_terms_.cols(), " columns for ", samples(), " samples",
             cure("pass one for each"));
    for (Index row = 0; row < rows(); ++row) {
      for (Index k = 0; k < samples(); ++k)
        if (const double bias = log_terms_(row, k); !std::isfinite(bias) || bias < 0)
          reject(kName, option("biases"), " is ", bias, " ", at_row(row), ", column ", k,
                 cure("pass finite values of 0 or more"));
      if (log_terms_(row, codes[row]) == 0)
        reject(kName, "sample ", names_[codes[row]], " has a bias of 0 ", at_row(row), ", which it drew",
               cure("order the columns of ", option("biases"), " as the samples' labels ascend"));
    }
  }

  /// Returns log m(x), and writes the chance that the row came from each sample.
  double log_mixture(Index row, const Eigen::VectorXd& u, std::vector<double>& chances) const {
    for (Index k = 0; k < samples(); ++k) chances[k] = log_terms_(row, k) + u[k];
    const double largest = std::ranges::max(chances);
    double total = 0;
    for (double& chance : chances) {
      chance = std::exp(chance - largest);
      total += chance;
    }
    for (double& chance : chances) chance /= total;
    return largest + std::log(total);
  }

  /// Under the diagonal, for each two samples, the sum over the rows of the product of their chances.
  [[nodiscard]] RowMatrix<double> overlaps(const Eigen::VectorXd& u) const {
    RowMatrix<double> links = RowMatrix<double>::Zero(samples(), samples());
    std::vector<double> chances(samples());
    for (Index row = 0; row < rows(); ++row) {
      log_mixture(row, u, chances);
      for (Index k = 0; k < samples(); ++k)
        for (Index l = 0; l < k; ++l) links(k, l) += chances[k] * chances[l];
    }
    return links;
  }

  std::vector<std::string> names_;
  RowMatrix<double> log_terms_;  ///< log((n_k / n) b_k(x)), for each row and sample.
  std::vector<double> shares_;   ///< n_k / n
};

}  // namespace detail

/// Weights of mean 1, under which the pooled rows of several biased samples stand for their population. `samples` says
/// which sample drew each row. `biases` has a column for each sample, in ascending order of their labels, which holds
/// for EVERY row that sample's density over the population's, up to a factor of the column's own.
/// A part of the population that no sample can draw stays missing.
/// @throws std::invalid_argument if the samples do not overlap, a bias is negative or not finite, or a row's own sample
/// could not have drawn it.
template <LabelRange S, RealMatrix Matrix>
[[nodiscard]] std::vector<double> debiasing_weights(const S& samples, const Matrix& biases) {
  const auto encoded = encode_labels(samples);
  std::vector<std::string> names;
  names.reserve(encoded.classes.size());
  for (const auto& label : encoded.classes) names.push_back(detail::key_text(LabelOf<S>(label)));
  const detail::PooledSamples pooled(encoded.codes, std::move(names), biases.matrix().template cast<double>());
  // The gradient is a surplus of rows over all the rows, so this leaves a millionth of a row.
  const MinimiseOptions options{.steps = 10'000, .tolerance = 1e-6 / double(pooled.rows()), .memory = 30};
  const Minimum found = minimise(Eigen::VectorXd::Zero(pooled.samples()), pooled, options);
  pooled.check_overlap(found.point);
  if (found.status != FitStatus::converged)
    reject(detail::PooledSamples::kName, "the search for the samples' factors ended as ", to_string(found.status),
           cure("check the biases"), cure("merge samples whose biases are alike"));
  return pooled.weights(found.point);
}

}  // namespace pairrank
