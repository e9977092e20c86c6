#include <string>
#include <vector>

#include "everything.hpp"

namespace user {

TEST_CASE("the record of an input") {
  const InputRecord input{.role = "embeddings",
                          .path = "faces.csv",
                          .format = "table",
                          .rows = 2,
                          .features = {"a", "b", "c", "d", "e"},
                          .used = {ColumnNote{.name = "who", .note = "identity"}},
                          .left_out = {{"city", "it holds text"}},
                          .joined_by = "order",
                          .warnings = {}};
  CHECK(describe(input) ==
        "faces.csv: embeddings, 2 rows, table; 5 features: a, b, c, ..., e; read: who (identity); "
        "left out: city (it holds text); joined by order");
}

TEST_CASE("the join") {
  using Keys = std::vector<std::string>;
  static_assert(KeyRange<Keys>);
  const KeyJoin join = join_keys(Keys{"b.wav", "c.wav"}, Keys{"a", "b"});
  CHECK((join.rows.at(0) == 1 && join.unmatched == 1 && join.first_unmatched == 1));
  CHECK((join.joined_by.starts_with("key") && !join.failure.empty()));
}

}  // namespace user
