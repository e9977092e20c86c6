#include <algorithm>
#include <string>
#include <vector>

#include <pairrank/core/random.hpp>
#include <pairrank/io/join.hpp>

#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

using Keys = std::vector<std::string>;
using JoinedRows = std::vector<Index>;

}  // namespace

TEST_CASE("join: keys are found however a file spells them, and the rule is told") {
  struct Spelling {
    Keys wanted, keys;
    std::string rule;
  };
  const std::vector<Spelling> spellings{
      {{"b", "a"}, {"a", "b"}, "key"},
      {{"b.wav", "a.wav"}, {"a", "b"}, "key, apart from extensions"},
      {{"b.png", "a.png"}, {"a.jpg", "b.JPEG"}, "key, apart from extensions"},
      {{"x.two.npy", "x.one.npy"}, {"x.one", "x.two"}, "key, apart from extensions"},
      {{"12.0", "7.000e+00"}, {"007", "012"}, "key, apart from how slashes or numbers are written"},
      {{"12", "7"}, {"img/0007.jpg", "img/0012.jpg"}, "key, apart from folders and extensions"},
      {{"b\\1.jpg", ".\\a\\1.jpg"}, {"a/1.jpg", "b//1.jpg"}, "key, apart from how slashes or numbers are written"},
      {{"b/1.wav", "a/1.wav"}, {"/data/a/1.wav", "/data/b/1.wav"}, "key, apart from folders"},
      {{"raw/b/1.jpg", "raw/a/1.jpg"}, {"C:\\cut\\a\\1.jpg", "C:\\cut\\b\\1.jpg"}, "key, apart from folders"},
      {{"b/v/01.wav", "a/v/01.wav"}, {"a-v-01", "b-v-01"}, "key, apart from dashes for slashes and extensions"}};
  for (const auto& [wanted, keys, rule] : spellings) {
    CAPTURE(wanted, keys);
    for (const KeyJoin& join : {join_keys(wanted, keys), join_keys(keys, wanted)}) {
      CHECK(join.rows == JoinedRows{1, 0});
      CHECK(join.joined_by == rule);
      CHECK(join.failure.empty());
    }
  }
}

TEST_CASE("join: a looser rule never gives a key the row of another") {
  CHECK(join_keys(Keys{"7", "07", "7"}, Keys{"07", "7"}).rows == JoinedRows{1, 0, 1});
  CHECK(join_keys(Keys{"ann/1.jpg", "cy/2.jpg"}, Keys{"ann/1.jpg", "bo/2.jpg"}).first_unmatched == 1);
  CHECK(join_keys(Keys{"ann/1.jpg", "bo/1.jpg"}, Keys{"1.jpg"}).unmatched == 2);
  CHECK(join_keys(Keys{"take.1"}, Keys{"take.2"}).unmatched == 1);
  CHECK(join_keys(Keys{"9007199254740993"}, Keys{"9007199254740992"}).unmatched == 1);
  CHECK_THAT(join_keys(Keys{"1.jpg"}, Keys{"ann/1.jpg", "bo/1.jpg"}).failure, says("the key '1.jpg' alone"));
  CHECK_THAT(join_keys(Keys{"a"}, Keys{"a", "a"}).failure, says("the key 'a' more than once"));
  CHECK(join_keys(Keys{"a.wav", "c.wav"}, Keys{"a", "b"}).failure ==
        "has no row for the key 'c.wav' (its own keys look like 'a')");
}

TEST_CASE("join: any draw from a set of paths is found under any pair of spellings") {
  const auto spelt = [](Index sample, Index style) {
    const Keys roots{"", "./", "/mnt/faces/", "aligned/"}, extensions{"", ".jpg", ".png"};
    std::string path = roots[style % 4] + "p" + std::to_string(sample / 5) + "/" + std::to_string(sample % 5) +
                       extensions[style / 4 % 3];
    if (style >= 12) std::ranges::replace(path, '/', '\\');
    return path;
  };
  RandomStream random(3);
  for (Index styles = 0; styles < Index(24) * 24; ++styles) {
    Keys keys, wanted;
    JoinedRows drawn;
    for (Index sample = 0; sample < 20; ++sample) {
      keys.push_back(spelt(sample, styles / 24));
      drawn.push_back(Index(20 * random.uniform()));
      wanted.push_back(spelt(drawn.back(), styles % 24));
    }
    CAPTURE(keys[0], wanted[0]);
    REQUIRE(join_keys(wanted, keys).rows == drawn);
  }
}

}  // namespace pairrank::testing
