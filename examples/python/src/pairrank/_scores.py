"""Measures of scores that a matcher has already computed."""

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, as_flags, as_numbers, as_vector, check_length
from ._curve import CurveOrigin, RocCurve
from ._labels import check_same_index, complete
from ._messages import warn
from ._report import Preamble
from .records import FoldAccuracy


def _weighted_curve(genuine: Array, impostor: Array, *weights: ArrayLike | None) -> _core.RocCurve:
    names = ["genuine_weights", "impostor_weights"]
    given = [
        np.ones(len(scores), dtype=np.int64) if values is None else as_numbers(values, name)
        for scores, values, name in zip([genuine, impostor], weights, names, strict=True)
    ]
    are_counts = all(values.dtype.kind in "biu" for values in given)
    precision = np.int64 if are_counts else np.float64
    count = _core.counted_roc_curve if are_counts else _core.weighted_roc_curve
    return count(genuine, impostor, as_vector(given[0], names[0], precision), as_vector(given[1], names[1], precision))


def roc_curve(
    genuine: ArrayLike,
    impostor: ArrayLike,
    *,
    genuine_weights: ArrayLike | None = None,
    impostor_weights: ArrayLike | None = None,
) -> RocCurve:
    """The ROC curve of the scores of genuine pairs and of impostor pairs. Higher means more alike.

    The arguments are the two classes' scores, and not scikit-learn's labels and scores: for those, use
    `labelled_roc_curve`. A score of weight 0 is left out, and weights of an integer type count equal scores.
    """
    scores = as_vector(genuine, "genuine"), as_vector(impostor, "impostor")
    if genuine_weights is None and impostor_weights is None:
        curve = _core.roc_curve(*scores)
    else:
        curve = _weighted_curve(*scores, genuine_weights, impostor_weights)
    preamble = Preamble("Listed scores")
    doubts = preamble.findings()
    if _look_like_labels_and_scores(*scores):
        doubts.add_warnings(["`genuine` is all 0 and 1, as labels are; for labels and scores, use labelled_roc_curve"])
    doubts.warn_of_reversed_scores(curve, "negate the scores")
    warn(doubts.warnings)
    return RocCurve(curve, CurveOrigin(preamble, warnings=doubts.warnings, has_scores=True))


def _look_like_labels_and_scores(first: Array, second: Array) -> bool:
    def is_binary(values: Array) -> bool:
        return bool(np.all((values == 0) | (values == 1)))

    return len(first) == len(second) and is_binary(first) and first.min() < first.max() and not is_binary(second)


def labelled_roc_curve(
    scores: ArrayLike, labels: ArrayLike, positive: object, *, weights: ArrayLike | None = None
) -> RocCurve:
    """The ROC curve of the scores whose label is `positive` against all the others. See `roc_curve`."""
    check_same_index(scores, labels, "labels")
    values = as_vector(scores, "scores")
    if np.isnan(values).any():
        raise ValueError(f"pairrank: `scores` is NaN at row {np.argmax(np.isnan(values))}; drop or repair that row")
    classes = complete(labels, "labels", len(values))
    is_positive = classes.codes == classes.names.index(classes.name_of_positive(positive))
    if weights is None:
        return roc_curve(values[is_positive], values[~is_positive])
    row_weights = as_numbers(weights, "weights").reshape(-1)
    check_length("weights", len(row_weights), len(values))
    return roc_curve(
        values[is_positive],
        values[~is_positive],
        genuine_weights=row_weights[is_positive],
        impostor_weights=row_weights[~is_positive],
    )


def fold_accuracy(scores: ArrayLike, is_genuine: ArrayLike, folds: ArrayLike) -> FoldAccuracy:
    """LFW's measure: each fold is judged at the threshold that is most accurate on the others.

    The folds are numbers, and the result lists them in ascending order.
    """
    _, codes = np.unique(as_vector(folds, "folds"), return_inverse=True)
    flags = as_flags(is_genuine, "is_genuine")
    return _core.fold_accuracy(as_vector(scores, "scores"), flags, codes.astype(np.int32))
