// pairrank identify: 1:N search, from embeddings or from a file of scores.

#include <algorithm>
#include <cmath>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <pairrank/io/csv.hpp>
#include <pairrank/roc/identify.hpp>

#include "curve_findings.hpp"
#include "embeddings_flags.hpp"
#include "matcher.hpp"
#include "trial_flags.hpp"

namespace pairrank::cli {
namespace {

class IdentifyCommand : public Command {
 public:
  void declare(CLI::App& flags) override {
    probes_.declare(flags, "PROBES");
    auto* const gallery = flags.add_option("--gallery", gallery_.path, "The enrolled embeddings")->type_name("FILE");
    flags.add_option("--gallery-labels", gallery_labels_, "Their identities, if not a column of the gallery")
        ->needs(gallery)
        ->type_name("FILE");
    matcher_flags_.declare(flags);
    declare_list(flags, "--ranks", ranks_, "Ranks at which to give the CMC [1,5,10,20]", "R,S")
        ->check(CLI::Range(1, 1'000'000).description(""));
    declare_numbers(flags, "--fpir", fpirs_, "False positive identification rates at which to give the FNIR")
        ->type_name("A,B");
    declare_numbers(flags, "--threshold", scale_.thresholds, "Thresholds at which to give both")->type_name("T,U");
    flags.add_option("--candidates", candidates_, "How many rows a search returns, for the FNIR and --out [1]")
        ->check(CLI::Range(1, 1'000'000).description(""))
        ->type_name("N");
    trial_flags_.declare(flags, "Scores in place of PROBES");
    flags.add_flag("--distance", scale_.distances, "A lower number is the better match")
        ->group("Scores in place of PROBES");
    for (const char* const name : {"--trials", "--skip-failed", "--distance"})
      flags.get_option(name)->needs(flags.get_option("--format"));
    for (const char* const name : {"--gallery", "--labels", "--similarity", "--model"})
      flags.get_option("--format")->excludes(flags.get_option(name));
    flags.add_option("--out", out_, "Write each probe's candidates")
        ->needs(gallery)
        ->type_name("FILE.csv")
        ->group("Files");
    publisher_.declare(flags);
  }

  void run(const Context& context, Output& output) override {
    if (gallery_.path.empty() && trial_flags_.format.empty())
      refuse("pass PROBES --gallery EMBEDDINGS, or a file of scores with --format NAME");
    check_rates("--fpir", fpirs_);
    publisher_.check_paths({out_}, {probes_.path, probes_.options.labels.string(), gallery_.path, gallery_labels_,
                                    matcher_flags_.model, trial_flags_.trials});
    Findings findings;
    const Identification found = gallery_.path.empty() ? search_scores(findings) : search(context, findings, output);
    if (found.mated_probes() == 0)
      findings.warnings.emplace_back("no probe has a mate in the gallery; check that both are labelled alike");
    findings.json.update({{"mated_probes", found.mated_probes()}, {"non_mated_probes", found.non_mated_probes()}});
    findings.sections.push_back({"Summary",
                                 {{.rows = {{"probes with a mate", with_commas(found.mated_probes())},
                                            {"probes without", with_commas(found.non_mated_probes())}}}}});
    add_cmc(findings, found);
    add_open_set(findings, found);
    publisher_.publish(std::move(findings), output);
  }

 private:
  [[nodiscard]] Identification search_scores(Findings& findings) const {
    const Trials trials = trial_flags_.read(probes_.path, probes_.options.decimal, scale_.distances);
    if (trials.probes.empty()) refuse(probes_.path, ": it names no probes; pass a format that does, such as bob4");
    findings.title = "Searches in " + probes_.path;
    add_left_out(findings, trials);
    return identify(trials.scores, trials.genuine, trials.probes);
  }

  [[nodiscard]] Identification search(const Context& context, Findings& findings, Output& output) {
    gallery_.options = probes_.options;
    gallery_.options.labels = gallery_labels_;
    Embeddings probes = probes_.read(output), gallery = gallery_.read(output);
    if (probes.columns() != gallery.columns())
      refuse(probes_.path, " has ", probes.columns(), " features but ", gallery_.path, " has ", gallery.columns(),
             "; pass embeddings from one model");
    if (probes.vectors.index() != gallery.vectors.index())
      for (StoredMatrix* const vectors : {&probes.vectors, &gallery.vectors})
        if (const auto* const rows = std::get_if<SharedRows<float>>(vectors))
          *vectors = SharedRows<double>(rows->cast<double>());
    const Matcher matcher = matcher_flags_.load(probes_.path, probes.vectors);
    const StoredMatrix enrolled = matcher_flags_.load(gallery_.path, gallery.vectors).rows;
    findings.title = "Searches of " + probes_.path + " in " + gallery_.path + ", " + matcher.name;
    findings.json = {{"gallery_rows", gallery.rows()}, {"similarity", matcher.name}};
    const IdentifyOptions options{out_.empty() ? 1 : candidates_, context.threads, context.progress};
    Identification found = naming_file(probes_.path + " and " + gallery_.path, [&] {
      return matcher.apply([&]<class Rows>(const Rows& rows, const auto& similarity) {
        return identify(rows, probes.identities, std::get<Rows>(enrolled), gallery.identities, similarity, options);
      });
    });
    if (!out_.empty()) write_candidates(found, probes, gallery);
    return found;
  }

