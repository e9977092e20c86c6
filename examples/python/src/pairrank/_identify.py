"""1:N search and retrieval."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import ArrayLike
from ._messages import Progress, warn
from ._model import Similarity
from ._report import Report, Result, figure
from ._request import GALLERY, ROWS, Numbers, Reading, call
from .records import OpenSetPoint, ProbeSearches, Retrieval, SearchIntervals


class Identification(Result):
    """One search for each probe. A probe's mates are the gallery rows of its identity; a tie counts against them."""

    def __init__(self, found: _core.Searches) -> None:
        self._found = found

    @property
    def mated_probes(self) -> int:
        """How many probes have a mate."""
        return self._found.mated_probes

    @property
    def non_mated_probes(self) -> int:
        """How many have none."""
        return self._found.non_mated_probes

    @property
    def drift(self) -> bool | None:
        """Whether the probes score unlike the rows that the model was fitted on. None if that cannot be told."""
        return self._found.drift

    def cmc(self, max_rank: int) -> NDArray[np.float64]:
        """Entry r - 1 is the share of the mated probes whose rank is at most r."""
        return self._found.cmc(max_rank)

    def at_fpir(self, fpir: float, *, rank: int = 1) -> OpenSetPoint:
        """The least FNIR among thresholds whose FPIR is at most `fpir`, where a mate must also come within `rank`."""
        point, warnings = self._found.at_fpir(fpir, rank)
        warn(warnings)
        return point

    def at_threshold(self, threshold: float, *, rank: int = 1) -> OpenSetPoint:
        """The open-set rates at `threshold`, where a mate must also come within `rank`."""
        return self._found.at_threshold(threshold, rank)

    def retrieval(self) -> Retrieval:
        """mAP, mINP, MAP@R and R-precision. The search must have been made with `retrieval`."""
        return self._found.retrieval()

    def searches(self) -> ProbeSearches:
        """Each probe's best mate, its rank and its candidates, as arrays."""
        return self._found.searches()

    def mate_ranks(self) -> list[list[int]]:
        """For each probe, the ranks of all its mates. Empty unless the search was made with `retrieval`."""
        return self._found.mate_ranks()

    def intervals(
        self, *, ranks: Iterable[int] = (1,), fpirs: Numbers = (), open_set_rank: int = 1, confidence: float = 0.95
    ) -> SearchIntervals:
        """The CMC at `ranks`, the FNIR at `fpirs` and any retrieval figures, with intervals for new people."""
        return call(self._found.intervals, locals())

    def report(
        self,
        *,
        ranks: Iterable[int] = (1, 5, 10, 20),
        fpirs: Numbers = (),
        thresholds: Numbers = (),
        candidates: int = 1,
        intervals: bool = False,
        confidence: float = 0.95,
    ) -> Report:
        """The report of `pairrank identify`.

        By default it gives the FPIRs that the probes can show. For the FNIR, a mate must be among `candidates` rows.
        """
        return call(self._found.report, locals())

    def __repr__(self) -> str:
        probes = f"{self.mated_probes:,} probes with a mate and {self.non_mated_probes:,} without"
        first = figure(self.cmc(1)[0] if self.mated_probes > 0 else None)
        return f"<Identification of {probes}, rank-1 rate {first}>"


def identify(
    probes: ArrayLike,
    identities: ArrayLike | None = None,
    *,
    gallery: ArrayLike | None = None,
    gallery_identities: ArrayLike | None = None,
    similarity: Similarity = "cosine",
    candidates: int = 1,
    retrieval: bool = False,
    rank_by_identity: bool = False,
    groups: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    gallery_sessions: ArrayLike | None = None,
    max_genuine_pairs: int = _core.MAX_GENUINE_PAIRS,
    threads: int = 0,
    progress: Progress = None,
    **reading: Reading,
) -> Identification:
    """Searches for each probe in the gallery or, without one, among the other rows.

    Without `identities` there are no rates, but `searches()` has the candidates, which shows duplicates. The options
    that are not listed are those of `pair_roc`.

    Args:
        candidates: How many of the best gallery rows each search lists. Ranks are exact beyond them too.
        retrieval: Whether to rank every mate, and not only the best, for mAP and the like.
        rank_by_identity: Whether a rank counts the other identities that reach the mate, in place of their rows.
        groups: Each probe's group, for the report to give each one's rates.
        sessions: A probe is not compared with the rows that have both its identity and its session.
    """
    return call(_core.identify, locals(), ROWS, GALLERY)
