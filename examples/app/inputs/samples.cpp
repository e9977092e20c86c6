#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include <pairrank/io/align.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/templates.hpp>

#include "app/checks/gallery.hpp"
#include "app/checks/labels.hpp"
#include "app/engine/measuring.hpp"
#include "app/inputs/matcher.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/samples.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

void check_pooling(const Pooling& pooling) {
  const bool says_how = !pooling.medium.empty() || !pooling.weight.empty() || pooling.unit_length;
  if (says_how && !pooling.pools_gallery())
    refuse(option("medium"), ", ", option("weight"), " and ", option("unit_length"),
           " say how rows are pooled, and none are", cure("pass ", option("template_column"), " or --enrol"));
}

/// For a file that may have the columns of pooling, whether or not it is pooled by them.
RowNeeds needs_beside(const Pooling& pooling, bool labelled) {
  return {.labelled = labelled,
          .missing_groups = MissingLabels::as_empty,
          .no_features = {pooling.template_column, pooling.gallery_template, pooling.medium, pooling.weight}};
}

Embeddings pooled_probes(Embeddings rows, const Pooling& pooling) {
  const TemplateOptions options{.unit_length = pooling.unit_length};
  if (!pooling.enrolment.empty()) return with_enrolled_models(rows, pooling.enrolment, options);
  if (pooling.pools_probes()) return pool_embeddings(rows, options);
  return rows;
}

Embeddings read_probes(const SamplesSource& source, bool labelled) {
  RowNeeds needs = needs_beside(source.pooling, labelled);
  if (source.pooling.pools_probes()) needs.pooling = source.pooling;
  return read_rows(source.rows, source.reading, needs);
}

/// Reads rows that are compared with the probes, and gives them the probes' order of features.
Embeddings read_beside_probes(const RowsSource& source, const Reading& reading, const RowNeeds& needs,
                              Samples& samples) {
  Embeddings rows = read_rows(source, reading, needs);
  samples.as_read.push_back(rows.vectors);
  const Embeddings& probes = samples.rows;
  check_same_width(rows, probes);
  order_features(rows, probes.feature_names, probes.inputs[0].path, reading);
  return rows;
}

Embeddings read_gallery(const RowsSource& files, const SamplesSource& source, const SampleNeeds& wanted,
                        Samples& samples) {
  const Pooling& pooling = source.pooling;
  RowNeeds needs = needs_beside(pooling, wanted.labelled || wanted.labelled_gallery);
  needs.role = "gallery";
  if (pooling.pools_gallery()) needs.pooling = pooling;
  if (!pooling.gallery_template.empty()) needs.pooling.template_column = pooling.gallery_template;
  Reading reading = source.reading;
  if (!wanted.gallery_has_groups) needs.no_features.push_back(std::exchange(reading.group, ""));

  Embeddings gallery = read_beside_probes(files, reading, needs, samples);
  check_same_labels(gallery, samples.rows, wanted.gallery_has_groups);
  if (needs.labelled) question_gallery(gallery, samples.rows);
  if (pooling.pools_gallery()) return pool_embeddings(gallery, {.unit_length = pooling.unit_length});
  return gallery;
}

Embeddings read_distractors(const RowsSource& files, const SamplesSource& source, Samples& samples) {
  const Reading& asked = source.reading;
  RowNeeds needs = needs_beside(source.pooling, false);
  needs.role = "distractors";
  needs.no_features.insert(needs.no_features.end(), asked.ignore.begin(), asked.ignore.end());
  needs.no_features.insert(needs.no_features.end(), {asked.identity, asked.key, asked.group, asked.session});
  const Reading reading{.by_order = asked.by_order, .header = asked.header, .decimal = asked.decimal};
  Embeddings distractors = read_beside_probes(files, reading, needs, samples);
  distractors.identities.clear();
  question_gallery(distractors, samples.rows);
  return distractors;
}

/// Identities, groups, sessions and templates belong to the samples, so they are those of the first file.
Embeddings read_rival_rows(RowsSource files, const SamplesSource& source, Embeddings rows, Samples& samples) {
  Reading reading = source.reading;
  RowNeeds needs = needs_beside(source.pooling, false);  // any identities are still checked against the first file's
  for (std::string* const column : {&reading.group, &reading.session})
    needs.no_features.push_back(std::exchange(*column, ""));
  auto* const named = std::get_if<EmbeddingFiles>(&files);
  const auto* const first = std::get_if<EmbeddingFiles>(&source.rows);
  if (named != nullptr && first != nullptr) named->labels = first->labels;

  Embeddings own = read_rows(files, reading, needs);
  samples.as_read.push_back(own.vectors);
  align_rows(own, rows, {.by_order = reading.by_order});
  rows.vectors = own.vectors;
  rows.feature_names = std::move(own.feature_names);
  rows.inputs = std::move(own.inputs);
  return rows;
}

