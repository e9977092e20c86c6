#pragma once
// From a table to a fair score, with the coding of its numbers chosen on the validation rows.

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <pairrank/learn/binary_learner.hpp>
#include <pairrank/roc/roc_curve.hpp>
#include <pairrank/tables/table_models.hpp>

namespace pairrank {
namespace detail {

/// How far one score's AUC is above another's, on the same rows.
struct AucGain {
  double value = 0;
  double standard_error = 0;
};

/// Weighted rows of two classes, on which scores are compared.
struct AucComparison {
  std::vector<int> positive;
  std::vector<double> weights;

  /// The standard error is DeLong's for paired scores, which is far smaller than that of either AUC.
  [[nodiscard]] AucGain gain(std::span<const double> scores, std::span<const double> baseline) const {
    const std::vector<double> own = placements(scores);
    const std::vector<double> base = placements(baseline);
    std::array<double, 2> totals{};
    for (Index row = 0; row < std::ssize(own); ++row) totals[positive[row]] += weights[row];
    AucGain gain;
    for (Index row = 0; row < std::ssize(own); ++row)
      if (positive[row] == 1) gain.value += weights[row] / totals[1] * (own[row] - base[row]);
    double variance = 0;
    for (Index row = 0; row < std::ssize(own); ++row)
      variance += std::pow(weights[row] / totals[positive[row]] * (own[row] - base[row] - gain.value), 2);
    gain.standard_error = std::sqrt(variance);
    return gain;
  }

  /// For each row, the share of the other class that it is ranked rightly against, with a tie counting one half.
  [[nodiscard]] std::vector<double> placements(std::span<const double> scores) const {
    const RocCurve curve = labelled_roc_curve(scores, positive, 1, weights);
    std::vector<double> shares(scores.size());
    for (Index row = 0; row < std::ssize(scores); ++row) {
      const OperatingPoint from = curve.at_threshold(scores[row]);
      const OperatingPoint above = curve.at_threshold(std::nextafter(scores[row], HUGE_VAL));
      shares[row] = positive[row] == 1 ? 1 - (from.fpr + above.fpr) / 2 : (from.tpr + above.tpr) / 2;
    }
    return shares;
  }
};

/// One call of `fit_fair_table_score`. It refers to its arguments.
class FairTableFitter {
 public:
  FairTableFitter(const Table& table, const GroupedLabels& labels, const FairTableOptions& options)
      : table_(table),
        labels_(labels),
        options_(options),
        rows_(options.encoding.rows.empty() ? all_rows(table.rows()) : options.encoding.rows) {
    if (options.ramps.empty())
      reject(kName, option("ramps"), " is empty", cure("pass at least one value"), cure("0 for no ramps"));
    check_length(kName, "labels", labels.rows(), "rows", std::ssize(rows_));
  }

  [[nodiscard]] FairTableFit run(const FairConstraint& constraint) const {
    const std::vector<Coding> codings = distinct_codings();
    if (codings.size() == 1) return fit(codings.front(), constraint, options_.training);
    const FairTask checked(labels_, constraint, options_.training);  // refuses what it must before any training
    FairOptions once = options_.training;
    once.refit = false;
    std::vector<CodingTrial> trials;
    const Coding* chosen = nullptr;
    std::vector<double> chosen_scores;
    for (const Coding& coding : codings) {
      FairTableFit trial = fit(coding, NoConstraint{}, once);
      if (trial.score.status == FitStatus::stopped) return trial;
      trials.push_back({coding.ramps, trial.score.chosen.auc});
      std::vector<double> scores = validation_scores(trial);
      if (chosen && !is_clear_gain(scores, chosen_scores, checked.validation)) continue;
      chosen = &coding;
      chosen_scores = std::move(scores);
    }
    FairTableFit result = fit(*chosen, constraint, options_.training);
    result.codings = std::move(trials);
    return result;
  }

 private:
  static constexpr std::string_view kName = "fit_fair_table_score";

  struct Coding {
    Index ramps;
    TableEncoderFit encoder;
  };

  /// The start is a feature too. A correction is added to it, which suits log odds better than probabilities.
  [[nodiscard]] TableEncoderOptions encoding_with_start() const {
    TableEncoderOptions encoding = options_.encoding;
    if (options_.start.empty()) return encoding;
    encoding.keep.push_back(options_.start);
    const Eigen::VectorXd scores = table_.numbers(table_.column(options_.start));
    if (scores.minCoeff() >= 0 && scores.maxCoeff() <= 1) encoding.log_odds.push_back(options_.start);
    return encoding;
  }

