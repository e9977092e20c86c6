// Model files, and the loss that trains a network outside the library.

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <unordered_map>
#include <utility>

#include <pairrank/io/models/llr_file.hpp>
#include <pairrank/learn/embedding_loss.hpp>
#include <pairrank/proc/loss.hpp>
#include <pairrank/proc/loss_with_memory.hpp>

#include "app/calls.hpp"
#include "app/checks/choices.hpp"
#include "app/checks/labels.hpp"
#include "app/engine/learning.hpp"
#include "app/engine/measuring.hpp"
#include "app/inputs/matcher.hpp"
#include "app/inputs/rows.hpp"

namespace pairrank::app {

struct RememberedBatches {
  std::mutex mutex;
  std::optional<ProcLossWithMemory<float>> loss;
  std::unordered_map<std::string, int> numbers;  ///< Of the identities, which must keep theirs from batch to batch.
};

LossMemory::LossMemory(Index most_rows) : rows(most_rows), batches(std::make_shared<RememberedBatches>()) {}

namespace {

ProcLoss loss_asked_for(const LossRequest& request) {
  constexpr std::array kComparisons{Comparison::cosine, Comparison::dot, Comparison::euclidean};
  ProcLoss loss{.comparison =
                    kComparisons[choice_among({"cosine", "dot", "euclidean"}, "comparison", request.comparison)]};
  loss.fpr = request.fpr.value_or(loss.fpr);
  loss.max_fpr = request.max_fpr.value_or(loss.max_fpr);
  loss.smoothing = request.smoothing.value_or(loss.smoothing);
  return loss;
}

LossAndGradient<float> remembering_loss(const RowMatrix<float>& rows, const std::vector<std::string>& names,
                                        std::span<const double> weights, const LossRequest& request) {
  RememberedBatches& batches = *request.memory.value().batches;
  const std::scoped_lock lock(batches.mutex);
  if (!batches.loss) batches.loss.emplace(loss_asked_for(request), request.memory->rows);
  std::vector<int> identities;
  identities.reserve(names.size());
  for (const std::string& name : names)
    identities.push_back(batches.numbers.try_emplace(name, int(batches.numbers.size())).first->second);
  return embedding_loss(rows, identities, *batches.loss, weights, request.weights_of);
}

/// `rows` are those of the request that are `kept`.
template <class Scalar>
Loss loss_of_rows(const SharedRows<Scalar>& rows, const std::vector<std::string>& names, const KeptRows& kept,
                  const LossRequest& request) {
  ProcLoss loss = loss_asked_for(request);
  const std::vector<int> identities = identity_codes(names);
  const Index given = request.batch.data.rows();
  if (!rows.allFinite()) return {NAN, RowMatrix<Scalar>(RowMatrix<Scalar>::Constant(given, rows.cols(), NAN))};
  RowMatrix<Scalar> gradient = RowMatrix<Scalar>::Zero(given, rows.cols());
  const Index people = identities.empty() ? 0 : std::ranges::max(identities) + 1;
  if (people < 2 || people == rows.rows())
    return {0,
            std::move(gradient),
            {Warning("a batch has no ", people < 2 ? "impostor" : "genuine", " pair, so its loss is 0",
                     cure("draw two rows or more of several identities"))}};

  std::vector<double> weights;
  for (Index row = 0; request.weights && row < rows.rows(); ++row)
    weights.push_back((*request.weights)[kept.as_given(row)]);
  const auto as_given = [&](const auto& found) -> Loss {
    for (Index row = 0; row < rows.rows(); ++row)
      gradient.row(kept.as_given(row)) = found.gradient.row(row).template cast<Scalar>();
    return {found.value, std::move(gradient)};
  };
  if (request.memory) return as_given(remembering_loss(rows.template cast<float>(), names, weights, request));
  return as_given(embedding_loss(rows, identities, loss, weights, request.weights_of));
}

}  // namespace

Loss proc_loss(const LossRequest& request, const Context& /*context*/) {
  // The columns are not questioned, since those of a network in training may look like anything.
  Embeddings batch = request.batch.data;
  batch.inputs = {{.path = request.batch.name, .format = kInMemory}};
  check_complete("identities", batch.identities, batch.rows());
  if (request.weights) check_label_count("weights", request.weights->size(), batch.rows());
  const KeptRows kept = settle_labels(batch, nullptr, request.reading).first;
  return std::visit([&](const auto& rows) { return loss_of_rows(rows, batch.identities, kept, request); },
                    batch.vectors);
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
