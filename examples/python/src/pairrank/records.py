"""The plain values within results. Each has the fields of the C++ struct of its name, and None where that is empty."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _views


class Interval(NamedTuple):
    """The limits of a figure, both included."""

    low: float
    high: float


@dataclass(frozen=True)
class IntervalEstimate:
    """A figure with its confidence interval. Either is None where the data do not define it."""

    value: float | None
    interval: Interval | None


# Curves


@dataclass(frozen=True)
class OperatingPoint:
    """What happens when pairs are accepted at `score >= threshold`. With no threshold, every pair is rejected."""

    fpr: float
    tpr: float
    fnr: float
    threshold: float | None
    false_accepts: float
    false_rejects: float
    below_resolution: bool
    is_estimate: bool = False


class RocPoints(NamedTuple):
    """The vertices of a curve. A threshold is NaN at the origin, and where the score was counted but not kept."""

    fpr: NDArray[np.float64]
    tpr: NDArray[np.float64]
    threshold: NDArray[np.float64]


@dataclass(frozen=True)
class PairSampling:
    """The shares of all the pairs that a sampled run has scored."""

    impostor_share: float
    genuine_share: float


@dataclass(frozen=True)
class SampledBody:
    """A curve is exact under `exact_fpr`, and from `threshold` up. The rest comes from a share of the impostors."""

    exact_fpr: float
    threshold: float
    impostor_share: float
    effective_pairs: float


@dataclass(frozen=True)
class DetectionCostOptions:
    """The share of genuine trials in use, and what each kind of error costs."""

    target_prior: float = 0.01
    miss_cost: float = 1.0
    false_accept_cost: float = 1.0


@dataclass(frozen=True)
class DetectionCost:
    """A cost over that of the better of accepting all and rejecting all, and the point that has it."""

    value: float
    point: OperatingPoint


@dataclass(frozen=True)
class FoldResult:
    """One fold's accuracy, at the threshold that is most accurate on the others."""

    threshold: float | None
    accuracy: float


@dataclass(frozen=True)
class FoldAccuracy:
    """The accuracy over folds, as LFW reports it."""

    mean: float
    standard_error: float
    folds: list[FoldResult]


class PooledTemplates(NamedTuple):
    """A row for each template, their labels as text in ascending order, and each pooled row's place among them."""

    rows: NDArray[np.float32] | NDArray[np.float64]
    templates: list[str]
    pooled_into: NDArray[np.int32]


# Evaluations


@dataclass(frozen=True)
class ErrorRate:
    """An FPR or an FNR. Its interval is for new identities, of which these pairs are worth `kish_size`."""

    errors: int
    pairs: int
    value: float | None
    interval: Interval | None
    kish_size: float
    degrees_of_freedom: float | None


@dataclass(frozen=True)
class GroupErrors:
    """The pairs within one group at the shared threshold. The ratios are over the reference group's rates."""

    fpr: ErrorRate
    fnr: ErrorRate
    fpr_ratio: IntervalEstimate
    fnr_ratio: IntervalEstimate


@dataclass(frozen=True)
class RateSpread:
    """How one rate differs over the groups."""

    gap: float | None
    ratio: float | None
    gini: float | None


@dataclass(frozen=True)
class Disparity:
    """The spreads of both rates, and the field's summaries of them."""

    fpr: RateSpread
    fnr: RateSpread
    fdr: float | None
    garbe: float | None
    inequity_rate: float | None


@dataclass(frozen=True)
class GuardedThreshold:
    """A threshold that should hold the FPR on new identities, or the `refusal` that says why there is none."""

    threshold: float | None
    fpr: float | None
    tpr: float | None
    refusal: str


@dataclass(frozen=True)
class EvaluatedPoint:
    """All that is measured at one threshold. `groups` and `fpr_matrix` are in the order of `Evaluation.groups`."""

    target_fpr: float | None
    threshold: float | None
    tpr: float
    tpr_interval: Interval | None
    fpr: ErrorRate
    fnr: ErrorRate
    identity_weighted_fpr: IntervalEstimate
    identity_weighted_fnr: IntervalEstimate
    identity_weighted_tpr: IntervalEstimate
    below_resolution: bool
    guard: GuardedThreshold | None
    groups: list[GroupErrors]
    fpr_matrix: list[list[ErrorRate]]
    disparity: Disparity
    tpr_sampling_interval: Interval | None


@dataclass(frozen=True)
class BandPoint:
    """The interval of the TPR at one FPR."""

    fpr: float
    tpr: float
    tpr_interval: Interval


@dataclass(frozen=True)
class ScoredPair:
    """Two rows, counting from 0. With a gallery, the first is the probe."""

    first: int
    second: int
    score: float


@dataclass(frozen=True)
class SuspectRow:
    """A row with a low median score among its `mates`, and the row of another identity that it is most like."""

    row: int
    mates: int
    mate_score: float
    nearest_row: int
    nearest_score: float


@dataclass(frozen=True)
class AlikeIdentities:
    """Two identities that may be one person, each named by its most typical row, and their median score."""

    first_row: int
    second_row: int
    score: float


@dataclass(frozen=True)
class Suspects:
    """Likely labelling mistakes. The most suspect come first."""

    rows: list[SuspectRow]
    identities: list[AlikeIdentities]


