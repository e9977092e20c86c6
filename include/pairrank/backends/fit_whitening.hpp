#pragma once
// Cosine after centring or whitening. Each model is in the precision of the rows, and takes them as they are.

#include <iterator>
#include <string_view>

#include <pairrank/backends/detail/affine_map.hpp>
#include <pairrank/backends/detail/projections.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>
#include <pairrank/learn/embedding.hpp>
#include <pairrank/learn/fit.hpp>
#include <pairrank/learn/network.hpp>

namespace pairrank {

/// What the back ends return. A fit in closed form is not validated: `fit_matcher` does that, and sets a threshold.
template <Real Scalar>
using BackendFit = Fit<EmbeddingSimilarity<Network<Scalar>>>;

struct WhiteningOptions {
  double shrinkage = 0.5;  ///< From 0, full whitening, to 1, none. The fewer the rows, the more is needed.
  ColumnCentring centring = ColumnCentring::none;
  /// From 0 to 1: how much the covariance of all rows weighs beside that within identities, each scaled to a trace
  /// of 1. It helps where few identities have several rows.
  double total_share = 0;
  int threads = 0;
};

/// The cosine of the rows once they are centred. With `ColumnCentring::none` it is plain cosine, as a model.
template <RealMatrix Matrix, class Scalar = typename Matrix::Scalar>
[[nodiscard]] BackendFit<Scalar> fit_centring(const Matrix& rows, ColumnCentring centring = ColumnCentring::mean) {
  const Standardiser columns = detail::fit_columns<Scalar>("fit_centring", rows.matrix(), centring);
  return {.model = detail::guarding_scale(detail::cosine_after<Scalar>(detail::centring_map(columns)), rows.matrix())};
}

/// The cosine of the rows times ((1 - r) W + r (trace W / d) I)^(-1/2), for the shrinkage r and the covariance W of the
/// unit rows within identities. It plays down what differs between rows of one person. O(n d m + m^3), m = min(n, d).
/// @throws std::invalid_argument if no identity has two different rows, or m is over 4,096.
template <RealMatrix Matrix, LabelRange Identities, class Scalar = typename Matrix::Scalar>
[[nodiscard]] BackendFit<Scalar> fit_whitening(const Matrix& rows, const Identities& identities,
                                               const WhiteningOptions& options = {}) {
  constexpr std::string_view kName = "fit_whitening";
  detail::check_length(kName, "identities", Index(std::size(identities)), "rows", rows.rows());
  const auto [columns, units] = detail::prepare_rows<Scalar>(kName, rows.matrix(), options.centring);
  const auto classes = detail::RowsByClass::of(identities);
  const Pca spectrum = detail::blended_spectrum(kName, units, classes, options.total_share, options.threads);
  const detail::AffineMap map = detail::whitening_map(kName, spectrum, options.shrinkage);
  return {.model =
              detail::guarding_scale(detail::cosine_after<Scalar>(detail::on_raw_rows(map, columns)), rows.matrix())};
}

}  // namespace pairrank
