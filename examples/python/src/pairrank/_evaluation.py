"""What `evaluate` returns, and how its report is put together."""

from dataclasses import dataclass, field

from . import _core
from ._curve import CurveOrigin, RocCurve, add_curve
from ._messages import warn
from ._options import reported_points
from ._report import FixedResult, Preamble, Report, figure
from .records import BandPoint, EvaluatedPoint, IntervalEstimate, MatcherComparison, ScoredPair, Suspects


@dataclass(frozen=True, eq=False)
class EvaluatedGroup:
    """One group, with the curve of the pairs within it if it has both kinds."""

    name: str
    rows: int
    identities: int
    curve: RocCurve | None


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(FixedResult):
    """Rates with intervals that are about new identities. They are approximate, and lean wide.

    `points` has one entry for each target FPR, and then one for each threshold. `groups` are in the order of their
    text, and `reference_group` is a place among them. `comparison` is None without a second matcher. `verdict` is
    "met", "undecided" or "failed", or None without a requirement. `suspects` come with `worst_pairs`, except for
    listed trials.
    """

    curve: RocCurve
    rows: int
    identities: int
    confidence: float
    auc: IntervalEstimate
    eer: IntervalEstimate
    min_dcfs: list[IntervalEstimate]
    points: list[EvaluatedPoint]
    band: list[BandPoint]
    groups: list[EvaluatedGroup]
    reference_group: int
    ungrouped_rows: int
    highest_impostors: list[ScoredPair]
    lowest_genuine: list[ScoredPair]
    suspects: Suspects | None
    comparison: MatcherComparison | None
    verdict: str | None
    warnings: list[str]

    def __repr__(self) -> str:
        parts = [f"Evaluation of {self.rows:,} rows and {self.identities:,} identities"]
        for point in self.points:
            limits = "" if point.tpr_interval is None else " [{:.4g}, {:.4g}]".format(*point.tpr_interval)
            fixed = point.target_fpr is None
            where = f"threshold {figure(point.threshold)}" if fixed else f"FPR {point.target_fpr:g}"
            parts.append(f"TPR {figure(point.tpr)}{limits} at {where}")
        if self.verdict is not None:
            parts.append(f"requirements {self.verdict}")
        return f"<{'; '.join(parts)}>"


@dataclass
class Evaluated:
    """The compiled module's results for one call, with what their report needs."""

    own: _core.Evaluation
    curve: _core.RocCurve
    origin: CurveOrigin
    options: _core.EvaluateOptions
    requirements: _core.Requirements
    grouped: bool
    rival: _core.Evaluation | None = None
    rival_name: str = ""
    suspects: _core.Suspects | None = None
    # Each row's identity, for the list of the worst pairs.
    names: list[str] = field(default_factory=list)
    gallery_names: list[str] = field(default_factory=list)

    def result(self) -> Evaluation:
        """Also gives the warnings."""
        report = Report(self._findings)
        warn(report.warnings)
        judgement = self._judgement()
        return Evaluation(
            _report=report,
            curve=RocCurve(self.curve, self.origin),
            groups=[self._group(*fields) for fields in self.own.groups()],
            suspects=None if self.suspects is None else self.suspects.record(),
            comparison=None if self.rival is None else _core.compare_matchers(self.own, self.rival),
            verdict=None if judgement is None else judgement.verdict.name,
            warnings=report.warnings,
            **self.own.fields(),
        )

    def _group(self, name: str, rows: int, identities: int, curve: _core.RocCurve | None) -> EvaluatedGroup:
        origin = CurveOrigin(Preamble(f"The pairs within the group {name}"))
        return EvaluatedGroup(name, rows, identities, None if curve is None else RocCurve(curve, origin))

    def _judgement(self) -> _core.Judgement | None:
        asked = self.requirements
        if asked.min_tpr is None and asked.max_tpr_loss is None and asked.max_fpr_ratio is None:
            return None
        return _core.judge(self.own, asked, self.rival)

    def _findings(self, plots: bool) -> _core.Findings:
        options = self.options
        findings = self.origin.preamble.findings()
        points = reported_points("fprs", options.fprs, options.thresholds, options.confidence)
        add_curve(findings, self.curve, self.origin, points, options.costs, plots)
        findings.add_intervals(self.own, options.costs)
        if options.guard:
            findings.add_guards(self.own)
        if self.grouped:
            findings.add_groups(self.own)
        if self.rival is not None:
            findings.add_comparison(self.own, self.rival, self.rival_name)
        if options.worst_pairs > 0:
            findings.add_worst(self.own, self.suspects, self.names, self.gallery_names)
        findings.add_warnings(self.own.caveats())
        if (judgement := self._judgement()) is not None:
            findings.add_judgement(judgement, options.confidence)
        findings.add_warnings(self.origin.warnings)
        return findings