@dataclass(frozen=True)
class ComparedPoint:
    """The difference in TPR, with each matcher at its own threshold for the target, and that within each group.

    Where a few identities have most of the genuine pairs, each identity counts equally.
    """

    target_fpr: float
    tpr_difference: IntervalEstimate
    groups: list[IntervalEstimate]
    identities_count_equally: bool


@dataclass(frozen=True)
class MatcherComparison:
    """The first matcher's figures less the second's. An interval above 0 favours the first."""

    points: list[ComparedPoint]
    auc_difference: IntervalEstimate

    def to_frame(self) -> _views.DataFrame:
        """A pandas table of the difference in TPR, and its limits, at each target FPR."""
        return _views.frame(
            {"target_fpr": fpr} | _views.with_limits("tpr_difference", value, interval)
            for fpr, value, interval in self._marks()
        )

    def plot(self, axes: _views.Axes | None = None, **style: object) -> _views.Axes:
        """Draws those differences on matplotlib `axes`, or on new ones, and returns them."""
        axes = _views.axes_over_fpr(axes, "Difference in the true positive rate")
        axes.axhline(0, color="grey", linewidth=1)
        _views.mark_estimates(axes, self._marks(), **style)
        return axes

    def _marks(self) -> list[tuple[float, float | None, Interval | None]]:
        return [(point.target_fpr, point.tpr_difference.value, point.tpr_difference.interval) for point in self.points]


@dataclass(frozen=True)
class GalleryFpir:
    """The share of strangers who match someone on a watch list. It is projected if the sample has fewer people."""

    size: int
    fpir: float
    fpir_interval: Interval | None
    is_projected: bool


@dataclass(frozen=True)
class Gate:
    """The threshold that a verdict is about and, if it is undecided, about how many identities would settle it."""

    threshold: float | None
    identities_needed: int | None


# Searches


class ProbeSearches(NamedTuple):
    """A row for each probe. One without a mate has the score NaN and the rank 0.

    The candidates are gallery rows, the best first. A probe that has fewer than others is padded with -1 and NaN.
    """

    mate_scores: NDArray[np.float64]
    ranks: NDArray[np.int64]
    candidate_rows: NDArray[np.int64]
    candidate_scores: NDArray[np.float64]


@dataclass(frozen=True)
class OpenSetPoint:
    """The share of probes without a mate that get a candidate, and of those with a mate that do not get it."""

    fpir: float | None
    fnir: float | None
    threshold: float | None
    below_resolution: bool


@dataclass(frozen=True)
class Retrieval:
    """How well all the mates are ranked. Each figure is a mean over the probes that have a mate."""

    map: float
    minp: float
    map_at_r: float
    r_precision: float


@dataclass(frozen=True)
class SearchIntervals:
    """The figures of a search, with intervals for new people in a gallery of this size."""

    cmc: list[IntervalEstimate]
    fnirs: list[IntervalEstimate]
    map: IntervalEstimate
    minp: IntervalEstimate
    map_at_r: IntervalEstimate
    r_precision: IntervalEstimate


# Audits


@dataclass(frozen=True)
class AuditFigure(IntervalEstimate):
    """A figure with its bootstrap interval and standard error."""

    standard_error: float | None


@dataclass(frozen=True)
class GroupAudit:
    """One group's size, and the AUC within it."""

    name: str
    negatives: int
    positives: int
    auc: AuditFigure


@dataclass(frozen=True)
class SideAudit:
    """The gaps between two groups' negatives, or their positives: at each level, and the largest over the range."""

    gaps: list[AuditFigure]
    sup: AuditFigure


@dataclass(frozen=True)
class PairAudit:
    """The gaps between two groups, which `groups` gives as places in `FairnessAudit.groups`."""

    groups: tuple[int, int]
    elementary: list[AuditFigure]
    parities: dict[str, AuditFigure]
    gamma: AuditFigure
    negatives: SideAudit
    positives: SideAudit


@dataclass(frozen=True)
class PassRates:
    """The shares that pass a threshold: of a group's negatives, of its positives, and of all its rows."""

    fpr: IntervalEstimate
    tpr: IntervalEstimate
    selected: IntervalEstimate


@dataclass(frozen=True)
class ThresholdAudit:
    """The groups at one threshold, in the order of `FairnessAudit.groups`."""

    threshold: float
    groups: list[PassRates]


# Models


@dataclass(frozen=True)
class LlrSystem:
    """One matcher's term in a likelihood ratio, and the range of the scores that the fit saw."""

    weight: float
    name: str
    fitted_range: Interval


@dataclass(frozen=True)
class CalibratedThreshold:
    """The threshold that met `fpr` on held-out rows. It is `supported` if they show its FPR within three times that."""

    fpr: float
    threshold: float
    fpr_interval: Interval | None
    supported: bool


@dataclass(frozen=True)
class MatcherCandidate:
    """One kind of similarity that was tried, at its best settings, and how it did on held-out rows."""

    name: str
    settings: str
    tpr: float
    mean_tpr: float
    gain_error: float
    fpr_ratio: float | None
    chosen: bool


class IndexVectors(NamedTuple):
    """Vectors whose `comparison`, "dot" or "euclidean", is a model's score. If `two_sided`, a query's differ.

    `drift` says whether the rows score unlike those of the fit, so that the saved threshold does not hold on them. It
    is None if that cannot be told.
    """

    vectors: NDArray[np.float32] | NDArray[np.float64]
    comparison: str
    two_sided: bool
    drift: bool | None
