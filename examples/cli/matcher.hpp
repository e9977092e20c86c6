#pragma once
// The similarity that a command measures, whether stock or from a model file.

#include <optional>
#include <string>
#include <utility>
#include <variant>

#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/io/shared_rows.hpp>
#include <pairrank/pairs/detail/with_scorer.hpp>
#include <pairrank/pairs/similarity.hpp>

#include "command.hpp"

namespace pairrank::cli {

/// What the engine's kernels compute, chosen at run time.
struct KernelSimilarity {
  Comparison kind = Comparison::cosine;
  Index negatives = 0;
  [[nodiscard]] Comparison comparison() const { return kind; }
  [[nodiscard]] Index negative_coordinates() const { return negatives; }
};

struct GrownSimilarity {
  std::variant<SimilarityTree, SimilarityForest> model;

  template <Real Scalar>
  void score_tile(const RowsRef<Scalar>& left, const RowsRef<Scalar>& right,
                  Eigen::Ref<RowMatrix<double>> scores) const {
    std::visit([&](const auto& trees) { trees.score_tile(left, right, scores); }, model);
  }
};

/// Rows, embedded once if the model has an embedding, and the way to compare them.
struct Matcher {
  std::string name;
  StoredMatrix rows;
  std::variant<KernelSimilarity, GrownSimilarity> similarity;
  std::optional<CalibratedThreshold> calibration{};

  /// Calls `use(rows, similarity)` with both in their own types.
  auto apply(auto&& use) const { return std::visit(use, rows, similarity); }
};

struct MatcherFlags {
  std::string similarity, model;

  /// With a `prefix`, the flags are those of a second matcher.
  void declare(CLI::App& flags, const std::string& prefix = "", const std::string& group = "Options") {
    auto* const stock =
        flags
            .add_option("--" + prefix + "similarity", similarity,
                        prefix.empty() ? "How rows are compared [cosine]; euclidean is minus the squared distance"
                                       : "Compare with this similarity")
            ->check(CLI::IsMember({"cosine", "dot", "euclidean"}))
            ->type_name("")
            ->group(group);
    flags
        .add_option("--" + prefix + "model", model,
                    prefix.empty() ? "A similarity from `pairrank learn`" : "Compare with this learned similarity")
        ->type_name("FILE")
        ->excludes(stock)
        ->group(group);
  }

  [[nodiscard]] bool given() const { return !similarity.empty() || !model.empty(); }

  /// `path` is where `vectors` came from.
  [[nodiscard]] Matcher load(const std::string& path, const StoredMatrix& vectors) const {
    if (model.empty()) {
      const Comparison kind = similarity == "euclidean" ? Comparison::euclidean
                              : similarity == "dot"     ? Comparison::dot
                                                        : Comparison::cosine;
      return {similarity.empty() ? "cosine" : similarity, vectors, KernelSimilarity{kind}};
    }
    const StoredSimilarity stored = load_similarity(model);
    const Index columns = std::visit([](const auto& rows) { return rows.cols(); }, vectors);
    if (columns != stored.columns())
      refuse(path, " has ", columns, " features but the model ", model, " takes ", stored.columns(),
             "; pass the features that it was learned on");
    Matcher matcher{model, vectors, {}, stored.calibration};
    const auto adopt = [&]<class Learned>(const auto& rows, const Learned& learned) {
      if constexpr (PackedSimilarity<Learned>) {
        auto embedded = SharedRows(learned.embed(rows));
        const detail::PairForm form = detail::form_of("verify", learned, embedded.cols());
        matcher.rows = std::move(embedded);
        matcher.similarity = KernelSimilarity{form.comparison, form.negative_coordinates};
      } else {
        matcher.similarity = GrownSimilarity{learned};
      }
    };
    naming_file(path, [&] { std::visit(adopt, vectors, stored.model); });
    return matcher;
  }
};

}  // namespace pairrank::cli
