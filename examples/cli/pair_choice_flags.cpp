#include <algorithm>
#include <memory>

#include <pairrank/io/findings/curve.hpp>
#include <pairrank/learn/splits.hpp>
#include <pairrank/pairs/pair_samplers.hpp>

#include "long_run_notice.hpp"
#include "pair_choice_flags.hpp"

namespace pairrank::cli {
namespace {

double impostor_pairs_among(const std::vector<int>& identities) {
  return double(ImpostorPairSampler(identities).size());
}

double all_impostor_pairs(const Samples& samples, const std::vector<Index>& rows) {
  if (!samples.gallery) return impostor_pairs_among(take_entries(samples.identities, rows));
  std::vector<int> both = samples.identities;
  both.insert(both.end(), samples.gallery_identities.begin(), samples.gallery_identities.end());
  return impostor_pairs_among(both) - impostor_pairs_among(samples.identities) -
         impostor_pairs_among(samples.gallery_identities);
}

}  // namespace

void PairChoiceFlags::declare(Flags& flags, Flag listed) {
  const std::string heading = "Large sets";
  flags.add("--max-fpr,--max-far", max_fpr, "Count the curve only up to this FPR: faster, but no AUC")
      .form("A")
      .under(heading);
  flags
      .add("--false-accepts", false_accepts,
           "Sample the impostor pairs, until so many are expected at the lowest --fpr")
      .form("K")
      .positive()
      .under(heading);
  flags.add("--impostor-pairs", impostor_pairs, "Sample at most so many of them").form("B").positive().under(heading);
  for (const Flag flag : flags.under(heading)) flag.excludes(listed);
  declare_seed(flags, seed);
}

void PairChoiceFlags::check(const std::vector<double>& fprs) const {
  check_rates("--max-fpr", {&max_fpr, 1});
  for (const double fpr : fprs)
    if (fpr > max_fpr) refuse("--fpr ", fpr, " is beyond --max-fpr ", max_fpr, "; raise --max-fpr");
}

std::vector<double> PairChoiceFlags::default_fprs(const Samples& samples, const std::vector<Index>& rows) const {
  // --false-accepts serves the lowest FPR, and at the lowest that a large set can show it would save nothing.
  constexpr double kInverseOfLowestSampledFpr = 1e6;
  double pairs = all_impostor_pairs(samples, rows);
  if (impostor_pairs > 0) pairs = std::min(pairs, double(impostor_pairs));
  if (false_accepts > 0) pairs = std::min(pairs, kInverseOfLowestSampledFpr);
  return usual_rates(pairs, max_fpr);
}

Context PairChoiceFlags::with_long_run_notice(Context context) const {
  if (samples_pairs()) return context;
  context.progress = [draw = context.progress, say = context.say,
                      notice = std::make_shared<LongRunNotice>()](const Progress& progress) {
    if (const auto sentence = notice->after(progress)) say(*sentence);
    return draw ? draw(progress) : Flow::proceed;
  };
  return context;
}

}  // namespace pairrank::cli
