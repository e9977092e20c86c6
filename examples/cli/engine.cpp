#include <variant>

#include <pairrank/pairs/scores.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/roc_curve.hpp>

#include "engine.hpp"

namespace pairrank::cli {
namespace {

SharedRows<double> in_double(const StoredMatrix& rows) {
  if (const auto* const narrow = std::get_if<SharedRows<float>>(&rows))
    return SharedRows<double>(narrow->cast<double>());
  return std::get<SharedRows<double>>(rows);
}

/// Calls `use(first, second)` with both in one precision, the higher of the two.
auto in_one_precision(const StoredMatrix& first, const StoredMatrix& second, auto&& use) {
  const auto* const first_floats = std::get_if<SharedRows<float>>(&first);
  const auto* const second_floats = std::get_if<SharedRows<float>>(&second);
  if (first_floats != nullptr && second_floats != nullptr) return use(*first_floats, *second_floats);
  return use(in_double(first), in_double(second));
}

}  // namespace

RocCurve count_pairs(const StoredMatrix& rows, const std::vector<int>& identities, const Matcher& matcher,
                     const Ranks& ranks, const PairRocOptions& options) {
  return std::visit([&](const auto& typed) { return pair_roc(typed, identities, matcher, ranks, options); }, rows);
}

Evaluation evaluate_pairs(const StoredMatrix& rows, const std::vector<int>& identities,
                          const std::vector<std::string>& groups, const Matcher& matcher,
                          const EvaluateOptions& options) {
  const auto run = [&](const auto& typed) {
    if (groups.empty()) return evaluate(typed, identities, matcher, options);
    return evaluate(typed, identities, groups, matcher, options);
  };
  return std::visit(run, rows);
}

Eigen::VectorXd score_pairs(const StoredMatrix& rows, const std::vector<RowPair>& pairs, const Matcher& matcher,
                            int threads) {
  return std::visit([&](const auto& typed) { return pair_scores(typed, pairs, matcher, {.threads = threads}); }, rows);
}

Identification search_gallery(const StoredMatrix& probes, const std::vector<std::string>& probe_identities,
                              const StoredMatrix& gallery, const std::vector<std::string>& gallery_identities,
                              const Matcher& matcher, const IdentifyOptions& options) {
  return in_one_precision(probes, gallery, [&](const auto& probe_rows, const auto& gallery_rows) {
    return identify(probe_rows, probe_identities, gallery_rows, gallery_identities, matcher, options);
  });
}

RocCurve curve_of_scores(const std::vector<double>& genuine, const std::vector<double>& impostor) {
  return roc_curve(genuine, impostor);
}

}  // namespace pairrank::cli
