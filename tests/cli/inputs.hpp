#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/core/random.hpp>

#include "program.hpp"

namespace pairrank::testing {

/// A table with the columns identity, group, x, y and z: four rows of each person, who is in group g0 or g1.
inline std::string people_table(int people, double noise = 0.3) {
  RandomStream random(7);
  std::string text = "identity,group,x,y,z\n";
  for (int person = 0; person < people; ++person) {
    const std::vector centre{random.normal(), random.normal(), random.normal()};
    for (int row = 0; row < 4; ++row) {
      text += "p" + std::to_string(person) + ",g" + std::to_string(person % 2);
      for (const double mean : centre) text += "," + std::to_string(mean + noise * random.normal());
      text += '\n';
    }
  }
  return text;
}

/// A model file that scores such a table by the dot product, with a saved threshold.
inline std::string dot_product_model(double threshold, double fpr) {
  return concatenate(R"({"format": "pairrank-model", "kind": "bilinear", "version": 1, "model": {"factor": )",
                     R"({"rows": 3, "columns": 3, "values": [1, 0, 0, 0, 1, 0, 0, 0, 1]}, "negative_coordinates": 0, )",
                     R"("calibration": {"threshold": )", threshold, R"(, "fpr": )", fpr, "}}}");
}

inline Arguments operator+(Arguments first, const Arguments& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

/// Matches a figure that was published to so many decimals.
inline auto rounds_to(double published, int decimals) { return WithinAbs(published, 0.5 * std::pow(10.0, -decimals)); }

}  // namespace pairrank::testing
