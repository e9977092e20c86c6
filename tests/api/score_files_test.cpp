#include <tuple>

#include "everything.hpp"

namespace user {

static_assert(TrialFormat::sre != TrialFormat::asvspoof);
static_assert(requires(ScoreFileOptions x) { std::tie(x.header, x.score_column); });
static_assert(requires(TrialFileOptions x) { std::tie(x.header, x.score_column, x.subset); });
static_assert(requires(TrialFileOptions x) { x.number_probes; });
static_assert(requires(ScoreList list, Trials trials) { std::tie(list.inputs, trials.inputs); });

}  // namespace user
