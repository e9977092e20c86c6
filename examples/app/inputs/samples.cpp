#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>
#include <variant>

#include <pairrank/io/align.hpp>
#include <pairrank/io/npy.hpp>
#include <pairrank/io/templates.hpp>

#include "app/append.hpp"
#include "app/checks/codes.hpp"
#include "app/checks/gallery.hpp"
#include "app/checks/labels.hpp"
#include "app/checks/resolution.hpp"
#include "app/engine/measuring.hpp"
#include "app/engine/stored_model.hpp"
#include "app/inputs/matcher.hpp"
#include "app/inputs/rows.hpp"
#include "app/inputs/samples.hpp"
#include "app/inputs/score_matrix.hpp"
#include "app/inputs/strata.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

void check_pooling(const Pooling& pooling, const MatcherSource& matcher) {
  const bool says_how = !pooling.medium.empty() || !pooling.weight.empty() || pooling.unit_length;
  if (says_how && !pooling.pools_gallery())
    refuse(option("medium"), ", ", option("weight"), " and ", option("unit_length"),
           " say how rows are pooled, and none are", cure("pass ", option("template_column"), " or --enrol"));
  if (pooling.pools_gallery() && is_stock(matcher, "hamming"))
    refuse("the similarity hamming compares bits, and an average of codes is no code",
           cure("pool the rows before they become bits"), cure("compare signs by the cosine"));
  if (pooling.pools_gallery() && is_stock(matcher, kPrecomputed))
    refuse("precomputed scores cannot be pooled", cure("pass the scores of the templates"));
}

/// For a file that may have the columns of pooling, whether or not it is pooled by them.
RowNeeds needs_beside(const Pooling& pooling, const MatcherSource& matcher, bool labelled) {
  return {.labelled = labelled,
          .missing_groups = MissingLabels::as_empty,
          .no_features = {pooling.template_column, pooling.gallery_template, pooling.medium, pooling.weight},
          .settles_labels = false,
          .for_model = !std::holds_alternative<StockSimilarity>(matcher)};
}

Embeddings read_probes(const SamplesSource& source, bool labelled) {
  RowNeeds needs = needs_beside(source.pooling, source.matcher, labelled);
  if (source.pooling.pools_probes()) needs.pooling = source.pooling;
  needs.are_scores = is_stock(source.matcher, kPrecomputed);
  return read_rows(source.rows, source.reading, needs);
}

Embeddings read_gallery(const RowsSource& files, const SamplesSource& source, const SampleNeeds& wanted,
                        const Embeddings& probes) {
  const Pooling& pooling = source.pooling;
  RowNeeds needs = needs_beside(pooling, source.matcher, wanted.labelled || wanted.labelled_gallery);
  needs.role = "gallery";
  if (pooling.pools_gallery()) needs.pooling = pooling;
  if (!pooling.gallery_template.empty()) needs.pooling.template_column = pooling.gallery_template;
  Reading reading = source.reading;
  if (!wanted.gallery_has_groups) {
    needs.no_features.push_back(std::exchange(reading.group, ""));
    reading.group_table.clear();
  }
  Embeddings gallery = is_stock(source.matcher, kPrecomputed)
                           ? read_labels_onto(row_numbers(probes.columns()), files, reading, needs)
                           : read_rows(files, reading, needs);
  check_same_labels(gallery, probes, wanted.gallery_has_groups);
  return gallery;
}

Embeddings read_distractors(const RowsSource& files, const SamplesSource& source) {
  if (!source.gallery || is_stock(source.matcher, kPrecomputed))
    refuse(option("distractors"), " join a gallery of embeddings", cure("pass ", option("gallery")));
  const Reading& asked = source.reading;
  RowNeeds needs = needs_beside(source.pooling, source.matcher, false);
  needs.role = "distractors";
  append(needs.no_features, asked.ignore);
  append(needs.no_features, {asked.identity, asked.key, asked.group, asked.session});
  Embeddings distractors = read_rows(
      files, {.keep = asked.keep, .by_order = asked.by_order, .header = asked.header, .decimal = asked.decimal}, needs);
  distractors.identities.clear();
  return distractors;
}

Embeddings read_rival_rows(RowsSource files, const SamplesSource& source, const MatcherSource& matcher) {
  Reading reading = source.reading;
  reading.group_table.clear();
  RowNeeds needs = needs_beside(source.pooling, matcher, false);
  needs.are_scores = is_stock(matcher, kPrecomputed);
  for (std::string* const column : {&reading.group, &reading.session, &reading.stratum})
    needs.no_features.push_back(std::exchange(*column, ""));
  auto* const named = std::get_if<EmbeddingFiles>(&files);
  const auto* const first = std::get_if<EmbeddingFiles>(&source.rows);
  if (named != nullptr && first != nullptr) named->labels = first->labels;
  return read_rows(files, reading, needs);
}

