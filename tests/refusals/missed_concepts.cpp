// This file must not compile. Each marked call must fail, and the compiler's message must name the concept in the mark.

#include <string>
#include <vector>

#include <pairrank/pairrank.hpp>

void miss_every_concept(const Eigen::MatrixXf& rows, const Eigen::VectorXd& values, const std::vector<int>& labels,
                        const pairrank::Network<float>& network) {
  using namespace pairrank;
  const auto wrong = [](const std::string&) { return std::string(); };
  pair_roc(rows, labels, wrong);                                 // misses Similarity
  pair_roc(rows, values, Cosine{});                              // misses LabelRange
  roc_curve(std::vector<std::string>(), values);                 // misses NumberRange
  u_statistic(values, values, wrong);                            // misses TupleKernel
  distributed_u_statistic(values, std::plus<>(), wrong);         // misses Workers
  fit_auc(rows, rows, network, wrong);                           // misses MarginLoss
  fit_model(rows, TrainingPlan{}, network, wrong);               // misses BatchLoss
  fit_model(rows, TrainingPlan{}, wrong, SoftmaxLoss(labels));   // misses DifferentiableModel
  fit_embedding(rows, labels, wrong);                            // misses EmbeddingLoss
  fit_objective(network, wrong);                                 // misses Objective
  minimise(values, wrong);                                       // misses SmoothFunction
  fit_ovo(rows, labels, wrong);                                  // misses BinaryLearner
  fit_similarity_tree(rows, labels, StockMap::oriented, wrong);  // misses LeafRank
  static_cast<void>(PairMap(wrong));                             // misses SymmetricMap
}
