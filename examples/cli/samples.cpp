#include <iterator>
#include <utility>

#include <pairrank/core/labels.hpp>
#include <pairrank/io/align.hpp>
#include <pairrank/io/distractors.hpp>
#include <pairrank/io/findings/inputs.hpp>

#include "samples.hpp"

namespace pairrank::cli {
namespace {

void number_identities(Samples& samples) {
  const std::vector<std::string>& own = samples.rows.identities;
  std::vector<std::string> both;
  if (samples.gallery) {
    both = own;
    both.insert(both.end(), samples.gallery->identities.begin(), samples.gallery->identities.end());
  }
  const EncodedLabels<std::string> encoded = encode_labels(samples.gallery ? both : own);
  const auto end_of_own = encoded.codes.begin() + std::ssize(own);
  samples.identities.assign(encoded.codes.begin(), end_of_own);
  samples.gallery_identities.assign(end_of_own, encoded.codes.end());
  samples.identity_count = std::ssize(encoded.classes);
}

}  // namespace

void SampleFlags::declare(Flags& flags, const std::string& name, const std::string& gallery_help) {
  input.options.missing_groups = MissingLabels::as_empty;
  input.declare(flags, name);
  const Flag gallery = flags.add_repeated("--gallery", gallery_paths, gallery_help).reads();
  flags.add("--gallery-labels", gallery_labels_, "Their identities, if not a column of the gallery")
      .reads()
      .needs(gallery);
  flags
      .add("--session", input.options.session,
           "Column of videos or cameras; pairs of one person within one are left out")
      .form("COL")
      .sets("sessions");
  matcher.declare(flags);
}

Samples SampleFlags::read(Findings& findings) const {
  Embeddings rows = input.load();
  Matcher loaded = matcher.load(input.path, rows, input.options.by_order);
  add_inputs(findings, rows.inputs);
  Samples samples{input.path, matcher.name(), std::move(loaded), std::move(rows)};
  if (!gallery_paths.empty()) {
    samples.gallery = read_gallery(samples.rows, findings);
    samples.files += " and " + gallery_paths[0];
  }
  number_identities(samples);
  return samples;
}

Embeddings SampleFlags::read_gallery(const Embeddings& probes, Findings& findings) const {
  const AlignOptions alignment{.by_order = input.options.by_order};
  EmbeddingsFlags files = input.for_files(gallery_paths);
  files.options.labels = gallery_labels_;
  files.options.labelled = true;
  if (!gallery_has_groups) files.options.group.clear();
  Embeddings gallery = files.load();
  gallery.inputs[0].role = "gallery";
  align_gallery(gallery, probes, alignment);
  add_inputs(findings, gallery.inputs);
  if (distractor_paths.empty()) return gallery;

  files = input.for_files(distractor_paths);
  files.options = {.decimal = input.options.decimal, .labelled = false, .header = input.options.header};
  Embeddings distractors = files.load();
  distractors.inputs[0].role = "distractors";
  distractors.identities.clear();
  align_gallery(distractors, probes, alignment);
  add_inputs(findings, distractors.inputs);
  append_distractors(gallery, distractors);
  return gallery;
}

Samples SampleFlags::read_rival(const Samples& first, const std::vector<std::string>& paths, MatcherFlags rival,
                                Findings& findings) const {
  if (!rival.given()) rival.similarity = matcher.similarity;
  const AlignOptions alignment{.by_order = input.options.by_order};
  Samples samples = first;
  samples.matcher_name = rival.name();
  if (paths.empty()) {
    // The file has been described already, so only what the second model makes doubtful is new.
    std::vector<std::string>& doubts = samples.rows.inputs[0].warnings;
    doubts.clear();
    samples.matcher = rival.load(input.path, samples.rows, alignment.by_order);
    add_warnings(findings, doubts);
    if (samples.gallery) align_features(*samples.gallery, samples.rows.feature_names, input.path, alignment);
  } else {
    EmbeddingsFlags files = input.for_files(paths);
    files.options.group.clear();
    files.options.session.clear();
    samples.rows = files.load();
    align_rows(samples.rows, first.rows, alignment);
    samples.rows.sessions = first.rows.sessions;
    samples.matcher = rival.load(paths[0], samples.rows, alignment.by_order);
    add_inputs(findings, samples.rows.inputs);
    samples.matcher_name = paths[0] + ", " + rival.name();
  }
  samples.files = samples.matcher_name;
  samples.rows.groups.clear();
  return samples;
}

}  // namespace pairrank::cli
