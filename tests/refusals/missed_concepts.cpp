// This file must not compile. Each marked call must fail, and the compiler's message must name the concept in the mark,
// and show the expression that follows it.

#include <string>
#include <vector>

#include <pairrank/labelrank/ovo.hpp>
#include <pairrank/learn/fit_auc.hpp>
#include <pairrank/learn/fit_embedding.hpp>
#include <pairrank/learn/fit_u_statistic.hpp>
#include <pairrank/learn/minimise.hpp>
#include <pairrank/learn/softmax.hpp>
#include <pairrank/pairs/stock_similarities.hpp>
#include <pairrank/roc/pair_roc.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/treerank/fit_tree.hpp>
#include <pairrank/ustat/complete.hpp>
#include <pairrank/ustat/distributed.hpp>
#include <pairrank/weighting/fit_weighted.hpp>

void miss_every_concept(const Eigen::MatrixXf& rows, const Eigen::VectorXd& values, const std::vector<int>& labels,
                        const pairrank::Network<float>& network) {
  using namespace pairrank;
  const auto wrong = [](const std::string&) { return std::string(); };
  const auto no_sum = [](Row<float> a, Row<float> b) { return (a - b).cwiseAbs(); };
  const auto no_margin = [](const BinarySample<float>&) { return [](Row<float> row) { return row; }; };
  const std::tuple triples{with_degree<3>(values)};
  pair_roc(rows, labels, wrong);                  // misses Similarity: similarity(a, b)
  pair_roc(rows, labels, no_sum);                 // misses Similarity: similarity(a, b)
  pair_roc(rows, values, Cosine{});               // misses LabelRange
  roc_curve(std::vector<std::string>(), values);  // misses NumberRange
  u_statistic(values, values, wrong);             // misses TupleKernel: kernel(items
  u_statistic(rows, no_sum);                      // misses TupleKernel: kernel(items
  u_statistic(triples, wrong);                    // misses GeneralisedKernel: call_with_items(kernel, items)
  fit_u_statistic(triples, network, wrong);       // misses RiskKernel: call_with_items(kernel, items, model, gradient)
  distributed_u_statistic(values, std::plus<>(), wrong);         // misses Workers
  fit_auc(rows, rows, network, wrong);                           // misses MarginLoss: loss(margin)
  fit_model(rows, TrainingPlan{}, network, wrong);               // misses BatchLoss: loss(batch, gradient)
  fit_model(rows, TrainingPlan{}, wrong, SoftmaxLoss(labels));   // misses DifferentiableModel
  fit_weighted(rows, values, network, wrong);                    // misses RowLoss: loss(row, outputs, slopes)
  fit_embedding(rows, labels, wrong);                            // misses EmbeddingLoss: loss(batch, gradient)
  fit_objective(network, wrong);                                 // misses Objective
  minimise(values, wrong);                                       // misses SmoothFunction
  fit_ovo(rows, labels, wrong);                                  // misses BinaryLearner: learner(sample)
  fit_ovo(rows, labels, no_margin);                              // misses BinaryClassifier: classifier(row)
  fit_similarity_tree(rows, labels, StockMap::oriented, wrong);  // misses LeafRank: leafrank(cell)
  fit_similarity_tree(rows, labels, wrong, CartLeafRank{});      // misses SymmetricMap: map(x, y)
}

// These compile only as far as an assertion that says what to write.
void copy_every_row(const Eigen::MatrixXd& rows, const std::vector<int>& labels) {
  (void)pairrank::u_statistic(rows, [](const Eigen::VectorXd& a, const Eigen::VectorXd& b) { return a.dot(b); });
  (void)pairrank::pair_roc(rows, labels, [](pairrank::Row<double> a, const Eigen::VectorXd& b) { return a.dot(b); });
}
