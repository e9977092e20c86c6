#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "app/checks/choices.hpp"
#include "app/checks/gallery.hpp"
#include "app/inputs/rows.hpp"
#include "app/present/figures.hpp"

namespace pairrank::app {
namespace {

using LabelField = std::vector<std::string> Embeddings::*;

/// A hash of a row's first `columns` values as `Value`, and of its `labels`.
template <Real Value>
std::size_t row_hash(const Embeddings& data, Index row, Index columns, const std::vector<LabelField>& labels) {
  constexpr std::uint64_t kScatter = 0x9e3779b97f4a7c15;
  std::uint64_t hash = kScatter;
  const auto add_values = [&](const auto& matrix) {
    for (Index column = 0; column < columns; ++column) {
      const double value = Value(matrix(row, column)) + 0;  // -0 is 0
      hash = (hash ^ std::bit_cast<std::uint64_t>(value)) * kScatter;
      hash ^= hash >> 32;
    }
  };
  std::visit(add_values, data.vectors);
  for (const LabelField field : labels) hash = 31 * hash + std::hash<std::string>()((data.*field)[row]);
  return hash;
}

/// For each probe, a row of `others` with its values and `labels`, or `kNoCopy`. Equal probes take equal rows in turn.
std::vector<Index> copies_among(const Embeddings& others, const Embeddings& probes,
                                const std::vector<LabelField>& labels) {
  const auto is_narrow = [](const Embeddings& data) { return std::holds_alternative<SharedRows<float>>(data.vectors); };
  const auto hash_of = is_narrow(others) || is_narrow(probes) ? row_hash<float> : row_hash<double>;
  // Few rows of a large gallery even start as a probe does, so the rest of most is never read.
  const Index width = probes.columns(), start = std::min<Index>(width, 8);
  std::unordered_set<std::size_t> starts;
  for (Index row = 0; row < probes.rows(); ++row) starts.insert(hash_of(probes, row, start, labels));
  std::vector<std::pair<std::size_t, Index>> sorted;
  for (Index row = 0; row < others.rows(); ++row)
    if (starts.contains(hash_of(others, row, start, labels)))
      sorted.emplace_back(hash_of(others, row, width, labels), row);
  if (sorted.empty()) return std::vector(probes.rows(), kNoCopy);
  std::ranges::sort(sorted);
  std::vector<Index> copies, taken(sorted.size());
  for (Index row = 0; row < probes.rows(); ++row) {
    const std::size_t hash = hash_of(probes, row, width, labels);
    const auto equal = std::ranges::equal_range(sorted, hash, {}, &std::pair<std::size_t, Index>::first);
    copies.push_back(equal.empty() ? kNoCopy
                                   : equal[taken[equal.begin() - sorted.begin()]++ % std::ssize(equal)].second);
  }
  return copies;
}

Index count_copies(const std::vector<Index>& copies) {
  return std::ssize(copies) - std::ranges::count(copies, kNoCopy);
}

/// Two samples can have one code of whole numbers, but not one vector of fractions.
bool could_coincide(const Embeddings& probes, const std::vector<Index>& copies) {
  const auto are_whole = [&](const auto& matrix) {
    for (Index row = 0; row < matrix.rows(); ++row)
      for (Index column = 0; copies[row] != kNoCopy && column < matrix.cols(); ++column)
        if (matrix(row, column) != std::floor(matrix(row, column))) return false;
    return true;
  };
  return std::visit(are_whole, probes.vectors);
}

bool are_one_set(const Embeddings& gallery, const std::vector<Index>& copies) {
  return std::ranges::equal(copies, std::views::iota(Index(0), gallery.rows()));
}

bool keeps_self_matches(const Reading& reading) {
  return !reading.self_matches.empty() && choice_among({"drop", "keep"}, "self_matches", reading.self_matches) == 1;
}

/// Of the `copies` of codes, those that are known to be the probes themselves.
std::vector<Index> confirmed_copies(const Embeddings& gallery, const Embeddings& probes, std::vector<Index> copies,
                                    const Reading& reading) {
  if (!gallery.keys.empty() && !probes.keys.empty()) {
    std::vector<Index> named = copies_among(gallery, probes, {&Embeddings::identities, &Embeddings::keys});
    if (count_copies(named) > 0) return named;
  }
  if (reading.self_matches.empty())
    refuse(in_file(gallery.inputs[0].path), count_copies(copies), " of the ", probes.rows(), " probes in ",
           probes.inputs[0].path, " are also rows of this gallery, or are other samples with the same codes",
           cure("set ", option("self_matches"), " to drop if they are the probes themselves"), cure("to keep if not"));
  return copies;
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

std::vector<Index> sure_copies(const Embeddings& gallery, const Embeddings& probes) {
  std::vector<Index> copies = copies_among(gallery, probes, {&Embeddings::identities});
  if (!are_one_set(gallery, copies) && could_coincide(probes, copies)) std::ranges::fill(copies, kNoCopy);
  return copies;
}

void leave_out_self_matches(Samples& samples, const Reading& reading, bool must_stay) {
  Embeddings& probes = samples.rows;
  if (keeps_self_matches(reading) || !samples.gallery) return;
  const Embeddings& gallery = *samples.gallery;
  if (probes.identities.empty() || gallery.identities.empty()) return;
  std::vector<Index> copies = copies_among(gallery, probes, {&Embeddings::identities});
  const bool is_same_set = are_one_set(gallery, copies);
  if (is_same_set && !must_stay && gallery.sessions == probes.sessions) {
    note_reading(probes, "the same rows as the gallery, so each meets only the others");
    samples.gallery.reset();
    samples.gallery_sessions.clear();
    return;
  }
  // Sessions already say whether two rows are from one recording.
  for (Index probe = 0; probe < std::ssize(probes.sessions); ++probe)
    if (copies[probe] != kNoCopy && !probes.sessions[probe].empty() && !gallery.sessions[copies[probe]].empty())
      copies[probe] = kNoCopy;
  if (count_copies(copies) == 0) return;
  if (!is_same_set && could_coincide(probes, copies)) copies = confirmed_copies(gallery, probes, copies, reading);

  samples.sessions.resize(probes.rows());
  samples.gallery_sessions.resize(gallery.rows());
  for (Index probe = 0; probe < probes.rows(); ++probe) {
    if (copies[probe] == kNoCopy) continue;
    std::string& own = samples.sessions[probe];
    std::string& copy = samples.gallery_sessions[copies[probe]];
    if (copy.empty()) copy = own.empty() ? session_of_one_row(copies[probe]) : own;
    if (own.empty()) own = copy;
  }
  note_reading(
      probes, count_text(count_copies(copies)) + " of them also rows of the gallery, and not compared with themselves");
}

void refuse_copies_in(const Embeddings& others, const Embeddings& probes, const Reading& reading, const char* harm) {
  if (keeps_self_matches(reading) || probes.identities.empty()) return;
  const std::vector<Index> copies = copies_among(others, probes, {});
  if (could_coincide(probes, copies)) return;
  refuse(in_file(others.inputs[0].path), count_copies(copies), " of the ", probes.rows(), " probes in ",
         probes.inputs[0].path, " are also rows of this file, ", harm, cure("remove them from one of the files"),
         cure("set ", option("self_matches"), " to keep"));
}

std::string session_of_one_row(Index row) { return "\nrow " + std::to_string(row); }

}  // namespace pairrank::app
