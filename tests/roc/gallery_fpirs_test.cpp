#include <bit>
#include <cmath>
#include <vector>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/gallery_fpirs.hpp>

#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace pairrank::testing {
namespace {

/// The mean over every stranger and every set of `size` other people.
double fpir_of_every_gallery(const RowMatrix<double>& scores, const std::vector<int>& identities, int people, int size,
                             double threshold) {
  const auto rows_of = [&](int person) { return double(std::ranges::count(identities, person)); };
  double alarms = 0;
  double searches = 0;
  for (Index stranger = 0; stranger < scores.rows(); ++stranger) {
    std::vector<double> rejected(people);
    for (Index row = 0; row < scores.rows(); ++row)
      rejected[identities[row]] += double(scores(stranger, row) < threshold);
    for (unsigned gallery = 0; gallery < 1U << people; ++gallery) {
      if (std::popcount(gallery) != size || (gallery >> identities[stranger] & 1U) != 0) continue;
      double silent = 1;
      for (int person = 0; person < people; ++person)
        if ((gallery >> person & 1U) != 0) silent *= rejected[person] / rows_of(person);
      alarms += (1 - silent) / rows_of(identities[stranger]);
      searches += 1 / rows_of(identities[stranger]);
    }
  }
  return alarms / searches;
}

}  // namespace

TEST_CASE("gallery_fpirs is the mean over all the galleries that the sample can fill") {
  const std::vector identities{0, 1, 1, 2, 3, 3, 3, 4, 5, 5, 6, 0, 7, 7, 7, 7};
  const RowMatrix<float> rows = normal_rows<float>(16, 4, 1);
  const GalleryOptions options{.sizes = {1, 2, 4, 6, 7}, .thresholds = {-2, 0, 0.6, 0.9, 2}};
  const auto found = gallery_fpirs(rows, identities, Cosine{}, options);
  const RowMatrix<double> scores = score_matrix(rows, rows, Cosine{});
  for (std::size_t k = 0; k < options.thresholds.size(); ++k) {
    for (const GalleryFpir& gallery : found.at(k)) {
      CAPTURE(k, gallery.size);
      CHECK_THAT(
          gallery.fpir,
          WithinAbs(fpir_of_every_gallery(scores, identities, 8, int(gallery.size), options.thresholds[k]), 1e-12));
      CHECK((!gallery.is_projected && gallery.fpir_interval->contains(gallery.fpir)));
    }
  }
  CHECK_THROWS_WITH(gallery_fpirs(rows, identities, Cosine{}, {.sizes = {8}}), says("support a gallery of 1 to 7"));
}

TEST_CASE("gallery_fpirs projects to ten times the people, whatever the order of the rows") {
  constexpr Index kPeople = 400;
  const RowMatrix<float> rows = normal_rows<float>(10 * kPeople + 1, 24, 2);
  const std::vector<Index> everyone = detail::all_rows(rows.rows());
  const GalleryOptions options{.sizes = {10 * kPeople}, .thresholds = {0.66, 0.72}};
  const auto exact = gallery_fpirs(rows, everyone, Cosine{}, options);

  std::vector<int> identities(3 * kPeople);
  for (Index row = 0; row < 3 * kPeople; ++row) identities[row] = int(row % kPeople);
  const RowMatrix<float> sample = rows.topRows(3 * kPeople);
  const auto projected = gallery_fpirs(sample, identities, Cosine{}, options);
  const auto backwards = gallery_fpirs(RowMatrix<float>(sample.colwise().reverse()), identities, Cosine{}, options);
  for (const int k : {0, 1}) {
    CHECK((projected[k][0].is_projected && !exact[k][0].is_projected));
    CHECK(projected[k][0].fpir_interval->contains(exact[k][0].fpir));
    CHECK_THAT(backwards[k][0].fpir, WithinRel(projected[k][0].fpir, 1e-9));
  }
  // The FPIRs are near 0.5 and 0.1. Where scores near their bound, as these do, a low one is projected too high.
  CHECK_THAT(projected[0][0].fpir, WithinRel(exact[0][0].fpir, 1.0 / 3));
  CHECK(projected[1][0].fpir > exact[1][0].fpir);
  CHECK_THROWS_WITH(gallery_fpirs(sample, identities, Cosine{}, {.sizes = {4001}}), says("a gallery of 1 to 4000"));
  const RowMatrix<float> tied = RowMatrix<float>::Ones(3 * kPeople, 2);
  CHECK_THROWS_WITH(gallery_fpirs(tied, identities, Cosine{}, options), says("cannot be projected"));
}

}  // namespace pairrank::testing
