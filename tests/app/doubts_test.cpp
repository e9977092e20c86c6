// One data set goes in by every way, and must give one result or one refusal.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/io/csv.hpp>
#include <pairrank/io/npy.hpp>

#include "app/engine/measuring.hpp"
#include "app/identify.hpp"
#include "app/inputs/samples.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

struct People {
  RowMatrix<double> vectors;
  std::vector<std::string> identities{}, sessions{};

  [[nodiscard]] People at(const std::vector<Index>& rows) const {
    People part{RowMatrix<double>(rows.size(), vectors.cols())};
    for (const Index row : rows) {
      part.vectors.row(std::ssize(part.identities)) = vectors.row(row);
      part.identities.push_back(identities[row]);
      if (!sessions.empty()) part.sessions.push_back(sessions[row]);
    }
    return part;
  }

  [[nodiscard]] People where(const std::function<bool(Index)>& is_wanted) const {
    std::vector<Index> rows;
    for (Index row = 0; row < vectors.rows(); ++row)
      if (is_wanted(row)) rows.push_back(row);
    return at(rows);
  }
};

/// Four rows of each of 12 people, who are named from 99,995 so that one has a round number.
People noisy_people(std::uint64_t seed) {
  People people{RowMatrix<double>(48, 8)};
  RandomStream noise(seed);
  for (Index row = 0; row < 48; ++row) {
    RandomStream person(seed + 100, row / 4);
    for (double& value : people.vectors.row(row)) value = person.normal() + noise.normal();
    people.identities.push_back(std::to_string(99'995 + row / 4));
  }
  return people;
}

enum class Way { memory, table, array, archive };

/// Keeps alive whatever its sources refer to.
class Door {
 public:
  explicit Door(Way way) : way_(way) {}

  app::RowsSource operator()(const People& people) {
    const std::string name = "rows" + std::to_string(files_++);
    if (way_ == Way::memory)
      return app::RowsInMemory{
          name, {.vectors = SharedRows(people.vectors), .identities = people.identities, .sessions = people.sessions}};
    const bool has_sessions = !people.sessions.empty();
    std::string labels = has_sessions ? "file,identity,clip" : "file,identity";
    std::string table = labels;
    std::string archive;
    for (Index column = 0; column < people.vectors.cols(); ++column) table += concatenate(",f", column);
    for (Index row = 0; row < people.vectors.rows(); ++row) {
      const std::string key = concatenate(name, "_", row, ".wav");
      const std::string line =
          concatenate("\n", key, ",", people.identities[row], has_sessions ? "," + people.sessions[row] : "");
      labels += line;
      table += line;
      archive += key + " [";
      for (const double value : people.vectors.row(row)) {
        table += "," + csv_cell(value);
        archive += " " + csv_cell(value);
      }
      archive += " ]\n";
    }
    if (way_ == Way::table) return app::EmbeddingFiles{{scratch_.write(name + ".csv", table)}};
    const std::string path = way_ == Way::array ? scratch_.path(name + ".npy") : scratch_.write(name + ".ark", archive);
    if (way_ == Way::array) write_npy(path, people.vectors);
    return app::EmbeddingFiles{{path}, scratch_.write(name + "_labels.csv", labels)};
  }

 private:
  Way way_;
  Scratch scratch_;
  int files_ = 0;
};

RocCurve curve_from(const app::SamplesSource& source) {
  return app::count_pairs(app::read_samples(source), {.threads = 1});
}

Identification found_from(const app::SamplesSource& source) {
  return app::search({.samples = source, .retrieval = true}, {.threads = 1}).found;
}

double cosine_of(const People& one, Index row, const People& other, Index column) {
  return one.vectors.row(row).normalized().dot(other.vectors.row(column).normalized());
}

/// The share of the probes whose best row is a mate, among those that `counts`.
double brute_rank_one(const People& probes, const People& gallery, const std::function<bool(Index, Index)>& counts) {
  double hits = 0;
  for (Index probe = 0; probe < probes.vectors.rows(); ++probe) {
    Index best = -1;
    for (Index row = 0; row < gallery.vectors.rows(); ++row)
      if (counts(probe, row) &&
          (best < 0 || cosine_of(probes, probe, gallery, row) > cosine_of(probes, probe, gallery, best)))
        best = row;
    hits += double(gallery.identities[best] == probes.identities[probe]);
  }
  return hits / double(probes.vectors.rows());
}

}  // namespace

TEST_CASE("doubts: any format, order of rows and spelling of numbers gives one result") {
  Door door(Way(GENERATE(range(0, 4))));
  const std::uint64_t seed = GENERATE(1, 2, 3);
  People people = noisy_people(seed);
  for (Index row = 0; row < 48; ++row) people.sessions.push_back(std::to_string(row % 4 / 2 + 1));
  const auto is_probe = [](Index row) { return row % 4 == 0; };
  People probes = people.where(is_probe);
  const People gallery = people.where(std::not_fn(is_probe));
  const double rank_one = brute_rank_one(probes, gallery, [&](Index probe, Index row) {
    return probes.identities[probe] != gallery.identities[row] || probes.sessions[probe] != gallery.sessions[row];
  });
  const double auc = curve_from({.rows = Door(Way::memory)(people), .reading = {.session = "clip"}}).auc();

  RandomStream random(seed);
  const auto respelt = [&](const People& given) {
    std::vector<Index> order(given.vectors.rows());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(order);
    People shuffled = given.at(order);
    for (auto* const labels : {&shuffled.identities, &shuffled.sessions})
      for (std::string& label : *labels)
        if (random.below(2) == 0) label = label == "100000" ? "1e+05" : concatenate(label, ".0");
    return shuffled;
  };
  const RocCurve curve = curve_from({.rows = door(respelt(people)), .reading = {.session = "clip"}});
  CHECK((curve.genuine_pairs() == Index(12) * 4 && curve.impostor_pairs() == Index(48) * 44 / 2));
  CHECK(curve.auc() == auc);
  CHECK(found_from({.rows = door(respelt(probes)), .gallery = door(respelt(gallery)), .reading = {.session = "clip"}})
            .cmc(1)[0] == rank_one);
}

TEST_CASE("doubts: identities that differ only in case are refused, within a set and across two") {
  Door door(Way(GENERATE(range(0, 4))));
  People people = noisy_people(4);
  std::fill_n(people.identities.begin(), 4, "Ann");
  people.identities[0] = "ann";
  CHECK_THROWS_WITH(curve_from({door(people)}), says("`spelling`"));
  CHECK(curve_from({.rows = door(people), .reading = {.spelling = "merge"}}).genuine_pairs() == 72);
  CHECK(curve_from({.rows = door(people), .reading = {.spelling = "distinct"}}).genuine_pairs() == 69);
  CHECK_THROWS_WITH(curve_from({door(people.at({0, 4})), door(people.at({1, 5}))}), says("`spelling`"));
}

TEST_CASE("doubts: rows of nobody known are refused until their meaning is given") {
  Door door(Way(GENERATE(range(0, 4))));
  People people = noisy_people(5);
  std::fill_n(people.identities.begin() + 4, 8, "-1");
  const auto curve_with = [&](const std::string& choice) {
    return curve_from({.rows = door(people), .reading = {.unlabelled = choice}});
  };
  CHECK_THROWS_WITH(curve_with(""), says("8 rows have an identity such as '-1'") && says("`unlabelled`"));
  CHECK(curve_with("one-person").genuine_pairs() == 60 + 28);
  CHECK(
      (curve_with("strangers").genuine_pairs() == 60 && curve_with("strangers").impostor_pairs() == 48 * 47 / 2 - 60));
  CHECK(curve_with("drop").auc() ==
        curve_from({door(people.where([](Index row) { return row < 4 || row >= 12; }))}).auc());

  // One such row on each side would be the other's mate. A candidate keeps the row number that it came with.
  const app::SamplesSource search{door(people.at({4, 12})), door(people.at({5, 13}))};
  CHECK_THROWS_WITH(found_from(search), says("`unlabelled`"));
  const Identification found =
      found_from({.rows = search.rows, .gallery = search.gallery, .reading = {.unlabelled = "drop"}});
  CHECK((found.searches().size() == 1 && found.searches()[0].candidates[0].row == 1));
  CHECK(curve_from({.rows = door(people.at({4, 12})), .gallery = door(people), .reading = {.unlabelled = "strangers"}})
            .impostor_pairs() == 47 + 44);
}

TEST_CASE("doubts: a probe does not meet itself in the gallery") {
  Door door(Way(GENERATE(range(0, 4))));
  const People people = noisy_people(6);
  const double among_the_rest = brute_rank_one(people, people, std::not_equal_to());
  REQUIRE(among_the_rest < 1);
  CHECK(found_from({door(people), door(people)}).cmc(1)[0] == among_the_rest);
  CHECK(curve_from({door(people), door(people)}).genuine_pairs() == 72);
  CHECK(found_from({.rows = door(people), .gallery = door(people), .reading = {.self_matches = "keep"}}).cmc(1)[0] ==
        1);

  const People probes = people.where([](Index row) { return row % 3 == 0; });
  CHECK(found_from({door(probes), door(people)}).cmc(1)[0] ==
        brute_rank_one(probes, people, [](Index probe, Index row) { return row != 3 * probe; }));
  CHECK(curve_from({door(probes), door(people)}).genuine_pairs() == Index(16) * 3);
  CHECK_THROWS_WITH(found_from({door(probes), door(people.at({1, 2})), Door(Way::memory)(probes)}),
                    says("stranger to itself"));
}

TEST_CASE("doubts: signs are bits under Hamming, and equal codes may be two samples") {
  Door door(Way(GENERATE(range(0, 4))));
  People codes = noisy_people(7);
  codes.vectors = codes.vectors.cwiseSign();
  const app::StockSimilarity hamming{"hamming"};
  const app::Samples samples = app::read_samples({.rows = door(codes), .matcher = hamming});
  const double differing = double((codes.vectors.row(0).array() != codes.vectors.row(9).array()).count());
  CHECK(app::score_pairs(samples, std::vector<RowPair>{{0, 9}}, {.threads = 1})[0] == -differing);

  app::SamplesSource search{.rows = door(codes.at({0, 4})), .gallery = door(codes), .matcher = hamming};
  CHECK_THROWS_WITH(curve_from(search), says("`self_matches`"));
  search.reading.self_matches = "drop";
  CHECK(curve_from(search).genuine_pairs() == 6);
  CHECK_THROWS_WITH(curve_from({.rows = door(codes), .matcher = hamming, .pooling = {.template_column = "identity"}}),
                    says("an average of codes is no code"));
  codes.vectors(3, 3) = 0;
  CHECK_THROWS_WITH(curve_from({.rows = door(codes), .matcher = hamming}), says("only -1, 0 and 1"));
}

TEST_CASE("doubts: a column of boxes is refused until it is ignored or kept") {
  Door door(Way(GENERATE(range(0, 4))));
  People people = noisy_people(8);
  people.vectors.col(2) *= 1000;
  CHECK_THROWS_WITH(curve_from({door(people)}), says("far larger than the rest") && says("`ignore`"));
}

TEST_CASE("doubts: float32 rows far from the origin are scored in double") {
  const People people = noisy_people(9);
  const RowMatrix<float> narrow = (people.vectors.array() + 1e4).cast<float>();
  const auto source_of = [&](const StoredMatrix& vectors) {
    return app::SamplesSource{app::RowsInMemory{"rows", {.vectors = vectors, .identities = people.identities}}};
  };
  const app::Samples samples = app::read_samples(source_of(SharedRows(narrow)));
  CHECK(samples.warnings.empty());
  CHECK(app::count_pairs(samples, {}).auc() == curve_from(source_of(SharedRows<double>(narrow.cast<double>()))).auc());
  CHECK_THROWS_WITH(curve_from(source_of(SharedRows<double>(people.vectors.array() + 1e9))),
                    says("subtract the mean row"));
}

TEST_CASE("doubts: a matrix of scores gives the results of the rows that it came from") {
  Door door(Way(GENERATE(range(0, 4))));
  const People people = noisy_people(10);
  const app::StockSimilarity precomputed{app::kPrecomputed};
  People scores{RowMatrix<double>(48, 48), people.identities};
  for (Index row = 0; row < 48; ++row)
    for (Index column = 0; column < 48; ++column) scores.vectors(row, column) = cosine_of(people, row, people, column);
  const Identification expected = found_from({door(people)});
  CHECK(curve_from({.rows = door(scores), .matcher = precomputed}).auc() == curve_from({door(people)}).auc());

  // A constant for each probe changes none of its ranks, but makes the two orders of a pair differ.
  for (Index row = 0; row < 48; ++row) scores.vectors.row(row).array() += 0.01 * double(row);
  CHECK(found_from({.rows = door(scores), .matcher = precomputed}).mate_ranks() == expected.mate_ranks());
  CHECK(curve_from({.rows = door(scores), .matcher = precomputed}).genuine_pairs() == Index(2) * 72);
  scores.vectors *= -1;
  CHECK_THROWS_WITH(curve_from({.rows = door(scores), .matcher = precomputed}), says("as distances do"));
  CHECK_THROWS_WITH(curve_from({.rows = door(scores.at({0, 1})), .matcher = precomputed}),
                    says("2 rows and 48 columns"));
}

}  // namespace pairrank::testing
