// The library's side of run.py: `bench_library CALL THREADS SECONDS`, in a folder of inputs, prints the least wall and
// processor time of that call. The learners are called through the application's one-line wrappers, which are compiled
// already.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <exception>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <pairrank/backends/fit_llr.hpp>
#include <pairrank/io/embeddings.hpp>
#include <pairrank/io/trials.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/compare_matchers.hpp>
#include <pairrank/roc/evaluate.hpp>
#include <pairrank/roc/identify.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/tables/groups.hpp>

#include "app/engine/learning.hpp"
#include "app/engine/stored_model.hpp"
#include "app/engine/tables.hpp"

namespace pairrank::bench {
namespace {

using Call = std::function<void()>;

Call call_on_trials(const std::string& name) {
  const Trials trials = read_trials("trials.csv", TrialFormat::csv);
  if (name == "fit_llr") return [=] { (void)fit_llr(trials.scores, trials.genuine); };
  return [=] { (void)labelled_roc_curve(trials.scores, trials.genuine, true).auc(); };
}

Call call_on_table(const std::string& name, int threads) {
  const Table table = read_table(name == "audit_scores" ? "people.csv" : "table.csv");
  const GroupedLabels groups =
      grouped_labels_in(table, {name == "audit_scores" ? "label" : "outcome", "1", "group"}).labels;
  if (name == "audit_scores") {
    const Eigen::VectorXd column = table.numbers(table.column("score"));
    const std::vector<double> scores(column.begin(), column.end());
    return [=] { app::audit_groups(scores, groups, {.threads = threads}); };
  }
  if (name == "fit_fair_table_score") {
    const FairTableOptions options{{.ignore = {"label", "group", "outcome"}}, {0}, {.threads = threads}};
    return [=] { app::train_fair_score(table, groups, RocLevels{}, options); };
  }
  if (name == "rank_table") {
    const auto model = std::get<TableClassifier>(app::load_table_model("out/classes.json"));
    return [=] { app::rank_rows(table, model, {.threads = threads}); };
  }
  const TableClassifierOptions options{.encoding = {.ignore = {"group", "outcome"}},
                                       .classifier = {.threads = threads}};
  return [=] { app::train_classifier(table, "label", {}, std::vector(table.rows(), 1.0), options); };
}

Call call_on_rows(const std::string& name, int threads) {
  const Embeddings data = read_embeddings("rows.npy", {.labels = "labels.csv"});
  if (name == "fit_matcher") return [=] { app::choose_similarity(data, nullptr, {.threads = threads}); };
  if (name == "index_vectors")
    return [=, model = app::load_model({"out/model.json"})] { app::embed_rows(data.vectors, model.stored->model, {}); };
  const RowMatrix<float> rows = std::get<SharedRows<float>>(data.vectors);
  const std::vector<int> identities = encode_labels(data.identities).codes;
  if (name == "pair_roc") return [=] { (void)pair_roc(rows, identities, Cosine{}, {.threads = threads}); };
  if (name == "identify")
    return [=] { (void)identify(rows, identities, Cosine{}, {.threads = threads, .retrieval = true}); };
  const auto evaluated = [=](const RowMatrix<float>& own) {
    return evaluate(own, identities, Cosine{}, {.threads = threads});
  };
  if (name == "evaluate") return [=] { evaluated(rows); };
  return [=, rival = read_npy<float>("rival.npy")] { (void)compare_matchers(evaluated(rows), evaluated(rival)); };
}

Call call_named(const std::string& name, int threads) {
  if (name == "fit_llr" || name == "labelled_roc_curve") return call_on_trials(name);
  if (name == "audit_scores" || name.find("table") != std::string::npos) return call_on_table(name, threads);
  return call_on_rows(name, threads);
}

}  // namespace
}  // namespace pairrank::bench

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("pass CALL THREADS SECONDS");
  const auto call = pairrank::bench::call_named(argv[1], std::stoi(argv[2]));
  double least_wall = HUGE_VAL, least_processor = HUGE_VAL, spent = 0;
  for (int turn = 0; turn < 25 && spent <= std::stod(argv[3]); ++turn) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t ticks = std::clock();
    call();
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    least_processor = std::min(least_processor, double(std::clock() - ticks) / CLOCKS_PER_SEC);
    least_wall = std::min(least_wall, wall.count());
    spent += wall.count();
  }
  std::cout << least_wall << ' ' << least_processor << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
