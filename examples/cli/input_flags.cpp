#include <atomic>
#include <csignal>
#include <functional>
#include <string>
#include <variant>

#include <unistd.h>

#include "command.hpp"
#include "input_flags.hpp"

namespace pairrank::cli {
namespace {

/// Composed beforehand, since a signal handler cannot allocate. Flags are parsed before any other thread runs.
std::string watched_names, last_words;

/// Reading past the end of a mapped file that has been cut short raises SIGBUS, in whichever thread reads it.
extern "C" void leave_with_last_words(int /*signal*/) {
  static std::atomic_flag said = ATOMIC_FLAG_INIT;
  while (said.test_and_set()) pause();
  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words.data(), last_words.size());
  _exit(kBadInput);
}

app::EmbeddingFiles& files_in(app::RowsSource& rows) { return std::get<app::EmbeddingFiles>(rows); }

app::EmbeddingFiles& files_in(std::optional<app::RowsSource>& rows) { return files_in(rows ? *rows : rows.emplace()); }

/// Any file of embeddings may be mapped.
void add_watched_file(app::EmbeddingFiles& files, const std::string& path) {
  files.paths.push_back(path);
  if (files.paths.size() == 1) watched_names += (watched_names.empty() ? "" : " or ") + path;
  if (files.paths.size() == 2) watched_names += " or one of its shards";
  last_words = app::terminal_line(
      "pairrank: " + watched_names +
      ": it was overwritten or cut short while it was being read, so no result can be trusted; run again, "
      "and save new arrays under another name");
  std::signal(SIGBUS, leave_with_last_words);
}

void declare_header(Flags& flags, TableHeader& header, const std::string& help) {
  const auto set = [&header](const std::string& given) {
    header = given == "present" ? TableHeader::present : TableHeader::absent;
  };
  flags.add_parsed("--header", set, help + ", if a first line of numbers leaves it in doubt")
      .one_of({"present", "absent"});
}

constexpr const char* kDoubtsHeading = "Doubts, which are otherwise refused";

/// For a `Reading` or a `ScoreReading`.
void declare_doubts(Flags& flags, auto& reading) {
  flags.add("--unlabelled", reading.unlabelled, "What rows with an identity such as -1 or unknown are")
      .one_of({"drop", "strangers", "one-person"})
      .under(kDoubtsHeading);
  flags.add("--spelling", reading.spelling, "Whether labels that differ only in case or the like are one")
      .one_of({"merge", "distinct"})
      .under(kDoubtsHeading);
  flags
      .add_switch("--as-listed", reading.as_listed,
                  "Count a list as it stands, even with a pair twice or a row with itself")
      .under(kDoubtsHeading);
}

/// With a `prefix`, the flags are those of a second matcher.
void declare_either_matcher(Flags& flags, const std::function<void(const app::MatcherSource&)>& set,
                            const std::string& prefix = "", const std::string& heading = "Options") {
  const bool second = !prefix.empty();
  const char* const stock_help = second
                                     ? "Compare with this similarity"
                                     : "How rows are compared [cosine]; euclidean is minus the squared distance, "
                                       "hamming minus the differing bits, and precomputed means that they are scores";
  const char* const model_help = second ? "Compare with this learned similarity" : "A similarity from `pairrank learn`";
  const auto set_stock = [set](const std::string& name) { set(app::StockSimilarity{name}); };
  const auto set_model = [set](const std::string& path) { set(app::ModelFile{path}); };
  const Flag stock = flags.add_parsed("--" + prefix + "similarity", set_stock, stock_help);
  stock.one_of({"cosine", "dot", "euclidean", "hamming", app::kPrecomputed}).under(heading);
  flags.add_parsed("--" + prefix + "model", set_model, model_help).reads().excludes(stock).under(heading);
}

constexpr const char* kPoolingHeading = "Templates";

void declare_pooling(Flags& flags, app::Pooling& pooling, Flag gallery) {
  const auto add_column = [&](const char* name, std::string& column, const char* help) {
    return flags.add(name, column, help).form("COL").under(kPoolingHeading);
  };
  add_column("--template", pooling.template_column, "Column of templates; the rows of each are pooled into one")
      .sets("template_column");
  add_column("--gallery-template", pooling.gallery_template, "The same for the gallery alone, such as its identity")
      .needs(gallery);
  add_column("--medium", pooling.medium, "Column of photographs or videos; the frames of one count as one row");
  add_column("--weight", pooling.weight, "Column of the rows' weights in their templates, such as a detector's score");
  flags.add_switch("--unit-length", pooling.unit_length, "Scale each row to length 1 before it is pooled")
      .under(kPoolingHeading);
}

}  // namespace

