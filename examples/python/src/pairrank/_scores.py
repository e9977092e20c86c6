"""Measures of scores that a matcher has already computed."""

from . import _core
from ._arrays import ArrayLike, as_vector, as_weights
from ._curve import RocCurve
from ._labels import text_of
from ._request import LABELLED_SCORES, Reading, call
from .records import FoldAccuracy


def roc_curve(
    genuine: ArrayLike,
    impostor: ArrayLike,
    *,
    genuine_weights: ArrayLike | None = None,
    impostor_weights: ArrayLike | None = None,
    **reading: Reading,
) -> RocCurve:
    """The ROC curve of the scores of genuine pairs and of impostor pairs. Higher means more alike.

    The arguments are the two classes' scores, and not scikit-learn's labels and scores: for those, use
    `labelled_roc_curve`. A score of weight 0 is left out, and weights of an integer type count equal scores.
    """
    return call(
        _core.roc_curve,
        locals(),
        {"genuine": as_vector, "genuine_weights": as_weights},
        {"impostor": as_vector, "impostor_weights": as_weights},
    )


def labelled_roc_curve(
    scores: ArrayLike,
    labels: ArrayLike,
    positive: object,
    *,
    weights: ArrayLike | None = None,
    **reading: Reading,
) -> RocCurve:
    """The ROC curve of the scores whose label is `positive` against all the others. See `roc_curve`."""
    return call(_core.labelled_roc_curve, locals() | {"positive": text_of(positive)}, LABELLED_SCORES)


def fold_accuracy(scores: ArrayLike, is_genuine: ArrayLike, folds: ArrayLike) -> FoldAccuracy:
    """LFW's measure: each fold is judged at the threshold that is most accurate on the others.

    The folds are numbers, and the result lists them in ascending order.
    """
    return call(_core.fold_accuracy, locals(), {"scores": as_vector, "is_genuine": as_vector, "folds": as_vector})
