"""Identities, groups, sessions and classes as text, as a file would hold them. The application says which are one."""

import datetime
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, ArrayLike, from_tensor, has_masked_entries


class Labels(NamedTuple):
    codes: Array  # for each row, its place in `names`
    names: list[str]  # the empty string stands for a missing label


def text_of(label: object) -> str:
    """Empty for None, NaN and pandas' missing values."""
    if isinstance(label, str):
        return label
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if hasattr(label, "item") and not isinstance(label, np.datetime64 | np.timedelta64):
        return text_of(label.item())
    equals_itself = label == label
    if label is None or not isinstance(equals_itself, bool | np.bool_) or not equals_itself:
        return ""
    if isinstance(label, datetime.datetime) and label.tzinfo is not None:
        label = label.astimezone(datetime.UTC)
    if isinstance(label, datetime.date):
        return label.isoformat()
    if isinstance(label, datetime.timedelta | np.timedelta64):
        return text_of(np.timedelta64(label) / np.timedelta64(1, "s"))
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)


def _as_array(values: ArrayLike, name: str) -> Array:
    values = from_tensor(values, name)
    if has_masked_entries(values):
        values = values.tolist()
    # Through a type of its own choice, NumPy would turn NaN among strings into "nan", and large integers into floats.
    holds_numpy_type = isinstance(getattr(values, "dtype", None), np.dtype)
    return np.asarray(values, dtype=None if holds_numpy_type else object)


def as_labels(values: ArrayLike, name: str) -> Labels:
    """Labels of any kind, some of which may be missing."""
    column = _as_array(values, name)
    if column.ndim == 0 or column.size != len(column):
        raise ValueError(f"pairrank: `{name}` has the shape {column.shape}; pass one label for each row")
    column = column.reshape(-1)
    if column.dtype.kind in "biumM":
        distinct, codes = np.unique(column, return_inverse=True)
        # A list would hold a time in nanoseconds as a bare number.
        is_time = column.dtype.kind in "mM"
        return Labels(codes.astype(np.int32), list(map(text_of, distinct) if is_time else map(str, distinct.tolist())))
    arrivals: dict[Any, int] = {}
    try:
        order = [arrivals.setdefault(label, len(arrivals)) for label in column.tolist()]
    except TypeError:
        raise ValueError(f"pairrank: `{name}` holds lists or arrays; pass one number or string for each row") from None
    return Labels(np.array(order, dtype=np.int32), [text_of(label) for label in arrivals])


def as_groups(values: ArrayLike, name: str) -> Labels:
    """Several columns give a group for each combination, as "F, urban". A row that lacks any of them has none."""
    table = _as_array(values, name)
    if table.ndim != 2 or table.shape[1] < 2:
        return as_labels(table, name)
    columns = [as_labels(column, name) for column in table.T]
    combinations, codes = np.unique([column.codes for column in columns], axis=1, return_inverse=True)
    parts = ([column.names[code] for column, code in zip(columns, each, strict=True)] for each in combinations.T)
    return Labels(codes.reshape(-1).astype(np.int32), [", ".join(texts) if all(texts) else "" for texts in parts])
