#pragma once

#include <filesystem>
#include <string>

#include <pairrank/io/label_spelling.hpp>
#include <pairrank/io/table_options.hpp>

namespace pairrank {

/// What to do with a comparison that failed, whose score is NaN or missing.
enum class FailedScores { refuse, skip };

struct ScoreFileOptions {
  FailedScores failed = FailedScores::refuse;
  char decimal = 0;  ///< As in `TableOptions`.
  TableHeader header = TableHeader::detect;
  std::string score_column{};  ///< Its name, or its number from 1 if there is no header. Empty to have it found.
};

enum class TrialFormat {
  bob2,       ///< `label score`, the label being 1 or -1.
  bob4,       ///< `claimed_id real_id probe score`.
  bob5,       ///< `claimed_id model real_id probe score`.
  bob_csv,    ///< Columns named bio_ref_subject_id, probe_subject_id and score.
  kaldi,      ///< `enrol test score` with trials `enrol test target`; or alone, with the label beside the score.
  voxceleb,   ///< `score file1 file2` with trials `label file1 file2`.
  pyeer_cmc,  ///< `query template score` with the true pairs `query template`.
  csv,        ///< Columns named score and label.
  sre,        ///< NIST's `modelid segmentid side LLR` with the key `modelid segmentid side targettype`.
  asvspoof,   ///< `utterance score` with a protocol that says bonafide or spoof; or alone, with that word in a column.
};

struct TrialFileOptions {
  std::filesystem::path trials{};  ///< The file of labels, for the formats that have one.
  FailedScores failed = FailedScores::refuse;
  char decimal = 0;                          ///< As in `TableOptions`.
  std::string group{};                       ///< The column of groups, in either file, if they are wanted.
  TableHeader header = TableHeader::detect;  ///< Of the file of scores.
  std::string score_column{};                ///< As in `ScoreFileOptions`.
  std::string subset{};                      ///< "COLUMN=VALUE" keeps only the trials with that value, in either file.
  bool number_probes = true;   ///< False leaves `Trials::probes` empty, which saves much of the time of reading.
  std::string label_column{};  ///< The column of labels, in `trials` if there is that file. Empty to have it found.
  LabelSpelling spelling = LabelSpelling::refuse;  ///< Of the groups.
  bool as_listed = false;                          ///< Whether the list is believed, whatever trials it holds.
};

}  // namespace pairrank
