"""1:N search and retrieval."""

from . import _core
from ._arrays import ArrayLike
from ._identification import Identification, SearchOrigin
from ._labels import check_same_index, optional_texts
from ._messages import Progress, showing, warn
from ._options import MAX_GENUINE_PAIRS, filled
from ._report import Preamble
from ._samples import Given, Samples, Similarity, given_gallery


def identify(
    probes: ArrayLike,
    identities: ArrayLike,
    *,
    gallery: ArrayLike | None = None,
    gallery_identities: ArrayLike | None = None,
    similarity: Similarity = "cosine",
    candidates: int = 1,
    retrieval: bool = False,
    rank_by_identity: bool = False,
    groups: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    gallery_sessions: ArrayLike | None = None,
    max_genuine_pairs: int = MAX_GENUINE_PAIRS,
    threads: int = 0,
    progress: Progress = None,
) -> Identification:
    """Searches for each probe in the gallery or, without one, among the other rows.

    The options that are not listed are those of `pair_roc`.

    Args:
        candidates: How many of the best gallery rows each search lists. Ranks are exact beyond them too.
        retrieval: Whether to rank every mate, and not only the best, for mAP and the like.
        rank_by_identity: Whether a rank counts the other identities that reach the mate, in place of their rows.
        groups: Each probe's group, for the report to give each one's rates.
        sessions: A probe is not compared with the rows that have both its identity and its session.
    """
    options = filled(
        _core.IdentifyOptions(),
        candidates=candidates,
        retrieval=retrieval,
        rank_by_identity=rank_by_identity,
        max_genuine_pairs=max_genuine_pairs,
        threads=threads,
    )
    own = Given("probes", probes, identities, sessions=sessions)
    enrolled = given_gallery(own, gallery, identities=gallery_identities, sessions=gallery_sessions)
    samples = Samples(similarity, own, enrolled)
    check_same_index(probes, groups, "groups")
    group_names = optional_texts(groups, "groups", samples.rows)
    with showing(progress) as show:
        found = _core.identify(samples.own, samples.gallery, samples.matcher, options, show)

    place = "among the other rows" if gallery is None else "in the gallery"
    facts = {"similarity": samples.similarity_name, "gallery_rows": samples.gallery_rows or samples.rows}
    preamble = Preamble(f"Searches {place}, {samples.similarity_name}", facts)
    if sessions is not None:
        preamble.opening.append("Mates with the probe's own session are left out.")
    if rank_by_identity:
        preamble.opening.append("The ranks of the CMC count people.")
    origin = SearchOrigin(preamble, samples.identities.codes, group_names, samples.resolution_warnings())
    result = Identification(found, origin)
    warn(origin.warnings if found.mated_probes > 0 else result.report().warnings)
    return result
