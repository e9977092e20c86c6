#pragma once
// What all model files share: {"format": "pairrank-model", "kind": ..., "version": ..., "model": {...}}.
// Numbers are written bit for bit, and read with every assumption checked. Needs nlohmann-json.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <pairrank/core/ranges.hpp>
#include <pairrank/io/atomic_write.hpp>
#include <pairrank/io/detail/files/input_file.hpp>

namespace pairrank {
namespace detail {

using Json = nlohmann::json;

/// JSON has no infinity, so it is written as a string.
inline Json number_json(double value) {
  if (std::isnan(value)) reject("save_model", "the model holds a NaN", cure("fit it again"));
  return std::isinf(value) ? Json(value > 0 ? "inf" : "-inf") : Json(value);
}

Json vector_json(const NumberRange auto& values) {
  Json list = Json::array();
  for (const auto value : values) list.push_back(number_json(double(value)));
  return list;
}

/// The values go row by row.
template <RealMatrix Matrix>
Json matrix_json(const Matrix& matrix) {
  Json values = Json::array();
  for (Index row = 0; row < matrix.rows(); ++row)
    for (Index column = 0; column < matrix.cols(); ++column) values.push_back(number_json(matrix(row, column)));
  return {{"rows", matrix.rows()}, {"columns", matrix.cols()}, {"values", std::move(values)}};
}

/// One value of a model file, which must outlive it. An error names the file and the place, as in model.trees[3].left.
class ModelField {
 public:
  ModelField(const InputFile& file, const Json& value, std::string place)
      : file_(&file), value_(&value), place_(std::move(place)) {}

  [[noreturn]] void fail(const auto&... parts) const {
    file_->fail(place_, " ", parts..., ", so the model file is damaged", cure("copy or save it again"));
  }

  [[nodiscard]] std::optional<ModelField> find(const std::string& key) const {
    if (!value_->is_object()) fail("is not an object");
    const auto found = value_->find(key);
    if (found == value_->end() || found->is_null()) return std::nullopt;
    return ModelField(*file_, *found, place_.empty() ? key : place_ + "." + key);
  }
  [[nodiscard]] ModelField operator[](const std::string& key) const {
    if (auto field = find(key)) return *std::move(field);
    ModelField(*file_, *value_, place_.empty() ? key : place_ + "." + key).fail("is missing");
  }

  [[nodiscard]] std::vector<ModelField> items() const {
    std::vector<ModelField> fields;
    fields.reserve(length());
    for (Index k = 0; k < length(); ++k) fields.push_back(item(k));
    return fields;
  }

  [[nodiscard]] bool flag() const {
    if (!value_->is_boolean()) fail("is not true or false");
    return value_->get<bool>();
  }
  [[nodiscard]] std::string text() const {
    if (!value_->is_string()) fail("is not a string");
    return value_->get<std::string>();
  }
  /// The enumerator whose name this is. `names` are in the enumerators' order.
  template <class Enum>
  [[nodiscard]] Enum named(std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, text());
    if (found == names.end()) fail("is the unknown name ", excerpt(text()));
    return Enum(found - names.begin());
  }
  /// Never NaN, but possibly infinite.
  [[nodiscard]] double number() const {
    if (value_->is_number()) return value_->get<double>();
    if (*value_ != "inf" && *value_ != "-inf") fail("is not a number");
    return (*value_ == "inf" ? 1 : -1) * std::numeric_limits<double>::infinity();
  }
  [[nodiscard]] Index integer(Index least = 0, Index most = std::numeric_limits<Index>::max()) const {
    const bool fits =
        value_->is_number_unsigned() ? std::in_range<Index>(value_->get<std::uint64_t>()) : value_->is_number_integer();
    if (!fits || value_->get<Index>() < least || value_->get<Index>() > most)
      fail("is not a whole number from ", least, " to ", most);
    return value_->get<Index>();
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> values(length());
    for (Index k = 0; k < length(); ++k) values[k] = item(k).text();
    return values;
  }
  [[nodiscard]] std::vector<Index> integers(Index least = 0, Index most = std::numeric_limits<Index>::max()) const {
    std::vector<Index> values(length());
    for (Index k = 0; k < length(); ++k) values[k] = item(k).integer(least, most);
    return values;
  }
  [[nodiscard]] Eigen::VectorXd vector() const {
    Eigen::VectorXd values(length());
    for (Index k = 0; k < values.size(); ++k)
      values[k] = (*value_)[k].is_number() ? (*value_)[k].get<double>() : item(k).number();
    return values;
  }
  /// The shape is checked against the values present, so a damaged one allocates nothing.
  template <Real Scalar = double>
  [[nodiscard]] RowMatrix<Scalar> matrix() const {
    constexpr Index kLongestSide = std::numeric_limits<std::int32_t>::max();
    const Index rows = (*this)["rows"].integer(0, kLongestSide);
    const Index columns = (*this)["columns"].integer(0, kLongestSide);
    const Eigen::VectorXd values = (*this)["values"].vector();
    if (values.size() != rows * columns) fail("is ", rows, " by ", columns, " but has ", values.size(), " values");
    return Eigen::Map<const RowMatrix<double>>(values.data(), rows, columns).template cast<Scalar>();
  }

 private:
  [[nodiscard]] Index length() const {
    if (!value_->is_array()) fail("is not a list");
    return Index(value_->size());
  }
  [[nodiscard]] ModelField item(Index k) const {
    return {*file_, (*value_)[k], place_ + "[" + std::to_string(k) + "]"};
  }

  const InputFile* file_;
  const Json* value_;
  std::string place_;
};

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
    reject("save_model", in_file(path.string()), "a label or a column name is not UTF-8",
           cure("save the data as UTF-8 text"));
  }
  if (std::ssize(text) >= kLargestModelFile)
    reject("save_model", in_file(path.string()), "the model takes ", text.size(), " bytes and the limit is 1 GiB",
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
    } catch (const Error& error) {
      if (!error.diagnostic().file.empty()) throw;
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
