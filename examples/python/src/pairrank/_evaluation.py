"""What `evaluate` returns."""

from dataclasses import dataclass

from ._curve import RocCurve
from ._report import FixedResult, figure
from ._views import Axes, DataFrame, Limits, frame, mark_estimates, number, show_legend, with_limits
from .records import (
    BandPoint,
    ErrorRate,
    EvaluatedPoint,
    GalleryFpir,
    Gate,
    IntervalEstimate,
    MatcherComparison,
    ScoredPair,
    Suspects,
)


@dataclass(frozen=True, eq=False)
class EvaluatedGroup:
    """One group, with the curve of the pairs within it if it has both kinds."""

    name: str
    rows: int
    identities: int
    curve: RocCurve | None


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(FixedResult):
    """Rates with intervals that are about new identities. They are approximate.

    `points` has one entry for each target FPR, and then one for each threshold. `groups` are in the order of their
    text, and `reference_group` is a place among them. `comparison` is None without a second matcher. `verdict` is
    "met", "undecided" or "failed", or None without a requirement, and `gate` has the threshold that it is about.
    `suspects` come with `worst_pairs`, except for listed trials. `galleries` has each point's `gallery_sizes`.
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
    galleries: list[list[GalleryFpir]]
    verdict: str | None
    gate: Gate | None
    warnings: list[str]

    def to_frame(self) -> DataFrame:
        """A pandas table of the rates and their limits at each point: over all pairs, and then within each group."""
        rows = []
        for point in self.points:
            where = {"target_fpr": number(point.target_fpr), "threshold": number(point.threshold)}
            rows.append(where | _rates(None, point.fpr, point.tpr, point.tpr_interval))
            for group, errors in zip(self.groups, point.groups, strict=True):
                fnr, limits = errors.fnr.value, errors.fnr.interval
                tpr_limits = None if limits is None else (1 - limits.high, 1 - limits.low)
                rows.append(where | _rates(group.name, errors.fpr, None if fnr is None else 1 - fnr, tpr_limits))
        return frame(rows)

    def plot(self, axes: Axes | None = None, **style: object) -> Axes:
        """As `RocCurve.plot`, with the TPR's intervals, any band, and the curve within each group."""
        axes = self.curve.plot(axes, **({"label": "all pairs"} if self.groups else {}) | style)
        colour = axes.get_lines()[-1].get_color()
        if self.band:
            lows, highs = zip(*(point.tpr_interval for point in self.band), strict=True)
            axes.fill_between([point.fpr for point in self.band], lows, highs, color=colour, alpha=0.2, linewidth=0)
        marks = [(point.fpr.value, point.tpr, point.tpr_interval) for point in self.points]
        mark_estimates(axes, marks, color=colour)
        within = {group.curve.plot(axes).get_lines()[-1]: group.name for group in self.groups if group.curve}
        if within:
            show_legend(axes, within)
        return axes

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


def _rates(group: str | None, fpr: ErrorRate, tpr: float | None, tpr_interval: Limits) -> dict[str, object]:
    return {"group": group, **with_limits("fpr", fpr.value, fpr.interval), **with_limits("tpr", tpr, tpr_interval)}
