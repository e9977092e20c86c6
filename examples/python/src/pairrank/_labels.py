"""Identities, groups and sessions. A label is known by its text, as in a file, so 7, 7.0 and "7" are one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Array, ArrayLike, check_length, from_tensor, has_masked_entries


@dataclass(frozen=True)
class Labels:
    """Numbered in the order of their text, as the program numbers them, so that both draw the same samples."""

    codes: Array  # for each row, its place in `names`
    names: list[str]  # the empty string stands for a missing label

    def texts(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]

    def name_of_positive(self, positive: object) -> str:
        """As in Python, 1 also stands for True, and True for 1."""
        text = text_of(positive)
        synonym = {"1": "True", "0": "False", "True": "1", "False": "0"}.get(text)
        for name in [text, synonym]:
            if name is not None and name in self.names:
                return name
        raise ValueError(f"pairrank: no label equals `positive`, which is {positive!r}; pass the positives' label")


def text_of(label: object) -> str:
    """Empty for None, NaN and pandas' missing values."""
    if isinstance(label, str):
        return label
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if hasattr(label, "item"):
        return text_of(label.item())
    equals_itself = label == label
    if label is None or equals_itself is not True:
        return ""
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)


def _numbered(codes: Array, texts: list[str]) -> Labels:
    """`texts` has the label of each code, in any order and perhaps twice."""
    names = sorted(set(texts))
    place = dict(zip(names, range(len(names)), strict=True))
    places = np.fromiter(map(place.__getitem__, texts), dtype=np.int32, count=len(texts))
    return Labels(places[codes], names)


def _as_column(values: ArrayLike, name: str) -> Array:
    values = from_tensor(values, name)
    if has_masked_entries(values):
        values = values.tolist()
    # Through a type of its own choice, NumPy would turn NaN among strings into "nan", and large integers into floats.
    holds_numpy_type = isinstance(getattr(values, "dtype", None), np.dtype)
    column = np.asarray(values, dtype=None if holds_numpy_type else object)
    if column.ndim == 0 or column.shape[1:] not in [(), (1,)]:
        raise ValueError(f"pairrank: `{name}` has the shape {column.shape}; pass one label for each row")
    return column.reshape(-1)


def encoded(values: ArrayLike, name: str, rows: int | None = None) -> Labels:
    """Labels of any kind, some of which may be missing. If `rows` is given, there must be as many."""
    column = _as_column(values, name)
    if rows is not None:
        check_length(name, len(column), rows)
    if column.dtype.kind in "iu":
        distinct, codes = np.unique(column, return_inverse=True)
        return _numbered(codes, list(map(str, distinct.tolist())))
    arrivals: dict[Any, int] = {}
    try:
        order = [arrivals.setdefault(label, len(arrivals)) for label in column.tolist()]
    except TypeError:
        raise ValueError(f"pairrank: `{name}` holds lists or arrays; pass one number or string for each row") from None
    return _numbered(np.array(order, dtype=np.intp), [text_of(label) for label in arrivals])


def complete(values: ArrayLike, name: str, rows: int | None = None) -> Labels:
    """As `encoded`, but no label may be missing."""
    labels = encoded(values, name, rows)
    if labels.names[:1] == [""]:
        row = int(np.argmin(labels.codes))
        raise ValueError(f"pairrank: `{name}` is missing at row {row}; give that row a label, or drop it")
    return labels


def optional_texts(values: ArrayLike | None, name: str, rows: int) -> list[str]:
    """The text of each row's label, or an empty list for None."""
    return [] if values is None else encoded(values, name, rows).texts()


def in_one_numbering(first: Labels, second: Labels) -> tuple[Labels, Labels]:
    both = _numbered(np.concatenate([first.codes, second.codes + len(first.names)]), first.names + second.names)
    return Labels(both.codes[: len(first.codes)], both.names), Labels(both.codes[len(first.codes) :], both.names)


def check_same_index(rows: ArrayLike, labels: ArrayLike, name: str) -> None:
    """Labels go by position. pandas would align them by index, so refuse where the two readings differ."""
    # A list has a method called `index`.
    if not all(hasattr(getattr(values, "index", None), "equals") for values in [rows, labels]):
        return
    if not rows.index.equals(labels.index) and set(rows.index) == set(labels.index):
        raise ValueError(
            f"pairrank: `{name}` has the index of the rows in another order; "
            "align it with .loc[rows.index], or pass .to_numpy() to match by position"
        )
