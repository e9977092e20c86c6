#pragma once
// A learned model's file and templates behind plain functions.

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "app/curve.hpp"
#include "app/inputs/samples.hpp"

namespace pairrank::app {

LoadedModel load_model(const ModelFile& file);

Matcher matcher_of(const LoadedModel& model);

/// Whether the model takes only rows of the lengths that it was fitted on.
bool guards_lengths(const LoadedModel& model);

/// The steps of `CountedPlda`, which knows that the mean of several rows has less noise than one.
struct CountedScoring {
  Matcher matcher;
  std::function<StoredMatrix(const StoredMatrix& rows)> points;
  std::function<StoredMatrix(const StoredMatrix& means, std::span<const Index> counts)> templates;
};

/// Nothing unless the model is PLDA, alone or with S-norm.
std::optional<CountedScoring> counted_scoring(const LoadedModel& model);

struct DriftCheck {
  std::optional<bool> detected{};  ///< Nothing if the model's file holds nothing to compare with.
  std::vector<Warning> warnings{};
};

/// Whether single `rows`, in the model's order of features, score unlike those that it was fitted on.
DriftCheck drift_of(const StoredMatrix& rows, const LoadedModel& model, int threads);

/// The threshold that the model's file holds, if any.
std::optional<SavedThreshold> saved_threshold(const LoadedModel& model);

/// How the model compares its embeddings, if that alone is the score.
std::optional<Comparison> plain_comparison(const LoadedModel& model);

}  // namespace pairrank::app
