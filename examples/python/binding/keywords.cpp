#include <cstdint>
#include <utility>

#include "app/wording.hpp"
#include "binding/keywords.hpp"

namespace pairrank::python {
namespace {

/// The package has made sure that each row is contiguous.
template <class T>
StoredMatrix rows_in_place(nb::handle array) {
  const auto rows = nb::cast<MatrixIn<T>>(array, /*convert=*/false);
  const auto count = Index(rows.shape(0));
  const auto columns = Index(rows.shape(1));
  // NumPy leaves the stride of a single row undefined.
  return app::borrowed_rows(rows.data(), count, columns, count > 1 ? rows.stride(0) : columns);
}

std::string text_of(const Argument& given) {
  std::string text;
  convert(given, text);
  return text;
}

}  // namespace

void Argument::refuse(const char* wanted) const {
  constexpr std::size_t kMostShown = 60;
  app::refuse(option(name), " is ", std::string(nb::repr(value).c_str()).substr(0, kMostShown), cure("pass ", wanted));
}

void convert(const Argument& given, bool& flag) {
  if (!PyLong_Check(given.value.ptr())) given.refuse("True or False");
  flag = bool(nb::bool_(given.value));
}

void convert(const Argument& given, double& number) {
  if (!nb::try_cast(given.value, number)) given.refuse("a number");
}

void convert(const Argument& given, std::string& text) {
  if (!nb::try_cast(given.value, text)) given.refuse("a string");
}

void convert(const Argument& given, std::vector<std::string>& texts) {
  if (!nb::hasattr(given.value, "codes")) return convert<std::string>(given, texts);
  const auto names = nb::cast<std::vector<std::string>>(given.value.attr("names"));
  // A request would take an empty list for none.
  if (names.empty()) app::refuse(option(given.name), " is empty", cure("pass a label for each row"));
  for (const int code : span_of<int>(given.value.attr("codes"))) texts.push_back(names[code]);
}

void convert(const Argument& given, std::vector<RowPair>& pairs) {
  const auto listed = nb::cast<MatrixIn<std::int64_t>>(given.value);
  pairs.resize(listed.shape(0));
  for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = {listed(k, 0), listed(k, 1)};
}

void convert(const Argument& given, DetectionCostOptions& costs) {
  if (!nb::isinstance<nb::dict>(given.value)) given.refuse("a list of pairrank.DetectionCostOptions");
  Keywords fields(nb::borrow<nb::dict>(given.value));
  costs = {fields.required<double>("target_prior"), fields.required<double>("miss_cost"),
           fields.required<double>("false_accept_cost")};
}

void convert(const Argument& given, LabelSpelling& spelling) { spelling = app::spelling_named(text_of(given)); }

void convert(const Argument& given, WeightsOf& meaning) { meaning = app::weights_of_named(text_of(given)); }

void convert(const Argument& given, app::MatcherSource& similarity) {
  if (nb::isinstance<nb::str>(given.value)) return convert(given, similarity.emplace<app::StockSimilarity>().name);
  if (!nb::hasattr(given.value, "_stored"))
    given.refuse("a name such as 'cosine', or a model from load_similarity or fit_matcher");
  auto model = nb::cast<app::LoadedModel>(given.value.attr("_stored"));
  convert({given.name, nb::getattr(given.value, "name")}, model.name);
  similarity = std::move(model);
}

void convert(const Argument& given, app::RowsInMemory& rows) {
  const nb::object values = given.value.attr("values");
  const bool is_float = nb::cast<int>(values.attr("itemsize")) == sizeof(float);
  rows.name = given.name;
  rows.data.vectors = is_float ? rows_in_place<float>(values) : rows_in_place<double>(values);
  rows.data.feature_names = nb::cast<std::vector<std::string>>(given.value.attr("columns"));
}

nb::handle Keywords::take(const std::string& name) {
  taken_.insert(name);
  return given_.get(name.c_str(), nb::none());
}

Argument Keywords::present(const std::string& name) {
  const nb::handle value = take(name);
  if (value.is_none()) app::refuse(option(name), " is None", cure("pass a value for it"));
  return {name, value};
}

void Keywords::read_labels(const std::string& prefix, Embeddings& data) {
  read(prefix + "identities", data.identities);
  read(prefix + "groups", data.groups);
  read(prefix + "sessions", data.sessions);
  read(prefix + "strata", data.strata);
}

app::RowsInMemory Keywords::labelled_rows(const std::string& name) {
  auto rows = required<app::RowsInMemory>(name);
  read_labels("", rows.data);
  return rows;
}

app::Reading Keywords::reading() {
  app::Reading asked;
  read("unlabelled", asked.unlabelled);
  read("spelling", asked.spelling);
  read("ignore", asked.ignore);
  read("keep", asked.keep);
  read("by_order", asked.by_order);
  read("self_matches", asked.self_matches);
  if (const nb::handle shares = take("target_shares"); nb::isinstance<nb::dict>(shares)) {
    for (const auto [name, share] : nb::borrow<nb::dict>(shares))
      convert({"target_shares", share}, asked.shares[nb::cast<std::string>(name)]);
  } else {
    read("target_shares", asked.target_shares);
  }
  read("as_listed", asked.as_listed);
  return asked;
}

app::ScoreReading Keywords::score_reading() {
  app::ScoreReading asked;
  read("unlabelled", asked.unlabelled);
  read("spelling", asked.spelling);
  read("as_listed", asked.as_listed);
  return asked;
}

app::SamplesSource Keywords::samples(const std::string& name) {
  app::SamplesSource source{.rows = labelled_rows(name), .reading = reading()};
  read("similarity", source.matcher);
  // The gallery of precomputed scores has labels and no rows.
  app::RowsInMemory gallery{"gallery"};
  read("gallery", gallery);
  read_labels("gallery_", gallery.data);
  for (const char* keyword : {"gallery", "gallery_identities", "gallery_groups", "gallery_sessions"})
    if (!source.gallery && !take(keyword).is_none()) source.gallery = gallery;
  return source;
}

app::Context Keywords::last_keywords(bool wants_plots) {
  app::Context context{.progress = progress_to(take("progress")), .wants_plots = wants_plots};
  read("threads", context.threads);
  for (const nb::handle keyword : given_.keys())
    if (const auto name = nb::cast<std::string>(keyword); !taken_.contains(name))
      throw nb::type_error(("pairrank: this call takes no keyword `" + name + "`").c_str());
  return context;
}

}  // namespace pairrank::python
