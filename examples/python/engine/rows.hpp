#pragma once

#include <string>
#include <variant>
#include <vector>

#include <pairrank/core/types.hpp>

namespace pairrank::python {

/// The caller's own memory. Each row is contiguous, and there may be a gap between rows.
template <Real Scalar>
using RowsView = Eigen::Map<const RowMatrix<Scalar>, Eigen::Unaligned, Eigen::OuterStride<>>;

using Rows = std::variant<RowsView<float>, RowsView<double>>;

/// The embeddings of the probes or of a gallery, with what is known of each row.
struct LabelledRows {
  Rows rows;
  std::vector<int> identities;        ///< In one numbering for the probes and their gallery.
  std::vector<std::string> groups;    ///< May be empty.
  std::vector<std::string> sessions;  ///< Likewise.
};

}  // namespace pairrank::python
