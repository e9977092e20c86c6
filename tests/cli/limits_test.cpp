#include <filesystem>
#include <string>

#include "inputs.hpp"
#include "support/npy_bytes.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define PAIRRANK_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define PAIRRANK_SANITIZED
#endif
#endif

namespace pairrank::testing {
namespace {

#ifdef PAIRRANK_SANITIZED
const std::string kMemoryCap;  // sanitizers reserve terabytes of addresses
#else
const std::string kMemoryCap = "ulimit -v 600000;";
#endif

std::string refusal_under_cap(const Arguments& arguments) {
  const ProgramRun run = run_pairrank(arguments + Arguments{"--threads", "1"}, kMemoryCap);
  CHECK(run.status == 2);
  return run.err;
}

}  // namespace

TEST_CASE("input past a limit is refused by name, within 600 MB") {
  const Scratch scratch;
  const std::string people = scratch.write("people.csv", people_table(3));
  const std::string sparse = scratch.write("sparse", std::string(100'000, '1'));
  std::filesystem::resize_file(sparse, 17LL << 30);
  CHECK_THAT(refusal_under_cap({"verify", sparse}), says("16 GiB"));
  CHECK_THAT(refusal_under_cap({"verify", people, "--model", sparse}), says("at most 1 GiB"));
  CHECK_THAT(refusal_under_cap({"verify", people, "--model", scratch.write("deep", std::string(1'000'000, '['))}),
             says("deeper than 32"));
  CHECK_THAT(refusal_under_cap({"verify", scratch.write("wide", std::string(30 << 20, ','))}),
             says("line 1: this row has more than 1000000 cells"));
  const auto of_vectors = [&](const std::string& name, const std::string& bytes) {
    return refusal_under_cap({"verify", scratch.write(name, bytes), "--labels", people});
  };
  CHECK_THAT(of_vectors("a.npy", npy_bytes("<f2", "2000000000, 512", "ab")), says("its header claims"));
  CHECK_THAT(of_vectors("a.fvecs", "\xff\xff\xff\x7f"), says("length 2147483647"));
  CHECK_THAT(of_vectors("a.ark", std::string("u \0BFV \4\xff\xff\xff\x7f", 12)), says("truncated"));
}

TEST_CASE("threads that cannot start for want of memory change no result") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("people.csv", people_table(300)), "--json"};
  const ProgramRun run = run_pairrank(command + Arguments{"--threads", "128"}, kMemoryCap);
  CHECK(run.status == 0);
  CHECK(run.out == run_pairrank(command).out);
}

}  // namespace pairrank::testing
