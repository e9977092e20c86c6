#include "app/compare.hpp"
#include "app/inputs/matcher.hpp"
#include "app/inputs/rows.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

/// Each is named by what it changes.
std::vector<std::string> matcher_names(const CompareRequest& request) {
  std::vector<std::string> names{name_of(request.first.samples.rows)};
  for (const RivalSource& other : request.others)
    names.push_back(other.rows ? name_of(*other.rows) : name_of(other.matcher.value_or(MatcherSource())));
  return names;
}

}  // namespace

CompareResult compare(const CompareRequest& request, const Context& context) {
  if (request.others.empty()) refuse("there is only one matcher", cure("pass two or more, of the same samples"));
  if (!request.names.empty() && request.names.size() != request.others.size() + 1)
    refuse(option("names"), " has ", request.names.size(), " entries for ", request.others.size() + 1, " matchers",
           cure("pass one for each"));
  for (const RivalSource& other : request.others)
    if (other.rows && request.first.samples.gallery)
      refuse("the embeddings ", name_of(*other.rows), " have no gallery of their own",
             cure("compare similarities of one set of embeddings"), cure("leave out ", option("gallery")));
  VerifyRequest first = request.first;
  first.evaluation.intervals = true;
  first.evaluation.identity_weighting = IdentityWeighting::never;
  return {verify_against(first, request.others, context),
          request.names.empty() ? matcher_names(request) : request.names};
}

}  // namespace pairrank::app
