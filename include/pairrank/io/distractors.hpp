#pragma once

#include <array>
#include <string>

#include <pairrank/core/checks.hpp>
#include <pairrank/io/detail/stacked_rows.hpp>
#include <pairrank/io/embedding_data.hpp>

namespace pairrank {

/// Adds rows of strangers to a gallery, to make its searches as hard as in use. Each is taken for a person of its own,
/// named "distractor 0", "distractor 1" and so on, and has no group, session or key. The rows of both are copied.
/// @throws std::invalid_argument if their widths differ, or if the gallery has no identities.
inline void append_distractors(Embeddings& gallery, const Embeddings& distractors) {
  detail::check_length("append_distractors", "identities", std::ssize(gallery.identities), "gallery", gallery.rows());
  if (gallery.columns() != distractors.columns())
    reject("append_distractors", option("gallery"), " has ", gallery.columns(), " features but ", option("distractors"),
           " has ", distractors.columns(), cure("pass embeddings from one model"));
  gallery.vectors = detail::stacked_rows(std::array{gallery.vectors, distractors.vectors});
  for (Index row = 0; row < distractors.rows(); ++row)
    gallery.identities.push_back("distractor " + std::to_string(row));
  for (auto* const labels : {&gallery.groups, &gallery.sessions, &gallery.keys})
    if (!labels->empty()) labels->resize(gallery.rows());
  gallery.row_keys = {};
}

}  // namespace pairrank
