#include <stdexcept>
#include <variant>

#include <pairrank/core/labels.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/evaluate_trials.hpp>
#include <pairrank/roc/find_suspects.hpp>
#include <pairrank/roc/gallery_fpirs.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "app/engine/measuring.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

auto on_samples(const Samples& samples, const auto& work) {
  return while_unchanged(samples.as_read, [&] { return naming_file(samples.files, work); });
}

/// Calls `within(rows)` or, if there is a gallery, `across(probes, gallery)`, with the matrices in their own types.
auto with_matrices(const Samples& samples, const auto& within, const auto& across) {
  return on_samples(samples, [&] {
    if (!samples.gallery) return std::visit(within, samples.rows.vectors);
    const auto* const probes = std::get_if<SharedRows<float>>(&samples.rows.vectors);
    const auto* const gallery = std::get_if<SharedRows<float>>(&samples.gallery->vectors);
    if (probes != nullptr && gallery != nullptr) return across(*probes, *gallery);
    return across(in_double(samples.rows.vectors), in_double(samples.gallery->vectors));
  });
}

void set_sessions(const Samples& samples, auto& options) {
  if (samples.sessions.empty()) return;
  options.sessions = samples.sessions;
  if (samples.gallery) options.gallery_sessions = samples.gallery_sessions;
}

}  // namespace

SharedRows<double> in_double(const StoredMatrix& rows) {
  if (const auto* const narrow = std::get_if<SharedRows<float>>(&rows))
    return SharedRows<double>(narrow->cast<double>());
  return std::get<SharedRows<double>>(rows);
}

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
    if (groups.empty()) return pairrank::evaluate(rows, samples.identities, samples.matcher, options);
    return pairrank::evaluate(rows, samples.identities, groups, samples.matcher, options);
  };
  const auto across = [&](const auto& probes, const auto& gallery) {
    const std::vector<int>& enrolled = samples.gallery_identities;
    if (groups.empty())
      return pairrank::evaluate(probes, samples.identities, gallery, enrolled, samples.matcher, options);
    return pairrank::evaluate(probes, samples.identities, groups, gallery, enrolled, samples.gallery->groups,
                              samples.matcher, options);
  };
  return with_matrices(samples, within, across);
}

Identification search_gallery(const Samples& samples, IdentifyOptions options) {
  set_sessions(samples, options);
  const auto within = [&](const auto& rows) {
    return pairrank::identify(rows, samples.identities, samples.matcher, options);
  };
  const auto across = [&](const auto& probes, const auto& gallery) {
    return pairrank::identify(probes, samples.identities, gallery, samples.gallery_identities, samples.matcher,
                              options);
  };
  return with_matrices(samples, within, across);
}

std::vector<std::vector<GalleryFpir>> fpirs_of_galleries(const Samples& samples, const GalleryOptions& options) {
  const auto count = [&](const auto& rows) {
    return gallery_fpirs(rows, samples.identities, samples.matcher, options);
  };
  return on_samples(samples, [&] { return std::visit(count, samples.rows.vectors); });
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

Eigen::VectorXd score_pairs(const Samples& samples, std::span<const RowPair> pairs, const RunOptions& options) {
  const auto within = [&](const auto& rows) { return pair_scores(rows, pairs, samples.matcher, options); };
  const auto across = [&](const auto& probes, const auto& gallery) {
    return pair_scores(probes, gallery, pairs, samples.matcher, options);
  };
  return with_matrices(samples, within, across);
}

std::optional<ScoreResolution> measure_resolution(const StoredMatrix& rows, const Matcher& matcher) {
  try {
    return std::visit([&](const auto& matrix) { return score_resolution(matrix, matcher); }, rows);
  } catch (const std::invalid_argument&) {
    return std::nullopt;  // a single row, or one that cannot be scored and that the run did not use
  }
}

Evaluation evaluate_listed(std::span<const double> scores, std::span<const RowPair> pairs,
                           const std::vector<int>& identities, const std::vector<std::string>& groups,
                           const EvaluateOptions& options) {
  if (groups.empty()) return evaluate_trials(scores, pairs, identities, options);
  return evaluate_trials(scores, pairs, identities, groups, options);
}

std::vector<int> identity_codes(const std::vector<std::string>& identities) { return encode_labels(identities).codes; }

RocCurve curve_of_scores(const ByClass<double>& scores, const ScoreWeights& weights) {
  if (const auto* const counts = std::get_if<ByClass<std::int64_t>>(&weights))
    return roc_curve(scores.genuine, scores.impostor, counts->genuine, counts->impostor);
  if (const auto* const shares = std::get_if<ByClass<double>>(&weights))
    return roc_curve(scores.genuine, scores.impostor, shares->genuine, shares->impostor);
  return roc_curve(scores.genuine, scores.impostor);
}

Identification search_scores(const std::vector<double>& scores, const std::vector<bool>& is_mate,
                             const std::vector<int>& probes, const IdentifyOptions& options) {
  return pairrank::identify(scores, is_mate, probes, options);
}

}  // namespace pairrank::app
