#pragma once
// What is measured: embeddings, any gallery, and the matcher that compares them.

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include <pairrank/core/error.hpp>
#include <pairrank/matcher/matcher.hpp>
#include <pairrank/pairs/pair_weights.hpp>

#include "app/checks/identities.hpp"
#include "app/inputs/sources.hpp"

namespace pairrank::app {

/// Each set of rows as it was read.
struct GivenRows {
  Embeddings rows{};
  std::optional<Embeddings> gallery{}, distractors{};
};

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

  /// Pairs with one identity and one of these are left out. They are the rows' own sessions, and one more for each
  /// probe that would meet itself in the gallery.
  std::vector<std::string> sessions{}, gallery_sessions{};
  KeptRows kept{}, gallery_kept{};  ///< Of the rows before any pooling.

  StoredMatrix single_rows{};           ///< Before any pooling, in the matcher's order of features.
  bool as_listed = false;               ///< For a list of their pairs.
  std::optional<GivenRows> given{};     ///< For `read_rival`.
  std::vector<StoredMatrix> as_read{};  ///< Any of these may be a mapped file.

  std::vector<double> weights{};  ///< Under which the rows have the target's shares. Empty if there is no target.
  std::optional<WeightsOf> weights_of{};
};

struct SampleNeeds {
  bool labelled = true;            ///< Whether the rows must have identities.
  bool gallery_has_groups = true;  ///< Whether groups are read from the gallery too.
  bool has_rival = false;          ///< Whether `read_rival` will follow.
  bool labelled_gallery = false;   ///< Whether the gallery must have identities even if the probes need none.
};

/// Reads the rows, checks them, brings their features into one order, and pools any templates.
Samples read_samples(const SamplesSource& source, const SampleNeeds& needs = {});

/// The samples `first`, which came from `source`, as a second system sees them.
/// What `rival` does not give is as in the first system.
Samples read_rival(const Samples& first, const SamplesSource& source, const RivalSource& rival);

/// Refuses to go on if a mapped file has been overwritten.
void check_unchanged(const std::vector<StoredMatrix>& as_read);
inline void check_unchanged(const Samples& samples) { check_unchanged(samples.as_read); }

/// A mapped file that changed during the `work` is the cause of any other fault, and spoils any result.
auto while_unchanged(const std::vector<StoredMatrix>& as_read, const auto& work) {
  try {
    auto result = work();
    check_unchanged(as_read);
    return result;
  } catch (const std::exception&) {
    check_unchanged(as_read);
    throw;
  }
}

}  // namespace pairrank::app
