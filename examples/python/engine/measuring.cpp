#include <stdexcept>
#include <variant>

#include <pairrank/matcher/stock_matcher.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/evaluate_trials.hpp>
#include <pairrank/roc/find_suspects.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>

#include "engine/measuring.hpp"

namespace pairrank::python {
namespace {

/// Calls `within(rows)` or, if there is a gallery, `across(probes, gallery)`, with the rows in their own precision.
auto with_views(const LabelledRows& own, const LabelledRows* gallery, const auto& within, const auto& across) {
  const auto call = [&]<class View>(const View& rows) {
    return gallery != nullptr ? across(rows, std::get<View>(gallery->rows)) : within(rows);
  };
  return std::visit(call, own.rows);
}

void set_sessions(const LabelledRows& own, const LabelledRows* gallery, auto& options) {
  if (own.sessions.empty()) return;
  options.sessions = own.sessions;
  if (gallery != nullptr) options.gallery_sessions = gallery->sessions;
}

}  // namespace

Matcher matcher_named(std::string_view name) { return stock_matcher(name); }

RocCurve count_pairs(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                     PairRocOptions options) {
  set_sessions(own, gallery, options);
  const auto within = [&](const auto& rows) { return pair_roc(rows, own.identities, matcher, options); };
  const auto across = [&](const auto& probes, const auto& enrolled) {
    return pair_roc(probes, own.identities, enrolled, gallery->identities, matcher, options);
  };
  return with_views(own, gallery, within, across);
}

RocCurve count_weighted_pairs(const LabelledRows& own, std::span<const double> weights, const Matcher& matcher,
                              PairRocOptions options) {
  set_sessions(own, nullptr, options);
  const auto count = [&](const auto& rows) { return pair_roc(rows, own.identities, weights, matcher, options); };
  return std::visit(count, own.rows);
}

Evaluation evaluate_pairs(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                          EvaluateOptions options) {
  set_sessions(own, gallery, options);
  const auto within = [&](const auto& rows) {
    if (own.groups.empty()) return evaluate(rows, own.identities, matcher, options);
    return evaluate(rows, own.identities, own.groups, matcher, options);
  };
  const auto across = [&](const auto& probes, const auto& enrolled) {
    if (own.groups.empty()) return evaluate(probes, own.identities, enrolled, gallery->identities, matcher, options);
    return evaluate(probes, own.identities, own.groups, enrolled, gallery->identities, gallery->groups, matcher,
                    options);
  };
  return with_views(own, gallery, within, across);
}

Evaluation evaluate_listed(std::span<const double> scores, std::span<const RowPair> pairs,
                           const std::vector<int>& identities, const std::vector<std::string>& groups,
                           const EvaluateOptions& options) {
  if (groups.empty()) return evaluate_trials(scores, pairs, identities, options);
  return evaluate_trials(scores, pairs, identities, groups, options);
}

Identification search_gallery(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                              IdentifyOptions options) {
  set_sessions(own, gallery, options);
  const auto within = [&](const auto& rows) { return identify(rows, own.identities, matcher, options); };
  const auto across = [&](const auto& probes, const auto& enrolled) {
    return identify(probes, own.identities, enrolled, gallery->identities, matcher, options);
  };
  return with_views(own, gallery, within, across);
}

Suspects suspects_among(const LabelledRows& own, const LabelledRows* gallery, const Matcher& matcher,
                        const SuspectOptions& options) {
  const auto within = [&](const auto& rows) { return find_suspects(rows, own.identities, matcher, options); };
  const auto across = [&](const auto& probes, const auto& enrolled) {
    return find_suspects(probes, own.identities, enrolled, gallery->identities, matcher, options);
  };
  return with_views(own, gallery, within, across);
}

Eigen::VectorXd score_pairs(const LabelledRows& own, const LabelledRows* gallery, std::span<const RowPair> pairs,
                            const Matcher& matcher, const RunOptions& options) {
  const auto within = [&](const auto& rows) { return pair_scores(rows, pairs, matcher, options); };
  const auto across = [&](const auto& probes, const auto& enrolled) {
    return pair_scores(probes, enrolled, pairs, matcher, options);
  };
  return with_views(own, gallery, within, across);
}

std::optional<ScoreResolution> measure_resolution(const Rows& rows, const Matcher& matcher) {
  try {
    return std::visit([&](const auto& view) { return score_resolution(view, matcher); }, rows);
  } catch (const std::invalid_argument&) {
    return std::nullopt;  // a single row, or one that cannot be scored and that the call did not use
  }
}

FairnessAudit audit(std::span<const double> scores, const GroupedLabels& labels, const AuditOptions& options) {
  return audit_scores(scores, labels, options);
}

}  // namespace pairrank::python