/// Gives each set of rows the form that the matcher compares.
NamedMatcher fit_to_matcher(GivenRows& given, const MatcherSource& source, const Reading& reading) {
  if (is_stock(source, kPrecomputed)) return {kPrecomputed, matcher_of_scores(given.rows, given.gallery), {}};
  NamedMatcher named = matcher_for(source, given.rows, reading);
  const bool compares_bits = is_stock(source, "hamming");
  if (compares_bits) read_signs_as_bits(given.rows);
  for (std::optional<Embeddings>* const side : {&given.gallery, &given.distractors}) {
    if (!*side) continue;
    check_same_width(**side, given.rows);
    order_features(**side, given.rows.feature_names, given.rows.inputs[0].path, reading);
    if (compares_bits) read_signs_as_bits(**side);
  }
  return named;
}

void enrol_models(Samples& samples, const Pooling& pooling) {
  Embeddings& rows = samples.rows;
  const bool is_plain_mean = !pooling.unit_length && pooling.medium.empty() && pooling.weight.empty();
  const auto counted = samples.model && is_plain_mean ? counted_scoring(*samples.model) : std::nullopt;
  const Index single = rows.rows();
  if (counted) rows.vectors = naming_file(rows.inputs[0].path, [&] { return counted->points(rows.vectors); });
  rows = with_enrolled_models(rows, pooling.enrolment, {.unit_length = pooling.unit_length});
  if (!counted) return;
  std::vector<Index> counts(single, 1);
  counts.resize(rows.rows(), 0);
  for (const auto& [sample, model] : rows.row_keys.enrolled) ++counts[model];
  rows.vectors = counted->templates(rows.vectors, counts);
  samples.matcher = counted->matcher;
  note_reading(rows, "each model scored by PLDA with its count of samples");
}

void pool_samples(Samples& samples, const SamplesSource& source) {
  const Pooling& pooling = source.pooling;
  const TemplateOptions options{.unit_length = pooling.unit_length};
  if (pooling.unit_length && samples.model && guards_lengths(*samples.model))
    refuse(in_file(samples.model->name), "it takes rows of the lengths that it was fitted on",
           cure("leave out ", option("unit_length")));
  samples.single_rows = samples.rows.vectors;
  if (samples.gallery && pooling.pools_gallery()) {
    if (!pooling.gallery_template.empty())
      refuse_copies_in(*samples.gallery, samples.rows, source.reading, "so each would be part of its own template");
    samples.gallery = pool_embeddings(*samples.gallery, options);
  }
  if (!pooling.enrolment.empty()) {
    enrol_models(samples, pooling);
  } else if (pooling.pools_probes()) {
    samples.rows = pool_embeddings(samples.rows, options);
  }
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

[[noreturn]] void refuse_target_beside(const char* other) {
  refuse(option("target_shares"), " weighs the pairs within one set of single rows, and not ", other,
         cure("leave it out"));
}

/// All that comes between reading rows and scoring them.
Samples prepare_samples(GivenRows given, const SamplesSource& source, const MatcherSource& wanted, bool labelled) {
  const Reading& reading = source.reading;
  const bool are_scores = is_stock(wanted, kPrecomputed);
  const StoredMatrix vectors = given.rows.vectors;
  auto [name, matcher, model] = fit_to_matcher(given, wanted, reading);
  Samples samples{
      "", std::move(name), std::move(matcher), std::move(model), std::move(given.rows), std::move(given.gallery)};
  if (labelled)
    std::tie(samples.kept, samples.gallery_kept) =
        settle_labels(samples.rows, samples.gallery ? &*samples.gallery : nullptr, reading);
  pool_samples(samples, source);
  samples.sessions = samples.rows.sessions;
  if (samples.gallery) samples.gallery_sessions = samples.gallery->sessions;
  std::vector<InputRecord> others = samples.gallery ? samples.gallery->inputs : std::vector<InputRecord>();
  if (are_scores) {
    settle_score_matrix(samples, vectors, reading.as_listed);
  } else {
    leave_out_self_matches(samples, reading, given.distractors.has_value());
  }
  if (given.distractors && samples.gallery) {
    refuse_copies_in(*given.distractors, samples.rows, reading, "so each would count as a stranger to itself");
    append(others, given.distractors->inputs);
    append_distractors(*samples.gallery, *given.distractors);
    if (!samples.sessions.empty()) samples.gallery_sessions.resize(samples.gallery->rows());
  }
  ensure_resolution(samples);
  samples.inputs = samples.rows.inputs;
  append(samples.inputs, others);
  samples.warnings = warnings_of(samples.inputs);
  number_identities(samples);
  return samples;
}

}  // namespace

