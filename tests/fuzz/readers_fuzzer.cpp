// libFuzzer targets for every reader, chosen with --reader=NAME. A reader may refuse its input with
// std::invalid_argument; any other exception, a crash, a hang or a huge allocation is a fault.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <pairrank/io/checkpoint_file.hpp>
#include <pairrank/io/embeddings.hpp>
#include <pairrank/io/models/classifier_file.hpp>
#include <pairrank/io/models/llr_file.hpp>
#include <pairrank/io/models/network_file.hpp>
#include <pairrank/io/models/similarity_file.hpp>
#include <pairrank/io/models/table_file.hpp>
#include <pairrank/io/models/tree_file.hpp>
#include <pairrank/io/pair_list.hpp>
#include <pairrank/io/score_list.hpp>
#include <pairrank/io/system_scores.hpp>
#include <pairrank/io/templates.hpp>
#include <pairrank/io/trials.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/tables/fit_encoder.hpp>

#ifdef PAIRRANK_WITH_ZIP
#include <pairrank/io/npz.hpp>
#endif

#include "support/checkpointed_rows.hpp"
#include "support/scratch.hpp"

namespace pairrank::testing {
namespace {

const Scratch scratch;

void attempt(const std::function<void()>& read) {
  try {
    read();
  } catch (const std::invalid_argument& error) {
    if (!std::string_view(error.what()).starts_with("pairrank::")) throw;
  }
}

void require_sound(const Embeddings& data) {
  const bool finite = std::visit([](const auto& rows) { return rows.allFinite(); }, data.vectors);
  const auto fits = [&](const auto& labels) { return labels.empty() || std::ssize(labels) == data.rows(); };
  if (!finite || data.rows() == 0 || data.columns() == 0 || !fits(data.identities) || !fits(data.keys)) std::abort();
}

void fuzz_tables(const std::string& path) {
  static const std::string keyed = scratch.write("keyed", "u0 [ 1 ]\nu1 [ 2 ]\nu2 [ 3 ]\nu3 [ 4 ]\n");
  attempt([&] { require_sound(read_embeddings(path)); });
  attempt([&] { require_sound(read_embeddings(path, {.decimal = ',', .labelled = false})); });
  attempt([&] { require_sound(read_embeddings(keyed, {.labels = path})); });
  attempt([&] {
    const Table table = read_table(path);
    (void)fit_table_encoder(table).model.transform(table);
  });
}

void fuzz_npy(const std::string& path) {
  attempt([&] { require_sound(read_embeddings(path, {.labelled = false})); });
  attempt([&] { (void)read_npy<float>(path); });
  attempt([&] { (void)read_npy_labels(path); });
}

void fuzz_scores(const std::string& path) {
  using enum TrialFormat;
  static const std::string scores = scratch.write("scores", "u0 u1 0.5\nu2 u1 -2\nu0 u3 3\n");
  static const std::string trials = scratch.write("trials", "1 u0 u1\n0 u2 u1\n0 u0 u3\n");
  static const std::vector<std::string> keys{"u0", "u1", "u2", "u3", "Al_0001", "Al_0002", "Bo_0001", "Bo_0002"};
  for (const TrialFormat format : {bob2, bob4, bob5, bob_csv, kaldi, csv, sre, asvspoof})
    attempt([&] { (void)read_trials(path, format, {.failed = FailedScores::skip}); });
  attempt([&] { (void)read_trials(path, voxceleb, {.trials = trials}); });
  for (const TrialFormat format : {kaldi, pyeer_cmc, sre, asvspoof})
    attempt([&] { (void)read_trials(scores, format, {.trials = path}); });
  for (const TrialFormat format : {sre, asvspoof, csv})
    attempt([&] { (void)read_trials(path, format, {.trials = path, .group = "3", .subset = "2=a"}); });
  for (const TrialFormat format : {kaldi, bob4, csv, asvspoof})
    attempt([&] { (void)read_system_scores({{path}, {path}}, format, {.failed = FailedScores::skip}); });
  attempt([&] { (void)read_system_scores({{scores}, {path}}, kaldi); });
  attempt([&] { (void)read_score_list(path); });
  attempt([&] { (void)read_score_histogram(path); });
  attempt([&] {
    for (const auto [first, second] : read_pair_list(path, std::ssize(keys), keys).pairs)
      if (std::min(first, second) < 0 || std::max(first, second) >= std::ssize(keys)) std::abort();
  });
}

void fuzz_archives(const std::string& path) {
  for (const char* const name : {"input.ark", "input.fvecs"})
    attempt([&] { require_sound(read_embeddings(scratch.write(name, contents_of(path)), {.labelled = false})); });

  // The input is the archive of a fixed list, and then a list. Without slashes, that names no other folder.
  static const std::string fixed_list = scratch.write("fixed.scp", "u0 input:3\nu1 input:24\n");
  attempt([&] { require_sound(read_embeddings(fixed_list, {.labelled = false})); });
  std::string list = contents_of(path);
  std::erase(list, '/');
  attempt([&] { require_sound(read_embeddings(scratch.write("list.scp", list), {.labelled = false})); });
}

/// The input as a list of pairs, a file of enrolment, a table of templates and a shard.
void fuzz_protocols(const std::string& path) {
  static const Embeddings samples = read_embeddings(
      scratch.write("samples", "file,image_id,identity,x,y\nu0,3,a,1.5,0\nu1,2,a,1,.5\nu2,7,b,.5,2\nu3,1,b,0,1\n"));
  const auto read_and_score = [](const std::string& list_path, const Embeddings& data) {
    const PairList list = read_pair_list(list_path, data, {.for_scoring = true});
    for (const auto [first, second] : list.pairs)
      if (std::min(first, second) < 0 || std::max(first, second) >= data.rows()) std::abort();
    write_pair_scores("/dev/null", list, std::vector<double>(list.pairs.size()));
  };
  static const Embeddings enrolled = with_enrolled_models(samples, scratch.write("spk2utt", "ann u0 u1\nbo u2\n"));
  static const std::string trials = scratch.write("model trials", "ann u3 target\n");
  attempt([&] { read_and_score(path, samples); });
  attempt([&] { read_and_score(path, enrolled); });
  attempt([&] { read_and_score(trials, with_enrolled_models(samples, path)); });
  attempt([&] {
    require_sound(pool_embeddings(read_embeddings(path, {.template_column = "t", .medium = "m", .weight = "w"})));
  });
  attempt([&] { require_sound(read_embeddings(scratch.path("samples"), {.shards = {path}})); });
}

#ifdef PAIRRANK_WITH_ZIP
void fuzz_npz(const std::string& path) {
  const std::string named = scratch.write("input.npz", contents_of(path));
  for (const bool labelled : {true, false})
    attempt([&] { require_sound(read_embeddings(named, {.labelled = labelled, .npz_reader = read_npz})); });
}
#endif

/// A model that loads must also score.
void fuzz_models(const std::string& path) {
  attempt([&] {
    const StoredSimilarity stored = load_similarity(path);
    if (stored.columns() > 1000) return;
    const Eigen::VectorXd row = Eigen::VectorXd::LinSpaced(stored.columns(), -1, 1);
    std::visit([&](const auto& similarity) { (void)similarity(row, row); }, stored.model);
  });
  attempt([&] { (void)load_ranking_tree(path); });
  attempt([&] { (void)load_ranking_forest(path); });
  attempt([&] { (void)load_network<float>(path); });
  attempt([&] { (void)load_standardiser(path); });
  attempt([&] { (void)load_pca(path); });
  attempt([&] { (void)load_llr(path); });
  attempt([&] { (void)load_table_scorer(path); });
  attempt([&] { (void)load_classifier<OvoRanker<int, LinearScore>>(path); });
  attempt([&] { (void)load_table_classifier(path); });
}

/// No mutation gets past the checksum, so it is then made to fit, and the counts are resumed from.
void fuzz_checkpoints(const std::string& path) {
  attempt([&] { (void)load_checkpoint(path); });
  std::string bytes = contents_of(path);
  detail::Digest checksum;
  std::size_t at = detail::kCheckpointMagic.size();
  for (; at + 16 <= bytes.size(); at += 8) checksum.add(detail::load_number<std::uint64_t>(&bytes[at]));
  bytes.resize(at);
  for (int shift = 0; shift < 64; shift += 8) bytes += char(checksum.value() >> shift);
  attempt([&] {
    const PairRocCheckpoint checkpoint = load_checkpoint(scratch.write("sealed", bytes));
    static const CheckpointedRows sample;
    const RocCurve curve = pair_roc(sample.rows, sample.identities, Dot{}, {.threads = 1, .resume_from = &checkpoint});
    if (const double auc = curve.auc(); std::isnan(auc) || auc < 0 || auc > 1) std::abort();
  });
}

void (*chosen_reader)(const std::string&) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::map<std::string, decltype(chosen_reader)> readers{
      {"tables", fuzz_tables},
      {"npy", fuzz_npy},
      {"scores", fuzz_scores},
      {"archives", fuzz_archives},
      {"models", fuzz_models},
      {"checkpoints", fuzz_checkpoints},
      {"protocols", fuzz_protocols},
#ifdef PAIRRANK_WITH_ZIP
      {"npz", fuzz_npz},
#endif
  };
  for (const char* const word : std::span(*words, *count))
    for (const auto& [name, reader] : readers)
      if (word == "--reader=" + name) chosen_reader = reader;
  if (chosen_reader != nullptr) return 0;
  for (const auto& entry : readers) std::cerr << "pass --reader=" << entry.first << '\n';
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen_reader(scratch.write("input", {reinterpret_cast<const char*>(bytes), size}));
  return 0;
}

}  // namespace pairrank::testing
