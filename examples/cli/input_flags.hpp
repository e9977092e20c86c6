#pragma once
// The flags that name a command's inputs. Each writes into a part of the request, which must outlive the parsing.

#include <optional>
#include <string>

#include "app/inputs/sources.hpp"
#include "flags.hpp"

namespace pairrank::cli {

/// The positional `name`, SHARDS, --labels, and the flags of `reading` but --group and --session.
void declare_embeddings(Flags& flags, app::RowsSource& rows, app::Reading& reading,
                        const std::string& name = "EMBEDDINGS", bool has_shards = true);

/// A flag that is repeated for each shard of further embeddings.
Flag declare_more_rows(Flags& flags, const std::string& name, std::optional<app::RowsSource>& rows,
                       const std::string& help);

/// --similarity and --model.
void declare_matcher(Flags& flags, app::MatcherSource& matcher);
void declare_matcher(Flags& flags, std::optional<app::MatcherSource>& matcher);

/// --versus-similarity and --versus-model.
void declare_rival_matcher(Flags& flags, std::optional<app::MatcherSource>& matcher, const std::string& heading);

/// The embeddings, --gallery, --gallery-labels, --session, the matcher, and the flags of templates.
void declare_samples(Flags& flags, app::SamplesSource& samples, const std::string& name,
                     const std::string& gallery_help, bool has_shards = true);

/// --stratum and --target-shares. Gives the second.
Flag declare_target(Flags& flags, app::Reading& reading);

/// --pairs and --pair-ids. Gives the first.
Flag declare_pairs(Flags& flags, app::PairFile& pairs, const std::string& help);

/// --enrol, for a command whose list of trials is the flag `pairs`.
void declare_enrolment(Flags& flags, app::Pooling& pooling, Flag pairs);

/// --format, --trials, --skip-failed, --score-column, --label-column and --subset.
void declare_score_reading(Flags& flags, app::ScoreReading& reading, const std::string& heading = "Options");

/// --decimal, --header and the flags of doubts, for a command that reads no embeddings.
void declare_decimal_and_header(Flags& flags, app::ScoreReading& reading);

}  // namespace pairrank::cli
