#pragma once
// The flags of `pairrank learn` that say what to fit.

#include <string>
#include <vector>

#include <pairrank/matcher/fit_matcher_options.hpp>
#include <pairrank/matcher/learner_options.hpp>

#include "command.hpp"

namespace pairrank::cli {

class LearnFlags {
 public:
  std::string method, group, cohort;
  MatcherFitOptions matcher;  ///< For the methods that are chosen by cross-validation.
  LearnerOptions learner;     ///< For the others.

  void declare(Flags& flags);

  /// Settles the method, refuses a flag that it would ignore, and completes both sets of options.
  void settle(const Context& context);

  /// Whether `method` goes to `fit_matcher`, and not to `fit_validated`.
  [[nodiscard]] bool cross_validates() const;

 private:
  using Methods = std::vector<std::string>;

  void declare_backends(Flags& flags);
  void declare_networks(Flags& flags);
  void declare_parity(Flags& flags);
  void declare_other_learners(Flags& flags);

  /// Ties a flag to the methods that read it.
  Flag only(const Methods& methods, Flag flag);

  std::string holdout_ = "automatic", similarity_ = "cosine", centring_, norm_;
  RestrictedFlags restricted_;
  std::vector<Flag> not_for_auto_;
};

}  // namespace pairrank::cli
