#pragma once
// A labelled set of embeddings, cut in two so that a model can be tested on people whom it never saw.

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include <pairrank/io/npy.hpp>
#include <pairrank/io/table.hpp>
#include <pairrank/learn/splits.hpp>

namespace pairrank::thesis {

struct IdentityHalf {
  RowMatrix<float> rows;
  std::vector<int> identities;
  std::vector<std::string> groups;  ///< Empty unless they were asked for.
};

inline constexpr std::array kHalfNames{"even", "odd"};

/// The even identity numbers and the odd ones, from the folder's embeddings.npy and labels.csv.
inline std::array<IdentityHalf, 2> read_identity_halves(const std::filesystem::path& folder, bool with_groups = false) {
  const RowMatrix<float> rows = read_npy<float>(folder / "embeddings.npy");
  const Table labels = read_table(folder / "labels.csv");
  std::array<IdentityHalf, 2> halves;
  std::array<std::vector<Index>, 2> members;
  for (Index row = 0; row < labels.rows(); ++row) {
    const int identity = int(labels.number(row, labels.column("identity")));
    members.at(identity % 2).push_back(row);
    halves.at(identity % 2).identities.push_back(identity);
    if (with_groups) halves.at(identity % 2).groups.emplace_back(labels.cell(row, labels.column("group")));
  }
  for (const int half : {0, 1}) halves[half].rows = take_rows(rows, members[half]);
  return halves;
}

}  // namespace pairrank::thesis
