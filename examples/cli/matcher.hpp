#pragma once
// The similarity that a command measures, whether stock or from a model file.

#include <string>
#include <variant>

#include <pairrank/io/npy.hpp>
#include <pairrank/pairs/similarity.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// Cosine, Dot or Euclidean, chosen at run time.
struct StockMatcher {
  Comparison kind = Comparison::cosine;
  [[nodiscard]] Comparison comparison() const { return kind; }
};

struct Matcher {
  std::string name;
  std::variant<StockMatcher> similarity;

  /// Calls `use(rows, similarity)` with both in their own types.
  auto apply(const StoredMatrix& vectors, auto&& use) const { return std::visit(use, vectors, similarity); }
};

struct MatcherFlags {
  std::string similarity = "cosine";

  void declare(CLI::App& flags) {
    flags
        .add_option("--similarity", similarity,
                    "How rows are compared [cosine]; euclidean is minus the squared distance")
        ->check(CLI::IsMember({"cosine", "dot", "euclidean"}))
        ->type_name("");
  }

  [[nodiscard]] Matcher load() const {
    const Comparison kind = similarity == "cosine" ? Comparison::cosine
                            : similarity == "dot"  ? Comparison::dot
                                                   : Comparison::euclidean;
    return {similarity, StockMatcher{kind}};
  }
};

}  // namespace pairrank::cli
