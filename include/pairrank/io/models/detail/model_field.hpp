#pragma once
// Numbers, vectors and matrices in model files: written bit for bit, and read with every assumption checked.

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <pairrank/core/checks.hpp>
#include <pairrank/core/ranges.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/io/detail/files/input_file.hpp>

namespace pairrank::detail {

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
    file_->fail(option(place_), " ", parts..., ", so the model file is damaged", cure("copy or save it again"));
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
    std::vector<std::string> values;
    values.reserve(length());
    for (Index k = 0; k < length(); ++k) values.push_back(item(k).text());
    return values;
  }
  [[nodiscard]] std::vector<Index> integers(Index least = 0, Index most = std::numeric_limits<Index>::max()) const {
    std::vector<Index> values;
    values.reserve(length());
    for (Index k = 0; k < length(); ++k) values.push_back(item(k).integer(least, most));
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

}  // namespace pairrank::detail
