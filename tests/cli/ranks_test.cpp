#ifdef PAIRRANK_MPIEXEC

#include <string>
#include <thread>

#include "inputs.hpp"

namespace pairrank::testing {
namespace {

std::string on_ranks(int ranks) {
  return "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 "
         "OMPI_MCA_mpi_yield_when_idle=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe " PAIRRANK_MPIEXEC " " +
         std::to_string(ranks);
}

nlohmann::json json_on_ranks(const Arguments& command, int ranks) {
  const ProgramRun run = run_pairrank(command + Arguments{"--json", "--threads", "1"}, on_ranks(ranks));
  CAPTURE(command, ranks, run.err);
  REQUIRE(run.status == 0);
  return nlohmann::json::parse(run.out);
}

}  // namespace

TEST_CASE("1 to 4 MPI ranks give the result of one process") {
  const Scratch scratch;
  const std::string people = scratch.write("t.csv", people_table(200));
  const std::string rival = scratch.write("rival.csv", people_table(200, 0.4));
  for (const Arguments& command :
       {Arguments{"verify", people},
        {"verify", people, "--intervals", "--group", "group", "--worst", "3", "--versus", rival},
        {"verify", people, "--intervals", "--fpr", "0.01", "--false-accepts", "500"},
        {"identify", people, "--gallery", rival, "--retrieval", "--threshold", "0.99"}}) {
    const auto alone = json_of(command);
    for (const int ranks : {1, 2, 3, 4}) CHECK(json_on_ranks(command, ranks) == alone);
  }
}

TEST_CASE("MPI ranks save checkpoints that other numbers of ranks resume") {
  const Scratch scratch;
  const Arguments plain{"verify", scratch.write("t.csv", people_table(200)), "--intervals", "--versus-similarity",
                        "dot"};
  const Arguments saving = plain + Arguments{"--checkpoint", scratch.path("c")};
  auto expected = json_of(plain);
  expected["resumed"] = false;
  CHECK(json_on_ranks(saving, 2) == expected);
  expected["resumed"] = true;
  CHECK(json_on_ranks(saving, 3) == expected);
}

TEST_CASE("MPI ranks that are killed resume, on another number of ranks, to the result of one process") {
  const Scratch scratch;
  const std::string people = scratch.write("t.csv", people_table(750));
  const std::string rival = scratch.write("rival.csv", people_table(750, 0.4));
  for (const Arguments& plain : {Arguments{"verify", people, "--fpr", "1e-3", "--intervals", "--group", "group",
                                           "--worst", "3", "--versus", rival},
                                 {"identify", people, "--retrieval"}}) {
    const Scratch folder;
    kill_at_first_checkpoint(plain, folder.path("c"), on_ranks(2));
    auto expected = json_of(plain);
    expected["resumed"] = true;
    CHECK(json_on_ranks(plain + Arguments{"--checkpoint", folder.path("c")}, 3) == expected);
  }
}

TEST_CASE("MPI ranks fail together") {
  const Scratch scratch;
  const ProgramRun failed = run_pairrank({"verify", scratch.path("absent.npy")}, on_ranks(3));
  CHECK(failed.status == 2);
  CHECK_THAT(failed.err, says("absent.npy: cannot open it"));
}

TEST_CASE("a command that does not use MPI does not start it") {
  const Scratch scratch;
  const Arguments command{"scores", "--genuine", scratch.write("g", "2\n3\n"), "--impostor", scratch.write("i", "1\n")};
  // MPI starts only once on a rank, so a script could not otherwise run two commands there.
  const std::string twice = " sh -c " + shell_word(R"("$0" "$@" && "$0" "$@")");
  const ProgramRun run = run_pairrank(command, on_ranks(2) + twice);
  const std::string once = run_pairrank(command).out;
  CHECK(run.status == 0);
  CHECK(run.out == once + once);
  CHECK_THAT(run.err, says("rank 1 does nothing"));
}

TEST_CASE("the launcher of another MPI is noticed, and no rank of it ends well without working") {
  const Scratch scratch;
  const Arguments shared{"verify", scratch.write("t.csv", people_table(3)), "--curve", scratch.path("c.csv")};
  for (const std::string rank : {"0", "1"}) {
    const ProgramRun run = run_pairrank(shared, "PMI_SIZE=2 PMI_RANK=" + rank);
    CHECK(run.status == 2);
    CHECK_THAT(run.err, says("the launcher belongs to another MPI"));
    CHECK(!std::filesystem::exists(scratch.path("c.csv")));
  }
  CHECK_THAT(run_pairrank(shared, "SLURM_NTASKS=2 SLURM_PROCID=1").err, says("tasks does the whole job"));
  const Arguments alone{"scores", "--genuine", scratch.write("g", "2\n3\n"), "--impostor", scratch.write("i", "1\n")};
  CHECK(run_pairrank(alone, "PMI_SIZE=2 PMI_RANK=1").out == run_pairrank(alone).out);
}

TEST_CASE("a rank that is bound to fewer cores than its threads says so") {
  const Scratch scratch;
  const Arguments command{"verify", scratch.write("t.csv", people_table(3)), "--threads"};
  const std::string bound = on_ranks(1) + " --bind-to hwthread";
  CHECK(run_pairrank(command + Arguments{"1"}, bound).err.empty());
  if (std::thread::hardware_concurrency() < 2) return;
  CHECK_THAT(run_pairrank(command + Arguments{"4"}, bound).err, says("rank 0 is bound to 1 of") && says("--bind-to"));
}

}  // namespace pairrank::testing

#endif
