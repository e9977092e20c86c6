"""Scores as likelihood ratios, of one system or of several fused."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import ArrayLike, as_numbers, as_systems, as_vector
from ._report import FilePath, FixedResult, Report
from ._request import Columns, Numbers, call
from .records import DetectionCostOptions, LlrSystem

_TRIALS: Columns = {"scores": as_systems, "is_genuine": as_vector}
_USUAL_COSTS = (DetectionCostOptions(),)


@dataclass(frozen=True)
class LlrModel:
    """A natural-log likelihood ratio (LLR): the sum of each system's score times its weight, plus `offset`."""

    systems: list[LlrSystem]
    offset: float

    def llrs(self, scores: ArrayLike) -> NDArray[np.float64]:
        """The LLR of each trial. `scores` has a column for each system, or is the vector of a single one."""
        return call(_core.llrs, locals(), _TRIALS)

    def threshold_for(self, llr: float) -> float:
        """The score at which a single system reaches `llr`."""
        return _core.threshold_for(self, llr)

    def save(self, path: FilePath) -> None:
        """Writes the model file of `pairrank calibrate --out`."""
        _core.save_llr(self, os.fspath(path))

    def report(
        self,
        scores: ArrayLike,
        is_genuine: ArrayLike,
        *,
        fprs: Numbers = (),
        costs: Sequence[DetectionCostOptions] = _USUAL_COSTS,
        failed_score: float | None = None,
    ) -> Report:
        """The report of `pairrank calibrate --apply`: the curve and the costs of these trials' ratios."""
        return call(_core.llr_report, locals(), _TRIALS)


@dataclass(frozen=True, eq=False, repr=False)
class LlrFit(FixedResult):
    """A fitted ratio. If the scores are `separable`, it assumes about one error in each class, and is cautious."""

    model: LlrModel
    status: str
    separable: bool

    def __repr__(self) -> str:
        terms = " ".join(f"{system.weight:+.4g} * {system.name}" for system in self.model.systems)
        return f"<LlrFit: LLR = {self.model.offset:.4g} {terms}; {self.status}>"


def fit_llr(
    scores: ArrayLike,
    is_genuine: ArrayLike,
    *,
    fit_prior: float = 0.5,
    failed_score: float | None = None,
) -> LlrFit:
    """Fits the likelihood ratio of one system by logistic regression, or fuses several.

    Its report is that of `pairrank calibrate`.

    Args:
        scores: A row for each trial and a column for each system, or a vector. Distances need no negating.
        is_genuine: True or 1 for each genuine trial, and False or 0 for each impostor.
        fit_prior: The weight of the genuine class in the loss. The ratio is most accurate near this prior.
        failed_score: The score that marks a failed comparison, such as -9999. Those trials are left out.
    """
    return call(_core.fit_llr, locals(), _TRIALS)


def load_llr(path: FilePath) -> LlrModel:
    """Opens a model file of `pairrank calibrate` or `LlrModel.save`."""
    return _core.load_llr(os.fspath(path))


def match_probability(llrs: ArrayLike, target_prior: float) -> NDArray[np.float64]:
    """For each LLR, the probability that its trial is genuine, where a share `target_prior` of all trials is."""
    values = as_numbers(llrs, "llrs")
    return _core.match_probability(as_vector(values.reshape(-1), "llrs"), target_prior).reshape(values.shape)


def bayes_threshold(*, target_prior: float = 0.01, miss_cost: float = 1.0, false_accept_cost: float = 1.0) -> float:
    """The LLR from which accepting a trial costs less, on average, than rejecting it."""
    return _core.bayes_threshold(target_prior, miss_cost, false_accept_cost)
