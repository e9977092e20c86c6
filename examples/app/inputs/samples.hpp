#pragma once
// What is measured: embeddings, any gallery, and the matcher that compares them.

#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/matcher/matcher.hpp>

#include "app/inputs/sources.hpp"

namespace pairrank::app {

struct Samples {
  std::string files;  ///< For titles and errors. Empty for rows in memory.
  std::string matcher_name;
  Matcher matcher;
  std::optional<LoadedModel> model;  ///< Unless the similarity is a stock one.
  Embeddings rows;                   ///< The probes, if there is a gallery.
  std::optional<Embeddings> gallery{};

  // The identities as numbers, which the rows and the gallery share.
  std::vector<int> identities{};
  std::vector<int> gallery_identities{};
  Index identity_count = 0;

  std::vector<InputRecord> inputs{};  ///< Of a rival, only those that the first samples lack.
  std::vector<Warning> warnings{};    ///< All that reading gave, with those of `inputs`.

  std::optional<Embeddings> unpooled{};  ///< The rows as they were read, if a rival's have to be joined to them.
  std::vector<StoredMatrix> as_read{};   ///< Any of these may be a mapped file.
};

struct SampleNeeds {
  bool labelled = true;            ///< Whether the rows must have identities.
  bool gallery_has_groups = true;  ///< Whether groups are read from the gallery too.
  bool has_rival_rows = false;     ///< Whether `read_rival` will be given rows.
  bool labelled_gallery = false;   ///< Whether the gallery must have identities even if the probes need none.
};

/// Reads the rows, checks them, brings their features into one order, and pools any templates.
Samples read_samples(const SamplesSource& source, const SampleNeeds& needs = {});

/// The samples `first`, which came from `source`, as a second system sees them. They have no groups.
Samples read_rival(const Samples& first, const SamplesSource& source, const RivalSource& rival);

/// Refuses to go on if a mapped file has been overwritten. The engine does it after each walk over pairs.
void check_unchanged(const Samples& samples);

}  // namespace pairrank::app
