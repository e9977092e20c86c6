"""Error rates with intervals, for all pairs or for listed trials."""

from collections.abc import Sequence
from dataclasses import replace

from . import _core
from ._arrays import ArrayLike, as_pairs, as_vector
from ._curve import CurveOrigin
from ._evaluation import Evaluated, Evaluation
from ._labels import complete, optional_texts, text_of
from ._messages import Progress, showing
from ._options import MAX_GENUINE_PAIRS, MEMORY_LIMIT, Numbers, choice, cost_options, filled
from ._pairs import pairs_preamble
from ._report import Preamble
from ._samples import Given, Samples, Similarity, given_gallery
from .records import DetectionCostOptions


def _evaluate_options(
    costs: Sequence[DetectionCostOptions], reference_group: object, identity_weighting: str, **others: object
) -> _core.EvaluateOptions:
    options = filled(
        _core.EvaluateOptions(),
        costs=[cost_options(setting) for setting in costs],
        reference_group=text_of(reference_group),
        identity_weighting=choice(_core.IdentityWeighting, "identity_weighting", identity_weighting),
        **others,
    )
    if not options.fprs:
        raise ValueError("pairrank: `fprs` is empty; pass at least one false positive rate")
    return options


def _requirements(*, compares: bool, grouped: bool, **limits: float | None) -> _core.Requirements:
    """Checked before the work, so that a long call cannot end at a bad one."""
    requirements = filled(_core.Requirements(), **limits)
    requirements.check()
    if requirements.max_tpr_loss is not None and not compares:
        raise ValueError("pairrank: `max_tpr_loss` needs a second matcher; pass `versus`")
    if requirements.max_fpr_ratio is not None and not grouped:
        raise ValueError("pairrank: `max_fpr_ratio` compares groups; pass `groups`")
    return requirements


def _for_rival(options: _core.EvaluateOptions) -> _core.EvaluateOptions:
    """The second matcher's groups and identity-weighted TPRs are not shown. The report reads neither option."""
    return filled(options, reference_group="", identity_weighting=_core.IdentityWeighting.never)


def evaluate(
    embeddings: ArrayLike,
    identities: ArrayLike,
    *,
    similarity: Similarity = "cosine",
    fprs: Numbers = (1e-3,),
    thresholds: Numbers = (),
    max_fpr: float = 1.0,
    confidence: float = 0.95,
    guard: bool = False,
    band: bool = False,
    worst_pairs: int = 0,
    costs: Sequence[DetectionCostOptions] = (),
    identity_weighting: str = "never",
    groups: ArrayLike | None = None,
    reference_group: object = "",
    fpr_weight: float = 0.5,
    gallery: ArrayLike | None = None,
    gallery_identities: ArrayLike | None = None,
    gallery_groups: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    gallery_sessions: ArrayLike | None = None,
    versus: ArrayLike | None = None,
    versus_similarity: Similarity | None = None,
    min_tpr: float | None = None,
    max_tpr_loss: float | None = None,
    max_fpr_ratio: float | None = None,
    max_rows_per_identity: int = 0,
    false_accepts: int = 0,
    impostor_pairs: int = 0,
    seed: int = 0,
    memory_limit: int = MEMORY_LIMIT,
    max_genuine_pairs: int = MAX_GENUINE_PAIRS,
    threads: int = 0,
    progress: Progress = None,
) -> Evaluation:
    """The curve of `pair_roc`, and at each target FPR and threshold the error rates with their intervals.

    Its report is that of `pairrank verify --intervals`. The options that are not listed are those of `pair_roc`.

    Args:
        fprs: Target FPRs, up to `max_fpr`. Any sample of the pairs is sized for the lowest.
        confidence: Of the intervals and the guard. Their coverage was measured at 0.95 only.
        guard: Whether each target also gets a threshold that should hold it on new identities.
        band: Whether to give the TPR's interval along the curve, which the plots then shade.
        worst_pairs: How many to list of the worst pairs, of the suspect rows, and of the identities that look alike.
        costs: Each gives a minDCF with its interval.
        identity_weighting: When to add TPRs that count identities equally: "never", "where_few_dominate" or "always".
        groups: Each row's group, to give each one's rates. A row whose group is missing counts in the pooled figures.
        reference_group: What the groups' ratios divide by. By default the largest.
        fpr_weight: The weight of the FPR in the summaries of disparity.
        versus: A second matcher's embeddings of the same samples, in the same order.
        versus_similarity: A second matcher's similarity. By default `similarity` if that is a name, and else cosine.
        min_tpr: A requirement at each target FPR, which sets `verdict`. So do the next two.
        max_tpr_loss: The most that the TPR may fall below the second matcher's.
        max_fpr_ratio: The largest ratio of one group's FPR to another's.
        max_rows_per_identity: If above 0, a larger identity keeps this many rows, drawn by `seed`.
    """
    options = _evaluate_options(
        costs,
        reference_group,
        identity_weighting,
        fprs=fprs,
        thresholds=thresholds,
        max_fpr=max_fpr,
        confidence=confidence,
        guard=guard,
        band=band,
        worst_pairs=worst_pairs,
        fpr_weight=fpr_weight,
        max_rows_per_identity=max_rows_per_identity,
        false_accepts=false_accepts,
        impostor_pairs=impostor_pairs,
        seed=seed,
        memory_limit=memory_limit,
        max_genuine_pairs=max_genuine_pairs,
        threads=threads,
    )
    compares = versus is not None or versus_similarity is not None
    grouped = groups is not None
    requirements = _requirements(
        compares=compares, grouped=grouped, min_tpr=min_tpr, max_tpr_loss=max_tpr_loss, max_fpr_ratio=max_fpr_ratio
    )
    if versus is not None and gallery is not None:
        raise ValueError("pairrank: `versus` has no gallery of its own; leave out `versus` or `gallery`")
    given = Given("embeddings", embeddings, identities, groups, sessions)
    enrolled = given_gallery(
        given, gallery, identities=gallery_identities, groups=gallery_groups, sessions=gallery_sessions
    )
    samples = Samples(similarity, given, enrolled)
    rival = _rival_samples(similarity, given, enrolled, versus, versus_similarity) if compares else None

    with showing(progress) as show:
        own = _core.evaluate(samples.own, samples.gallery, samples.matcher, options, show)
        evaluated = Evaluated(own, own.curve, _origin(own, samples, given, options), options, requirements, grouped)
        if rival is not None:
            evaluated.rival = _core.evaluate(rival.own, rival.gallery, rival.matcher, _for_rival(options), show)
            evaluated.rival_name = rival.similarity_name if versus is None else f"versus, {rival.similarity_name}"
            evaluated.origin.warnings.extend(rival.resolution_warnings())
        if options.worst_pairs > 0:
            evaluated.suspects = _core.find_suspects(samples.own, samples.gallery, samples.matcher, options, show)
            evaluated.names = samples.identities.texts()
            evaluated.gallery_names = samples.gallery_identities.texts()
    return evaluated.result()