void record_inputs(Samples& samples, const Embeddings& data) {
  samples.inputs.insert(samples.inputs.end(), data.inputs.begin(), data.inputs.end());
  samples.warnings = warnings_of(samples.inputs);
}

void number_identities(Samples& samples) {
  const std::vector<std::string>& own = samples.rows.identities;
  std::vector<std::string> both;
  if (samples.gallery) {
    both = own;
    both.insert(both.end(), samples.gallery->identities.begin(), samples.gallery->identities.end());
  }
  const std::vector<int> codes = identity_codes(samples.gallery ? both : own);
  const auto end_of_own = codes.begin() + std::ssize(own);
  samples.identities.assign(codes.begin(), end_of_own);
  samples.gallery_identities.assign(end_of_own, codes.end());
  samples.identity_count = codes.empty() ? 0 : std::ranges::max(codes) + 1;
}

void use_matcher(Samples& samples, const MatcherSource& source, const Reading& reading) {
  NamedMatcher named = matcher_for(source, samples.rows, reading);
  samples.matcher_name = std::move(named.name);
  samples.matcher = std::move(named.matcher);
  samples.model = std::move(named.model);
}

}  // namespace

Samples read_samples(const SamplesSource& source, const SampleNeeds& needs) {
  check_pooling(source.pooling);
  Embeddings rows = read_probes(source, needs.labelled);
  const StoredMatrix as_read = rows.vectors;
  auto [name, matcher, model] = matcher_for(source.matcher, rows, source.reading);
  Samples samples{path_of(source.rows), std::move(name), std::move(matcher), std::move(model), std::move(rows)};
  samples.as_read.push_back(as_read);
  if (source.gallery) {
    samples.gallery = read_gallery(*source.gallery, source, needs, samples);
    if (!samples.files.empty()) samples.files += " and " + name_of(*source.gallery);
  }
  if (needs.has_rival_rows && source.pooling.pools_probes()) samples.unpooled = samples.rows;
  samples.rows = pooled_probes(std::move(samples.rows), source.pooling);
  record_inputs(samples, samples.rows);
  if (samples.gallery) record_inputs(samples, *samples.gallery);
  if (source.distractors) {
    if (!samples.gallery) refuse(option("distractors"), " join a gallery", cure("pass ", option("gallery")));
    const Embeddings distractors = read_distractors(*source.distractors, source, samples);
    record_inputs(samples, distractors);
    append_distractors(*samples.gallery, distractors);
  }
  number_identities(samples);
  return samples;
}

Samples read_rival(const Samples& first, const SamplesSource& source, const RivalSource& rival) {
  if (rival.rows && first.gallery)
    refuse(option("versus"), " has no gallery of its own",
           cure("leave out ", option("versus"), " or ", option("gallery")));
  const MatcherSource matcher = rival.matcher.value_or(first.model ? MatcherSource() : source.matcher);
  Samples samples = first;
  samples.inputs.clear();
  if (rival.rows) {
    samples.rows = read_rival_rows(*rival.rows, source, first.unpooled.value_or(first.rows), samples);
    use_matcher(samples, matcher, source.reading);
    samples.rows = pooled_probes(std::move(samples.rows), source.pooling);
    samples.matcher_name = name_of(*rival.rows) + ", " + samples.matcher_name;
    record_inputs(samples, samples.rows);
  } else {
    // The file has been described already, so only what the second model makes doubtful is new.
    samples.rows.inputs[0].warnings.clear();
    use_matcher(samples, matcher, source.reading);
    samples.warnings = samples.rows.inputs[0].warnings;
    if (samples.gallery)
      align_features(*samples.gallery, samples.rows.feature_names, name_of(source.rows),
                     {.by_order = source.reading.by_order});
  }
  if (!first.files.empty()) samples.files = samples.matcher_name;
  samples.rows.groups.clear();
  return samples;
}

void check_unchanged(const Samples& samples) {
  for (const StoredMatrix& vectors : samples.as_read) pairrank::check_unchanged(vectors);
}

Embeddings pool_rows(const RowsInMemory& rows, bool unit_length) {
  const Embeddings& data = rows.data;
  check_complete("templates", data.templates, data.rows());
  if (!data.media.empty()) check_complete("media", data.media, data.rows());
  return pool_embeddings(data, {.unit_length = unit_length});
}

}  // namespace pairrank::app
