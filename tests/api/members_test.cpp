// The members of every public struct, in the order that designated initialisers rely on; every enumerator, with its
// value; and every concept. This file tests by compiling.

#include <concepts>
#include <span>
#include <tuple>
#include <type_traits>

#include "everything.hpp"

#define PIN(...) static_assert(std::is_aggregate_v<decltype(__VA_ARGS__)>)

namespace user {

using namespace synthetic;

constexpr bool numbered(auto... enumerators) {
  int next = 0;
  return ((int(enumerators) == next++) && ...);
}

// core/
PIN(Interval{.low{}, .high{}});
PIN(EncodedLabels<int>{.codes{}, .classes{}});
PIN(Progress{.stage{}, .done{}, .total{}});

// fairness/
PIN(AuditOptions{
    .levels{}, .range{}, .gamma{}, .weights{}, .resamples{}, .confidence{}, .seed{}, .threads{}, .progress{}});
PIN(GroupAudit{.name{}, .negatives{}, .positives{}, .auc{}});
PIN(SideAudit{.gaps{}, .sup{}});
PIN(PairAudit{.groups{}, .elementary{}, .gamma{}, .negatives{}, .positives{}});
PIN(FairnessAudit{.auc{}, .groups{}, .pairs{}});
PIN(Gamma{.weights{}});
PIN(RocLevels{.negatives{}, .positives{}});
PIN(MixtureAuc{.lower{}, .higher{}});
PIN(FairOptions{.strengths{},
                .weight_decays{},
                .max_gap{},
                .hidden{},
                .steps{},
                .batch_size{},
                .learning_rate{},
                .adapt_every{},
                .validation_share{},
                .validation{},
                .refit{},
                .weights{},
                .seed{},
                .threads{},
                .progress{}});
PIN(TradeOff{.strength{}, .weight_decay{}, .auc{}, .gap{}, .gaps{}});
PIN(FairFit<Stump>{.model{}, .status{}, .history{}, .chosen{}, .curve{}, .validation_rows{}, .refitted{}});
PIN(GroupPair{.first{}, .second{}});
PIN(SmoothedAucOptions{.bandwidth{}, .pairs{}, .seed{}});
PIN(SmoothedThreshold{.threshold{}, .bandwidth{}});
PIN(AucPenaltyOptions{.strength{}, .rule{}, .multiplier_rate{}, .bandwidth{}, .pairs{}, .seed{}, .weights{}});
PIN(RocPenaltyOptions{.strength{}, .rule{}, .multiplier_rate{}, .bandwidth{}, .threshold_rate{}, .level_strengths{}});
PIN(RateParity{.fnr{}, .strength{}, .max_ratio{}});

// io/
PIN(EmbeddingFileOptions{
    .labels{}, .identity{}, .group{}, .ignore{}, .keep{}, .decimal{}, .labelled{}, .missing_groups{}});
PIN(Embeddings{.vectors{}, .identities{}, .groups{}, .keys{}, .notes{}});
PIN(TableEncoderOptions{.ignore{}, .categorical{}, .keep{}, .rows{}, .max_categories{}});
PIN(GroupedColumns{.label{}, .positive{}, .group{}, .group_values{}, .group_range{}});
PIN(PairList{.pairs{}, .genuine{}, .folds{}});
PIN(PlotAxis{.label{}, .scale{}, .low{}, .high{}});
PIN(PlotSeries{.name{}, .x{}, .y{}, .low{}, .high{}, .style{}, .colour{}});
PIN(Plot{.title{}, .x{}, .y{}, .series{}});
PIN(ReportTable{.caption{}, .header{}, .rows{}, .shades{}});
PIN(ReportSection{.heading{}, .tables{}, .plots{}, .notes{}});
PIN(Report{.title{}, .warnings{}, .sections{}});
PIN(ScoreFileOptions{.failed{}, .decimal{}});
PIN(ScoreList{.scores{}, .failed{}});
PIN(ColumnCoding{.name{}, .categories{}, .mean{}, .deviation{}, .flags_missing{}});
PIN(TableFeatures{.rows{}, .notes{}});
PIN(TableOptions{.delimiter{}, .decimal{}, .header{}, .expected_names{}});
PIN(TrialFileOptions{.trials{}, .failed{}, .decimal{}, .group{}});
PIN(Trials{.scores{}, .genuine{}, .groups{}, .probes{}, .failed_genuine{}, .failed_impostor{}, .spoofs{}});
PIN(KeyedVectors{.vectors{}, .keys{}});

// labelrank/
PIN(KemenyOptions{.exact_limit{}});
PIN(KemenyResult{.ranking{}, .disagreements{}, .exact{}});
PIN(BradleyTerryOptions{.prior{}, .steps{}, .tolerance{}, .progress{}});
PIN(RankLabelsOptions{.top{}, .threads{}, .progress{}});
PIN(LabelRankings<int>{.classes{}, .rankings{}, .cyclic{}});

// learn/
PIN(AucFitOptions{.steps{},
                  .pairs{},
                  .repartition_every{},
                  .scheme{},
                  .optimiser{},
                  .learning_rate{},
                  .schedule{},
                  .momentum{},
                  .weight_decay{},
                  .check_every{},
                  .patience{},
                  .validation_positives{},
                  .validation_negatives{},
                  .seed{},
                  .threads{},
                  .progress{}});
PIN(BatchGradient<float>{.scores{}, .threshold{}, .bandwidth{}});
PIN(LossAndGradient<float>{.value{}, .gradient{}});
PIN(ClassifierOptions{.seed{}, .threads{}, .memory_limit{}, .progress{}});
PIN(EmbeddingFitOptions{.fpr{},
                        .max_fpr{},
                        .dimensions{},
                        .hidden{},
                        .rank{},
                        .correct_crowding{},
                        .optimiser{},
                        .steps{},
                        .batch_size{},
                        .rows_per_identity{},
                        .learning_rate{},
                        .weight_decay{},
                        .adapt_every{},
                        .holdout{},
                        .validation_share{},
                        .validation{},
                        .weights{},
                        .seed{},
                        .threads{},
                        .progress{}});
PIN(HistoryEntry{.step{}, .loss{}, .validation{}});
PIN(Fit<Stump>{.model{}, .status{}, .history{}, .step{}});
PIN(HoldoutOptions{.fpr{}, .holdout{}, .share{}, .seed{}});
PIN(LeastSquaresOptions{.l2{}, .progress{}});
PIN(LogisticLearner{.l2{}, .folds{}, .candidates{}, .steps{}, .tolerance{}});
PIN(LossAndSlope{.value{}, .slope{}});
PIN(MinimiseOptions{.steps{}, .tolerance{}, .memory{}, .progress{}});
PIN(Minimum{.point{}, .value{}, .status{}, .steps{}});
PIN(MlpLearner{.hidden{}, .steps{}, .batch_size{}, .learning_rate{}, .weight_decay{}});
PIN(RandomNetworkOptions{.deviation{}, .seed{}});
PIN(NetworkShape{.inputs{}, .hidden{}, .outputs{}, .activation{}, .shortcut{}, .biases{}, .normalise_outputs{}});
PIN(PcaOptions{.components{}, .variance_share{}, .whiten{}, .threads{}});
PIN(RowSplit{.training{}, .held_out{}});
PIN(SplitOptions{.share{}, .seed{}});
PIN(FoldOptions{.folds{}, .seed{}});
PIN(Stump{.feature{}, .threshold{}, .positive_above{}});
PIN(SvmLearner{.l2{}, .loss{}, .steps{}, .tolerance{}});
PIN(TrainOptions{.optimiser{},
                 .steps{},
                 .batch_size{},
                 .learning_rate{},
                 .schedule{},
                 .momentum{},
                 .weight_decay{},
                 .check_every{},
                 .patience{},
                 .adapt_every{},
                 .tolerance{},
                 .memory{},
                 .seed{},
                 .progress{}});
PIN(TrainingPlan{.training{}, .validation{}, .adaptation{}, .adaptation_size{}, .weights{}, .sampler{}});

// metric/
PIN(ClassLossOptions{.head_rate{}, .center_weight{}, .center_rate{}});
PIN(MmcOptions{.impostors{}, .draws{}, .ridge{}, .steps{}, .tolerance{}, .seed{}, .threads{}, .progress{}});
PIN(ContrastiveLoss{.genuine_margin{}, .impostor_margin{}, .comparison{}});
PIN(TripletLoss{.margin{}, .comparison{}});

// pairs/
PIN(RowPair{.first{}, .second{}});
PIN(RunOptions{.threads{}, .progress{}});
PIN(SampleShape{.rows{}, .degree{}});
PIN(TupleSamplerOptions{.replacement{}, .seed{}, .step{}});

// proc/
PIN(LevelOptions{.level{}, .allowance{}, .multiplier{}, .threads{}, .progress{}});
PIN(LevelFit<Stump>{.model{}, .status{}, .genuine_risk{}, .impostor_risk{}, .smallest_level{}});
PIN(ProcLoss{.fpr{}, .max_fpr{}, .smoothing{}, .comparison{}});
PIN(ScoreFitOptions{.fpr{},
                    .max_fpr{},
                    .hidden{},
                    .steps{},
                    .batch_size{},
                    .learning_rate{},
                    .weight_decay{},
                    .validation_share{},
                    .validation{},
                    .weights{},
                    .seed{},
                    .progress{}});

// roc/
PIN(PairRocCheckpoint{.fingerprint{}, .passes{}});
PIN(ComparedPoint{.target_fpr{}, .tpr_difference{}});
PIN(MatcherComparison{.points{}, .auc_difference{}});
PIN(DetectionCostOptions{.target_prior{}, .miss_cost{}, .false_accept_cost{}});
PIN(DetectionCost{.value{}, .point{}});
PIN(OperatingPoint{.fpr{}, .tpr{}, .fnr{}, .threshold{}, .false_accepts{}, .false_rejects{}, .below_resolution{}});
PIN(RocPoint{.fpr{}, .tpr{}, .threshold{}});
PIN(RateSpread{.gap{}, .ratio{}, .gini{}});
PIN(Disparity{.fpr{}, .fnr{}, .fdr{}, .garbe{}, .inequity_rate{}});
PIN(DisparityOptions{.fpr_weight{}});
PIN(IntervalEstimate{.value{}, .interval{}});
PIN(ErrorRate{.errors{}, .pairs{}, .value{}, .interval{}, .kish_size{}, .degrees_of_freedom{}});
PIN(EvaluateOptions{.fprs{},
                    .thresholds{},
                    .max_fpr{},
                    .confidence{},
                    .guard{},
                    .band{},
                    .worst_pairs{},
                    .max_rows_per_identity{},
                    .seed{},
                    .reference_group{},
                    .fpr_weight{},
                    .memory_limit{},
                    .max_genuine_pairs{},
                    .threads{},
                    .progress{}});
PIN(GroupErrors{.fpr{}, .fnr{}, .fnr_ratio{}});
PIN(EvaluatedPoint{.target_fpr{},
                   .threshold{},
                   .tpr{},
                   .tpr_interval{},
                   .fpr{},
                   .fnr{},
                   .identity_weighted_fpr{},
                   .identity_weighted_fnr{},
                   .below_resolution{},
                   .guard{},
                   .groups{},
                   .fpr_matrix{},
                   .disparity{}});
PIN(EvaluatedGroup{.name{}, .rows{}, .identities{}, .curve{}});
PIN(BandPoint{.fpr{}, .tpr{}, .tpr_interval{}});
PIN(ScoredPair{.first{}, .second{}, .score{}});
PIN(EvaluationWarning{.kind{}, .message{}});
PIN(GuardedThreshold{.threshold{}, .fpr{}, .tpr{}, .refusal{}});
PIN(NeymanPearsonOptions{.confidence{}});
PIN(Candidate{.row{}, .score{}});
PIN(ProbeSearch{.mate_score{}, .rank{}, .candidates{}});
PIN(OpenSetPoint{.fpir{}, .fnir{}, .threshold{}, .below_resolution{}});
PIN(IdentifyOptions{.candidates{}, .threads{}, .progress{}});
PIN(PairRocOptions{
    .max_fpr{}, .thresholds{}, .memory_limit{}, .max_genuine_pairs{}, .threads{}, .progress{}, .resume_from{}});
PIN(FoldResult{.threshold{}, .accuracy{}});
PIN(FoldAccuracy{.mean{}, .standard_error{}, .folds{}});
PIN(TrialGroup{.name{}, .fpr{}, .fnr{}});
PIN(TrialGroups{.groups{}, .pooled{}, .ungrouped_trials{}, .disparity{}});

// synthetic/
PIN(DyadicTree{.alpha{}, .depth{}});
PIN(LabelledSample{.rows{}, .labels{}});
PIN(PowerDensities{.alpha{}, .beta{}, .positive_share{}});
PIN(GroupedSample{.rows{}, .labels{}, .groups{}});
PIN(GroupedRings{.uniform_in_area{}});

// treerank/
PIN(CartLeafRank{.depth{}, .bins{}});
PIN(TreeCell{.features{}, .positive{}, .costs{}, .columns{}, .min_leaf{}, .seed{}});
PIN(LinearLeafRank{.loss{}, .steps{}});
PIN(TreeOptions{
    .depth{}, .min_leaf{}, .pruning{}, .folds{}, .max_pairs{}, .pairs{}, .weights{}, .seed{}, .threads{}, .progress{}});
PIN(ForestOptions{.trees{},
                  .depth{},
                  .min_leaf{},
                  .resampling{},
                  .sample_share{},
                  .replacement{},
                  .features_tried{},
                  .aggregation{},
                  .max_pairs{},
                  .pairs{},
                  .weights{},
                  .seed{},
                  .threads{},
                  .progress{}});
PIN(PruningStep{.leaf_price{}, .leaves{}, .training_auc{}, .held_out_auc{}});
PIN(TreeFit<Stump>{.model{}, .status{}, .history{}, .positives{}, .negatives{}});
PIN(ThresholdTest{.feature{}, .threshold{}, .at_most{}, .above{}, .credit{}});
PIN(ThresholdRule{.tests{}});
PIN(LinearTerm{.feature{}, .weight{}, .credit{}});
PIN(LinearRule{.terms{}, .threshold{}});
PIN(TreeNode{.positive_share{}, .negative_share{}, .examples{}, .left{}, .right{}, .rule{}});

// ustat/
PIN(UStatisticOptions{.exact_error{}, .threads{}, .progress{}});
PIN(HoeffdingComponents{.degrees{}, .single{}, .interaction{}});
PIN(Concordance{.index{}, .comparable{}, .concordant{}, .tied{}});
PIN(DistributedOptions{.rounds{}, .tuples{}, .scheme{}, .seed{}, .threads{}, .progress{}});
PIN(UStatistic{.value{}, .standard_error{}, .components{}, .tuples{}, .rows{}, .range{}});
PIN(IncompleteOptions{.tuples{}, .replacement{}, .seed{}, .threads{}, .progress{}});
PIN(KendallTau{.tau_a{}, .tau_b{}, .concordant{}, .discordant{}, .tied_x{}, .tied_y{}});
PIN(PlanOptions{.scheme{}, .max_tuples{}});
PIN(RiskOptions{.impostor_pairs{}, .seed{}, .threads{}, .progress{}});
PIN(SimilarityRisks{.genuine{}, .impostor{}});
PIN(DistributedDesign{.workers{}, .rounds{}, .tuples{}, .scheme{}});
PIN(VusOptions{.credit_ties{}});

// weighting/
PIN(SubsampleOptions{.seed{}});
PIN(SurvivalCurve{.times{}, .survival{}});
PIN(EstimateWeightsOptions{.folds{}, .seed{}, .threads{}, .progress{}});
PIN(EstimateSharesOptions{.steps{}, .tolerance{}, .progress{}});
PIN(PairRocCheckpoint::Pass{.lowest_edge{}, .columns_done{}, .counts{}});

// Those that have a base, or a member without a default.
static_assert(requires(AuditFigure x) { std::tie(x.standard_error); });
static_assert(requires(FairSimilarityFit<float> x) { std::tie(x.groups, x.by_group, x.start_by_group, x.training); });
static_assert(requires(TableEncoderFit x) { std::tie(x.model, x.notes); });
static_assert(requires(TableGroups x) { std::tie(x.labels, x.notes); });
static_assert(requires(Batch<float> x) {
  std::tie(x.step, x.rows, x.weights, x.scores, x.threshold, x.bandwidth, x.identities);
});
static_assert(requires(BinarySample<float> x) { std::tie(x.rows, x.positive, x.weights, x.seed, x.progress); });
static_assert(requires(EmbeddingFit<Network<float>> x) {
  std::tie(x.model, x.status, x.history, x.step, x.learning_rate, x.validation, x.start_validation, x.validation_rows,
           x.holdout);
});
static_assert(requires(PenalisedFit<Stump> x) { std::tie(x.l2); });
static_assert(requires(ScoreFit x) {
  std::tie(x.model, x.status, x.history, x.step, x.learning_rate, x.validation, x.start_validation, x.validation_rows);
});
static_assert(requires(Evaluation x) {
  std::tie(x.curve, x.rows, x.identities, x.confidence, x.auc, x.points, x.band, x.groups, x.reference_group,
           x.ungrouped_rows, x.highest_impostors, x.lowest_genuine, x.warnings);
});
static_assert(requires(PuRankingFit<Stump> x) { std::tie(x.posteriors); });
static_assert(requires(WithDegree<2, Numbers> x) { std::tie(x.sample, x.kDegree); });

static_assert(numbered(FitStatus::converged, FitStatus::step_limit, FitStatus::early_stopped, FitStatus::stopped,
                       FitStatus::diverged, FitStatus::no_improvement, FitStatus::infeasible,
                       FitStatus::constraint_unmet));
static_assert(numbered(Flow::proceed, Flow::stop));
static_assert(numbered(PartitionScheme::prop_swor, PartitionScheme::prop_swr, PartitionScheme::swor));
static_assert(numbered(AucParity::intra, AucParity::fnr, AucParity::fpr, AucParity::equality_gap, AucParity::xauc,
                       AucParity::reference, AucParity::misranked));
static_assert(numbered(ClassSide::negatives, ClassSide::positives));
static_assert(numbered(MultiplierRule::proportional, MultiplierRule::sign));
static_assert(numbered(AxisScale::linear, AxisScale::log, AxisScale::probit));
static_assert(numbered(SeriesStyle::line, SeriesStyle::dashed, SeriesStyle::points));
static_assert(numbered(FailedScores::refuse, FailedScores::skip));
static_assert(numbered(MissingValues::refuse, MissingValues::as_nan));
static_assert(numbered(MissingLabels::refuse, MissingLabels::as_empty));
static_assert(numbered(TableHeader::detect, TableHeader::present, TableHeader::absent));
static_assert(numbered(TrialFormat::bob2, TrialFormat::bob4, TrialFormat::bob5, TrialFormat::bob_csv,
                       TrialFormat::kaldi, TrialFormat::voxceleb, TrialFormat::pyeer_cmc, TrialFormat::csv));
static_assert(numbered(Holdout::automatic, Holdout::identities, Holdout::rows));
static_assert(numbered(Activation::relu, Activation::none));
static_assert(numbered(Shortcut::none, Shortcut::identity, Shortcut::linear));
static_assert(numbered(UnseenCategory::reject, UnseenCategory::zeros));
static_assert(numbered(SvmLoss::squared_hinge, SvmLoss::hinge));
static_assert(numbered(Optimiser::sgd, Optimiser::adam, Optimiser::lbfgs));
static_assert(numbered(RateSchedule::constant, RateSchedule::inverse_root, RateSchedule::cosine));
static_assert(numbered(MmcImpostors::all, MmcImpostors::pairs, MmcImpostors::tuples));
static_assert(numbered(PairKind::genuine, PairKind::impostor));
static_assert(numbered(Comparison::cosine, Comparison::dot, Comparison::euclidean));
static_assert(numbered(Replacement::with, Replacement::without));
static_assert(numbered(Caveat::few_identities, Caveat::dominant_identity, Caveat::few_false_accepts,
                       Caveat::few_false_rejects, Caveat::approximate_auc, Caveat::small_groups,
                       Caveat::shared_identities));
static_assert(numbered(ForestAggregation::leaf_position, ForestAggregation::rank, ForestAggregation::posterior,
                       ForestAggregation::log_likelihood_ratio));
static_assert(numbered(SplitLoss::logistic, SplitLoss::squared_hinge));
static_assert(numbered(TreePruning::none, TreePruning::validation, TreePruning::cross_validation));
static_assert(numbered(ForestResampling::rows, ForestResampling::identities, ForestResampling::examples));
static_assert(numbered(StockMap::oriented, StockMap::difference_sum, StockMap::max_min, StockMap::combined));

static_assert(Real<float> && RealMatrix<RowsRef<float>> && DenseExpression<Eigen::VectorXi> && Sample<Numbers>);
static_assert(NumberRange<Numbers> && LabelRange<Labels> && LabelsLike<Labels, Labels> && SampleLike<Rows, Rows>);
static_assert(Similarity<Cosine, Rows> && PackedSimilarity<Bilinear> && TileSimilarity<SimilarityTree, float>);
static_assert(PairCallable<Dot, ItemOf<Rows>> && Workers<LocalWorkers>);
static_assert(TupleKernel<GaussianKernel, double, double> && GeneralisedKernel<GaussianKernel, WithDegree<2, Numbers>>);
static_assert(TrainableModel<Network<float>> && DifferentiableModel<Network<float>>);
static_assert(BatchLoss<SoftmaxLoss, float> && PairLoss<ProcLoss, float> && EmbeddingLoss<TripletLoss, float>);
static_assert(MarginLoss<HingeLoss> && RowLoss<double (*)(Index, std::span<const float>, std::span<float>), float>);
static_assert(Objective<double (*)(Network<double>&, Index, Eigen::VectorXd&), Network<double>>);
static_assert(SmoothFunction<double (*)(const Eigen::VectorXd&, Eigen::VectorXd&)>);
static_assert(ImportanceFunction<double (*)(Row<float>), float>);
static_assert(BinaryLearner<StumpLearner, double> && BinaryClassifier<ClassifierOf<StumpLearner, double>, double>);
static_assert(SoftmaxLearner<MlpLearner> && TreeRanker<RankingForest>);
static_assert(LeafRank<CartLeafRank> && CellClassifier<LinearRule>);
static_assert(SymmetricMap<Eigen::VectorXf (*)(Row<float>, Row<float>)>);
static_assert(std::same_as<BatchSampler, decltype(TrainingPlan::sampler)>);
static_assert(std::same_as<WithDegree<2, Numbers>::SampleType, Numbers>);
static_assert(std::same_as<Network<float>::Scalar, float> && std::same_as<Network<float>::Vector, Eigen::VectorXf>);
static_assert(requires(ProcLoss loss, Batch<float> batch, BatchGradient<float> gradient, RocPenalty penalty) {
  loss.on_pairs(batch, gradient);
  penalty.adapt(batch);
});

}  // namespace user
