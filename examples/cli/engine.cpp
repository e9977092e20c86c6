#include <variant>

#include <pairrank/io/findings/resolution.hpp>
#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/evaluate_trials.hpp>
#include <pairrank/roc/find_suspects.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "engine.hpp"

namespace pairrank::cli {
namespace {

SharedRows<double> in_double(const StoredMatrix& rows) {
  if (const auto* const narrow = std::get_if<SharedRows<float>>(&rows))
    return SharedRows<double>(narrow->cast<double>());
  return std::get<SharedRows<double>>(rows);
}

/// Calls `within(rows)` or, if there is a gallery, `across(probes, gallery)`, with the matrices in their own types.
auto with_matrices(const Samples& samples, const auto& within, const auto& across) {
  return naming_file(samples.files, [&] {
    if (!samples.gallery) return std::visit(within, samples.rows.vectors);
    const auto* const probes = std::get_if<SharedRows<float>>(&samples.rows.vectors);
    const auto* const gallery = std::get_if<SharedRows<float>>(&samples.gallery->vectors);
    if (probes != nullptr && gallery != nullptr) return across(*probes, *gallery);
    return across(in_double(samples.rows.vectors), in_double(samples.gallery->vectors));
  });
}

void set_sessions(const Samples& samples, auto& options) {
  if (samples.rows.sessions.empty()) return;
  options.sessions = samples.rows.sessions;
  if (samples.gallery) options.gallery_sessions = samples.gallery->sessions;
}

}  // namespace

RocCurve count_pairs(const Samples& samples, PairRocOptions options) {
  set_sessions(samples, options);
  const auto within = [&](const auto& rows) { return pair_roc(rows, samples.identities, samples.matcher, options); };
  const auto across = [&](const auto& probes, const auto& gallery) {
    return pair_roc(probes, samples.identities, gallery, samples.gallery_identities, samples.matcher, options);
  };
  return with_matrices(samples, within, across);
}

Evaluation evaluate_pairs(const Samples& samples, EvaluateOptions options) {
  set_sessions(samples, options);
  const std::vector<std::string>& groups = samples.rows.groups;
  const auto within = [&](const auto& rows) {
    if (groups.empty()) return evaluate(rows, samples.identities, samples.matcher, options);
    return evaluate(rows, samples.identities, groups, samples.matcher, options);
  };
  const auto across = [&](const auto& probes, const auto& gallery) {
    if (groups.empty())
      return evaluate(probes, samples.identities, gallery, samples.gallery_identities, samples.matcher, options);
    return evaluate(probes, samples.identities, groups, gallery, samples.gallery_identities, samples.gallery->groups,
                    samples.matcher, options);
  };
  return with_matrices(samples, within, across);
}

Identification search_gallery(const Samples& samples, IdentifyOptions options) {
  set_sessions(samples, options);
  const auto within = [&](const auto& rows) { return identify(rows, samples.identities, samples.matcher, options); };
  const auto across = [&](const auto& probes, const auto& gallery) {
    return identify(probes, samples.identities, gallery, samples.gallery_identities, samples.matcher, options);
  };
  return with_matrices(samples, within, across);
}

Suspects suspects_among(const Samples& samples, const SuspectOptions& options) {
  const auto within = [&](const auto& rows) {
    return find_suspects(rows, samples.identities, samples.matcher, options);
  };
  const auto across = [&](const auto& probes, const auto& gallery) {
    return find_suspects(probes, samples.identities, gallery, samples.gallery_identities, samples.matcher, options);
  };
  return with_matrices(samples, within, across);
}

Eigen::VectorXd score_pairs(const Samples& samples, const std::vector<RowPair>& pairs, int threads) {
  const auto score = [&](const auto& rows) { return pair_scores(rows, pairs, samples.matcher, {.threads = threads}); };
  return naming_file(samples.files, [&] { return std::visit(score, samples.rows.vectors); });
}

Evaluation evaluate_listed(const Samples& samples, const std::vector<RowPair>& pairs, const Eigen::VectorXd& scores,
                           const EvaluateOptions& options) {
  return naming_file(samples.files, [&] {
    if (samples.rows.groups.empty()) return evaluate_trials(scores, pairs, samples.identities, options);
    return evaluate_trials(scores, pairs, samples.identities, samples.rows.groups, options);
  });
}

void check_resolution(const Samples& samples, Findings& findings) {
  const bool gallery_is_larger = samples.gallery && samples.gallery->rows() > samples.rows.rows();
  const Embeddings& data = gallery_is_larger ? *samples.gallery : samples.rows;
  const auto measure = [&](const auto& rows) { return score_resolution(rows, samples.matcher); };
  try {
    if (const auto resolution = std::visit(measure, data.vectors))
      add_resolution(findings, data.inputs[0].path, *resolution);
  } catch (const std::invalid_argument&) {
    return;  // a single row, or one that cannot be scored and that the run did not use
  }
}

RocCurve curve_of_scores(const std::vector<double>& genuine, const std::vector<double>& impostor) {
  return roc_curve(genuine, impostor);
}

Identification search_scores(const std::vector<double>& scores, const std::vector<bool>& is_mate,
                             const std::vector<int>& probes, const IdentifyOptions& options) {
  return identify(scores, is_mate, probes, options);
}

}  // namespace pairrank::cli
