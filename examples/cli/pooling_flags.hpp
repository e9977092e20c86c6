#pragma once
// The flags that pool rows into templates or enrolled models, before they are compared.

#include <string>

#include <pairrank/io/embedding_data.hpp>

#include "command.hpp"

namespace pairrank::cli {

class PoolingFlags {
 public:
  enum class Side { probes, gallery };

  void declare(Flags& flags, Flag gallery);
  /// For a command with a list of trials, which is the flag `pairs`.
  void declare_enrolment(Flags& flags, Flag pairs);

  /// Refuses a flag that would be ignored.
  void check() const;

  [[nodiscard]] bool pools(Side side) const { return !template_column(side).empty() || !enrolment_.empty(); }

  /// Asks for the columns that this side needs. Those that only the other needs are no features here either.
  void prepare(EmbeddingFileOptions& options, Side side) const;
  /// For a file that may have those columns, and is not pooled by them.
  void leave_out_columns(EmbeddingFileOptions& options) const;

  /// The templates of `rows`, or `rows` with the enrolled models after them, or else just `rows`.
  [[nodiscard]] Embeddings pooled(Embeddings rows, Side side) const;

 private:
  [[nodiscard]] const std::string& template_column(Side side) const {
    return side == Side::gallery && !gallery_template_.empty() ? gallery_template_ : template_;
  }

  std::string template_, gallery_template_, medium_, weight_, enrolment_;
  bool unit_length_ = false;
};

}  // namespace pairrank::cli
