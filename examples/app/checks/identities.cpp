#include <algorithm>

#include "app/checks/choices.hpp"
#include "app/checks/gallery.hpp"
#include "app/checks/identities.hpp"
#include "app/inputs/rows.hpp"
#include "app/present/figures.hpp"

namespace pairrank::app {
namespace {

enum class Unlabelled { drop, strangers, one_person };

/// The rows' keys keep their old numbers, if they had no other names.
KeptRows drop_unlabelled(Embeddings& data) {
  KeptRows kept{data.rows()};
  for (Index row = 0; row < data.rows(); ++row)
    if (!marks_nobody(data.identities[row])) kept.rows.push_back(row);
  if (kept.rows.empty()) refuse(in_file(data.inputs[0].path), "no row has an identity", cure("label some"));
  for (Index row = std::ssize(data.keys); row < data.rows(); ++row) data.keys.push_back(concatenate("given row ", row));
  data.row_keys = {};
  data.keep_rows(kept.rows);
  return kept;
}

/// The rows of one template are still one person, unless the templates are the identities.
void make_strangers(Embeddings& data, const char* side) {
  for (Index row = 0; row < data.rows(); ++row) {
    std::string& identity = data.identities[row];
    if (!marks_nobody(identity)) continue;
    const bool is_pooled = !data.templates.empty();
    if (is_pooled && data.templates[row] != identity) {
      identity += concatenate(" (template ", data.templates[row], ")");
    } else {
      identity += concatenate(" (", side, " ", row, ")");
      if (is_pooled) data.templates[row] = identity;
    }
  }
}

Index count_unlabelled(const Embeddings& data) { return std::ranges::count_if(data.identities, marks_nobody); }

KeptRows settle_unlabelled(Embeddings& data, Unlabelled choice, const char* side) {
  const Index count = count_unlabelled(data);
  if (count == 0 || choice == Unlabelled::one_person) return {};
  const std::string rows = count_text(count) + " of them unlabelled and ";
  note_reading(data, rows + (choice == Unlabelled::drop ? "dropped" : "taken for strangers"));
  if (choice == Unlabelled::drop) return drop_unlabelled(data);
  make_strangers(data, side);
  return {};
}

/// One row with such a mark is a person of its own, as any row with an identity that no other has.
void refuse_unlabelled(const std::vector<Embeddings*>& sides) {
  Index count = 0;
  for (const Embeddings* const data : sides) count += count_unlabelled(*data);
  for (const Embeddings* const data : sides) {
    const auto first = std::ranges::find_if(data->identities, marks_nobody);
    if (count < 2 || first == data->identities.end()) continue;
    refuse(in_file(data->inputs[0].path), count, " rows have an identity such as ", excerpt(*first),
           ", which may stand for nobody known",
           cure("set ", option("unlabelled"), " to drop, strangers or one-person"),
           cure("give each an identity of its own"));
  }
}

}  // namespace

LabelSpelling spelling_named(const std::string& name) {
  if (name.empty()) return LabelSpelling::refuse;
  return choice_among({"merge", "distinct"}, "spelling", name) == 0 ? LabelSpelling::merge : LabelSpelling::distinct;
}

std::pair<KeptRows, KeptRows> settle_labels(Embeddings& rows, Embeddings* gallery, const Reading& reading) {
  std::vector<Embeddings*> sides{&rows};
  if (gallery != nullptr) sides.push_back(gallery);
  const auto unify = [&](std::vector<std::string> Embeddings::* field, const char* plural) {
    std::vector<std::vector<std::string>*> columns;
    columns.reserve(sides.size());
    for (Embeddings* const data : sides) columns.push_back(&(data->*field));
    unify_labels(columns, plural, spelling_named(reading.spelling));
  };
  // A reader has done so within its file.
  if (gallery != nullptr || rows.inputs[0].format.starts_with(kInMemory)) {
    unify(&Embeddings::identities, "identities");
    unify(&Embeddings::groups, "groups");
    unify(&Embeddings::sessions, "sessions");
    unify(&Embeddings::strata, "strata");
  }
  if (reading.unlabelled.empty()) {
    refuse_unlabelled(sides);
    return {};
  }
  const auto choice = Unlabelled(choice_among({"drop", "strangers", "one-person"}, "unlabelled", reading.unlabelled));
  if (gallery == nullptr) return {settle_unlabelled(rows, choice, "row"), {}};
  // A stranger's copy in the gallery is the same stranger. The rows of a matrix of scores are only numbers.
  const bool may_share = choice == Unlabelled::strangers && count_unlabelled(rows) > 0 && rows.columns() > 1;
  const std::vector<Index> copies = may_share ? sure_copies(*gallery, rows) : std::vector<Index>();
  std::pair kept(KeptRows{}, settle_unlabelled(*gallery, choice, "gallery row"));
  kept.first = settle_unlabelled(rows, choice, "row");
  for (Index row = 0; row < std::ssize(copies); ++row)
    if (copies[row] != kNoCopy) gallery->identities[copies[row]] = rows.identities[row];
  return kept;
}

}  // namespace pairrank::app
