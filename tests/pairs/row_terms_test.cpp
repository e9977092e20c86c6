#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "every_way.hpp"
#include "screened_pairs.hpp"
#include "support/catch.hpp"
#include "support/noisy_identities.hpp"
#include "support/random_data.hpp"
#include "support/score_oracle.hpp"

namespace pairrank::testing {
namespace {

/// A comparison whose terms are read off each row's first coordinates.
struct TermsFromRows : Compare {
  bool one_sided = false;

  [[nodiscard]] RowTerms row_terms(const RealMatrix auto& rows) const {
    const Eigen::VectorXd scales = rows.col(0).template cast<double>().cwiseAbs();
    const Eigen::VectorXd offsets = rows.col(1).template cast<double>();
    if (one_sided) return {scales, offsets, 0 * scales, -offsets / 2};
    return {scales, offsets, scales, offsets};
  }
};

struct GivenTerms : Compare {
  RowTerms terms;
  [[nodiscard]] RowTerms row_terms(const RowsRef<float>& /*rows*/) const { return terms; }
};

template <Real T>
RowMatrix<double> oracle_with_terms(const RowMatrix<T>& probes, const RowMatrix<T>& gallery,
                                    const TermsFromRows& similarity) {
  RowMatrix<double> scores = oracle_scores(probes, gallery, similarity.kind);
  const RowTerms left = similarity.row_terms(probes);
  const RowTerms right = similarity.row_terms(gallery);
  for (Index i = 0; i < scores.rows(); ++i)
    for (Index j = 0; j < scores.cols(); ++j)
      scores(i, j) = std::fma(T(left.probe_scales[i]) + T(right.gallery_scales[j]), T(scores(i, j)),
                              T(left.probe_offsets[i]) + T(right.gallery_offsets[j]));
  return scores;
}

}  // namespace

TEMPLATE_TEST_CASE("terms give each pair its defined score, in tiles and lists", "", float, double) {
  const TermsFromRows similarity{{GENERATE(Comparison::cosine, Comparison::dot, Comparison::euclidean)},
                                 GENERATE(false, true)};
  const auto probes = on_fine_grid(normal_rows<TestType>(9, 19, 1));
  const auto gallery = on_fine_grid(normal_rows<TestType>(547, 19, 2));
  check_tiles_and_lists(probes, gallery, similarity, oracle_with_terms(probes, gallery, similarity));
}

TEST_CASE("with terms, a list's first row is the probe, and all pairs pick theirs whatever the order of the rows") {
  const TermsFromRows similarity{{Comparison::cosine}, GENERATE(false, true)};
  const NoisyIdentities data = noisy_identities(300, 50, 16, 0.5, 3);
  const RowMatrix<float> rows = on_fine_grid<float>(data.rows.cast<float>());
  const RowMatrix<double> scores = oracle_with_terms(rows, rows, similarity);
  const std::vector<Index> numbers = detail::all_rows(300);
  const auto look_up = [&](Index probe, Index item) { return scores(probe, item); };

  const auto pairs = every_ordered_pair(300, 300);
  CHECK(pair_scores(rows, pairs, similarity) == pair_scores(numbers, numbers, pairs, look_up));

  const Eigen::VectorXd picked = detail::with_scorer("test", rows, similarity, [&](const auto& scorer) {
    Eigen::VectorXd listed(pairs.size());
    scorer.score_listed(pairs, listed.data());
    return listed;
  });
  RowMatrix<double> one_set(300, 300);
  Index lower_probes = 0;
  Index strays = 0;
  for (Index k = 0; k < picked.size(); ++k) {
    const auto [lower, higher] = std::minmax(pairs[k].first, pairs[k].second);
    one_set(pairs[k].first, pairs[k].second) = picked[k];
    lower_probes += Index(picked[k] == scores(lower, higher));
    strays += Index(picked[k] != scores(lower, higher) && picked[k] != scores(higher, lower));
  }
  CHECK((strays == 0 && one_set == one_set.transpose()));
  if (similarity.one_sided) CHECK_THAT(double(lower_probes) / double(picked.size()), WithinAbs(0.5, 0.02));
  const RocCurve expected = pair_roc(numbers, data.identities, [&](Index a, Index b) { return one_set(a, b); });
  const std::vector<int> backwards(data.identities.rbegin(), data.identities.rend());
  CHECK(pair_roc(RowMatrix<float>(rows.colwise().reverse()), backwards, similarity).auc() == expected.auc());
  CHECK(pair_roc(rows, data.identities, similarity).auc() == expected.auc());
  const auto searched = identify(numbers, data.identities, numbers, data.identities, look_up);
  with_screening(detail::Screening::always, [&] {
    const auto point = pair_roc(rows, data.identities, similarity, {.max_fpr = 0.01}).at_fpr(0.01);
    CHECK(point.threshold == expected.at_fpr(0.01).threshold);
    CHECK(point.false_accepts == expected.at_fpr(0.01).false_accepts);
    const auto found = identify(rows, data.identities, rows, data.identities, similarity);
    CHECK(std::ranges::equal(found.searches(), searched.searches(), {}, &ProbeSearch::rank, &ProbeSearch::rank));
  });
}

TEMPLATE_TEST_CASE("screening loses no pair under terms built to break its bound", "", float, double) {
  using T = TestType;
  RowMatrix<T> rows = normal_rows<T>(90, GENERATE(1, 24), 4);
  const RowMatrix<double> draws = normal_rows<double>(90, 4, 5);
  Eigen::VectorXd scales = draws.col(0).cwiseAbs();
  Eigen::VectorXd offsets = draws.col(1);
  SECTION("ordinary terms") {}
  SECTION("offsets that dwarf the products") { offsets = offsets.array() * 100 + 1e7; }
  SECTION("offsets that cancel") { offsets = offsets.array().sign() * 1e7; }
  SECTION("scales over many orders of magnitude") { scales = (draws.col(0) * 8).array().exp(); }
  SECTION("no scale at all") { scales.setZero(); }
  SECTION("denormal terms") {
    scales *= 100 * double(std::numeric_limits<T>::denorm_min());
    offsets *= 100 * double(std::numeric_limits<T>::denorm_min());
  }
  SECTION("scores packed within rounding") {
    rows = (rows * 4 * std::numeric_limits<T>::epsilon()).rowwise() + rows.row(0);
    scales = 1 + 1e-7 * scales.array();
    offsets *= 1e-7;
  }
  check_screening_of_each_form(rows, {scales, offsets, scales, offsets});
  check_screening_of_each_form(rows, {scales, offsets, scales.reverse(), -offsets});
}

TEST_CASE("screening stands aside for terms that would overflow its floats") {
  const Eigen::VectorXd huge = Eigen::VectorXd::LinSpaced(20, 1e50, 2e50);
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(20);
  check_screening(normal_rows<double>(20, 8, 6), {Comparison::dot}, false, {huge, ones, huge, ones});
  check_screening(normal_rows<double>(20, 8, 6), {Comparison::dot}, false, {ones, huge, ones, huge});
}

TEST_CASE("empty terms leave the comparison as it is, and unsound ones are refused") {
  const auto rows = normal_rows<float>(2, 3, 7);
  const auto score_with = [&](const RowTerms& terms) {
    return score_matrix(rows, rows, GivenTerms{{Comparison::dot}, terms});
  };
  CHECK(score_with({}) == score_matrix(rows, rows, Compare{Comparison::dot}));
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(2);
  CHECK_THROWS_WITH(score_with({ones, ones}), says("gives 0 terms for the 2 rows"));
  CHECK_THROWS_WITH(score_with({ones, ones, Eigen::Vector2d(1, -2), ones}),
                    says("the scale -2 and the offset 1 at row 1"));
  CHECK_THROWS_WITH(score_with({ones, Eigen::Vector2d(NAN, 0), ones, ones}), says("return finite terms"));
  CHECK_THROWS_WITH(score_with({ones, ones, ones, 1e300 * ones}), says("return finite terms"));
}

}  // namespace pairrank::testing
