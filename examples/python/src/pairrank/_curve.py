"""The ROC curve, and what can be asked of it."""

from collections.abc import Sequence

from . import _core
from ._messages import warn
from ._report import Report, Result
from ._request import Numbers, call
from ._views import Axes, DataFrame, axes_over_fpr, frame
from .records import DetectionCost, DetectionCostOptions, Interval, OperatingPoint, PairSampling, RocPoints, SampledBody


class RocCurve(Result):
    """An exact empirical ROC curve. A query that its counts cannot answer raises ValueError."""

    def __init__(self, curve: _core.Curve) -> None:
        self._curve = curve

    @property
    def genuine_pairs(self) -> int:
        """How many genuine pairs were scored."""
        return self._curve.genuine_pairs

    @property
    def impostor_pairs(self) -> int:
        """How many impostor pairs were scored."""
        return self._curve.impostor_pairs

    @property
    def max_fpr(self) -> float:
        """The curve is known from an FPR of 0 up to this one."""
        return self._curve.max_fpr

    @property
    def sampling(self) -> PairSampling | None:
        """None unless the pairs were sampled. Every count and rate is then of those that were scored."""
        return self._curve.sampling

    @property
    def sampled_body(self) -> SampledBody | None:
        """Where the exact counts end, under `exact_fpr`. `report()` gives the errors of the figures beyond."""
        return self._curve.sampled_body

    def at_fpr(self, fpr: float) -> OperatingPoint:
        """The best TPR among thresholds whose FPR is at most `fpr`. It is never interpolated."""
        point, warnings = self._curve.at_fpr(fpr)
        warn(warnings)
        return point

    def at_threshold(self, threshold: float) -> OperatingPoint:
        """The rates at `threshold`. For a curve over all pairs, list it in the `thresholds` of that call."""
        return self._curve.at_threshold(threshold)

    def auc(self) -> float:
        """The probability that a genuine score beats an impostor score, a tie counting one half."""
        return self._curve.auc()

    def partial_auc(self, fpr: float) -> float:
        """The area under the curve from an FPR of 0 to `fpr`."""
        return self._curve.partial_auc(fpr)

    def eer(self) -> float | None:
        """The rate where the FPR equals the FNR, or None if that is beyond `max_fpr`."""
        return self._curve.eer()

    def points(self) -> RocPoints:
        """The vertices, as the arrays `fpr`, `tpr` and `threshold`."""
        return self._curve.points()

    def to_frame(self) -> DataFrame:
        """The vertices, as a pandas table with the columns fpr, tpr and threshold."""
        return frame(self.points()._asdict())

    def plot(self, axes: Axes | None = None, **style: object) -> Axes:
        """Draws the curve on matplotlib `axes`, or on new ones, and returns them. `style` is that of `Axes.plot`."""
        axes = axes_over_fpr(axes)
        fprs, tprs, _ = self.points()
        axes.plot(fprs[fprs > 0], tprs[fprs > 0], **style)
        return axes

    def tpr_sampling_interval(self, fpr: float, *, confidence: float = 0.95) -> Interval:
        """Where the TPR of all the pairs lies, if only a sample of them was scored."""
        return self._curve.tpr_sampling_interval(fpr, confidence)

    def min_dcf(
        self, *, target_prior: float = 0.01, miss_cost: float = 1.0, false_accept_cost: float = 1.0
    ) -> DetectionCost:
        """The least normalised detection cost over thresholds."""
        return self._curve.min_dcf(target_prior, miss_cost, false_accept_cost)

    def actual_dcf(
        self, *, target_prior: float = 0.01, miss_cost: float = 1.0, false_accept_cost: float = 1.0
    ) -> DetectionCost:
        """The cost at the Bayes threshold, reading each score as a natural-log likelihood ratio."""
        return self._curve.actual_dcf(target_prior, miss_cost, false_accept_cost)

    def cllr(self) -> float:
        """The cost in bits of the scores, read as natural-log likelihood ratios."""
        return self._curve.cllr()

    def min_cllr(self) -> float:
        """The Cllr after the best increasing recalibration."""
        return self._curve.min_cllr()

    def report(
        self,
        *,
        fprs: Numbers = (),
        thresholds: Numbers | None = None,
        costs: Sequence[DetectionCostOptions] = (),
        confidence: float = 0.95,
    ) -> Report:
        """The report of `pairrank verify` or `pairrank scores`.

        By default it gives the powers of ten that the pairs can show, and the thresholds of the call. Each of `costs`
        adds a minDCF. `confidence` is that of the intervals for the error of sampling.
        """
        return call(self._curve.report, locals())

    def __repr__(self) -> str:
        pairs = f"{self.genuine_pairs:,} genuine and {self.impostor_pairs:,} impostor pairs"
        reach = f"AUC {self.auc():.6f}" if self.max_fpr == 1 else f"up to FPR {self.max_fpr:g}"
        return f"<RocCurve of {pairs}{', sampled' if self.sampling or self.sampled_body else ''}, {reach}>"