  /// A random network, or one that scores as the start does.
  [[nodiscard]] Network<float> first_network(const TableEncoder& encoder) const {
    NetworkShape shape{.inputs = encoder.width(), .hidden = options_.training.hidden};
    if (options_.start.empty()) return random_network<float>(shape, {.seed = options_.training.seed});
    if (!shape.hidden.empty()) shape.shortcut = Shortcut::linear;
    Network<float> network = random_network<float>(shape, {.seed = options_.training.seed});
    auto direct = network.weights(shape.hidden.empty() ? 0 : network.layers());
    direct.setZero();
    Index feature = 0;
    for (const ColumnCoding& coding : encoder.columns()) {
      if (coding.categories.empty() && table_.column(coding.name) == table_.column(options_.start)) {
        direct(feature, 0) = 1;
        return network;
      }
      feature += coding.width();
    }
    reject(kName, option("start"), " names ", excerpt(options_.start), ", which is left out or is read as categories",
           cure("name a column of scores that vary"));
  }

  /// From the fewest ramps up. A table without numbers has one coding, whatever the ramps.
  [[nodiscard]] std::vector<Coding> distinct_codings() const {
    std::vector<Index> counts = options_.ramps;
    std::ranges::sort(counts);
    std::vector<Coding> codings;
    std::vector<Warning> notes;
    TableEncoderOptions encoding = encoding_with_start();
    for (const Index ramps : counts) {
      encoding.ramps = ramps;
      TableEncoderFit encoder = fit_table_encoder(table_, encoding);
      if (!codings.empty() && encoder.model.columns() == codings.back().encoder.model.columns()) continue;
      if (!codings.empty() && !is_worth_trying(encoder.model.width())) {
        notes.emplace_back(ramps, " ramps were not tried, since they make ", encoder.model.width(), " features",
                           cure("to use them anyway, give ", option("ramps"), " that value alone"));
        break;
      }
      codings.push_back({ramps, std::move(encoder)});
    }
    for (Coding& coding : codings) coding.encoder.notes.insert(coding.encoder.notes.end(), notes.begin(), notes.end());
    return codings;
  }

  /// A coding that is only one of several must not make a large table run out of memory or take hours.
  [[nodiscard]] bool is_worth_trying(Index features) const {
    constexpr Index kMostFeatures = 2048;
    constexpr Index kMostEntries = Index(1) << 28;  // 1 GiB
    return features <= kMostFeatures && features * std::ssize(rows_) <= kMostEntries;
  }

  [[nodiscard]] FairTableFit fit(const Coding& coding, const FairConstraint& constraint,
                                 const FairOptions& training) const {
    const CodedTable<float> coded(table_, coding.encoder.model);
    std::vector<Warning> notes = coding.encoder.notes;
    notes.insert(notes.end(), coded.notes().begin(), coded.notes().end());
    const RowMatrix<float> features = coded.dense(rows_);
    return {.encoder = coding.encoder.model,
            .score = fit_fair_score(features, labels_, first_network(coding.encoder.model), constraint, training),
            .ramps = coding.ramps,
            .notes = std::move(notes)};
  }

  /// A run that diverged ranks nothing, so its scores are all equal.
  [[nodiscard]] std::vector<double> validation_scores(const FairTableFit& trial) const {
    const std::vector<Index> rows = take_entries(rows_, trial.score.validation_rows);
    if (trial.score.status == FitStatus::diverged) return std::vector<double>(rows.size());
    const RowMatrix<float> features = CodedTable<float>(table_, trial.encoder).dense(rows);
    return as_doubles(item_scores(features, trial.score.model));
  }

  /// On a small table the wider coding often wins by luck and then does worse on new rows, so it must win clearly.
  [[nodiscard]] bool is_clear_gain(std::span<const double> scores, std::span<const double> baseline,
                                   std::span<const Index> rows) const {
    constexpr double kStandardErrors = 2;
    AucComparison comparison;
    for (const Index row : rows) {
      comparison.positive.push_back(labels_.cells()[row] % 2);
      comparison.weights.push_back(options_.training.weights.empty() ? 1 : options_.training.weights[row]);
    }
    const AucGain gain = comparison.gain(scores, baseline);
    return gain.value > kStandardErrors * gain.standard_error;
  }

  const Table& table_;
  const GroupedLabels& labels_;
  const FairTableOptions& options_;
  std::vector<Index> rows_;
};

}  // namespace detail

/// `fit_fair_score` on the features of a table. It first trains a score with no constraint on each coding, and keeps
/// the one with the fewest ramps unless another beats its validation AUC by two standard errors. Codings after the
/// first are left out, with a note, if they make over 2,048 features or 1 GiB of them. It ends and throws as
/// `fit_table_encoder` and `fit_fair_score` do.
[[nodiscard]] inline FairTableFit fit_fair_table_score(const Table& table, const GroupedLabels& labels,
                                                       const FairConstraint& constraint,
                                                       const FairTableOptions& options = {}) {
  return detail::FairTableFitter(table, labels, options).run(constraint);
}

}  // namespace pairrank
