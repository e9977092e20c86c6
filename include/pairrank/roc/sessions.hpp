#pragma once

#include <string>

#include <pairrank/core/labels.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/roc/detail/groups.hpp>

namespace pairrank {

/// For each row, the session that it comes from: a video, a camera or a chapter. Two rows of one identity and one
/// session are alike for reasons that flatter a matcher, so their pair is left out. The empty string stands for none.
class Sessions {
 public:
  Sessions() = default;

  template <LabelRange L>
  Sessions(const L& labels) : labels_(detail::encode_groups(labels)) {}

  /// For the library's own measures.
  friend const EncodedLabels<std::string>& labels_of(const Sessions& sessions) { return sessions.labels_; }

 private:
  EncodedLabels<std::string> labels_;
};

}  // namespace pairrank
