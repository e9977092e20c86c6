"""The one way from a call's arguments to the application, which checks them and does the work."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ._arrays import ArrayLike, as_bits, as_rows, as_vector, as_weights
from ._labels import as_groups, as_labels
from ._messages import showing, warn
from .records import DetectionCostOptions

T = TypeVar("T")
Numbers = float | Iterable[float]
# Arguments that have an entry for each of the same items, and what converts each.
Columns = Mapping[str, Callable[[ArrayLike, str], object]]

ROWS: Columns = {
    "embeddings": as_rows,
    "probes": as_rows,
    "rows": as_rows,
    "versus": as_rows,
    "identities": as_labels,
    "groups": as_groups,
    "sessions": as_labels,
    "templates": as_labels,
    "media": as_labels,
    "weights": as_vector,
}
GALLERY: Columns = {
    "gallery": as_rows,
    "gallery_identities": as_labels,
    "gallery_groups": as_groups,
    "gallery_sessions": as_labels,
}
LABELLED_SCORES: Columns = {"scores": as_vector, "labels": as_labels, "groups": as_groups, "weights": as_weights}


def call(job: Callable[[dict[str, Any]], tuple[T, list[str]]], arguments: dict[str, Any], *tables: Columns) -> T:
    """Runs `job` and gives its warnings. The `arguments` that none of the `tables` names are options."""
    given = {name: value for name, value in arguments.items() if value is not None}
    keywords = {}
    for table in tables:
        columns = {name: given.pop(name) for name in table if name in given}
        _check_same_order(columns)
        for name, values in columns.items():
            convert = as_bits if table[name] is as_rows and _counts_bits(name, given) else table[name]
            keywords[name] = convert(values, name)
    with showing(given.pop("progress", None)) as show:
        options = {name: _plain(value) for name, value in given.items()}
        result, warnings = job(keywords | options | {"progress": show})
    warn(warnings)
    return result


def _check_same_order(columns: dict[str, ArrayLike]) -> None:
    """Entries go by position. pandas would align them by index, so refuse where the two readings differ."""
    # A list has a method called `index`.
    indexed = [name for name, values in columns.items() if hasattr(getattr(values, "index", None), "equals")]
    for place, name in enumerate(indexed):
        for earlier in indexed[:place]:
            own, other = columns[name].index, columns[earlier].index
            if not own.equals(other) and set(own) == set(other):
                raise ValueError(
                    f"pairrank: `{name}` has the index of `{earlier}` in another order; "
                    f"align it with .loc[{earlier}.index], or pass .to_numpy() to match by position"
                )


def _counts_bits(name: str, given: dict[str, Any]) -> bool:
    similarity = given.get("similarity")
    if name == "versus":
        similarity = given.get("versus_similarity", similarity)
    return isinstance(similarity, str) and similarity == "hamming"


def _plain(option: Any) -> object:  # noqa: ANN401
    """An option as Python's own numbers, strings, lists and dictionaries, which the binding reads."""
    if isinstance(option, str | int | float):
        return option
    if isinstance(option, DetectionCostOptions):
        return vars(option)
    if isinstance(option, os.PathLike):
        return os.fspath(option)
    if hasattr(option, "tolist"):
        return option.tolist()
    return [_plain(entry) for entry in option] if isinstance(option, Iterable) else option
