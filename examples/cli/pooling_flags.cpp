#include <pairrank/io/templates.hpp>

#include "pooling_flags.hpp"

namespace pairrank::cli {
namespace {

constexpr const char* kPoolingHeading = "Templates";

}  // namespace

void PoolingFlags::declare(Flags& flags, Flag gallery) {
  flags.add("--template", template_, "Column of templates; the rows of each are pooled into one")
      .form("COL")
      .sets("template_column")
      .under(kPoolingHeading);
  flags.add("--gallery-template", gallery_template_, "The same for the gallery alone, such as its identity")
      .form("COL")
      .needs(gallery)
      .under(kPoolingHeading);
  flags.add("--medium", medium_, "Column of photographs or videos; the frames of one count as one row")
      .form("COL")
      .under(kPoolingHeading);
  flags.add("--weight", weight_, "Column of the rows' weights in their templates, such as a detector's score")
      .form("COL")
      .under(kPoolingHeading);
  flags.add_switch("--unit-length", unit_length_, "Scale each row to length 1 before it is pooled")
      .under(kPoolingHeading);
}

void PoolingFlags::declare_enrolment(Flags& flags, Flag pairs) {
  flags.add("--enrol,--enroll", enrolment_, "Kaldi's utt2spk or spk2utt: the samples of each model that --pairs names")
      .reads()
      .needs(pairs)
      .excludes(flags.named("--template"))
      .under(kPoolingHeading);
}

void PoolingFlags::check() const {
  const bool says_how = !medium_.empty() || !weight_.empty() || unit_length_;
  if (says_how && !pools(Side::probes) && !pools(Side::gallery))
    refuse("--medium, --weight and --unit-length say how rows are pooled, and none are; pass --template or --enrol");
}

void PoolingFlags::prepare(EmbeddingFileOptions& options, Side side) const {
  options.template_column = template_column(side);
  options.medium = pools(side) ? medium_ : "";
  options.weight = pools(side) ? weight_ : "";
  leave_out_columns(options);
}

void PoolingFlags::leave_out_columns(EmbeddingFileOptions& options) const {
  options.ignore_if_present.insert(options.ignore_if_present.end(), {template_, gallery_template_, medium_, weight_});
}

Embeddings PoolingFlags::pooled(Embeddings rows, Side side) const {
  if (!enrolment_.empty()) return with_enrolled_models(rows, enrolment_, {.unit_length = unit_length_});
  if (pools(side)) return pool_embeddings(rows, {.unit_length = unit_length_});
  return rows;
}

}  // namespace pairrank::cli