def _rival_samples(
    similarity: Similarity, own: Given, gallery: Given | None, rows: ArrayLike | None, chosen: Similarity | None
) -> Samples:
    if chosen is None:
        chosen = similarity if isinstance(similarity, str) else "cosine"
    if rows is not None:
        own = replace(own, name="versus", rows=rows)
    return Samples(chosen, replace(own, groups=None), gallery and replace(gallery, groups=None))


def _origin(own: _core.Evaluation, samples: Samples, given: Given, options: _core.EvaluateOptions) -> CurveOrigin:
    compared = samples.compared_rows()
    if samples.gallery is None:
        compared |= {"rows": own.rows, "unused_rows": samples.rows - own.rows}
    preamble = pairs_preamble(samples, sampled=own.curve.sampling is not None, sessions=given.sessions is not None)
    return CurveOrigin(preamble, compared, options.thresholds, samples.resolution_warnings())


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
    min_tpr: float | None = None,
    max_tpr_loss: float | None = None,
    max_fpr_ratio: float | None = None,
    threads: int = 0,
    progress: Progress = None,
) -> Evaluation:
    """`evaluate` for listed trials, whose scores may come from any system.

    Each trial has a score and a pair of places in `identities` and `groups`. It is genuine if those have one identity.
    `versus` has a second system's scores of the same trials.
    """
    options = _evaluate_options(
        costs,
        reference_group,
        identity_weighting,
        fprs=fprs,
        thresholds=thresholds,
        confidence=confidence,
        guard=guard,
        band=band,
        worst_pairs=worst_pairs,
        fpr_weight=fpr_weight,
        threads=threads,
    )
    grouped = groups is not None
    requirements = _requirements(
        compares=versus is not None,
        grouped=grouped,
        min_tpr=min_tpr,
        max_tpr_loss=max_tpr_loss,
        max_fpr_ratio=max_fpr_ratio,
    )
    values, listed = as_vector(scores, "scores"), as_pairs(pairs, "pairs")
    labels = complete(identities, "identities")
    group_names = optional_texts(groups, "groups", len(labels.codes))
    origin = CurveOrigin(Preamble("Listed trials", {"rows": len(labels.codes)}), None, options.thresholds, [], True)
    with showing(progress) as show:
        own = _core.evaluate_trials(values, listed, labels.codes, group_names, options, show)
        # The evaluation's own curve has only counts, and Cllr needs the scores.
        is_genuine = labels.codes[listed[:, 0]] == labels.codes[listed[:, 1]]
        curve = _core.roc_curve(values[is_genuine], values[~is_genuine])
        evaluated = Evaluated(own, curve, origin, options, requirements, grouped, rival_name="the second system")
        if versus is not None:
            others = as_vector(versus, "versus")
            evaluated.rival = _core.evaluate_trials(others, listed, labels.codes, [], _for_rival(options), show)
    if options.worst_pairs > 0:
        evaluated.names = labels.texts()
    return evaluated.result()
