#pragma once
// What all model files share: {"format": "pairrank-model", "kind": ..., "version": ..., "model": {...}}.
// Needs nlohmann-json.

#include <filesystem>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <nlohmann/json.hpp>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/detail/files/input_file.hpp>
#include <pairrank/io/models/detail/model_field.hpp>

namespace pairrank {
namespace detail {

inline constexpr std::string_view kModelFormat = "pairrank-model";
inline constexpr Index kLargestModelFile = Index(1) << 30;
inline constexpr int kDeepestModelNesting = 32;

/// Each kind numbers its own versions from 1.
inline void write_model_file(const std::filesystem::path& path, std::string_view kind, int version, Json model) {
  const Json document{{"format", kModelFormat}, {"kind", kind}, {"version", version}, {"model", std::move(model)}};
  std::string text;
  try {
    text = document.dump();
  } catch (const Json::type_error&) {
    reject("save_model", path.string(), ": a label or a column name is not UTF-8", cure("save the data as UTF-8 text"));
  }
  if (std::ssize(text) >= kLargestModelFile)
    reject("save_model", path.string(), ": the model takes ", text.size(), " bytes and the limit is 1 GiB",
           cure("fit a smaller one"));
  write_atomically(path, [&](std::ostream& out) { out << text << '\n'; });
}

/// A parsed model file whose envelope is sound.
class ModelFile {
 public:
  /// `function` is the public function that errors name; pass a literal.
  ModelFile(std::string_view function, const std::filesystem::path& path) : file_{function, path}, document_(parse()) {
    if (!document_.is_object() || document_.value("format", Json()) != Json(kModelFormat))
      file_.fail("it is not a pairrank model", cure("pass a file written by save_model or by the pairrank program"));
  }
  ModelFile(const ModelFile&) = delete;
  ModelFile& operator=(const ModelFile&) = delete;

  [[nodiscard]] std::string kind() const { return root()["kind"].text(); }
  [[nodiscard]] Index version() const { return root()["version"].integer(1); }

  /// The model, if it is of this kind and of a version no later than `newest_version`.
  [[nodiscard]] ModelField model(std::string_view expected_kind, int newest_version) const {
    if (kind() != expected_kind)
      file_.fail("it holds a model of kind ", excerpt(kind()), cure("pass one of kind ", excerpt(expected_kind)));
    if (version() > newest_version)
      file_.fail("it has version ", version(), ", and this pairrank reads up to version ", newest_version,
                 cure("update pairrank"));
    return root()["model"];
  }

  /// Runs a validating constructor, and names this file in its error.
  auto checked(auto&& construct) const {
    try {
      return construct();
    } catch (const std::invalid_argument& error) {
      if (std::string_view(error.what()).find(file_.path.string() + ": ") != std::string_view::npos) throw;
      file_.fail("the model in it is not valid (", error.what(), ")", cure("copy or save it again"));
    }
  }

 private:
  [[nodiscard]] ModelField root() const { return {file_, document_, ""}; }

  // The parser's own callback could count depth, but takes quadratic time on long lists of objects.
  void check_nesting(std::string_view text) const {
    int depth = 0;
    bool in_string = false;
    for (Index at = 0; at < std::ssize(text); ++at) {
      const char byte = text[at];
      if (byte == '"') in_string = !in_string;
      if (in_string && byte == '\\') ++at;
      if (!in_string) depth += int(byte == '[' || byte == '{') - int(byte == ']' || byte == '}');
      if (depth > kDeepestModelNesting)
        file_.fail("it nests deeper than ", kDeepestModelNesting, " levels, as no model does", cure("check the path"));
    }
  }

  [[nodiscard]] Json parse() const {
    std::error_code error;
    if (const auto size = std::filesystem::file_size(file_.path, error); !error && Index(size) > kLargestModelFile)
      file_.fail("it has ", size, " bytes and a model file has at most 1 GiB", cure("check the path"));
    const std::string text = file_.text();
    check_nesting(text);
    try {
      return Json::parse(text);
    } catch (const Json::parse_error& failure) {
      file_.fail("it is not valid JSON at byte ", failure.byte, " of ", text.size(),
                 ", so it is truncated, damaged or not a model", cure("copy or save it again"));
    } catch (const Json::out_of_range&) {
      file_.fail("it holds a number too large for a double, so it is damaged", cure("copy or save it again"));
    }
  }

  InputFile file_;
  Json document_;
};

}  // namespace detail

/// The kind of model that a file holds, which tells which function loads it.
/// @throws std::invalid_argument if it is not a model file, is over 1 GiB, or nests deeper than 32 levels.
[[nodiscard]] inline std::string model_kind(const std::filesystem::path& path) {
  return detail::ModelFile("model_kind", path).kind();
}

}  // namespace pairrank
