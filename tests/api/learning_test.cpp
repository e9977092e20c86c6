#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "everything.hpp"

namespace user {
namespace {

const People people(24);
const Rows& rows = people.rows;
const Numbers unit_weights(96, 1);
const TrainOptions brief{.steps = 10, .batch_size = 32, .learning_rate = 0.1};
const EmbeddingFitOptions brief_embedding{.fpr = 0.1, .steps = 2, .batch_size = 32, .learning_rate = 1e-3};

Network<double> linear_map(Index outputs = 1) { return random_network<double>({.inputs = 3, .outputs = outputs}); }

bool separates_classes(const auto& model) {
  return labelled_roc_curve(item_scores(rows, model), people.classes, 1).auc() > 0.9;
}

bool separates_people(const auto& similarity) { return pair_roc(rows, people.identities, similarity).auc() > 0.9; }

}  // namespace

TEST_CASE("splits and preprocessing") {
  const RowSplit split = split_by_identity(people.identities, {.share = 0.25});
  CHECK(take_rows(rows, split.held_out).rows() == 24);
  CHECK(take_entries(people.identities, split.training).size() == 72);
  CHECK(split_within_classes(people.classes, {.share = 0.5}).held_out.size() == 48);
  CHECK(folds_by_identity(people.identities).size() == folds_within_classes(people.classes).size());
  CHECK_FALSE(split_for_validation(people.identities, {.fpr = 0.1}).held_out.empty());

  const Standardiser scale = fit_standardiser(rows, unit_weights).model;
  CHECK_THAT(Standardiser(scale.mean(), scale.deviation()).transform(rows).sum(), near(0));
  const Pca pca = fit_pca(rows, {.components = 2}).model;
  CHECK(Pca(pca.mean(), pca.axes(), pca.variances(), pca.whitens()).transform(rows).cols() == pca.components());
  const OneHot<int> coding(fit_one_hot(people.classes).model.categories());
  CHECK(coding.transform<double>(Labels{1, 7}, UnseenCategory::zeros) == Rows{{0, 1}, {0, 0}});
}

TEST_CASE("a network and the optimisers, in a user's loop") {
  Network<double> network({.inputs = 3});
  network.weights(0)(0, 0) = 2;
  network.biases(0)(0) = 1;
  const Network<double> copy(network.shape(), network.parameters(), network.output_mean(), network.output_deviation());
  CHECK((copy.layers() == 1 && copy.outputs(Rows{{1, 0, 0}})(0, 0) == 3));

  Network<double>::Tape tape;
  Rows slopes = network.forward(rows, tape);
  CHECK(slopes == model_outputs(rows, copy));
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(4);
  network.backward(rows, tape, slopes, gradient);
  network.observe(tape);
  CHECK(network.add_weight_decay(1, gradient) == 2);
  Sgd<double>(0.9).update(network.parameters(), gradient, 1e-3);
  Adam<double>(0.9).update(network.parameters(), gradient, 1e-3);
  CHECK(network.weights(0)(0, 0) < 2);
}

TEST_CASE("losses by themselves") {
  CHECK(HingeLoss{}(0).slope == -1);
  CHECK_THAT(LogisticLoss{}(0).value, near(std::log(2)));
  CHECK_THAT(softmax_cross_entropy(Rows{{0, 0}}, Labels{1}).value, near(std::log(2)));
  CHECK(embedding_loss(rows, people.identities, TripletLoss{.margin = 1e-3}).value == 0);
  CHECK(embedding_loss(rows, people.identities, ContrastiveLoss{}, unit_weights).gradient.rows() == 96);
  CHECK(item_proc_loss(Rows(rows.col(0)), people.classes, 1, ProcLoss{.fpr = 0.1}).value < 0.01);
  CenterLoss<double> center(24, ClassLossOptions{});
  CHECK(embedding_loss(rows, people.identities, center).value > 0);
  const ClassifierLoss<double>& classifier = center.classifier();
  CHECK((center.centers().rows() == 24 && classifier.head().size() >= 72));
}

TEST_CASE("the training loop") {
  const auto bowl = [](const Eigen::VectorXd& point, Eigen::VectorXd& gradient) {
    gradient = point;
    return point.squaredNorm() / 2;
  };
  CHECK(minimise(Eigen::VectorXd::Ones(2), bowl).value < 1e-9);
  const auto shrink = [&](Network<double>& model, Index, Eigen::VectorXd& gradient) {
    return bowl(model.parameters(), gradient);
  };
  CHECK(fit_objective(linear_map(), shrink, {.optimiser = Optimiser::lbfgs}).model.parameters().norm() < 1e-4);

  const Network<double> start({.inputs = 3});
  const GroupedLabels labels(people.classes, 1, people.groups);
  const TrainingPlan plan{.adaptation = split_within_classes(labels.cells()).held_out};
  AucPenalty by_auc(labels, AucParity::intra);
  CHECK(separates_classes(fit_model(rows, plan, start, AucLoss(labels), by_auc, brief).model));
  CHECK((by_auc.multipliers().size() == 1 && !by_auc.was_bounded()));
  CHECK(separates_classes(fit_model(rows, plan, start, AucLoss(labels), RocPenalty(labels, {}), brief).model));
  const auto history = fit_model(rows, {}, linear_map(2), SoftmaxLoss(people.classes), brief).history;
  CHECK(history.back().loss < history.front().loss);
}

TEST_CASE("scores of items") {
  const Network<double> start({.inputs = 3});
  const Rows positives{{1, 0, 0}, {2, 0, 0}}, negatives{{-1, 0, 0}, {-2, 0, 0}};
  CHECK(separates_classes(fit_auc(positives, negatives, start, HingeLoss{}, {.steps = 5}).model));
  CHECK(separates_classes(fit_auc(positives, negatives, start, HingeLoss{}, LocalWorkers(2), {.steps = 5}).model));
  CHECK(separates_classes(fit_proc_score(rows, people.classes, 1, {.fpr = 0.2, .steps = 5}).model));

  const GroupedLabels labels(people.classes, 1, people.groups);
  const FairOptions few{.strengths = {1}, .weight_decays = {0}, .hidden = {}, .steps = 40, .learning_rate = 0.2};
  CHECK(separates_classes(fit_fair_score(rows, labels, AucParity::xauc, few).model));
  CHECK(separates_classes(fit_fair_score(rows, labels, start, RocLevels{}, few).model));

  const auto squared_error = [](Index row, std::span<const double> outputs, std::span<double> slopes) {
    slopes[0] = outputs[0] - people.classes[row];
    return slopes[0] * slopes[0] / 2;
  };
  CHECK(separates_classes(fit_weighted(rows, unit_weights, start, squared_error, brief).model));
  CHECK(separates_classes(fit_weighted_pairs(rows, people.classes, unit_weights, start, HingeLoss{}, brief).model));
  CHECK(separates_classes(fit_pu_ranking(rows, people.classes, 0.5, 1, start, HingeLoss{}, brief).model));
}

TEST_CASE("learned similarities") {
  const Labels& identities = people.identities;
  const auto fit = fit_proc(rows, identities, brief_embedding);
  CHECK(separates_people(fit.model));
  RateParityPenalty parity(people.groups, RateParity{});
  CHECK(separates_people(fit_proc(rows, identities, parity, brief_embedding).model));
  CHECK(separates_people(fit_embedding(rows, identities, ProcLoss{.fpr = 0.1}, brief_embedding).model));
  const Network<double>& start = fit.model.model();
  CHECK(separates_people(fit_embedding(rows, identities, start, TripletLoss{}, brief_embedding).model));
  CHECK(separates_people(fit_embedding(rows, identities, start, ProcLoss{.fpr = 0.1}, parity, brief_embedding).model));
  CHECK(fit_fair_similarity(rows, identities, people.groups, ProcLoss{.fpr = 0.1}, {}, brief_embedding).groups.size() ==
        2);
  CHECK(separates_people(fit_mmc(rows, identities, {.steps = 2}).model));

  const Crowding<double> crowding(Rows::Identity(3, 3), 0.5, 1);
  const EmbeddingSimilarity plain(linear_map(3), Comparison::cosine);
  const EmbeddingSimilarity corrected(linear_map(3), crowding);
  CHECK(corrected.embed(rows) == crowding.correct(plain.embed(rows)));
  CHECK((crowding.prototypes().rows() == 3 && crowding.typical() == 0.5 && corrected.crowding()->strength() == 1));
  CHECK(plain.comparison() == Comparison::cosine);
  CHECK_THAT(plain(rows.row(0), rows.row(0)), near(1));
}

TEST_CASE("the exact solvers") {
  const Rows unit_rows = rows / 2;
  CHECK(fit_bilinear(unit_rows, people.identities, {.level = 0.6}).status == FitStatus::converged);
  const auto within = [](double reach) {
    return [reach](Row<double> a, Row<double> b) { return double(std::hypot(a[1] - b[1], a[2] - b[2]) < reach); };
  };
  CHECK(fit_finite_family(rows, people.identities, std::vector{within(9), within(0.1)}).model == 1);
  CHECK(fit_nested_family(roc_curve(Numbers{2, 4}, Numbers{1, 3})).model == 4);
}

TEST_CASE("classifiers") {
  const Labels& classes = people.classes;
  const LinearScore line = fit_least_squares(rows, classes).model;
  CHECK_THAT(line.intercept(), WithinAbs(0.5, 0.01));
  CHECK(fit_least_squares(rows, classes, unit_weights).model.coefficients().isApprox(line.coefficients()));
  const auto is_right = [](const auto& fit) {
    const Eigen::VectorXd margins = classifier_margins(rows, fit.model);
    return margins[0] < 0 && margins[4] > 0;
  };
  const MlpLearner mlp{.hidden = {4}, .steps = 20, .batch_size = 16, .learning_rate = 0.1};
  CHECK((is_right(fit_binary(rows, classes, LogisticLearner{})) && is_right(fit_binary(rows, classes, SvmLearner{}))));
  CHECK(
      (is_right(fit_binary(rows, classes, unit_weights, StumpLearner{})) && is_right(fit_binary(rows, classes, mlp))));
  CHECK((LogisticLearner::parameters(3) == SvmLearner::parameters(3) && mlp.parameters(3) == 21));
  CHECK(estimate_weights(rows, rows, LogisticLearner{}, {.folds = 2}).size() == 96);

  const auto ovo = fit_ovo(rows, classes, LogisticLearner{}).model;
  const OvoRanker<int, LinearScore> duels(ovo.classes(), ovo.columns(), {ovo.duel(0, 1)});
  CHECK(top_k_error(rank_labels(rows, duels), classes) == 0);
  CHECK(rank_labels(rows, fit_ovo(rows, classes, unit_weights, LogisticLearner{}).model).label(4, 0) == 1);
  const auto ova = fit_ova(rows, classes, LogisticLearner{}).model;
  const OvaRanker<int, LinearScore> rivals(ova.classes(), ova.columns(), {ova.classifier(0), ova.classifier(1)});
  CHECK(top_k_error(rank_labels(rows, rivals), classes, unit_weights, 1) == 0);
  CHECK(fit_ova(rows, classes, unit_weights, LogisticLearner{}).model.columns() == 3);
  const auto softmax = fit_softmax(rows, classes, LogisticLearner{}).model;
  CHECK(class_probabilities(rows, SoftmaxClassifier(softmax.classes(), softmax.network()))(4, 1) > 0.5);
  CHECK(top_k_error(rank_labels(rows, fit_softmax(rows, classes, unit_weights, mlp).model), classes) == 0);
}

TEST_CASE("trees and forests on items") {
  const TreeOptions small{.depth = 1, .min_leaf = 2};
  const RankingTree tree = fit_ranking_tree(rows, people.classes, 1, small).model;
  CHECK((separates_classes(RankingTree(tree.columns(), tree.nodes())) && tree(rows.row(4)) == 2));
  CHECK((tree.leaves().size() == 2 && tree.nodes().back().is_leaf() && tree.roc_knots().size() == 3));
  CHECK_THAT(tree.training_auc(), near(0.5 + tree.auc_gain(0)));
  CHECK(separates_classes(fit_ranking_tree(rows, people.classes, 1, LinearLeafRank{}, small).model));
  const std::vector<std::string> names{"side", "x", "y"};
  CHECK((to_text(tree, names).find("side") != std::string::npos && to_graphviz(tree, names).starts_with("digraph")));

  const RankingForest forest = fit_ranking_forest(rows, people.classes, 1, {.trees = 3}).model;
  CHECK(separates_classes(RankingForest(forest.trees(), forest.aggregation())));
  CHECK((forest.columns() == 3 && forest(rows.row(4)) > forest(rows.row(0))));
  CHECK(feature_importance(forest).size() == feature_importance(tree).size());
  CHECK(separates_classes(fit_ranking_forest(rows, people.classes, 1, StumpLeafRank{}, {.trees = 3}).model));
}

TEST_CASE("trees and forests on pairs") {
  const Labels& identities = people.identities;
  const SimilarityTree tree = fit_similarity_tree(rows, identities, {.depth = 2, .max_pairs = 400}).model;
  CHECK(separates_people(MappedSimilarity<RankingTree>(tree.columns(), tree.map(), tree.ranker())));
  CHECK(std::ssize(pair_feature_names(tree)) == tree.ranker().columns());
  CHECK((!to_text(tree).empty() && to_graphviz(tree).starts_with("digraph")));
  const std::vector<RowPair> pairs{{0, 1}};
  Numbers listed(1);
  Rows tile(96, 96);
  tree.score_pairs<double>(rows, rows, pairs, listed);
  tree.score_tile<double>(rows, rows, tile);
  CHECK((listed[0] == tile(0, 1) && listed[0] == tree(rows.row(0), rows.row(1))));

  const PairMap map(StockMap::difference_sum);
  const RowMatrix<float> floats = rows.cast<float>();
  CHECK((map.stock() == StockMap::difference_sum && map.features(floats, floats, pairs).cols() == 6));
  const ForestOptions few{.trees = 3, .max_pairs = 400};
  CHECK(separates_people(fit_similarity_forest(rows, identities, few).model));
  const SimilarityForest forest = fit_similarity_forest(rows, identities, map, CartLeafRank{}, few).model;
  CHECK(forest.ranker().trees().size() == 3);
  const RowMatrix<double> sides = rows.leftCols(1);
  CHECK(fit_similarity_tree(sides, people.classes, StockMap::max_min, SquareLeafRank{}, {.max_pairs = 400}).positives >
        0);
}

TEST_CASE("split rules") {
  const RowMatrix<float> features{{1}, {-1}};
  const Row<float> first(features.data(), 1);
  CHECK(ThresholdRule{{{.at_most = ThresholdTest::kReject, .above = ThresholdTest::kAccept}}}(first));
  const LinearRule linear{.terms = {LinearTerm{.weight = 2}}};
  CHECK((linear.sum(first) == 2 && linear(first)));
  const SplitRule rule = CustomRule(linear);
  std::vector<std::uint8_t> accepted(2);
  std::get<CustomRule>(rule).classify(features, std::vector<Index>{0, 1}, accepted);
  CHECK((accepted[0] == 1 && accepted[1] == 0 && TreeNode{}.left == TreeNode::kNone));
}

}  // namespace user
