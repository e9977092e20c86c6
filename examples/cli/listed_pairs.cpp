#include <algorithm>
#include <cstddef>
#include <vector>

#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/io/findings/trials.hpp>

#include "engine.hpp"
#include "listed_pairs.hpp"

namespace pairrank::cli {

Flag ListedPairFlags::declare(Flags& flags) {
  const Flag pairs = flags.add("--pairs", path, "Score only these pairs, and give any folds' accuracy").reads();
  const auto set_ids = [this](const std::string& ids) {
    options_.pair_ids = ids == "rows" ? PairIds::rows : PairIds::keys;
  };
  flags.add_parsed("--pair-ids", set_ids, "Whether the list's numbers are rows from 0, or keys")
      .one_of({"rows", "keys"})
      .needs(pairs);
  return pairs;
}

PairList ListedPairFlags::read(const Samples& samples, Findings& findings) const {
  PairList list = read_pair_list(path, samples.rows, options_);
  add_inputs(findings, list.inputs);
  return list;
}

void ListedPairFlags::check_identities(const PairList& list, const Samples& samples) const {
  for (std::size_t k = 0; k < list.pairs.size(); ++k) {
    const auto [first, second] = list.pairs[k];
    const bool one_identity = samples.identities[first] == samples.identities[second];
    if (one_identity == list.genuine[k]) continue;
    refuse(path, ": its pair number ", k + 1, " is listed as ", one_identity ? "impostor" : "genuine", " but has ",
           one_identity ? "one identity" : "two identities",
           "; intervals, groups and comparisons need the list and the labels to agree");
  }
}

RocCurve ListedPairFlags::curve(const PairList& list, const Eigen::VectorXd& scores) const {
  std::vector<double> genuine;
  std::vector<double> impostor;
  for (Index k = 0; k < scores.size(); ++k) (list.genuine[k] ? genuine : impostor).push_back(scores[k]);
  return naming_file(path, [&] { return curve_of_scores(genuine, impostor); });
}

void ListedPairFlags::add_any_folds(Findings& findings, const PairList& list, const Eigen::VectorXd& scores) const {
  if (std::ranges::none_of(list.folds, [](int fold) { return fold > 0; })) return;
  add_folds(findings, naming_file(path, [&] { return fold_accuracy(scores, list.genuine, list.folds); }));
}

}  // namespace pairrank::cli
