#include <utility>
#include <variant>

#include "app/checks/codes.hpp"
#include "app/inputs/rows.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

struct SignCounts {
  Index negative = 0;
  Index zero = 0;
};

/// Both counts are 0 if any value is not -1, 0 or 1.
SignCounts count_signs(const auto& matrix) {
  SignCounts counts;
  for (Index row = 0; row < matrix.rows(); ++row)
    for (Index column = 0; column < matrix.cols(); ++column) {
      const auto value = matrix(row, column);
      if (value != -1 && value != 0 && value != 1) return {};
      counts.negative += int(value < 0);
      counts.zero += int(value == 0);
    }
  return counts;
}

}  // namespace

void read_signs_as_bits(Embeddings& data) {
  constexpr Index kFewestEntries = 8;  // fewer could be such bytes by chance
  const SignCounts counts = std::visit([](const auto& matrix) { return count_signs(matrix); }, data.vectors);
  if (counts.negative == 0 || data.rows() * data.columns() < kFewestEntries) return;
  if (counts.zero > 0)
    refuse(in_file(data.inputs[0].path), "it holds only -1, 0 and 1, which are signs and not bits",
           cure("make each 0 a -1 or a 1"), cure("save packed bytes as unsigned"));
  RowMatrix<float> bits(data.rows(), data.columns());
  const auto mark_positives = [&](const auto& matrix) {
    for (Index row = 0; row < bits.rows(); ++row)
      for (Index column = 0; column < bits.cols(); ++column) bits(row, column) = float(matrix(row, column) > 0);
  };
  std::visit(mark_positives, data.vectors);
  data.vectors = SharedRows(std::move(bits));
  note_reading(data, "each sign taken for one bit");
}

}  // namespace pairrank::app
