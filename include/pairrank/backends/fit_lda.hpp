#pragma once
// Linear discriminant analysis, followed by a cosine or by PLDA.

#include <iterator>
#include <string_view>

#include <pairrank/backends/column_centring.hpp>
#include <pairrank/backends/detail/plda_trainer.hpp>
#include <pairrank/backends/detail/projections.hpp>
#include <pairrank/backends/fit_whitening.hpp>
#include <pairrank/core/checks.hpp>
#include <pairrank/core/labels.hpp>

namespace pairrank {

struct LdaOptions {
  Index dimensions = 0;  ///< To keep. By default, all in which the identities differ, up to 150.
  double shrinkage = 0;  ///< As in `WhiteningOptions`. Raise it unless there are many more rows than columns.
  ColumnCentring centring = ColumnCentring::mean;
  int threads = 0;
};

struct PldaOptions {
  LdaOptions lda{};                    ///< The reduction that comes first.
  Index rounds = detail::kPldaRounds;  ///< Of expectation and maximisation.
};

namespace detail {

template <Real Scalar>
AffineMap fit_lda_map(std::string_view function, const RowsRef<Scalar>& rows, const RowsByClass& identities,
                      const LdaOptions& options) {
  check_length(function, "identities", std::ssize(identities.rows), "rows", rows.rows());
  const auto [columns, units] = prepare_rows(function, rows, options.centring);
  const Pca within = spectrum_of(function, within_deviations(function, units, identities), options.threads);
  const AffineMap whitening = whitening_map(function, within, options.shrinkage);
  return on_raw_rows(lda_map(function, units, identities, whitening, options.dimensions, options.threads), columns);
}

}  // namespace detail

/// The cosine of the whitened rows, in the directions in which the identities' means differ most.
/// @throws std::invalid_argument as `fit_whitening` does, or for more `dimensions` than there are such directions.
template <RealMatrix Matrix, LabelRange Identities, class Scalar = typename Matrix::Scalar>
[[nodiscard]] BackendFit<Scalar> fit_lda(const Matrix& rows, const Identities& identities,
                                         const LdaOptions& options = {}) {
  const auto classes = detail::RowsByClass::of(identities);
  return {.model =
              detail::cosine_after<Scalar>(detail::fit_lda_map<Scalar>("fit_lda", rows.matrix(), classes, options))};
}

/// The same reduction, and then a `Plda`, whose score is a log-likelihood ratio. It throws as `fit_lda` does.
template <RealMatrix Matrix, LabelRange Identities, class Scalar = typename Matrix::Scalar>
[[nodiscard]] BackendFit<Scalar> fit_plda(const Matrix& rows, const Identities& identities,
                                          const PldaOptions& options = {}) {
  detail::check_at_least("fit_plda", "rounds", options.rounds, 1);
  const RowsRef<Scalar> data(rows.matrix());
  const auto classes = detail::RowsByClass::of(identities);
  const detail::AffineMap reduction = detail::fit_lda_map("fit_plda", data, classes, options.lda);
  return {.model = detail::plda_after(reduction, data, classes, options.rounds, options.lda.threads),
          .step = options.rounds};
}

}  // namespace pairrank
