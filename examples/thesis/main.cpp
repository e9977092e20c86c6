// Runs the experiments of the thesis, by name or all.

#include <charconv>
#include <chrono>
#include <exception>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <pairrank/io/atomic_write.hpp>

#include "experiment.hpp"

namespace pairrank::thesis {

bool Run::skipped_without(const std::filesystem::path& path, std::string_view remedy) {
  if (std::filesystem::exists(path)) return false;
  std::cout << "SKIPPED: needs " << path.string() << "; " << remedy << '\n';
  ++skipped;
  return true;
}

void Run::compare(std::string_view quantity, std::string_view ours, std::string_view in_thesis) {
  std::cout << "  " << std::left << std::setw(52) << quantity << "  ours " << std::setw(14) << ours << "  thesis "
            << in_thesis << std::right << '\n';
}

void Run::compare(std::string_view quantity, double ours, double in_thesis) {
  compare(quantity, significant(ours), significant(in_thesis));
}

void Run::expect(bool holds, std::string_view claim) {
  std::cout << (holds ? "  holds: " : "  FAILS: ") << claim << '\n';
  failed += holds ? 0 : 1;
}

void Run::save_figure(std::string_view name, const Plot& plot) const {
  std::filesystem::create_directories(figures);
  const std::filesystem::path path = figures / (std::string(name) + ".svg");
  write_atomically(path, [&](std::ostream& out) { out << to_svg(plot); });
  std::cout << "  figure: " << path.string() << '\n';
}

namespace {

constexpr int kSkippedStatus = 77;  // CTest then lists the run as skipped

void print_usage() {
  std::cout << "Usage: pairrank_thesis NAME... | all  [--quick] [--threads N] [--seed N] [--data FOLDER] "
               "[--figures FOLDER]\n\nExperiments:\n";
  for (const auto& [name, experiment] : Experiment::all())
    std::cout << "  " << std::left << std::setw(24) << name << "  " << experiment->summary << '\n';
}

void parse_count(const std::string& flag, std::string_view text, auto& count) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || text.starts_with('-'))
    throw std::invalid_argument(flag + " takes a whole number of 0 or more");
}

/// Fills in `run`, and returns the names of the experiments chosen.
std::vector<std::string> parse_arguments(std::span<char*> arguments, Run& run) {
  std::vector<std::string> names;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string word = *next++;
    const auto value = [&] {
      return next != arguments.end() ? *next++ : throw std::invalid_argument(word + " needs a value");
    };
    if (word == "--help") return {};
    if (word == "--quick") {
      run.quick = true;
    } else if (word == "--threads") {
      parse_count(word, value(), run.threads);
    } else if (word == "--seed") {
      parse_count(word, value(), run.seed);
    } else if (word == "--data") {
      run.data = value();
    } else if (word == "--figures") {
      run.figures = value();
    } else if (word == "all") {
      for (const auto& entry : Experiment::all()) names.push_back(entry.first);
    } else if (Experiment::all().contains(word)) {
      names.push_back(word);
    } else {
      throw std::invalid_argument("'" + word + "' is no experiment or flag; --help lists them");
    }
  }
  return names;
}

int run_experiments(std::span<char*> arguments) {
  Run run;
  const std::vector<std::string> names = parse_arguments(arguments, run);
  if (names.empty()) print_usage();
  for (const std::string& name : names) {
    const Experiment& experiment = *Experiment::all().at(name);
    std::cout << "== " << name << ": " << experiment.summary << (run.quick ? " (quick: small sizes)\n" : "\n")
              << std::flush;
    const auto start = std::chrono::steady_clock::now();
    experiment.run(run);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << "  took " << fixed(elapsed.count(), 1) << " s\n\n";
  }
  if (run.skipped > 0) std::cout << "Parts left out for lack of data: " << run.skipped << '\n';
  if (run.failed > 0) std::cout << "Claims that FAILED: " << run.failed << '\n';
  if (run.failed > 0) return 1;
  return run.skipped > 0 ? kSkippedStatus : 0;
}

}  // namespace
}  // namespace pairrank::thesis

int main(int argc, char** argv) {
  try {
    return pairrank::thesis::run_experiments({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "pairrank_thesis: " << error.what() << '\n';
    return 2;
  }
}
