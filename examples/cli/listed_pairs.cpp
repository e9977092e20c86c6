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
  const auto set_ids = [this](const std::string& ids) { pair_ids_ = ids == "rows" ? PairIds::rows : PairIds::keys; };
  flags.add_parsed("--pair-ids", set_ids, "Whether the list's numbers are rows from 0, or keys")
      .one_of({"rows", "keys"})
      .needs(pairs);
  flags.add("--scores-out", scores_out_, "Write each pair's score in the list's own layout; it then needs no labels")
      .writes("FILE")
      .needs(pairs);
  return pairs;
}

PairList ListedPairFlags::read(const Samples& samples, Findings& findings) const {
  PairList list = read_pair_list(path, samples.rows, {.pair_ids = pair_ids_, .for_scoring = writes_scores()});
  add_inputs(findings, list.inputs);
  return list;
}

void ListedPairFlags::write_any_scores(Findings& findings, const PairList& list, const Eigen::VectorXd& scores) const {
  if (!writes_scores()) return;
  check_embeddings_unchanged();
  write_pair_scores(scores_out_, list, {scores.data(), std::size_t(scores.size())});
  findings.json["scored_pairs"] = scores.size();
  findings.json["scores_out"] = scores_out_;
  findings.opening.push_back("The scores of its " + std::to_string(scores.size()) + " pairs are in " + scores_out_ +
                             ".");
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
  impostor.reserve(scores.size());
  for (Index k = 0; k < scores.size(); ++k) (list.genuine[k] ? genuine : impostor).push_back(scores[k]);
  return naming_file(path, [&] { return curve_of_scores(genuine, impostor); });
}

void ListedPairFlags::add_any_folds(Findings& findings, const PairList& list, const Eigen::VectorXd& scores) const {
  if (std::ranges::none_of(list.folds, [](int fold) { return fold > 0; })) return;
  add_folds(findings, naming_file(path, [&] { return fold_accuracy(scores, list.genuine, list.folds); }));
}

}  // namespace pairrank::cli
