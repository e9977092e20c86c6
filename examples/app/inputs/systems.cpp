#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>
#include <variant>

#include <pairrank/pairs/pair_samplers.hpp>

#include "app/checks/labels.hpp"
#include "app/engine/measuring.hpp"
#include "app/inputs/pairs.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/scores.hpp"
#include "app/inputs/systems.hpp"
#include "app/present/figures.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

/// Each of the score columns that are listed is a system in each file.
NamedSystems read_system_files(const std::vector<std::string>& paths, const SystemFiles& source) {
  const ScoreReading reading = source.scores.with_choices_of(source.reading);
  std::vector<SystemFile> files;
  for (const std::string& path : paths) {
    if (reading.score_column.empty()) files.push_back({path});
    for (const auto column : std::views::split(reading.score_column, ','))
      files.push_back({path, {column.begin(), column.end()}});
  }
  const auto format = reading.format.empty() ? std::nullopt : std::optional(trial_format_named(reading.format));
  NamedSystems systems{read_system_scores(files, format, trial_file_options(reading))};
  for (const auto& [path, column] : files)
    systems.names.push_back(path.string() + (column.empty() ? "" : ", column " + column));
  return systems;
}

NamedSystems read_class_lists(const SystemFiles& source) {
  if (source.genuine.size() != source.impostor.size())
    refuse("pass one ", option("genuine"), " and one ", option("impostor"), " for each system");
  NamedSystems systems = read_system_files(source.genuine, source);
  const SystemScores impostor = read_system_files(source.impostor, source).trials;
  SystemScores& trials = systems.trials;
  trials.genuine.assign(trials.scores.rows(), true);
  trials.genuine.resize(trials.scores.rows() + impostor.scores.rows(), false);
  trials.scores.conservativeResize(std::ssize(trials.genuine), Eigen::NoChange);
  trials.scores.bottomRows(impostor.scores.rows()) = impostor.scores;
  trials.inputs.insert(trials.inputs.end(), impostor.inputs.begin(), impostor.inputs.end());
  return systems;
}

/// All the pairs of one kind, or a uniform sample of them if they are many.
template <PairKind Kind>
void add_pairs_of_kind(const PairSampler<Kind>& sampler, std::uint64_t seed, PairList& list, NamedSystems& systems) {
  constexpr Index kMostPairs = 1'000'000;  // two parameters gain nothing from more
  constexpr bool kGenuine = Kind == PairKind::genuine;
  const bool sampled = sampler.size() > kMostPairs;
  for (Index k = 0; k < std::min<Index>(sampler.size(), kMostPairs); ++k)
    list.pairs.push_back(sampled ? sampler.draw_at(k, seed) : sampler[k]);
  list.genuine.resize(list.pairs.size(), kGenuine);
  if (sampled)
    systems.remarks.push_back("The " + count_text(sampler.size()) + (kGenuine ? " genuine" : " impostor") +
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

void add_systems_by_order(NamedSystems& systems, const SystemFiles& source) {
  NamedSystems others = read_system_files(source.with, source);
  RowMatrix<double>& scores = systems.trials.scores;
  const RowMatrix<double>& given = others.trials.scores;
  if (given.rows() != scores.rows())
    refuse(source.with[0], " has ", given.rows(), " scores but ", source.pairs.path, " has ", scores.rows(), " pairs",
           cure("pass one for each, in the same order"));
  scores.conservativeResize(Eigen::NoChange, 1 + given.cols());
  scores.rightCols(given.cols()) = given;
  systems.names.insert(systems.names.end(), others.names.begin(), others.names.end());
  for (InputRecord& input : others.trials.inputs) {
    input.joined_by = "order";
    if (!input.left_out.empty() && !source.reading.by_order && !source.reading.as_listed)
      refuse(in_file(input.path), "its other columns may be keys, but its lines can be matched to ", source.pairs.path,
             " only by order", cure("confirm that order with ", option("by_order")));
    systems.trials.inputs.push_back(std::move(input));
  }
}

NamedSystems score_embeddings(const SystemFiles& source, bool has_labels, int threads) {
  const bool listed = !source.pairs.path.empty();
  if (!source.with.empty() && !listed)
    refuse(option("with"), " needs ", option("pairs"), ", to say which pair each of its scores is of");
  const Samples samples = read_samples(
      {.rows = source.files, .matcher = source.matcher.value_or(MatcherSource()), .reading = source.reading},
      {.labelled = !listed || has_labels});
  NamedSystems systems{.names = {samples.matcher_name}};
  PairList list = listed ? read_pairs(source.pairs, samples, false) : PairList{};
  if (!listed) {
    add_pairs_of_kind(GenuinePairSampler(samples.identities), source.seed, list, systems);
    add_pairs_of_kind(ImpostorPairSampler(samples.identities), source.seed, list, systems);
  }
  systems.trials = {.scores = score_pairs(samples, list.pairs, {.threads = threads}),
                    .genuine = list.genuine,
                    .keys = {side_of_pairs(samples.rows, list, true), side_of_pairs(samples.rows, list, false)},
                    .inputs = samples.inputs};
  systems.trials.inputs.insert(systems.trials.inputs.end(), list.inputs.begin(), list.inputs.end());
  if (!source.with.empty()) add_systems_by_order(systems, source);
  return systems;
}

NamedSystems systems_in_memory(const SystemsInMemory& given) {
  NamedSystems systems{{.scores = given.scores}, given.names};
  for (Index system = std::ssize(given.names); system < given.scores.cols(); ++system)
    systems.names.push_back(concatenate("system ", system + 1));
  for (Index row = 0; row < given.scores.rows(); ++row)
    if (given.scores.row(row).hasNaN())
      refuse(option("scores"), " is NaN at row ", row, cure("drop or repair that row"));
  if (!given.is_genuine) return systems;
  check_label_count("is_genuine", given.is_genuine->size(), given.scores.rows());
  std::vector<bool>& genuine = systems.trials.genuine;
  for (const double flag : *given.is_genuine) {
    if (flag != 0 && flag != 1)
      refuse(option("is_genuine"), " is ", flag, " at row ", genuine.size(), cure("pass booleans"), cure("0 and 1"));
    genuine.push_back(flag == 1);
  }
  return systems;
}

}  // namespace

NamedSystems read_systems(const SystemsSource& source, bool needs_labels, int threads) {
  if (const auto* const given = std::get_if<SystemsInMemory>(&source)) return systems_in_memory(*given);
  const auto& named = std::get<SystemFiles>(source);
  if (!named.genuine.empty()) return read_class_lists(named);
  auto [paths, labels] = std::get<EmbeddingFiles>(named.files);
  if (paths.empty())
    refuse("no scores are named", cure("pass a file with ", option("format")),
           cure(option("genuine"), " and ", option("impostor")), cure("embeddings"));
  if (!named.pairs.path.empty() || !labels.empty() || !named.reading.identity.empty() || named.matcher)
    return score_embeddings(named, !labels.empty(), threads);
  if (needs_labels && named.scores.format.empty())
    refuse("say what ", paths[0], " holds: pass ", option("format"), " for scores, or ", option("labels"), ", ",
           option("identity"), " or ", option("pairs"), " for embeddings");
  paths.insert(paths.end(), named.with.begin(), named.with.end());
  return read_system_files(paths, named);
}

}  // namespace pairrank::app