Samples read_samples(const SamplesSource& source, const SampleNeeds& needs) {
  check_pooling(source.pooling, source.matcher);
  const bool has_target = !source.reading.target_shares.empty() || !source.reading.shares.empty();
  if (has_target && (source.gallery || source.pooling.pools_gallery())) refuse_target_beside("a gallery or templates");
  GivenRows given{read_probes(source, needs.labelled)};
  std::vector<StoredMatrix> as_read{given.rows.vectors};
  if (source.gallery)
    as_read.push_back(given.gallery.emplace(read_gallery(*source.gallery, source, needs, given.rows)).vectors);
  if (source.distractors)
    as_read.push_back(given.distractors.emplace(read_distractors(*source.distractors, source)).vectors);
  std::optional<GivenRows> for_rival = needs.has_rival ? std::optional(given) : std::nullopt;

  const bool labelled = needs.labelled || needs.labelled_gallery;
  Samples samples =
      while_unchanged(as_read, [&] { return prepare_samples(std::move(given), source, source.matcher, labelled); });
  const TargetWeights target = target_weights(samples.rows, source.reading);
  if (!samples.rows.strata.empty() && samples.gallery)
    refuse_target_beside("the two triangles of scores that are not symmetric");
  samples.weights = target.values;
  samples.weights_of = target.of;
  append(samples.inputs, target.inputs);
  samples.files = path_of(source.rows);
  if (source.gallery && !samples.files.empty()) samples.files += " and " + name_of(*source.gallery);
  samples.as_listed = source.reading.as_listed;
  samples.given = std::move(for_rival);
  samples.as_read = std::move(as_read);
  return samples;
}

Samples read_rival(const Samples& first, const SamplesSource& source, const RivalSource& rival) {
  if (rival.rows && source.gallery)
    refuse(option("versus"), " has no gallery of its own",
           cure("leave out ", option("versus"), " or ", option("gallery")));
  const MatcherSource matcher = rival.matcher.value_or(first.model ? *first.model : source.matcher);
  check_pooling(source.pooling, matcher);
  GivenRows given = first.given.value();
  std::vector<StoredMatrix> as_read = first.as_read;
  if (rival.rows) {
    // Identities, groups, sessions and templates belong to the samples, so they are those of the first file.
    Embeddings own = read_rival_rows(*rival.rows, source, matcher);
    as_read.push_back(own.vectors);
    if (first.model && !rival.matcher && own.columns() != given.rows.columns())
      refuse(name_of(*rival.rows), " has ", own.columns(), " features, which the model ", first.model->name,
             " does not take", cure("pass ", option("versus_similarity")), cure(option("versus_model")));
    if (is_stock(matcher, kPrecomputed) && own.keys != given.rows.keys && !own.keys.empty() && !given.rows.keys.empty())
      refuse(in_file(name_of(*rival.rows)), "its rows have other keys, or another order, than ", name_of(source.rows),
             cure("save both matrices of scores in one order"));
    align_rows(own, given.rows, {.by_order = source.reading.by_order});
    given.rows.vectors = own.vectors;
    given.rows.feature_names = std::move(own.feature_names);
    given.rows.inputs = std::move(own.inputs);
  }
  Samples samples = while_unchanged(as_read, [&] { return prepare_samples(std::move(given), source, matcher, true); });
  if (rival.rows) {
    samples.matcher_name = name_of(*rival.rows) + ", " + samples.matcher_name;
  } else {
    samples.inputs.clear();
    std::erase_if(samples.warnings, [&](const Warning& said) { return std::ranges::count(first.warnings, said) > 0; });
  }
  if (!first.files.empty()) samples.files = samples.matcher_name;
  samples.weights = first.weights;
  samples.weights_of = first.weights_of;
  samples.as_read = std::move(as_read);
  return samples;
}

void check_unchanged(const std::vector<StoredMatrix>& as_read) {
  for (const StoredMatrix& vectors : as_read) pairrank::check_unchanged(vectors);
}

Embeddings pool_rows(const RowsInMemory& rows, bool unit_length) {
  const Embeddings& data = rows.data;
  check_complete("templates", data.templates, data.rows());
  if (!data.media.empty()) check_complete("media", data.media, data.rows());
  return pool_embeddings(data, {.unit_length = unit_length});
}

}  // namespace pairrank::app
