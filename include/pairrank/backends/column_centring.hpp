#pragma once

namespace pairrank {

/// What is done to the columns before a back end is fitted or applied.
enum class ColumnCentring {
  none,
  mean,         ///< Take off the training rows' mean. It helps speaker embeddings, and harms some of faces.
  standardise,  ///< Also divide by their deviations, for columns of very different scales. At most 1,024 columns.
};

}  // namespace pairrank
