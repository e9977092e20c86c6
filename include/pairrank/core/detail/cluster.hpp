#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <pairrank/core/detail/function_ref.hpp>
#include <pairrank/core/progress.hpp>
#include <pairrank/core/types.hpp>
#include <pairrank/core/workers.hpp>

namespace pairrank::detail {

/// Share `part` of `count` things cut into `parts` runs. The first runs take the remainder, one each.
constexpr Span even_share(Index count, Index parts, Index part) {
  const auto start = [&](Index run) { return run * (count / parts) + std::min(run, count % parts); };
  return {start(part), start(part + 1)};
}

/// The part whose `even_share` holds `position`.
constexpr Index share_holding(Index count, Index parts, Index position) {
  const Index least = count / parts;
  const Index larger = count % parts;
  return position < larger * (least + 1) ? position / (least + 1) : (position - larger) / least;
}

template <class T>
void append_bytes(Message& message, std::span<const T> values) {
  const auto bytes = std::as_bytes(values);
  message.insert(message.end(), bytes.begin(), bytes.end());
}

/// Fills `values` from the front of `bytes`, and returns the rest.
template <class T>
std::span<const std::byte> take_bytes(std::span<const std::byte> bytes, std::span<T> values) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size_bytes());
  return bytes.subspan(values.size_bytes());
}

/// An error crosses to other processes as a list of texts, each with its part in the record.
enum class RecordPart : std::int64_t { function, file, line, words, option, next_cure };

inline Message record_bytes(const Diagnostic& record) {
  Message message;
  const auto add = [&](RecordPart part, const std::string& text) {
    const std::array<std::int64_t, 2> head{std::int64_t(part), std::ssize(text)};
    append_bytes(message, std::span<const std::int64_t>(head));
    append_bytes(message, std::span(text));
  };
  const auto add_phrase = [&](const Phrase& words) {
    for (const Phrase::Piece& piece : words.pieces)
      add(piece.is_option ? RecordPart::option : RecordPart::words, piece.text);
  };
  add(RecordPart::function, record.function);
  add(RecordPart::file, record.file);
  add(RecordPart::line, std::to_string(record.line));
  add_phrase(record.cause);
  for (const Phrase& words : record.cures) {
    add(RecordPart::next_cure, "");
    add_phrase(words);
  }
  return message;
}

inline Diagnostic record_from(std::span<const std::byte> bytes) {
  Diagnostic record;
  Phrase* current = &record.cause;
  while (!bytes.empty()) {
    std::array<std::int64_t, 2> head{};
    bytes = take_bytes(bytes, std::span<std::int64_t>(head));
    std::string text(head[1], ' ');
    bytes = take_bytes(bytes, std::span(text));
    const auto part = RecordPart(head[0]);
    if (part == RecordPart::function) record.function = text;
    if (part == RecordPart::file) record.file = text;
    if (part == RecordPart::line) record.line = std::stoll(text);
    if (part == RecordPart::next_cure) current = &record.cures.emplace_back();
    if (part == RecordPart::words || part == RecordPart::option)
      current->pieces.push_back({text, part == RecordPart::option});
  }
  return record;
}

/// The collective operations of one public call, on any `Workers`, which must outlive it. All processes make the same
/// calls in the same order, on the calling thread, inside `run`.
///
/// Each operation is made of exchanges, and each message ends with a status. So a process that fails needs only to
/// join the others' next exchange, whichever that is, to end them all.
class Cluster {
 public:
  explicit Cluster(WorkersRef workers = {})
      : processes_(workers.processes()), process_(workers.process()), workers_(std::move(workers)) {}

  [[nodiscard]] int size() const { return workers_.size(); }
  [[nodiscard]] int processes() const { return processes_; }
  [[nodiscard]] int process() const { return process_; }
  [[nodiscard]] Span workers_of(int process) const { return even_share(size(), processes_, process); }
  [[nodiscard]] Span local_workers() const { return workers_of(process_); }

  /// Calls `body`. If it throws on any process, every process throws the error of the first that failed: that one the
  /// exception itself, the others an `Error`, `Cancelled` or `std::runtime_error` with its message.
  void run(FunctionRef<void()> body) {
    if (processes_ == 1) return body();
    try {
      body();
      exchange(std::vector<Message>(processes_));
    } catch (const Error& error) {
      spread(Status::invalid_argument, error.diagnostic());
    } catch (const std::invalid_argument& error) {
      spread(Status::invalid_argument, {.cause = phrase(error.what())});
    } catch (const Cancelled&) {
      spread(Status::cancelled, {});
    } catch (const std::exception& error) {
      spread(Status::other_error, {.cause = phrase(error.what())});
    } catch (...) {
      spread(Status::other_error, {.cause = phrase("pairrank: another process threw an exception of unknown type")});
    }
  }

