#pragma once
// What `verify` and `identify` measure: embeddings, any gallery, and the matcher that compares them.

#include <optional>
#include <string>
#include <vector>

#include "embeddings_flags.hpp"
#include "matcher.hpp"
#include "pooling_flags.hpp"

namespace pairrank::cli {

struct Samples {
  std::string files;  ///< For titles and errors.
  std::string matcher_name;
  Matcher matcher;
  Embeddings rows;  ///< The probes, if there is a gallery.
  std::optional<Embeddings> gallery{};

  // The identities as numbers, which the rows and the gallery share.
  std::vector<int> identities{};
  std::vector<int> gallery_identities{};
  Index identity_count = 0;

  std::optional<Embeddings> unpooled{};  ///< The rows as they were read, if a second file has to be joined to them.
};

class SampleFlags {
 public:
  EmbeddingsFlags input;
  MatcherFlags matcher;
  PoolingFlags pooling;
  std::vector<std::string> gallery_paths, distractor_paths;
  bool gallery_has_groups = true;  ///< Whether --group is read from the gallery too.
  bool has_rival_file = false;     ///< Whether `read_rival` will be given paths.

  /// `name` is what the help calls the first file.
  void declare(Flags& flags, const std::string& name, const std::string& gallery_help);

  /// Reads the files, brings their features into one order, pools any templates, and says how.
  [[nodiscard]] Samples read(Findings& findings) const;

  /// The same samples under a second matcher. If there are `paths`, their embeddings are those of these shards.
  [[nodiscard]] Samples read_rival(const Samples& first, const std::vector<std::string>& paths, MatcherFlags rival,
                                   Findings& findings) const;

 private:
  [[nodiscard]] Embeddings read_gallery(const Embeddings& probes) const;
  [[nodiscard]] Embeddings read_distractors(const Embeddings& probes) const;
  [[nodiscard]] Embeddings read_rival_rows(const Embeddings& first, const std::vector<std::string>& paths) const;

  std::string gallery_labels_;
};

}  // namespace pairrank::cli
