#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include <pairrank/io/findings/inputs.hpp>
#include <pairrank/pairs/pair_samplers.hpp>

#include "calibration_input.hpp"
#include "engine.hpp"

namespace pairrank::cli {
namespace {

/// All the pairs of one kind, or a uniform sample of them if they are many.
template <PairKind Kind>
void add_pairs_of_kind(const PairSampler<Kind>& sampler, std::uint64_t seed, PairList& list, Findings& findings) {
  constexpr Index kMostPairs = 1'000'000;  // two parameters gain nothing from more
  constexpr bool kGenuine = Kind == PairKind::genuine;
  const bool sampled = sampler.size() > kMostPairs;
  for (Index k = 0; k < std::min<Index>(sampler.size(), kMostPairs); ++k)
    list.pairs.push_back(sampled ? sampler.draw_at(k, seed) : sampler[k]);
  list.genuine.resize(list.pairs.size(), kGenuine);
  if (sampled)
    findings.opening.push_back("The " + count_text(sampler.size()) + (kGenuine ? " genuine" : " impostor") +
                               " pairs are represented by " + count_text(kMostPairs) + ", drawn at random.");
}

TextColumn side_of_pairs(const Embeddings& data, const PairList& list, bool enrolled) {
  TextColumn side{.name = enrolled ? "enrol" : "test", .texts = data.keys};
  if (data.keys.empty()) {
    side.name = enrolled ? "row_a" : "row_b";
    for (Index row = 0; row < data.rows(); ++row) side.texts.push_back(std::to_string(row));
  }
  for (const RowPair pair : list.pairs) side.codes.push_back(int(enrolled ? pair.first : pair.second));
  return side;
}

}  // namespace

void CalibrationInput::declare(Flags& flags) {
  file_.declare(flags, "FILE");
  const Flag file = flags.named("FILE").optional("Scores with --format, a plain list to --apply to, or embeddings");
  flags.named("SHARDS").optional("The scores of further systems, or further shards of the embeddings");
  flags.add_repeated("--with", with_, "The scores of one more system, to fuse; a plain list goes by order")
      .reads()
      .needs(file);
  const Flag genuine = flags.add_repeated("--genuine", genuine_, "Genuine scores; repeat it for each system").reads();
  const Flag impostor = flags.add_repeated("--impostor", impostor_, "Impostor scores, likewise").reads();
  genuine.needs(impostor).excludes(file);
  impostor.needs(genuine);
  trial_flags_.declare(flags);
  matcher_.declare(flags);
  const Flag pairs = flags.add("--pairs", pairs_path_, "Score these pairs of the embeddings, rather than all").reads();
  const auto set_ids = [this](const std::string& ids) {
    pair_options_.pair_ids = ids == "rows" ? PairIds::rows : PairIds::keys;
  };
  flags.add_parsed("--pair-ids", set_ids, "Whether the list's numbers are rows from 0, or keys")
      .one_of({"rows", "keys"})
      .needs(pairs);
  for (const char* const name : {"--pairs", "--labels", "--identity", "--similarity", "--model"})
    flags.named(name).needs(file).excludes(flags.named("--format"));
  flags.named("--format").needs(file);
  declare_seed(flags, seed_);
}

NamedSystems CalibrationInput::read(bool needs_labels, const Context& context, Findings& findings) {
  trial_flags_.decimal = file_.options.decimal;
  trial_flags_.header = file_.options.header;
  if (!genuine_.empty()) return read_class_lists();
  if (file_.path.empty()) refuse("pass FILE --format NAME, or --genuine FILE --impostor FILE, or embeddings");
  const bool names_embeddings =
      !pairs_path_.empty() || !file_.options.labels.empty() || !file_.options.identity.empty() || matcher_.given();
  if (names_embeddings) return score_embeddings(context, findings);
  if (needs_labels && trial_flags_.format.empty())
    refuse("say what ", file_.path,
           " holds: pass --format for scores, or --labels, --identity or --pairs for embeddings");
  std::vector<std::string> paths{file_.path};
  paths.insert(paths.end(), file_.shards.begin(), file_.shards.end());
  paths.insert(paths.end(), with_.begin(), with_.end());
  return read_files(paths);
}

/// --score-column may list several columns, and each is a system in each file.
std::vector<SystemFile> CalibrationInput::systems_in(const std::vector<std::string>& paths) const {
  std::vector<SystemFile> systems;
  for (const std::string& path : paths) {
    if (trial_flags_.score_column.empty()) systems.push_back({path});
    for (const auto column : std::views::split(trial_flags_.score_column, ','))
      systems.push_back({path, {column.begin(), column.end()}});
  }
  return systems;
}

NamedSystems CalibrationInput::read_files(const std::vector<std::string>& paths) const {
  const std::vector<SystemFile> files = systems_in(paths);
  const auto format = trial_flags_.format.empty() ? std::nullopt : std::optional(trial_flags_.parsed_format());
  NamedSystems systems{read_system_scores(files, format, trial_flags_.options()), {}};
  for (const auto& [path, column] : files)
    systems.names.push_back(path.string() + (column.empty() ? "" : ", column " + column));
  return systems;
}

NamedSystems CalibrationInput::read_class_lists() const {
  if (genuine_.size() != impostor_.size()) refuse("pass one --genuine and one --impostor for each system");
  NamedSystems systems = read_files(genuine_);
  const SystemScores impostor = read_files(impostor_).trials;
  SystemScores& trials = systems.trials;
  trials.genuine.assign(trials.scores.rows(), true);
  trials.genuine.resize(trials.scores.rows() + impostor.scores.rows(), false);
  trials.scores.conservativeResize(std::ssize(trials.genuine), Eigen::NoChange);
  trials.scores.bottomRows(impostor.scores.rows()) = impostor.scores;
  trials.inputs.insert(trials.inputs.end(), impostor.inputs.begin(), impostor.inputs.end());
  return systems;
}

NamedSystems CalibrationInput::score_embeddings(const Context& context, Findings& findings) {
  if (!with_.empty() && pairs_path_.empty()) refuse("--with needs --pairs, to say which pair each of its scores is of");
  file_.options.labelled = pairs_path_.empty() || !file_.options.labels.empty();
  Embeddings rows = file_.load();
  Matcher matcher = matcher_.load(file_.path, rows, file_.options.by_order);
  add_inputs(findings, rows.inputs);
  const Samples samples{file_.path, matcher_.name(), std::move(matcher), std::move(rows)};
  const Embeddings& data = samples.rows;
  PairList list;
  if (pairs_path_.empty()) {
    add_pairs_of_kind(GenuinePairSampler(data.identities), seed_, list, findings);
    add_pairs_of_kind(ImpostorPairSampler(data.identities), seed_, list, findings);
  } else {
    list = read_pair_list(pairs_path_, data, pair_options_);
  }
  NamedSystems others = with_.empty() ? NamedSystems{} : read_files(with_);
  const RowMatrix<double>& given = others.trials.scores;
  if (!with_.empty() && given.rows() != std::ssize(list.pairs))
    refuse(with_[0], " has ", given.rows(), " scores but ", pairs_path_, " has ", list.pairs.size(),
           " pairs; pass one for each, in the same order");

  NamedSystems systems{{.scores = RowMatrix<double>(list.pairs.size(), 1 + given.cols()),
                        .genuine = list.genuine,
                        .keys = {side_of_pairs(data, list, true), side_of_pairs(data, list, false)},
                        .inputs = list.inputs},
                       {matcher_.name()}};
  systems.trials.scores.col(0) = score_pairs(samples, list.pairs, context.threads);
  check_embeddings_unchanged();
  if (!with_.empty()) systems.trials.scores.rightCols(given.cols()) = given;
  systems.names.insert(systems.names.end(), others.names.begin(), others.names.end());
  for (InputRecord& input : others.trials.inputs) {
    input.joined_by = "order";
    if (!input.left_out.empty())
      input.warnings.push_back(input.path + ": its lines were matched to " + pairs_path_ +
                               " by order, not by any keys");
    systems.trials.inputs.push_back(std::move(input));
  }
  return systems;
}

}  // namespace pairrank::cli
