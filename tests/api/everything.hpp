#pragma once
// This folder is a user's program: it names nothing in `detail`. Add to it, but never change a call, since every later
// release must compile it as it stands.

#include <cmath>
#include <vector>

#include <pairrank/pairrank.hpp>

#ifdef PAIRRANK_WITH_JSON
#include <pairrank/io/models/classifier_file.hpp>
#include <pairrank/io/models/model_file.hpp>
#include <pairrank/io/models/network_file.hpp>
#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/io/models/table_classifier_file.hpp>
#include <pairrank/io/models/table_scorer_file.hpp>
#include <pairrank/io/models/tree_file.hpp>
#endif
#ifdef PAIRRANK_WITH_MPI
#include <pairrank/core/mpi.hpp>
#endif

#include "support/catch.hpp"

namespace user {

using namespace pairrank;
using pairrank::testing::WithinAbs;
using Numbers = std::vector<double>;
using Labels = std::vector<int>;
using Rows = RowMatrix<double>;

inline auto near(double value) { return WithinAbs(value, 1e-9); }

/// Identities of four rows each, which cosine and Euclidean tell apart without error. The first feature gives the
/// class, which is 1 for odd identities; the groups cut across the classes.
struct People {
  Rows rows;
  Labels identities;
  Labels classes;
  Labels groups;

  explicit People(int count = 8) : rows(4 * count, 3) {
    RandomStream random(0);
    for (int row = 0; row < 4 * count; ++row) {
      const int identity = row / 4;
      identities.push_back(identity);
      classes.push_back(identity % 2);
      groups.push_back(identity / 2 % 2);
      const double angle = 6.0 * identity / count;
      rows(row, 0) = 2 * classes.back() - 1 + random.uniform() / 1000;
      rows(row, 1) = std::cos(angle) + random.uniform() / 1000;
      rows(row, 2) = std::sin(angle) + random.uniform() / 1000;
    }
  }
};

}  // namespace user
