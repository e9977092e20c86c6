"""Scores as likelihood ratios, of one system or of several fused."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, ArrayLike, as_flags, as_numbers, as_vector, check_length, column_names, in_column_order
from ._curve import CurveOrigin, add_curve
from ._labels import check_same_index
from ._messages import warn
from ._options import Numbers, cost_options, filled, reported_points
from ._report import FilePath, FixedResult, Preamble, Report
from .records import DetectionCostOptions, LlrSystem

_USUAL_COSTS = (DetectionCostOptions(),)


def _as_columns(scores: ArrayLike) -> Array:
    """A private copy, with a row for each trial and a column for each system."""
    array = as_numbers(scores, "scores")
    if array.ndim not in (1, 2):
        raise ValueError(f"pairrank: `scores` has the shape {array.shape}; pass a column for each system")
    return np.array(array[:, None] if array.ndim == 1 else array, dtype=np.float64, order="C")


def _system_names(scores: ArrayLike, systems: int) -> list[str]:
    return column_names(scores) or [f"system {number + 1}" for number in range(systems)]


@dataclass(frozen=True)
class LlrModel:
    """A natural-log likelihood ratio (LLR): the sum of each system's score times its weight, plus `offset`."""

    systems: list[LlrSystem]
    offset: float

    def llrs(self, scores: ArrayLike) -> NDArray[np.float64]:
        """The LLR of each trial. `scores` has a column for each system, or is the vector of a single one."""
        columns, names = self._columns(scores)
        llrs = self._compiled().llrs(columns)
        findings = Preamble("").findings()
        findings.add_llr_model(self._compiled(), columns, names)
        warn(findings.warnings)
        return llrs

    def threshold_for(self, llr: float) -> float:
        """The score at which a single system reaches `llr`."""
        return self._compiled().threshold_for(llr)

    def save(self, path: FilePath) -> None:
        """Writes the model file of `pairrank calibrate --out`."""
        self._compiled().save(path)

    def report(
        self,
        scores: ArrayLike,
        is_genuine: ArrayLike,
        *,
        fprs: Numbers = (),
        costs: Sequence[DetectionCostOptions] = _USUAL_COSTS,
    ) -> Report:
        """The report of `pairrank calibrate --apply`: the curve and the costs of these trials' ratios."""
        columns, names = self._columns(scores)
        flags = as_flags(is_genuine, "is_genuine")
        preamble = Preamble("Likelihood ratios", {"trials": len(columns)})
        return _ratios_report(self, columns, names, flags, fprs, costs, preamble.findings)

    def _columns(self, scores: ArrayLike) -> tuple[Array, list[str]]:
        """A table whose columns are named as the systems are is put in their order. Any other goes by position."""
        fitted = [system.name for system in self.systems]
        if sorted(column_names(scores)) == sorted(fitted):
            scores = in_column_order(scores, fitted, "scores")
        columns = _as_columns(scores)
        return columns, _system_names(scores, columns.shape[1])

    def _compiled(self) -> _core.LlrModel:
        return _core.LlrModel(list(self.systems), self.offset)


@dataclass(frozen=True, eq=False, repr=False)
class LlrFit(FixedResult):
    """A fitted ratio. If the scores are `separable`, it assumes about one error in each class, and is cautious."""

    model: LlrModel
    status: str
    separable: bool

    def __repr__(self) -> str:
        terms = " ".join(f"{system.weight:+.4g} * {system.name}" for system in self.model.systems)
        return f"<LlrFit: LLR = {self.model.offset:.4g} {terms}; {self.status}>"


def _ratios_report(
    model: LlrModel,
    scores: Array,
    names: list[str],
    flags: Array,
    fprs: Numbers,
    costs: Sequence[DetectionCostOptions],
    start: Callable[[], _core.Findings],
) -> Report:
    """`start` makes the findings with what is said before the model."""
    check_length("is_genuine", len(flags), len(scores))
    compiled = model._compiled()
    llrs = compiled.llrs(scores)
    curve = _core.roc_curve(llrs[flags == 1], llrs[flags == 0])
    points = reported_points("fprs", fprs, (), _core.ReportedPoints().confidence)
    settings = [cost_options(setting) for setting in costs]

    def find(plots: bool) -> _core.Findings:
        findings = start()
        findings.add_nothing_left_out()
        findings.add_llr_model(compiled, scores, names)
        add_curve(findings, curve, CurveOrigin(Preamble(""), has_scores=True), points, settings, plots)
        findings.warn_of_misleading_ratios(curve)
        return findings

    report = Report(find)
    warn(report.warnings)
    return report


def fit_llr(scores: ArrayLike, is_genuine: ArrayLike, *, fit_prior: float = 0.5) -> LlrFit:
    """Fits the likelihood ratio of one system by logistic regression, or fuses several.

    Its report is that of `pairrank calibrate`.

    Args:
        scores: A row for each trial and a column for each system, or a vector. Distances need no negating.
        is_genuine: True or 1 for each genuine trial, and False or 0 for each impostor.
        fit_prior: The weight of the genuine class in the loss. The ratio is most accurate near this prior.
    """
    options = filled(_core.LlrOptions(), fit_prior=fit_prior)
    check_same_index(scores, is_genuine, "is_genuine")
    columns, flags = _as_columns(scores), as_flags(is_genuine, "is_genuine")
    fit = _core.fit_llr(columns, flags, options)
    names = _system_names(scores, columns.shape[1])
    systems = [replace(system, name=name) for system, name in zip(fit.model.systems, names, strict=True)]
    model = LlrModel(systems, fit.model.offset)

    def start() -> _core.Findings:
        remark = "The figures are of the trials that the model was fitted on; judge it on others with its report()."
        findings = Preamble("Likelihood ratios", {"trials": len(columns)}, [remark]).findings()
        findings.add_llr_fit(fit, options)
        return findings

    report = _ratios_report(model, columns, names, flags, (), _USUAL_COSTS, start)
    return LlrFit(report, model, fit.status, fit.separable)


def load_llr(path: FilePath) -> LlrModel:
    """Opens a model file of `pairrank calibrate` or `LlrModel.save`."""
    model = _core.load_llr(path)
    return LlrModel(model.systems, model.offset)


def match_probability(llrs: ArrayLike, target_prior: float) -> NDArray[np.float64]:
    """For each LLR, the probability that its trial is genuine, where a share `target_prior` of all trials is."""
    values = as_numbers(llrs, "llrs")
    return _core.match_probability(as_vector(values.reshape(-1), "llrs"), target_prior).reshape(values.shape)


def bayes_threshold(*, target_prior: float = 0.01, miss_cost: float = 1.0, false_accept_cost: float = 1.0) -> float:
    """The LLR from which accepting a trial costs less, on average, than rejecting it."""
    return _core.bayes_threshold(cost_options(DetectionCostOptions(target_prior, miss_cost, false_accept_cost)))