  void write_candidates(const Identification& found, const Embeddings& probes, const Embeddings& gallery) const {
    write_atomically(out_, [&](std::ostream& out) {
      out << "probe_row,probe_identity,rank,gallery_row,gallery_identity,score\n";
      for (Index probe = 0; probe < probes.rows(); ++probe) {
        Index rank = 0;
        for (const Candidate& candidate : found.searches()[probe].candidates)
          out << probe << ',' << csv_cell(probes.identities[probe]) << ',' << ++rank << ',' << candidate.row << ','
              << csv_cell(gallery.identities[candidate.row]) << ',' << csv_cell(candidate.score) << '\n';
      }
    });
  }

  void add_cmc(Findings& findings, const Identification& found) const {
    findings.json["cmc"] = Json::array();
    if (found.mated_probes() == 0) return;
    const std::vector<double> cmc = found.cmc(std::ranges::max(ranks_));
    ReportTable table{.header = {"rank", "identification rate"}};
    for (const Index rank : ranks_) {
      findings.json["cmc"].push_back({{"rank", rank}, {"rate", cmc[rank - 1]}});
      table.rows.push_back({with_commas(rank), rate_text(cmc[rank - 1])});
    }
    findings.sections.push_back({"Closed set (CMC)", {std::move(table)}, {}, {"A tie counts against the mate."}});
    PlotSeries series{.y = cmc};
    for (Index rank = 1; rank <= std::ssize(cmc); ++rank) series.x.push_back(double(rank));
    findings.plots.emplace_back("cmc", Plot{"CMC", {"Rank"}, {"Identification rate"}, {std::move(series)}});
  }

  void add_open_set(Findings& findings, const Identification& found) const {
    ReportTable table{.header = {"target FPIR", "FNIR", "FPIR", "threshold"}};
    findings.json.update({{"candidates", candidates_}, {"points", Json::array()}});
    const auto add = [&](const char* list, std::string name, const OpenSetPoint& point) -> Json& {
      const std::optional<double> threshold = scale_.shown(point.threshold);
      table.rows.push_back({std::move(name), rate_text(point.fnir), rate_text(point.fpir), score_text(threshold)});
      return findings.json[list].emplace_back(Json{
          {"fpir", json_number(point.fpir)}, {"fnir", json_number(point.fnir)}, {"threshold", json_number(threshold)}});
    };
    const auto strangers = double(found.non_mated_probes());
    const bool open = strangers > 0 && found.mated_probes() > 0;
    for (const double target : fpirs_.empty() && open ? usual_rates(strangers) : fpirs_) {
      const OpenSetPoint point = found.at_fpir(target, candidates_);
      add("points", detail::significant_text(target, 6), point)
          .update({{"target_fpir", target}, {"below_resolution", point.below_resolution}});
      if (point.below_resolution && target > 0)
        findings.warnings.push_back(detail::concatenate(strangers, " probes without a mate cannot show an FPIR of ",
                                                        target, ", so that row gives the FNIR with no false alarm"));
    }
    for (const double threshold : scale_.thresholds)
      add("at_thresholds", kUndefined, found.at_threshold(scale_.oriented(threshold), candidates_));
    if (table.rows.empty()) return;
    findings.sections.push_back(
        {"Open set",
         {std::move(table)},
         {},
         {"A mate must reach the threshold and come within rank " + with_commas(candidates_) + "."}});
    if (open && publisher_.wants_plots()) findings.plots.emplace_back("open_set", open_set_plot(found));
  }

  [[nodiscard]] Plot open_set_plot(const Identification& found) const {
    constexpr int kSteps = 60;
    const double least = std::min(0.1, 1 / double(found.non_mated_probes()));
    PlotSeries series;
    for (int step = 0; step <= kSteps; ++step) {
      series.x.push_back(std::pow(least, double(step) / kSteps));
      series.y.push_back(*found.at_fpir(series.x.back(), candidates_).fnir);
    }
    return {"Open set", {"FPIR", AxisScale::log}, {.label = "FNIR", .low = 0}, {std::move(series)}};
  }

  EmbeddingsFlags probes_, gallery_;
  std::string gallery_labels_, out_;
  MatcherFlags matcher_flags_;
  TrialFlags trial_flags_;
  CurveFlags scale_;
  Publisher publisher_;
  std::vector<Index> ranks_{1, 5, 10, 20};
  std::vector<double> fpirs_;
  Index candidates_ = 1;
};

const Registration<IdentifyCommand> identify_registration("identify", "1:N search: CMC, and FNIR at an FPIR");

}  // namespace
}  // namespace pairrank::cli
