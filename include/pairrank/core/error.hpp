#pragma once
// Errors and warnings are records, so that a program can put them into its own words without reading their text.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <locale>
#include <memory>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/core/detail/toolchain.hpp>

namespace pairrank {

/// Part of a sentence, in which the names of options stand apart from the text around them.
struct Phrase {
  struct Piece {
    std::string text{};
    bool is_option = false;
  };
  std::vector<Piece> pieces{};
};

/// What is wrong or doubtful, where, and what would mend it.
struct Diagnostic {
  std::string function{};  ///< The library's function that found it, if any.
  std::string file{};      ///< Empty for data in memory.
  std::int64_t line = 0;   ///< In that file, counting from 1; 0 if the fault has no line.
  Phrase cause{};
  std::vector<Phrase> cures{};  ///< Each is enough by itself.
};

namespace detail {

/// One argument of a message, with its type erased: a string stream in each of the many messages took long to compile.
struct MessagePart {
  template <class T>
  explicit MessagePart(const T& given)
      : value(&given), print([](std::ostream& out, const void* held) { out << *static_cast<const T*>(held); }) {}
  explicit MessagePart(const char* text)
      : value(text), print([](std::ostream& out, const void* held) { out << static_cast<const char*>(held); }) {}
  explicit MessagePart(const Phrase& given) : phrase(&given) {}
  explicit MessagePart(const Diagnostic& given) : record(&given) {}

  const void* value = nullptr;
  void (*print)(std::ostream&, const void*) = nullptr;
  const Phrase* phrase = nullptr;
  const Diagnostic* record = nullptr;
};

/// A part that is only text. A phrase is not, since its options would lose their marks.
template <class T>
concept PlainPart = !std::same_as<T, Phrase> && !std::same_as<T, Diagnostic>;

[[gnu::noinline]] inline std::string join_text(std::initializer_list<MessagePart> parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  for (const MessagePart& part : parts) part.print(text, part.value);
  return text.str();
}

inline void extend(Phrase& phrase, const Phrase& more) {
  for (const Phrase::Piece& piece : more.pieces) phrase.pieces.push_back(piece);
}

inline void extend(Diagnostic& record, const Diagnostic& more) {
  if (record.function.empty()) record.function = more.function;
  if (!more.file.empty()) record.file = more.file;
  if (more.line > 0) record.line = more.line;
  extend(record.cause, more.cause);
  for (const Phrase& cure : more.cures) record.cures.push_back(cure);
}

[[gnu::cold, gnu::noinline]] inline Diagnostic join_record(std::string_view function,
                                                           std::initializer_list<MessagePart> parts) {
  Diagnostic record{std::string(function)};
  for (const MessagePart& part : parts) {
    if (part.record != nullptr) {
      extend(record, *part.record);
    } else if (part.phrase != nullptr) {
      extend(record.cause, *part.phrase);
    } else {
      record.cause.pieces.push_back({join_text({part})});
    }
  }
  return record;
}

[[gnu::cold, gnu::noinline]] inline Diagnostic join_cure(std::initializer_list<MessagePart> parts) {
  Diagnostic record;
  record.cures.push_back(join_record("", parts).cause);
  return record;
}

inline std::string in_backticks(const std::string& name) { return '`' + name + '`'; }

}  // namespace detail

/// The record as one sentence: "file: cause; a cure, or another". `spell` gives the words for an option's name.
template <std::invocable<const std::string&> Spell>
[[nodiscard]] std::string to_text(const Diagnostic& record, const Spell& spell) {
  std::string text = record.file;
  const auto add = [&](const Phrase& phrase) {
    for (const Phrase::Piece& piece : phrase.pieces) text += piece.is_option ? spell(piece.text) : piece.text;
  };
  if (record.line > 0) text += ", line " + std::to_string(record.line);
  if (!text.empty()) text += ": ";
  add(record.cause);
  for (std::size_t k = 0; k < record.cures.size(); ++k) {
    const bool is_last = k + 1 == record.cures.size();
    const char* const between = is_last ? ", or " : ", ";
    text += k == 0 ? "; " : between;
    add(record.cures[k]);
  }
  return text;
}

/// With the options in backticks.
[[nodiscard]] inline std::string to_text(const Diagnostic& record) { return to_text(record, detail::in_backticks); }

/// What the library throws for bad input.
class Error : public std::invalid_argument {
 public:
  [[gnu::cold, gnu::noinline]] explicit Error(const Diagnostic& record)
      : std::invalid_argument((record.function.empty() ? "" : "pairrank::" + record.function + ": ") + to_text(record)),
        record_(std::make_shared<const Diagnostic>(record)) {}

  [[nodiscard]] const Diagnostic& diagnostic() const { return *record_; }

 private:
  std::shared_ptr<const Diagnostic> record_;  // shared, since copying an exception must not throw
};

/// A doubt about a result that is right all the same. It is its own sentence, so it can be printed as it is.
class Warning : public std::string {
 public:
  Warning() = default;
  [[gnu::cold, gnu::noinline]] explicit Warning(Diagnostic record)
      : std::string(to_text(record)), record_(std::move(record)) {}
  /// From the parts that `reject` takes.
  template <class First, class... Parts>
    requires(sizeof...(Parts) > 0 || !(std::same_as<First, Warning> || std::same_as<First, Diagnostic>))
  explicit Warning(const First& first, const Parts&... parts)
      : Warning(detail::join_record("", {detail::MessagePart(first), detail::MessagePart(parts)...})) {}

  [[nodiscard]] const Diagnostic& diagnostic() const { return record_; }

 private:
  Diagnostic record_;
};

/// Text and numbers as one string, whatever the locale.
[[nodiscard]] std::string concatenate(const detail::PlainPart auto&... parts) {
  return detail::join_text({detail::MessagePart(parts)...});
}

/// The name of an option or an argument, as part of a message.
[[nodiscard, gnu::cold, gnu::noinline]] inline Phrase option(std::string_view name) {
  return {{{std::string(name), true}}};
}

/// Text, numbers and options, joined for a later message.
[[nodiscard, gnu::cold]] Phrase phrase(const auto&... parts) {
  return detail::join_record("", {detail::MessagePart(parts)...}).cause;
}

/// One way to mend a fault, as part of a message.
[[nodiscard, gnu::cold]] Diagnostic cure(const auto&... parts) {
  return detail::join_cure({detail::MessagePart(parts)...});
}

/// Where a fault is, as part of a message.
[[nodiscard, gnu::cold, gnu::noinline]] inline Diagnostic in_file(const std::string& path, std::int64_t line = 0) {
  return {.file = path, .line = line};
}

/// Throws an `Error`. Text, numbers and options make its cause; `cure` and `in_file` give the rest.
[[noreturn, gnu::cold, gnu::noinline]] void reject(std::string_view function, const auto&... parts) {
  throw Error(detail::join_record(function, {detail::MessagePart(parts)...}));
}

}  // namespace pairrank
