#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "app/checks/gallery.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/score_matrix.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

double score_at(const StoredMatrix& scores, Index row, Index column) {
  return std::visit([&](const auto& matrix) { return double(matrix(row, column)); }, scores);
}

struct ScoreLookup {
  StoredMatrix scores;

  double operator()(const auto& row, const auto& column) const {
    return score_at(scores, Index(row[0]), Index(column[0]));
  }
};

/// Up to the rounding of a product in `float`.
bool equals_its_transpose(const auto& matrix) {
  constexpr double kRounding = 1e-5;
  if (matrix.rows() != matrix.cols()) return false;
  double size = 0;
  double difference = 0;
  for (Index row = 0; row < matrix.rows(); ++row)
    for (Index column = 0; column < row; ++column) {
      const double score = matrix(row, column);
      if (std::isfinite(score)) size += std::abs(score);
      if (score != matrix(column, row)) difference += std::abs(score - matrix(column, row));
    }
  return difference <= kRounding * size;
}

bool is_symmetric(const StoredMatrix& scores) {
  return std::visit([](const auto& matrix) { return equals_its_transpose(matrix); }, scores);
}

/// Of the finite scores of one kind of pair.
struct ScoreSums {
  double count = 0, sum = 0, squares = 0;

  void add(double score) {
    if (!std::isfinite(score)) return;
    ++count;
    sum += score;
    squares += score * score;
  }
  [[nodiscard]] double mean() const { return sum / count; }
  [[nodiscard]] double variance() const { return std::max(squares / count - mean() * mean(), 0.0); }
};

void refuse_distances(const Samples& samples, const StoredMatrix& scores) {
  constexpr double kDeviations = 4;  // of the difference between two means, which chance does not reach
  const Embeddings& gallery = samples.gallery ? *samples.gallery : samples.rows;
  if (samples.rows.identities.empty() || gallery.identities.empty()) return;
  const KeptRows& columns = samples.gallery ? samples.gallery_kept : samples.kept;
  ScoreSums genuine, impostor;
  for (Index row = 0; row < samples.rows.rows(); ++row)
    for (Index column = 0; column < gallery.rows(); ++column) {
      if (!samples.gallery && row == column) continue;
      const bool is_genuine = samples.rows.identities[row] == gallery.identities[column];
      (is_genuine ? genuine : impostor).add(score_at(scores, samples.kept.as_given(row), columns.as_given(column)));
    }
  if (genuine.count < 2 || impostor.count < 2) return;
  const double deviation = std::sqrt(genuine.variance() / genuine.count + impostor.variance() / impostor.count);
  if (impostor.mean() - genuine.mean() > kDeviations * deviation)
    refuse(in_file(samples.rows.inputs[0].path), "its genuine pairs have the lower numbers, as distances do",
           cure("negate them, so that a higher score is the better match"),
           cure("pass ", option("as_listed"), " if they are scores"));
}

}  // namespace

StoredMatrix row_numbers(Index rows) {
  RowMatrix<double> numbers(rows, 1);
  for (Index row = 0; row < rows; ++row) numbers(row, 0) = double(row);
  return SharedRows(std::move(numbers));
}

Matcher matcher_of_scores(Embeddings& rows, std::optional<Embeddings>& gallery) {
  if (gallery && gallery->identities == rows.identities && is_symmetric(rows.vectors)) gallery.reset();
  if (!gallery && rows.rows() != rows.columns())
    refuse(in_file(rows.inputs[0].path), "its precomputed scores have ", rows.rows(), " rows and ", rows.columns(),
           " columns", cure("pass a square matrix"), cure("label the columns with ", option("gallery_identities")));
  Matcher matcher(ScoreLookup{rows.vectors});
  rows.vectors = row_numbers(rows.rows());
  rows.feature_names.clear();
  return matcher;
}

void settle_score_matrix(Samples& samples, const StoredMatrix& scores, bool as_listed) {
  if (!as_listed) refuse_distances(samples, scores);
  if (samples.gallery) return;
  const bool symmetric = is_symmetric(scores);
  note_reading(samples.rows,
               symmetric ? "scores of each row with the others" : "scores of each row with the others, in both orders");
  if (symmetric) return;
  samples.gallery = samples.rows;
  samples.gallery_kept = samples.kept;
  samples.sessions.resize(samples.rows.rows());
  for (Index row = 0; row < samples.rows.rows(); ++row)
    if (samples.sessions[row].empty()) samples.sessions[row] = session_of_one_row(row);
  samples.gallery_sessions = samples.sessions;
}

}  // namespace pairrank::app
