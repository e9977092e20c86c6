// Model files, and the loss that trains a network outside the library.

#include <array>
#include <utility>

#include <pairrank/io/models/llr_file.hpp>
#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/proc/loss.hpp>

#include "app/calls.hpp"
#include "app/checks/choices.hpp"
#include "app/checks/labels.hpp"
#include "app/engine/learning.hpp"
#include "app/engine/measuring.hpp"
#include "app/inputs/matcher.hpp"

namespace pairrank::app {

Loss proc_loss(const LossRequest& request, const Context& /*context*/) {
  constexpr std::array kComparisons{Comparison::cosine, Comparison::dot, Comparison::euclidean};
  ProcLoss loss{.comparison =
                    kComparisons[choice_among({"cosine", "dot", "euclidean"}, "comparison", request.comparison)]};
  loss.fpr = request.fpr.value_or(loss.fpr);
  loss.max_fpr = request.max_fpr.value_or(loss.max_fpr);
  loss.smoothing = request.smoothing.value_or(loss.smoothing);

  const Embeddings& batch = request.batch.data;
  check_complete("identities", batch.identities, batch.rows());
  if (request.weights) check_label_count("weights", request.weights->size(), batch.rows());
  const auto compute = [&](const auto& rows) {
    auto [value, gradient] = embedding_loss(rows, identity_codes(batch.identities), loss,
                                            request.weights.value_or(std::span<const double>()));
    return Loss{value, std::move(gradient)};
  };
  return std::visit(compute, batch.vectors);
}

std::string method_of_backend(const std::string& backend) {
  const int place = choice_among({"automatic", "cosine", "centring", "whitening", "lda", "plda"}, "backend", backend);
  return place == 0 ? "auto" : backend;
}

OpenedModel open_model(const ModelFile& file, const Context& /*context*/) {
  const LoadedModel model = load_model(file);
  const auto& calibration = model.stored->calibration;
  return {model, calibration ? threshold_warnings(*calibration) : std::vector<Warning>()};
}

void save_loaded_model(const LoadedModel& model, const std::string& path) { save_similarity(path, *model.stored); }

LlrModel open_llr(const std::string& path) { return load_llr(path); }

void save_llr(const LlrModel& model, const std::string& path) { save_model(path, model); }

}  // namespace pairrank::app
