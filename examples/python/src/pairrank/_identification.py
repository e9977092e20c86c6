"""The outcome of 1:N searches, and what can be asked of it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array
from ._messages import warn
from ._options import Numbers, filled, reported_points
from ._report import Preamble, Report, Result, figure
from .records import OpenSetPoint, ProbeSearches, Retrieval, SearchIntervals


@dataclass(frozen=True)
class SearchOrigin:
    """What the report of searches says of how they were made, and what it knows of each probe."""

    preamble: Preamble
    identities: Array
    groups: list[str]
    warnings: list[str]


class Identification(Result):
    """One search for each probe. A probe's mates are the gallery rows of its identity; a tie counts against them."""

    def __init__(self, found: _core.Identification, origin: SearchOrigin) -> None:
        self._found = found
        self._origin = origin

    @property
    def mated_probes(self) -> int:
        """How many probes have a mate."""
        return self._found.mated_probes

    @property
    def non_mated_probes(self) -> int:
        """How many have none."""
        return self._found.non_mated_probes

    def cmc(self, max_rank: int) -> NDArray[np.float64]:
        """Entry r - 1 is the share of the mated probes whose rank is at most r."""
        return self._found.cmc(max_rank)

    def at_fpir(self, fpir: float, *, rank: int = 1) -> OpenSetPoint:
        """The least FNIR among thresholds whose FPIR is at most `fpir`, where a mate must also come within `rank`."""
        point = self._found.at_fpir(fpir, rank)
        if point.below_resolution and fpir > 0:
            too_few = f"{self.non_mated_probes:,} probes without a mate cannot show an FPIR of {fpir:g}"
            warn([f"{too_few}, so this is the FNIR with no false alarm"])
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
        options = filled(
            _core.SearchIntervalOptions(), ranks=ranks, fpirs=fpirs, open_set_rank=open_set_rank, confidence=confidence
        )
        return self._found.intervals(self._origin.identities, options)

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
        origin = self._origin
        points = reported_points("fpirs", fpirs, thresholds, confidence)
        asked = filled(_core.ReportedSearches(), ranks=ranks, points=points, candidates=candidates)

        def find(plots: bool) -> _core.Findings:
            asked.plots = plots
            findings = origin.preamble.findings()
            findings.add_identification(self._found, asked)
            if intervals:
                findings.add_search_intervals(self._found, origin.identities, asked)
            if origin.groups:
                findings.add_search_groups(self._found, origin.groups, asked)
            findings.add_warnings(origin.warnings)
            return findings

        return Report(find)

    def __repr__(self) -> str:
        probes = f"{self.mated_probes:,} probes with a mate and {self.non_mated_probes:,} without"
        first = figure(self.cmc(1)[0] if self.mated_probes > 0 else None)
        return f"<Identification of {probes}, rank-1 rate {first}>"
