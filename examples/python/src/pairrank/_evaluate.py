"""Error rates with intervals, for all pairs or for listed trials."""

from collections.abc import Sequence

from . import _core
from ._arrays import ArrayLike, as_pairs, as_vector
from ._evaluation import Evaluation
from ._labels import text_of
from ._messages import Progress
from ._model import Similarity
from ._request import GALLERY, ROWS, Numbers, Reading, Shares, call
from .records import DetectionCostOptions


def evaluate(
    embeddings: ArrayLike,
    identities: ArrayLike,
    *,
    similarity: Similarity = "cosine",
    fprs: Numbers = (1e-3,),
    thresholds: Numbers = (),
    max_fpr: float | None = None,
    exact_fpr: float | None = None,
    confidence: float = 0.95,
    guard: bool = False,
    band: bool = False,
    worst_pairs: int = 0,
    costs: Sequence[DetectionCostOptions] = (),
    identity_weighting: str = "never",
    groups: ArrayLike | None = None,
    reference_group: object = "",
    fpr_weight: float = 0.5,
    gallery_sizes: Numbers = (),
    gallery: ArrayLike | None = None,
    gallery_identities: ArrayLike | None = None,
    gallery_groups: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    gallery_sessions: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    weights_of: str | None = None,
    strata: ArrayLike | None = None,
    target_shares: Shares | None = None,
    versus: ArrayLike | None = None,
    versus_similarity: Similarity | None = None,
    certify: float | str | None = None,
    each_group: bool = False,
    min_tpr: float | None = None,
    max_tpr_loss: float | None = None,
    max_fpr_ratio: float | None = None,
    max_rows_per_identity: int = 0,
    false_accepts: int = 0,
    impostor_pairs: int = 0,
    seed: int = 0,
    memory_limit: int = _core.MEMORY_LIMIT,
    max_genuine_pairs: int = _core.MAX_GENUINE_PAIRS,
    threads: int = 0,
    progress: Progress = None,
    **reading: Reading,
) -> Evaluation:
    """The curve of `pair_roc`, and at each target FPR and threshold the error rates with their intervals.

    Its report is that of `pairrank verify --intervals`. The options that are not listed are those of `pair_roc`.

    Args:
        fprs: Target FPRs, up to `max_fpr`. Any sample of the pairs is sized for the lowest.
        max_fpr: Without it, over a billion pairs are counted as under `exact_fpr=1e-4`. 1 counts everything.
        exact_fpr: It is raised to the highest of `fprs`.
        confidence: Of the intervals and the guard. Their coverage was measured at 0.95 only.
        guard: Whether each target also gets a threshold that should hold it on new identities.
        band: Whether to give the TPR's interval along the curve, which the plots then shade.
        worst_pairs: How many to list of the worst pairs, of the suspect rows, and of the identities that look alike.
        costs: Each gives a minDCF with its interval.
        identity_weighting: When to add TPRs that count identities equally: "never", "where_few_dominate" or "always".
        groups: Each row's group, to give each one's rates. A row whose group is missing counts in the pooled figures.
        reference_group: What the groups' ratios divide by. By default the largest.
        fpr_weight: The weight of the FPR in the summaries of disparity.
        gallery_sizes: Each point gets the FPIR of a watch list of so many people.
        versus: A second matcher's embeddings of the same samples, in the same order.
        versus_similarity: A second matcher's similarity. By default `similarity`.
        certify: A fixed threshold to judge, or "saved" for the model's, whose own target `fprs=None` takes. By default
            `verdict` is about a guarded threshold.
        each_group: Whether every requirement must be shown within every group.
        min_tpr: A requirement at each target FPR, which sets `verdict`. So do the next two.
        max_tpr_loss: The most that the TPR may fall below the second matcher's.
        max_fpr_ratio: The largest ratio of one group's FPR to another's.
        max_rows_per_identity: If above 0, a larger identity keeps this many rows, drawn by `seed`.
    """
    return call(_core.evaluate, locals() | {"reference_group": text_of(reference_group)}, ROWS, GALLERY)


def evaluate_trials(
    scores: ArrayLike,
    pairs: ArrayLike,
    identities: ArrayLike,
    *,
    fprs: Numbers = (1e-3,),
    thresholds: Numbers = (),
    confidence: float = 0.95,
    guard: bool = False,
    band: bool = False,
    worst_pairs: int = 0,
    costs: Sequence[DetectionCostOptions] = (),
    identity_weighting: str = "never",
    groups: ArrayLike | None = None,
    reference_group: object = "",
    fpr_weight: float = 0.5,
    versus: ArrayLike | None = None,
    certify: float | str | None = None,
    each_group: bool = False,
    min_tpr: float | None = None,
    max_tpr_loss: float | None = None,
    max_fpr_ratio: float | None = None,
    threads: int = 0,
    progress: Progress = None,
    **reading: Reading,
) -> Evaluation:
    """`evaluate` for listed trials, whose scores may come from any system.

    Each trial has a score and a pair of places in `identities` and `groups`. It is genuine if those have one identity.
    `versus` has a second system's scores of the same trials.
    """
    arguments = locals() | {"reference_group": text_of(reference_group)}
    return call(_core.evaluate_trials, arguments, {"scores": as_vector, "pairs": as_pairs, "versus": as_vector}, ROWS)
