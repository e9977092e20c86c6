"""The pairs of embeddings: their exact curve, their scores, and templates."""

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import ArrayLike, as_pairs, as_rows, as_weights
from ._curve import CurveOrigin, RocCurve
from ._labels import check_same_index, complete
from ._messages import Progress, showing, warn
from ._options import MAX_GENUINE_PAIRS, MEMORY_LIMIT, Numbers, filled
from ._report import Preamble
from ._samples import Given, Samples, Similarity, given_gallery
from .records import PooledTemplates


def pairs_preamble(samples: Samples, *, sampled: bool, sessions: bool) -> Preamble:
    kind = "Sampled pairs" if sampled else "All pairs"
    rows = "the embeddings" if samples.gallery is None else "the probes with the gallery"
    opening = ["Pairs with one identity and one session are left out."] if sessions else []
    return Preamble(f"{kind} of {rows}, {samples.similarity_name}", {"similarity": samples.similarity_name}, opening)


def pair_roc(
    embeddings: ArrayLike,
    identities: ArrayLike,
    *,
    similarity: Similarity = "cosine",
    max_fpr: float = 1.0,
    thresholds: Numbers = (),
    gallery: ArrayLike | None = None,
    gallery_identities: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    gallery_sessions: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    false_accepts: int = 0,
    impostor_pairs: int = 0,
    lowest_fpr: float | None = None,
    seed: int = 0,
    memory_limit: int = MEMORY_LIMIT,
    max_genuine_pairs: int = MAX_GENUINE_PAIRS,
    threads: int = 0,
    progress: Progress = None,
) -> RocCurve:
    """The exact ROC curve of all pairs of rows. A pair is genuine when its two identities are equal.

    Args:
        embeddings: One sample in each row. Rows of float32 or float64 are read in place.
        identities: A number or a string for each row.
        similarity: "cosine", "dot", "euclidean", "hamming", or a model from `load_similarity` or `fit_matcher`.
        max_fpr: The curve is counted up to this FPR. A low value is faster, and leaves the AUC unknown.
        thresholds: Those at which `at_threshold` will be asked.
        gallery: Compare each row with these, and not with the other rows. It needs `gallery_identities`.
        sessions: Each row's video or camera. Pairs of one identity within one session are left out.
        weights: One for each row, with at most 64 distinct values. A pair weighs the product of its rows'.
        false_accepts: If above 0, sample the impostor pairs until so many are expected at `lowest_fpr`.
        impostor_pairs: If above 0, sample at most so many.
        lowest_fpr: The lowest FPR that will be asked of a sample. By default `max_fpr`.
        seed: Of the sample.
        memory_limit: Bytes for the counters. Under a low limit the pairs are scored in several passes.
        max_genuine_pairs: Each is kept in memory, so more than this are refused, or sampled with the impostors.
        threads: 0 means one for each core. No result depends on it.
        progress: True or False for a bar, or a function of (stage, done, total) whose exception ends the call.
            By default a bar appears after two seconds in a terminal or a notebook.
    """
    options = filled(
        _core.PairRocOptions(),
        max_fpr=max_fpr,
        thresholds=thresholds,
        false_accepts=false_accepts,
        impostor_pairs=impostor_pairs,
        lowest_fpr=lowest_fpr,
        seed=seed,
        memory_limit=memory_limit,
        max_genuine_pairs=max_genuine_pairs,
        threads=threads,
    )
    if weights is not None and gallery is not None:
        raise ValueError("pairrank: a weighted curve takes no `gallery`; leave one of them out")
    own = Given("embeddings", embeddings, identities, sessions=sessions)
    enrolled = given_gallery(own, gallery, identities=gallery_identities, sessions=gallery_sessions)
    samples = Samples(similarity, own, enrolled)
    with showing(progress) as show:
        if weights is None:
            curve = _core.pair_roc(samples.own, samples.gallery, samples.matcher, options, show)
        else:
            row_weights = as_weights(weights, "weights", samples.rows)
            curve = _core.weighted_pair_roc(samples.own, row_weights, samples.matcher, options, show)
    preamble = pairs_preamble(samples, sampled=curve.sampling is not None, sessions=sessions is not None)
    origin = CurveOrigin(preamble, samples.compared_rows(), options.thresholds, samples.resolution_warnings())
    warn(origin.warnings)
    return RocCurve(curve, origin)


def pair_scores(
    embeddings: ArrayLike,
    pairs: ArrayLike,
    *,
    similarity: Similarity = "cosine",
    gallery: ArrayLike | None = None,
    threads: int = 0,
    progress: Progress = None,
) -> NDArray[np.float64]:
    """The score of each listed pair of rows, with the bits that it has inside `pair_roc`.

    `pairs` has two columns of rows, counted from 0. With a `gallery`, the second is a row of the gallery. The other
    options are those of `pair_roc`.
    """
    own = Given("embeddings", embeddings)
    samples = Samples(similarity, own, given_gallery(own, gallery), labelled=False)
    listed = as_pairs(pairs, "pairs")
    with showing(progress) as show:
        scores = _core.pair_scores(samples.own, samples.gallery, listed, samples.matcher, threads, show)
    warn(samples.resolution_warnings())
    return scores


def pool_templates(
    rows: ArrayLike,
    templates: ArrayLike,
    *,
    media: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    unit_length: bool = False,
) -> PooledTemplates:
    """Pools the rows of each template into one, as the IJB and speaker benchmarks do.

    Args:
        rows: One sample in each row.
        templates: Each row's template.
        media: Each row's photograph or video. The rows of one medium count as much as one row does.
        weights: One for each row, such as a detector's score.
        unit_length: Whether each row is scaled to length 1 first.
    """
    check_same_index(rows, templates, "templates")
    matrix = as_rows(rows, "rows")
    labels = complete(templates, "templates", len(matrix))
    media_codes = labels.codes[:0] if media is None else complete(media, "media", len(matrix)).codes
    data = _core.LabelledRows(matrix, labels.codes, [], [])
    row_weights = as_weights(weights, "weights", len(matrix))
    pooled = _core.pool_templates(data, labels.texts(), media_codes, row_weights, bool(unit_length))
    return PooledTemplates(pooled, labels.names, labels.codes)
