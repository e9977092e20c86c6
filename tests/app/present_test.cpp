#include <optional>
#include <string>

#include "app/present/document.hpp"
#include "app/present/plain_text.hpp"
#include "support/catch.hpp"

namespace pairrank::testing {
namespace {

std::optional<std::string> only_fpr_has_a_flag(const std::string& name) {
  if (name != "fprs") return std::nullopt;
  return "--fpr";
}

app::Document document_full_of(const std::string& text) {
  const app::ReportTable table{text, {text}, {{text, text}}};
  const app::Plot plot{.title = text, .x = {text}, .y = {text}, .series = {{.name = text}}};
  return {.title = text,
          .opening = {text},
          .in_brief = {text},
          .sections = {{text, {table}, {text}}},
          .closing = {text},
          .inputs = {text},
          .warnings = {Warning(text)},
          .plots = {{"roc", plot}},
          .json = {{text, text}}};
}

}  // namespace

TEST_CASE("wording: options get the front end's names, and cures that its users cannot follow are left out") {
  const Warning warning(in_file("a.csv", 3), option("max_genuine_pairs"), " is too low", cure("raise ", option("fprs")),
                        cure("raise ", option("max_genuine_pairs")), cure("use fewer rows"));
  CHECK(app::in_words(warning.diagnostic(), only_fpr_has_a_flag) ==
        "a.csv, line 3: the limit on genuine pairs is too low; raise --fpr, or use fewer rows");
}

TEST_CASE("wording: a user's text is never taken for an option or a cure") {
  const std::string label = "`fprs`; raise `batch_size`, or raise it";
  CHECK(app::in_words(Warning("the label ", label).diagnostic(), only_fpr_has_a_flag) == "the label " + label);
}

TEST_CASE("wording: an error gets the name of its file once") {
  const auto fails_in = [](const std::string& file) { return [file] { reject("f", in_file(file), "no rows"); }; };
  CHECK_THROWS_WITH(app::naming_file("a.npy", fails_in("")), "pairrank::f: a.npy: no rows");
  CHECK_THROWS_WITH(app::naming_file("a.npy", fails_in("b.csv")), "pairrank::f: b.csv: no rows");
}

TEST_CASE("page: every string stays text, and nothing is fetched") {
  const std::string html = to_html(document_full_of("<script src='x'>"), only_fpr_has_a_flag);
  CHECK_THAT(html, says("&#60;script src=&#39;x&#39;&#62;") && !says("<script") && !says("href") && !says("url("));
}

TEST_CASE("no control character of a name reaches the terminal, the page or a plot") {
  for (const std::string control : {"\x1B", "\r", "\x7F", "\u009B", "\uFFFF", "\xE2\x80\xAE", "\xE2\x81\xA7"}) {
    const app::Document document = document_full_of("a" + control + "z");
    CHECK_THAT(to_text(document, only_fpr_has_a_flag), says("a z") && !says(control));
    CHECK_THAT(to_html(document, only_fpr_has_a_flag), says("a z") && !says(control));
    const std::string json = to_json(document, only_fpr_has_a_flag);
    CHECK_THAT(json, !says(control));
    CHECK(app::Json::parse(json).at(document.title) == document.title);
  }
  CHECK(app::without_controls("é中") == "é中");
}

}  // namespace pairrank::testing
