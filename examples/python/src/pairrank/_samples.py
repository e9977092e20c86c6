"""Embeddings with their labels and their similarity, made ready for the compiled module."""

from dataclasses import dataclass

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, as_rows, column_names, in_column_order, with_precision
from ._labels import Labels, check_same_index, complete, in_one_numbering, optional_texts
from ._model import StoredSimilarity

Similarity = str | StoredSimilarity

_UNLABELLED = Labels(np.empty(0, dtype=np.int32), [])


@dataclass(frozen=True)
class Given:
    """The probes or the gallery, as the caller gave them. `name` is the keyword of the rows."""

    name: str
    rows: ArrayLike
    identities: ArrayLike | None = None
    groups: ArrayLike | None = None
    sessions: ArrayLike | None = None

    def keyword(self, kind: str) -> str:
        return f"gallery_{kind}" if self.name == "gallery" else kind


def given_gallery(own: Given, rows: ArrayLike | None, **labels: ArrayLike | None) -> Given | None:
    """The gallery, if there is one. It must have each of the `labels` exactly if the probes do."""
    for kind, values in labels.items():
        if rows is None and values is not None:
            raise ValueError(f"pairrank: `gallery_{kind}` is given without a `gallery`; pass both")
        if rows is not None and (values is None) != (getattr(own, kind) is None):
            raise ValueError(f"pairrank: with a `gallery`, `{kind}` and `gallery_{kind}` go together; pass both")
    return None if rows is None else Given("gallery", rows, **labels)


def _rows_for(similarity: Similarity, values: ArrayLike, name: str) -> Array:
    if isinstance(similarity, StoredSimilarity):
        return similarity._rows(values, name)
    return as_rows(values, name, as_bits=similarity == "hamming")


def _identities_of(given: Given, rows: int, labelled: bool) -> Labels:
    if not labelled:
        return _UNLABELLED
    return complete(given.identities, given.keyword("identities"), rows)


def _for_module(given: Given, rows: Array, identities: Labels) -> _core.LabelledRows:
    for kind in ["identities", "groups", "sessions"]:
        check_same_index(given.rows, getattr(given, kind), given.keyword(kind))
    groups = optional_texts(given.groups, given.keyword("groups"), len(rows))
    sessions = optional_texts(given.sessions, given.keyword("sessions"), len(rows))
    return _core.LabelledRows(rows, identities.codes, groups, sessions)


class Samples:
    """While this lives, the caller's arrays cannot be resized, so a result must not keep it."""

    def __init__(
        self, similarity: Similarity, own: Given, gallery: Given | None = None, *, labelled: bool = True
    ) -> None:
        if not isinstance(similarity, str | StoredSimilarity):
            raise ValueError(
                f"pairrank: `similarity` is a {type(similarity).__name__}; pass a name such as 'cosine', "
                "or a model from load_similarity or fit_matcher"
            )
        self.matcher = _core.Matcher.named(similarity) if isinstance(similarity, str) else similarity._matcher
        self.similarity_name = similarity if isinstance(similarity, str) else similarity.name
        self._own_name = own.name

        rows = _rows_for(similarity, own.rows, own.name)
        self.rows, self.dimension = rows.shape
        self.identities = _identities_of(own, self.rows, labelled)
        self.gallery_rows = 0
        self.gallery_identities = _UNLABELLED
        self.gallery: _core.LabelledRows | None = None
        if gallery is not None:
            aligned = in_column_order(gallery.rows, column_names(own.rows), gallery.name)
            enrolled = _rows_for(similarity, aligned, gallery.name)
            if enrolled.dtype != rows.dtype:
                rows, enrolled = with_precision(rows, np.float64), with_precision(enrolled, np.float64)
            self.gallery_rows = len(enrolled)
            of_gallery = _identities_of(gallery, self.gallery_rows, labelled)
            self.identities, self.gallery_identities = in_one_numbering(self.identities, of_gallery)
            self.gallery = _for_module(gallery, enrolled, self.gallery_identities)
        self.own = _for_module(own, rows, self.identities)

    def compared_rows(self) -> dict[str, int]:
        """The sizes that a curve's report gives."""
        identities = len(self.identities.names)
        return dict(rows=self.rows, dimension=self.dimension, identities=identities, gallery_rows=self.gallery_rows)

    def resolution_warnings(self) -> list[str]:
        """Says if rounding is large enough to reorder the scores."""
        if self.gallery is not None and self.gallery_rows > self.rows:
            return _core.resolution_warnings(self.gallery, self.matcher, "gallery")
        return _core.resolution_warnings(self.own, self.matcher, self._own_name)
