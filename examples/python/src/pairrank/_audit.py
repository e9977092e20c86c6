"""How differently scores treat the groups."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import _core
from ._arrays import ArrayLike, as_vector, as_weights
from ._labels import check_same_index, complete
from ._messages import Progress, showing, warn
from ._options import Numbers, filled
from ._report import FixedResult, Preamble, Report, figure
from .records import AuditFigure, GroupAudit, PairAudit


@dataclass(frozen=True, eq=False, repr=False)
class FairnessAudit(FixedResult):
    """The AUC of all rows, each group in the order of its text, and the gaps between every two groups."""

    auc: AuditFigure
    groups: list[GroupAudit]
    pairs: list[PairAudit]

    def __repr__(self) -> str:
        groups = ", ".join(f"{group.name} {figure(group.auc.value)}" for group in self.groups)
        return f"<FairnessAudit: AUC {figure(self.auc.value)}; within {groups}>"


def audit_scores(
    scores: ArrayLike,
    labels: ArrayLike,
    positive: object,
    groups: ArrayLike,
    *,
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
) -> FairnessAudit:
    """Every fairness measure of the scores, with bootstrap intervals that take the rows as independent.

    Its report is that of `pairrank audit`.

    Args:
        scores: One for each row, higher for positives.
        labels: Each row's class. Those that are not `positive` are negatives.
        groups: Each row's group, of at most 32.
        fpr_levels: The FPRs at which the groups' negatives are compared.
        tpr_levels: The TPRs at which their positives are.
        range: The levels over which the largest ROC gap is sought.
        gamma: The five weights of an AUC constraint of your own.
        weights: One for each row.
        resamples: From 20 to 100,000, or 0 for no intervals.
    """
    for name, column in [("labels", labels), ("groups", groups)]:
        check_same_index(scores, column, name)
    values = as_vector(scores, "scores")
    rows = len(values)
    options = filled(
        _core.AuditOptions(),
        fpr_levels=fpr_levels,
        tpr_levels=tpr_levels,
        range=range,
        gamma=gamma,
        weights=as_weights(weights, "weights", rows).tolist(),
        resamples=resamples,
        confidence=confidence,
        seed=seed,
        threads=threads,
    )
    classes = complete(labels, "labels", rows)
    members = complete(groups, "groups", rows).texts()
    with showing(progress) as show:
        audited = _core.audit_scores(
            values, classes.texts(), classes.name_of_positive(positive), members, options, show
        )

    def find(plots: bool) -> _core.Findings:
        findings = Preamble(f"The scores of {rows:,} rows, by group", {"rows": rows}).findings()
        findings.add_audit(audited, plots)
        return findings

    report = Report(find)
    warn(report.warnings)
    return FairnessAudit(_report=report, **audited.fields())
