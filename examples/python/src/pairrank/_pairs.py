"""The pairs of embeddings: their exact curve, their scores, and templates."""

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import ArrayLike, as_pairs
from ._curve import RocCurve
from ._messages import Progress
from ._model import Similarity
from ._request import GALLERY, ROWS, Numbers, Reading, Shares, call
from .records import PooledTemplates


def pair_roc(
    embeddings: ArrayLike,
    identities: ArrayLike,
    *,
    similarity: Similarity = "cosine",
    max_fpr: float = 1.0,
    exact_fpr: float | None = None,
    thresholds: Numbers = (),
    gallery: ArrayLike | None = None,
    gallery_identities: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    gallery_sessions: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    weights_of: str | None = None,
    strata: ArrayLike | None = None,
    target_shares: Shares | None = None,
    false_accepts: int = 0,
    impostor_pairs: int = 0,
    lowest_fpr: float | None = None,
    seed: int = 0,
    memory_limit: int = _core.MEMORY_LIMIT,
    max_genuine_pairs: int = _core.MAX_GENUINE_PAIRS,
    threads: int = 0,
    progress: Progress = None,
    **reading: Reading,
) -> RocCurve:
    """The exact ROC curve of all pairs of rows. A pair is genuine when its two identities are equal.

    Args:
        embeddings: One sample in each row. Rows of float32 or float64 are read in place.
        identities: A number or a string for each row.
        similarity: "cosine", "dot", "euclidean", "hamming", or a model from `load_similarity` or `fit_matcher`.
            With "precomputed", each row holds its scores with all the rows, or with the `gallery_identities`.
        max_fpr: The curve is counted up to this FPR. A low value is faster, and leaves the AUC unknown.
        exact_fpr: If given, the curve is exact only up to this FPR and at `thresholds`. A sample gives the rest.
        thresholds: Those at which `at_threshold` will be asked.
        gallery: Compare each row with these, and not with the other rows. It needs `gallery_identities`.
        sessions: Each row's video or camera. Pairs of one identity within one session are left out.
        weights: One for each row. A pair weighs the product of its rows'.
        weights_of: "people" if they belong to the identities, and a genuine pair then weighs as its person does, or
            "rows". Weights that are the same within each identity are refused unless this is said.
        strata: Each row's stratum, such as a sex. In place of `weights`, it is weighted to its `target_shares`.
        target_shares: "uniform", or a dictionary or series of shares. They are of people if each lies in one stratum.
        false_accepts: If above 0, sample the impostor pairs until so many are expected at `lowest_fpr`.
        impostor_pairs: If above 0, sample at most so many.
        lowest_fpr: The lowest FPR that will be asked of a sample. By default `max_fpr`.
        seed: Of the sample.
        memory_limit: Bytes for the counters. Under a low limit the pairs are scored in several passes.
        max_genuine_pairs: Each is kept in memory, so more than this are refused, or sampled with the impostors.
        threads: 0 means one for each core. No result depends on it.
        progress: True or False for a bar, or a function of (stage, done, total) whose exception ends the call.
            By default a bar appears after two seconds in a terminal or a notebook.
        reading: An input that can be read in two ways is refused, until one of these keywords says which is meant.
            unlabelled: Rows whose identity is -1, "unknown" or the like: "drop", "strangers" or "one-person".
            spelling: Labels that differ only in case or the like: "merge" or "distinct".
            ignore, keep: Columns that are not features, and those that are though they look like labels.
            by_order: Whether to match columns by position, whatever their names say.
            self_matches: Probes that are also in the gallery: "drop" that pair, or "keep" it.
            as_listed: Whether listed scores count as they stand, even with a pair twice or an AUC far under one half.
    """
    return call(_core.pair_roc, locals(), ROWS, GALLERY)


def pair_scores(
    embeddings: ArrayLike,
    pairs: ArrayLike,
    *,
    similarity: Similarity = "cosine",
    gallery: ArrayLike | None = None,
    threads: int = 0,
    progress: Progress = None,
    **reading: Reading,
) -> NDArray[np.float64]:
    """The score of each listed pair of rows, with the bits that it has inside `pair_roc`.

    `pairs` has two columns of rows, counted from 0. With a `gallery`, the second is a row of the gallery. The other
    options are those of `pair_roc`.
    """
    return call(_core.pair_scores, locals(), ROWS, GALLERY, {"pairs": as_pairs})


def pool_templates(
    rows: ArrayLike,
    templates: ArrayLike,
    *,
    media: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    unit_length: bool = False,
    **reading: Reading,
) -> PooledTemplates:
    """Pools the rows of each template into one, as the IJB and speaker benchmarks do.

    Args:
        rows: One sample in each row.
        templates: Each row's template.
        media: Each row's photograph or video. The rows of one medium count as much as one row does.
        weights: One for each row, such as a detector's score.
        unit_length: Whether each row is scaled to length 1 first.
    """
    return call(_core.pool_templates, locals(), ROWS)