void declare_embeddings(Flags& flags, app::RowsSource& rows, app::Reading& reading, const std::string& name,
                        bool has_shards) {
  const auto add_path = [&rows](const std::string& path) { add_watched_file(files_in(rows), path); };
  flags.add_parsed(name, add_path, "One row for each sample: .npy, .npz, .fvecs, Kaldi's .ark or .scp, or a table")
      .required()
      .reads();
  if (has_shards) flags.add_each("SHARDS", add_path, "Further files of the same kind, whose rows follow").reads();
  flags
      .add("--labels", files_in(rows).labels, "Table or .npy vector of identities, if they are not a column of " + name)
      .reads();
  flags.add("--identity", reading.identity, "Column of identities [identity]").form("COL");
  flags.add("--key", reading.key, "Column that names the rows, by which files are joined [found by itself]")
      .form("COL");
  flags.add_switch("--by-order", reading.by_order, "Match rows and features in order, whatever their names say");
  flags.add_list("--ignore", reading.ignore, "Columns that are not features").form("COL,COL");
  flags.add_list("--keep", reading.keep, "Columns that are features, though they look like labels").form("COL,COL");
  declare_header(flags, reading.header, "Whether the table has a header");
  declare_decimal(flags, reading.decimal);
  declare_doubts(flags, reading);
}

Flag declare_more_rows(Flags& flags, const std::string& name, std::optional<app::RowsSource>& rows,
                       const std::string& help) {
  const auto add_path = [&rows](const std::string& path) { add_watched_file(files_in(rows), path); };
  return flags.add_each(name, add_path, help).reads();
}

void declare_matcher(Flags& flags, app::MatcherSource& matcher) {
  declare_either_matcher(flags, [&matcher](const app::MatcherSource& given) { matcher = given; });
}

void declare_matcher(Flags& flags, std::optional<app::MatcherSource>& matcher) {
  declare_either_matcher(flags, [&matcher](const app::MatcherSource& given) { matcher = given; });
}

void declare_rival_matcher(Flags& flags, std::optional<app::MatcherSource>& matcher, const std::string& heading) {
  declare_either_matcher(flags, [&matcher](const app::MatcherSource& given) { matcher = given; }, "versus-", heading);
}

void declare_samples(Flags& flags, app::SamplesSource& samples, const std::string& name,
                     const std::string& gallery_help, bool has_shards) {
  declare_embeddings(flags, samples.rows, samples.reading, name, has_shards);
  const Flag gallery = declare_more_rows(flags, "--gallery", samples.gallery, gallery_help);
  const auto set_labels = [&samples](const std::string& path) { files_in(samples.gallery).labels = path; };
  flags
      .add_parsed("--gallery-labels", set_labels,
                  "Their identities, if not a column of the gallery; or those of the scores' columns")
      .reads()
      .sets("gallery_identities");
  flags
      .add("--group-table", samples.reading.group_table,
           "Table with a row for each identity, which has the column of --group or --stratum")
      .reads();
  flags
      .add("--self-matches", samples.reading.self_matches,
           "Whether a probe meets a gallery row that equals it [drop, if no code]")
      .one_of({"drop", "keep"})
      .needs(gallery)
      .under(kDoubtsHeading);
  flags
      .add("--session", samples.reading.session,
           "Column of videos or cameras; pairs of one person within one are left out")
      .form("COL")
      .sets("sessions");
  declare_matcher(flags, samples.matcher);
  declare_pooling(flags, samples.pooling, gallery);
}

Flag declare_target(Flags& flags, app::Reading& reading) {
  constexpr const char* kHeading = "A target population";
  flags.add("--stratum", reading.stratum, "Column whose values have other shares in the target")
      .form("COL")
      .under(kHeading);
  return flags.add("--target-shares", reading.target_shares, "Weigh the rows so that the strata have these shares")
      .reads("uniform|FILE")
      .under(kHeading);
}

Flag declare_pairs(Flags& flags, app::PairFile& pairs, const std::string& help) {
  const Flag list = flags.add("--pairs", pairs.path, help).reads();
  flags.add("--pair-ids", pairs.ids, "Whether the list's numbers are rows from 0, or keys")
      .one_of({"rows", "keys"})
      .needs(list);
  return list;
}

void declare_enrolment(Flags& flags, app::Pooling& pooling, Flag pairs) {
  flags
      .add("--enrol,--enroll", pooling.enrolment,
           "Kaldi's utt2spk or spk2utt: the samples of each model that --pairs names")
      .reads()
      .needs(pairs)
      .excludes(flags.named("--template"))
      .under(kPoolingHeading);
}

void declare_score_reading(Flags& flags, app::ScoreReading& reading, const std::string& heading) {
  flags.add("--format", reading.format, std::string("Layout of a score file: ") + app::kTrialFormatNames)
      .form("NAME")
      .under(heading);
  flags.add("--trials", reading.trials, "The trials' labels, if the scores come without them").reads().under(heading);
  flags
      .add_switch("--skip-failed", reading.skip_failed,
                  "Leave out and count failed comparisons (NaN), rather than refuse them")
      .under(heading);
  flags.add("--score-column", reading.score_column, "Column of scores [found by itself]").form("COL").under(heading);
  flags.add("--label-column", reading.label_column, "Column of labels [found by itself]").form("COL").under(heading);
  flags.add("--subset", reading.subset, "Keep the trials with this value, in the scores or in --trials")
      .form("COL=VALUE")
      .under(heading);
}

void declare_decimal_and_header(Flags& flags, app::ScoreReading& reading) {
  declare_decimal(flags, reading.decimal);
  declare_header(flags, reading.header, "Whether the scores have a header");
  declare_doubts(flags, reading);
}

}  // namespace pairrank::cli
