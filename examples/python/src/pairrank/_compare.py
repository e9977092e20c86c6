"""Any number of matchers on one set of samples."""

from collections.abc import Mapping
from dataclasses import dataclass

from . import _core
from ._arrays import ArrayLike, as_bits, as_rows
from ._curve import RocCurve
from ._messages import Progress
from ._model import Similarity
from ._report import FixedResult
from ._request import GALLERY, ROWS, Columns, Numbers, Reading, Shares, call
from ._views import Axes, DataFrame, frame, mark_estimates, number, show_legend, with_limits
from .records import EvaluatedPoint, IntervalEstimate


@dataclass(frozen=True, eq=False)
class ComparedMatcher:
    """One matcher, with a point for each target FPR and then each threshold.

    Its differences are its own figures less the first matcher's. Those at thresholds are None.
    """

    name: str
    curve: RocCurve
    points: list[EvaluatedPoint]
    auc: IntervalEstimate
    eer: IntervalEstimate
    tpr_differences: list[IntervalEstimate]
    auc_difference: IntervalEstimate


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(FixedResult):
    """The matchers, in the order given. The first has no differences, so their values are None."""

    matchers: list[ComparedMatcher]

    def to_frame(self) -> DataFrame:
        """A pandas table with a row for each matcher and point: the TPR, its difference, and their limits."""
        return frame(
            {"matcher": matcher.name, "target_fpr": point.target_fpr, "threshold": number(point.threshold)}
            | with_limits("tpr", point.tpr, point.tpr_interval)
            | with_limits("tpr_difference", difference.value, difference.interval)
            for matcher in self.matchers
            for point, difference in zip(matcher.points, matcher.tpr_differences, strict=True)
        )

    def plot(self, axes: Axes | None = None, **style: object) -> Axes:
        """Draws each curve, with the TPR's intervals, on matplotlib `axes` or on new ones, and returns them."""
        names = {}
        for matcher in self.matchers:
            axes = matcher.curve.plot(axes, **style)
            line = axes.get_lines()[-1]
            names[line] = matcher.name
            marks = [(point.fpr.value, point.tpr, point.tpr_interval) for point in matcher.points]
            mark_estimates(axes, marks, color=line.get_color())
        show_legend(axes, names)
        return axes

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(matcher.name for matcher in self.matchers)}>"


def compare(
    embeddings: ArrayLike | Mapping[str, ArrayLike],
    identities: ArrayLike,
    *,
    similarity: Similarity | Mapping[str, Similarity] = "cosine",
    fprs: Numbers = (1e-3,),
    thresholds: Numbers = (),
    max_fpr: float | None = None,
    exact_fpr: float | None = None,
    confidence: float = 0.95,
    gallery: ArrayLike | None = None,
    gallery_identities: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    gallery_sessions: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    target_shares: Shares | None = None,
    max_rows_per_identity: int = 0,
    false_accepts: int = 0,
    impostor_pairs: int = 0,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = None,
    **reading: Reading,
) -> Comparison:
    """Several matchers on the same pairs, each against the first, with intervals for their differences.

    `embeddings`, `similarity` or both are dictionaries from each matcher's name to its own, and one that is not serves
    them all. With a `gallery`, the matchers differ in `similarity` alone. Its report is that of `pairrank compare`, and
    the other options are those of `evaluate`.
    """
    arguments = dict(locals())
    named = [list(given) for given in (embeddings, similarity) if isinstance(given, Mapping)]
    if not named or not named[0] or set(named[0]) != set(named[-1]):
        raise ValueError(
            "pairrank: the matchers have no names, or two sets of them; "
            "pass `embeddings`, `similarity` or both as dictionaries with the same keys"
        )
    rows = [embeddings[name] if isinstance(embeddings, Mapping) else embeddings for name in named[0]]
    similarities = [similarity[name] if isinstance(similarity, Mapping) else similarity for name in named[0]]
    # Each matcher's rows are an argument of their own, which messages call by this keyword.
    keywords = [f"embeddings[{name!r}]" for name in named[0]]
    matchers: Columns = {
        keyword: as_bits if each == "hamming" else as_rows for keyword, each in zip(keywords, similarities, strict=True)
    }
    arguments |= dict(zip(keywords, rows, strict=True))
    if gallery is not None and not isinstance(embeddings, Mapping):
        arguments |= dict.fromkeys(keywords[1:])
    arguments |= {"embeddings": None, "similarity": None}
    arguments |= {"names": map(str, named[0]), "keywords": keywords, "similarities": similarities}
    return call(_core.compare, arguments, matchers, ROWS, {**GALLERY, "gallery": matchers[keywords[0]]})
