#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include <pairrank/io/label_spelling.hpp>

#include "app/checks/gallery.hpp"
#include "app/wording.hpp"

namespace pairrank::app {
namespace {

/// A hash of each row in single precision, so that a copy saved as double or as full text has the same one.
std::vector<std::size_t> row_hashes(const Embeddings& data, bool with_identities) {
  std::vector<std::size_t> hashes;
  std::vector<float> values(data.columns());
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  const auto hash_rows = [&](const auto& matrix) {
    for (Index row = 0; row < matrix.rows(); ++row) {
      for (Index column = 0; column < matrix.cols(); ++column) values[column] = float(matrix(row, column));
      hashes.push_back(std::hash<std::string_view>()(bytes));
      if (with_identities) hashes.back() ^= std::hash<std::string>()(data.identities[row]);
    }
  };
  std::visit(hash_rows, data.vectors);
  return hashes;
}

void question_shared_rows(InputRecord& input, const Embeddings& gallery, const Embeddings& probes) {
  // Short codes coincide by chance, but seldom for the same person.
  const bool labelled = !gallery.identities.empty() && !probes.identities.empty();
  std::vector<std::size_t> enrolled = row_hashes(gallery, labelled);
  std::ranges::sort(enrolled);
  const auto is_enrolled = [&](std::size_t hash) { return std::ranges::binary_search(enrolled, hash); };
  const auto shared = std::ranges::count_if(row_hashes(probes, labelled), is_enrolled);
  if (shared == 0) return;
  input.warnings.emplace_back(in_file(input.path), shared, " of the ", probes.rows(), " probes in ",
                              probes.inputs[0].path,
                              " are also rows of this gallery, so each finds itself and the rates are too good",
                              cure("remove them from one of the files"));
}

/// Identities are compared as text, so the probe 7.0 has no mate in the gallery's 7.
void question_mate_spelling(InputRecord& input, const Embeddings& gallery, const Embeddings& probes) {
  const std::unordered_set<std::string_view> enrolled(gallery.identities.begin(), gallery.identities.end());
  std::vector<std::string_view> strangers;
  for (const std::string& identity : probes.identities)
    if (!enrolled.contains(identity)) strangers.emplace_back(identity);
  if (strangers.empty()) return;
  std::unordered_map<std::string, std::string_view> spelling_of;
  for (const std::string& identity : gallery.identities) spelling_of.try_emplace(plain_label(identity), identity);
  std::erase_if(strangers, [&](std::string_view identity) { return !spelling_of.contains(plain_label(identity)); });
  if (strangers.empty()) return;
  input.warnings.emplace_back(in_file(input.path), strangers.size(), " probes in ", probes.inputs[0].path,
                              " count as having no mate only because of spelling, such as ", excerpt(strangers[0]),
                              " for ", excerpt(spelling_of[plain_label(strangers[0])]),
                              cure("write each identity one way in both files"));
}

}  // namespace

void check_same_width(const Embeddings& gallery, const Embeddings& probes) {
  if (gallery.columns() == probes.columns()) return;
  const std::vector<std::string>& names = probes.feature_names;
  const std::vector<std::string>& others = gallery.feature_names;
  const auto lacking = std::ranges::find_if(names, [&](auto& name) { return std::ranges::count(others, name) == 0; });
  const std::string example =
      others.empty() || lacking == names.end() ? "" : " (only one has " + excerpt(*lacking) + ")";
  refuse(probes.inputs[0].path, " has ", probes.columns(), " features but ", gallery.inputs[0].path, " has ",
         gallery.columns(), example, cure("pass embeddings from one model"));
}

void check_same_labels(const Embeddings& gallery, const Embeddings& probes, bool with_groups) {
  const auto refuse_lone = [](const std::string& kind) {
    refuse("with a ", option("gallery"), ", ", option(kind), " and ", option("gallery_" + kind), " go together",
           cure("pass both"));
  };
  if (with_groups && gallery.groups.empty() != probes.groups.empty()) refuse_lone("groups");
  if (gallery.sessions.empty() != probes.sessions.empty()) refuse_lone("sessions");
}

void question_gallery(Embeddings& gallery, const Embeddings& probes) {
  question_shared_rows(gallery.inputs[0], gallery, probes);
  question_mate_spelling(gallery.inputs[0], gallery, probes);
}

}  // namespace pairrank::app
