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
  pooling.declare(flags, gallery);
}

Samples SampleFlags::read(Findings& findings) const {
  using enum PoolingFlags::Side;
  pooling.check();
  EmbeddingsFlags files = input;
  pooling.prepare(files.options, probes);
  Embeddings rows = files.load();
  Samples samples{input.path, matcher.name(), matcher.load(input.path, rows, input.options.by_order), {}};
  if (!gallery_paths.empty()) {
    samples.gallery = pooling.pooled(read_gallery(rows), gallery);
    samples.files += " and " + gallery_paths[0];
  }
  if (has_rival_file && pooling.pools(probes)) samples.unpooled = rows;
  samples.rows = pooling.pooled(std::move(rows), probes);
  add_inputs(findings, samples.rows.inputs);
  if (samples.gallery) add_inputs(findings, samples.gallery->inputs);
  if (!distractor_paths.empty()) {
    const Embeddings distractors = read_distractors(samples.rows);
    add_inputs(findings, distractors.inputs);
    append_distractors(samples.gallery.value(), distractors);
  }
  number_identities(samples);
  return samples;
}

Embeddings SampleFlags::read_gallery(const Embeddings& probes) const {
  EmbeddingsFlags files = input.for_files(gallery_paths);
  files.options.labels = gallery_labels_;
  files.options.labelled = true;
  pooling.prepare(files.options, PoolingFlags::Side::gallery);
  if (!gallery_has_groups) files.options.ignore_if_present.push_back(std::exchange(files.options.group, ""));
  Embeddings gallery = files.load();
  gallery.inputs[0].role = "gallery";
  align_gallery(gallery, probes, {.by_order = input.options.by_order});
  return gallery;
}

Embeddings SampleFlags::read_distractors(const Embeddings& probes) const {
  const EmbeddingFileOptions& asked = input.options;
  EmbeddingsFlags files = input.for_files(distractor_paths);
  files.options = {.decimal = asked.decimal, .labelled = false, .header = asked.header};
  std::vector<std::string>& no_features = files.options.ignore_if_present = asked.ignore;
  no_features.insert(no_features.end(), {asked.identity, asked.key, asked.group, asked.session});
  pooling.leave_out_columns(files.options);
  Embeddings distractors = files.load();
  distractors.inputs[0].role = "distractors";
  distractors.identities.clear();
  align_gallery(distractors, probes, {.by_order = asked.by_order});
  return distractors;
}

/// Identities, groups, sessions and templates belong to the samples, so they are those of the first file.
Embeddings SampleFlags::read_rival_rows(const Embeddings& first, const std::vector<std::string>& paths) const {
  EmbeddingsFlags files = input.for_files(paths);
  for (std::string* const column : {&files.options.group, &files.options.session})
    files.options.ignore_if_present.push_back(std::exchange(*column, ""));
  pooling.leave_out_columns(files.options);
  files.options.labelled = false;  // any identities that it has are still checked against the first file's
  Embeddings own = files.load();
  align_rows(own, first, {.by_order = input.options.by_order});
  Embeddings rows = first;
  rows.vectors = std::move(own.vectors);
  rows.feature_names = std::move(own.feature_names);
  rows.inputs = std::move(own.inputs);
  return rows;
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
    Embeddings rows = read_rival_rows(first.unpooled ? *first.unpooled : first.rows, paths);
    samples.matcher = rival.load(paths[0], rows, alignment.by_order);
    samples.rows = pooling.pooled(std::move(rows), PoolingFlags::Side::probes);
    add_inputs(findings, samples.rows.inputs);
    samples.matcher_name = paths[0] + ", " + rival.name();
  }
  samples.files = samples.matcher_name;
  samples.rows.groups.clear();
  return samples;
}

}  // namespace pairrank::cli