  /// Sends `outgoing[p]` to process p, and returns what each sent here.
  std::vector<Message> exchange(std::vector<Message> outgoing) {
    if (processes_ == 1) return outgoing;
    std::vector<Message> incoming = exchange_with(Status::sound, std::move(outgoing));
    throw_first_failure(incoming, processes_);
    for (Message& message : incoming) message.pop_back();
    return incoming;
  }

  /// Every process's `values`, joined in process order, which is worker order.
  template <class T>
  std::vector<T> gather(std::span<const T> values) {
    Message mine;
    append_bytes(mine, values);
    std::vector<T> all;
    for (const Message& message : exchange(std::vector<Message>(processes_, mine))) {
      const std::size_t known = all.size();
      all.resize(known + message.size() / sizeof(T));
      take_bytes(message, std::span(all).subspan(known));
    }
    return all;
  }

  /// Whether `flag` is set on any process.
  bool any(bool flag) {
    const std::int64_t mine = flag ? 1 : 0;
    const std::vector<std::int64_t> all = gather(std::span(&mine, 1));
    return std::count(all.begin(), all.end(), 1) > 0;
  }

  /// `parts` holds arrays as long as `total`, end to end: one for each local worker, say. Sets `total`, on every
  /// process, to the sum of all processes' arrays, added in order. Each process adds one slice of the columns.
  template <class T>
  void add_in_order(std::span<const T> parts, std::span<T> total) {
    const Index length = std::ssize(total);
    if (length == 0) return;
    std::vector<Message> outgoing(processes_);
    for (int to = 0; to < processes_; ++to) {
      const Span columns = even_share(length, processes_, to);
      for (Index first = 0; first < std::ssize(parts); first += length)
        append_bytes(outgoing[to], parts.subspan(first + columns.begin, columns.size()));
    }
    std::vector<T> sum(even_share(length, processes_, process_).size());
    std::vector<T> part(sum.size());
    for (const Message& message : exchange(std::move(outgoing))) {
      for (std::span<const std::byte> rest = message; !rest.empty();) {
        rest = take_bytes(rest, std::span(part));
        for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += part[k];
      }
    }
    const std::vector<T> sums = gather(std::span<const T>(sum));
    std::copy(sums.begin(), sums.end(), total.begin());
  }

  /// Replaces this process's `counts` with their sums over all processes, in bounded extra memory.
  void add_counts(std::span<std::int64_t> counts) {
    constexpr Index kSlice = Index(1) << 18;
    if (processes_ == 1) return;
    for (Index first = 0; first < std::ssize(counts); first += kSlice) {
      const auto slice = counts.subspan(first, std::min(kSlice, std::ssize(counts) - first));
      add_in_order<std::int64_t>(slice, slice);
    }
  }

 private:
  enum class Status : unsigned char { sound, invalid_argument, cancelled, other_error };

  std::vector<Message> exchange_with(Status status, std::vector<Message> outgoing) {
    for (Message& message : outgoing) message.push_back(std::byte(status));
    return workers_.exchange(std::move(outgoing));
  }

  void throw_first_failure(const std::vector<Message>& incoming, int before_process) {
    for (const Message& message : std::span(incoming).first(before_process)) {
      const auto status = Status(message.back());
      if (status == Status::sound) continue;
      all_have_failed_ = true;
      const Diagnostic record = record_from(std::span(message).first(message.size() - 1));
      if (status == Status::invalid_argument) throw Error(record);
      if (status == Status::cancelled) throw Cancelled();
      throw std::runtime_error(to_text(record));
    }
  }

  /// Called while an exception is being handled.
  [[noreturn]] void spread(Status status, const Diagnostic& record) {
    if (!std::exchange(all_have_failed_, true)) {
      const Message message = record_bytes(record);
      throw_first_failure(exchange_with(status, std::vector<Message>(processes_, message)), process_);
    }
    throw;
  }

  int processes_;
  int process_;
  WorkersRef workers_;
  bool all_have_failed_ = false;
};

/// Returns `measure(cluster)`, which all the processes of `workers` call together.
template <std::invocable<Cluster&> Measure>
auto on_workers(const WorkersRef& workers, const Measure& measure) {
  Cluster cluster(workers);
  std::optional<std::invoke_result_t<Measure, Cluster&>> result;
  cluster.run([&] { result.emplace(measure(cluster)); });
  return std::move(*result);
}

}  // namespace pairrank::detail
