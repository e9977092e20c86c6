"""Choosing and fitting a similarity for a false-accept rate."""

from dataclasses import dataclass

from . import _core
from ._arrays import ArrayLike, as_rows
from ._labels import as_groups, as_labels
from ._messages import Progress
from ._model import StoredSimilarity
from ._report import FixedResult, figure
from ._request import Columns, Reading, Shares, call
from .records import MatcherCandidate, OperatingPoint

_TRAINING_ROWS: Columns = {
    "rows": as_rows,
    "identities": as_labels,
    "groups": as_groups,
    "sessions": as_labels,
    "strata": as_groups,
}


@dataclass(frozen=True, eq=False, repr=False)
class MatcherFit(FixedResult):
    """A similarity with its threshold, and the evidence for both.

    `validation` is the point at the target FPR over the held-out pairs, and `start_validation` is cosine's. `status`
    is "no_improvement" where cosine was kept, and "constraint_unmet" where the groups' rates stay too far apart.
    """

    model: StoredSimilarity
    name: str
    status: str
    validation: OperatingPoint
    start_validation: OperatingPoint
    candidates: list[MatcherCandidate]
    warnings: list[str]

    def __repr__(self) -> str:
        rates = f"held-out TPR {figure(self.validation.tpr)}, from cosine's {figure(self.start_validation.tpr)}"
        return f"<MatcherFit: {self.name}, {rates}; {self.status}>"


def fit_matcher(
    rows: ArrayLike,
    identities: ArrayLike,
    *,
    fpr: float = 1e-3,
    backend: str = "automatic",
    holdout: str = "identities",
    sessions: ArrayLike | None = None,
    validation_share: float = 0.2,
    centring: str | None = None,
    shrinkage: float | None = None,
    norm: str | None = None,
    cohort: ArrayLike | None = None,
    cohort_top: int = 0,
    dimensions: int = 0,
    embeddings: bool = True,
    groups: ArrayLike | None = None,
    equal_fnr: bool = False,
    strength: float = 4.0,
    max_ratio: float = 1.5,
    strata: ArrayLike | None = None,
    target_shares: Shares | None = None,
    insist: bool = False,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = None,
    **reading: Reading,
) -> MatcherFit:
    """Chooses a similarity for new people by cross-validation. Cosine is kept unless one is better beyond noise.

    Its report is that of `pairrank learn`. An option left at None or 0 is chosen from the data.

    Args:
        fpr: The false-accept rate to choose for, and to set the threshold for.
        backend: "cosine", "centring", "whitening", "lda" or "plda". "automatic" also tries the pointwise-ROC solver.
        holdout: "identities" for new people, or "rows" for new rows of known classes.
        sessions: Each row's video or camera. Pairs of one identity within one session are left out.
        validation_share: The share that each fold holds out.
        centring: "none", "mean" or "standardise".
        shrinkage: From 0, which is full whitening, to 1, which is none.
        norm: "z", "t" or "s", to normalise the scores against a cohort whether or not that helps.
        cohort: Rows of other people. By default, rows of nobody are drawn.
        cohort_top: How many of a row's highest cohort scores count.
        dimensions: Of LDA and PLDA.
        embeddings: Whether the model may hold a cohort or prototypes.
        groups: Each row's group, to be given equal FPRs at one threshold.
        equal_fnr: Equalise the groups' FNRs too.
        strength: Bounds the penalty on their differences.
        max_ratio: The most that one group's rate may be over another's.
        strata: Each row's stratum, such as its sex, whose shares differ among those who will use the model.
        target_shares: "uniform", or each stratum's share there. The choice and the threshold are then for them.
        insist: Keep to `backend` and `max_ratio`, even where cosine does better on the held-out people.
    """
    return call(_core.fit_matcher, locals(), _TRAINING_ROWS, {"cohort": as_rows})
