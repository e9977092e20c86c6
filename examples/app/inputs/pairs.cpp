#include <cstddef>

#include "app/inputs/pairs.hpp"
#include "app/wording.hpp"

namespace pairrank::app {

PairList read_pairs(const PairFile& file, const Samples& samples, bool for_scoring) {
  if (samples.kept.drops())
    refuse(in_file(file.path), "its pairs may name rows that ", option("unlabelled"), " drops",
           cure("make them strangers"), cure("remove them from the rows and from the list"));
  PairListOptions options{.for_scoring = for_scoring, .as_listed = samples.as_listed};
  if (!file.ids.empty()) options.pair_ids = file.ids == "rows" ? PairIds::rows : PairIds::keys;
  return read_pair_list(file.path, samples.rows, options);
}

void check_pair_identities(const PairList& list, const Samples& samples) {
  for (std::size_t k = 0; k < list.pairs.size(); ++k) {
    const auto [first, second] = list.pairs[k];
    const bool one_identity = samples.identities[first] == samples.identities[second];
    if (one_identity == list.genuine[k]) continue;
    refuse(in_file(list.inputs[0].path), "its pair number ", k + 1, " is listed as ",
           one_identity ? "impostor" : "genuine", " but has ", one_identity ? "one identity" : "two identities",
           cure("intervals, groups and comparisons need the list and the labels to agree"));
  }
}

}  // namespace pairrank::app
