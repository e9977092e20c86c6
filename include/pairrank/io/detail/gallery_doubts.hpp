#pragma once
// What makes a search of probes in a gallery look better or worse than it is.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/input_file.hpp>
#include <pairrank/io/detail/key_rows.hpp>
#include <pairrank/io/detail/label_doubts.hpp>
#include <pairrank/io/embedding_data.hpp>

namespace pairrank::detail {

/// A hash of each row in single precision, so that a copy saved as double or as full text has the same one.
inline std::vector<std::size_t> row_hashes(const StoredMatrix& vectors) {
  const auto hash_rows = [](const auto& matrix) {
    std::vector<std::size_t> hashes;
    Eigen::RowVectorXf values;
    for (Index row = 0; row < matrix.rows(); ++row) {
      values = matrix.row(row).template cast<float>();
      hashes.push_back(
          std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)}));
    }
    return hashes;
  };
  return std::visit(hash_rows, vectors);
}

inline std::string shared_rows_doubt(const Embeddings& gallery, const Embeddings& probes, const std::string& source) {
  std::vector<std::size_t> wanted = row_hashes(probes.vectors), enrolled = row_hashes(gallery.vectors);
  // Short codes coincide by chance, but seldom for the same person.
  if (!gallery.identities.empty() && !probes.identities.empty()) {
    for (Index row = 0; row < probes.rows(); ++row) wanted[row] ^= std::hash<std::string>()(probes.identities[row]);
    for (Index row = 0; row < gallery.rows(); ++row) enrolled[row] ^= std::hash<std::string>()(gallery.identities[row]);
  }
  std::ranges::sort(enrolled);
  const auto shared =
      std::ranges::count_if(wanted, [&](std::size_t hash) { return std::ranges::binary_search(enrolled, hash); });
  if (shared == 0) return {};
  return concatenate(shared, " of the ", probes.rows(), " probes in ", source,
                     " are also rows of this gallery, so each ",
                     "finds itself and the rates are too good; remove them from one of the files");
}

/// Identities are compared as text, so the probe 7.0 has no mate in the gallery's 7.
inline std::string mate_spelling_doubt(const Embeddings& gallery, const Embeddings& probes, const std::string& source) {
  KeyRows enrolled;
  std::vector<std::string_view> distinct, strangers;
  for (Index row = 0; row < std::ssize(gallery.identities); ++row)
    if (enrolled.first_of(gallery.identities[row], row) == row) distinct.emplace_back(gallery.identities[row]);
  for (const std::string& identity : probes.identities)
    if (enrolled.find(identity) == kNoSuchKey) strangers.emplace_back(identity);
  if (strangers.empty()) return {};

  std::vector<std::string> plain(distinct.size());
  KeyRows spellings(std::ssize(distinct));
  for (Index k = 0; k < std::ssize(distinct); ++k) spellings.first_of(plain[k] = plain_label(distinct[k]), k);
  std::erase_if(strangers, [&](std::string_view identity) { return spellings.find(plain_label(identity)) < 0; });
  if (strangers.empty()) return {};
  return concatenate(strangers.size(), " probes in ", source,
                     " count as having no mate only because of spelling, such as ", excerpt(strangers[0]), " for ",
                     excerpt(distinct[spellings.find(plain_label(strangers[0]))]),
                     "; write each identity one way in both files");
}

}  // namespace pairrank::detail
