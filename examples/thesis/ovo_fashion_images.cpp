// Thesis 8.4.2 and Table 8.1: duels rank the labels of Fashion-MNIST better than one model of all classes does.

#include <iostream>
#include <string>

#include "fashion_components.hpp"

namespace pairrank::thesis {
namespace {

void run_ovo_fashion(Run& run) {
  if (run.skipped_without(examples::kFashionMnistFolder, "apt-get install dataset-fashion-mnist")) return;
  const FashionComponents data(run);
  const ClassifierOptions options{.seed = run.seed, .threads = run.threads};
  TextTable table({"ranker", "top-1 accuracy", "top-5 accuracy"});
  const auto measured = [&](const std::string& name, const auto& fit) {
    const Eigen::Array2d errors = data.errors_of(fit.model);
    table.add({name, fixed(1 - errors[0]), fixed(1 - errors[1])});
    return Eigen::Array2d(1 - errors[0], 1 - errors[1]);
  };
  const auto softmax = measured("softmax", fit_softmax(data.rows, data.labels, LogisticLearner{}, options));
  measured("one versus all, logistic", fit_ova(data.rows, data.labels, LogisticLearner{}, options));
  const auto duels = measured("logistic duels", fit_ovo(data.rows, data.labels, LogisticLearner{}, options));
  if (!run.quick)
    measured("logistic duels, 5-fold l2", fit_ovo(data.rows, data.labels, LogisticLearner{.folds = 5}, options));
  const MlpLearner mlp = run.size(MlpLearner{.hidden = {16}, .steps = 100, .learning_rate = 0.02}, MlpLearner{});
  measured("softmax MLP", fit_softmax(data.rows, data.labels, mlp, options));
  const auto networks = measured("MLP duels", fit_ovo(data.rows, data.labels, mlp, options));
  std::cout << table;
  if (run.quick) {
    run.expect(duels[0] > 0.7 && networks[0] > 0.7, "duels rank the true label first for over 70% of coarse images");
    return;
  }
  run.compare("top-1 accuracy of softmax", softmax[0], 0.857);
  run.compare("top-1 accuracy of logistic duels", duels[0], 0.863);
  run.compare("top-5 accuracy of logistic duels", duels[1], 0.997);
  run.expect(duels[0] > softmax[0], "logistic duels beat softmax regression");
  run.expect(networks[0] > 0.863, "MLP duels pass the thesis's 0.863");
}

const Experiment ovo_fashion_experiment("ovo-fashion-images", "Duels against softmax on Fashion-MNIST (Table 8.1)",
                                        run_ovo_fashion);

}  // namespace
}  // namespace pairrank::thesis
