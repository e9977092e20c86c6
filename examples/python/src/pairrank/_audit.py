"""How differently scores treat the groups."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import _core
from ._arrays import ArrayLike, as_vector
from ._labels import text_of
from ._messages import Progress
from ._report import FixedResult, figure
from ._request import LABELLED_SCORES, Numbers, Reading, call
from .records import AuditFigure, GroupAudit, PairAudit, ThresholdAudit


@dataclass(frozen=True, eq=False, repr=False)
class FairnessAudit(FixedResult):
    """The AUC of all rows, each group in the order of its text, and the gaps between every two groups."""

    auc: AuditFigure
    groups: list[GroupAudit]
    pairs: list[PairAudit]
    at_thresholds: list[ThresholdAudit]

    def __repr__(self) -> str:
        groups = ", ".join(f"{group.name} {figure(group.auc.value)}" for group in self.groups)
        return f"<FairnessAudit: AUC {figure(self.auc.value)}; within {groups}>"


def audit_scores(
    scores: ArrayLike,
    labels: ArrayLike,
    positive: object,
    groups: ArrayLike,
    *,
    thresholds: Numbers = (),
    direction: str | None = None,
    fpr_levels: Numbers = (0.125, 0.25),
    tpr_levels: Numbers = (0.125, 0.25),
    range: tuple[float, float] = (0.0, 1.0),
    gamma: Sequence[float] | None = None,
    weights: ArrayLike | None = None,
    resamples: int = 1000,
    confidence: float = 0.95,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = None,
    **reading: Reading,
) -> FairnessAudit:
    """Every fairness measure of the scores, with bootstrap intervals that take the rows as independent.

    Its report is that of `pairrank audit`.

    Args:
        scores: One for each row.
        labels: Each row's class. Those that are not `positive` are negatives.
        groups: Each row's group, of at most 32.
        thresholds: Those at which to give each group's rates.
        direction: Whether positives score "higher" or "lower". By default higher, and scores that say otherwise are
            refused.
        fpr_levels: The FPRs at which the groups' negatives are compared.
        tpr_levels: The TPRs at which their positives are.
        range: The levels over which the largest ROC gap is sought.
        gamma: The five weights of an AUC constraint of your own.
        weights: One for each row.
        resamples: From 20 to 100,000, or 0 for no intervals.
    """
    return call(
        _core.audit_scores, locals() | {"positive": text_of(positive)}, {**LABELLED_SCORES, "weights": as_vector}
    )
