"""The one way from a call's arguments to the application, which checks them and does the work."""

import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ._arrays import ArrayLike, as_bits, as_rows, as_vector, as_weights
from ._labels import as_groups, as_labels, text_of
from ._messages import READING, showing, warn
from .records import DetectionCostOptions

T = TypeVar("T")
Numbers = float | Iterable[float]
Shares = str | Mapping[Any, float]  # "uniform", or a dictionary or pandas series with a share for each stratum
Reading = str | bool | Sequence[str] | None
# Arguments that have an entry for each of the same items, and what converts each.
Columns = Mapping[str, Callable[[ArrayLike, str], object]]

ROWS: Columns = {
    "embeddings": as_rows,
    "probes": as_rows,
    "rows": as_rows,
    "versus": as_rows,
    "identities": as_labels,
    "groups": as_groups,
    "strata": as_groups,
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
    reading = arguments.get("reading", {})
    if unknown := reading.keys() - READING:
        raise TypeError(f"pairrank: this call takes no keyword `{min(unknown)}`")
    given = {name: value for name, value in (arguments | reading).items() if value is not None and name != "reading"}
    if _is_named(given.get("similarity"), "precomputed"):
        _check_order_of_scores(given)
    keywords: dict[str, object] = {}
    if hasattr(given.get("target_shares"), "items"):
        keywords["target_shares"] = {text_of(name): _plain(share) for name, share in given.pop("target_shares").items()}
    for table in tables:
        columns = {name: given.pop(name) for name in table if name in given}
        _check_same_order({name: getattr(values, "index", None) for name, values in columns.items()})
        for name, values in columns.items():
            convert = as_bits if table[name] is as_rows and _counts_bits(name, given) else table[name]
            keywords[name] = convert(values, name)
    with showing(given.pop("progress", None)) as show:
        options = {name: _plain(value) for name, value in given.items()}
        result, warnings = job(keywords | options | {"progress": show})
    warn(warnings)
    return result


def _check_same_order(indexes: dict[str, Any]) -> None:
    """Entries go by position. pandas would align them by index, so refuse where the two readings differ."""
    # A list has a method called `index`.
    of_pandas = [(name, index) for name, index in indexes.items() if hasattr(index, "equals")]
    for (earlier, other), (name, own) in itertools.combinations(of_pandas, 2):
        if not own.equals(other) and set(own) == set(other):
            raise ValueError(
                f"pairrank: `{name}` has the index of `{earlier}` in another order; "
                "align it with .loc, or pass .to_numpy() to match by position"
            )


def _check_order_of_scores(given: dict[str, Any]) -> None:
    """The columns of a table of scores are the rows of the gallery, or else its own."""
    name = "probes" if "probes" in given else "embeddings"
    other = "gallery_identities" if "gallery_identities" in given else name
    columns, rows = getattr(given.get(name), "columns", None), getattr(given.get(other), "index", None)
    _check_same_order({other: rows, f"{name}.columns": columns})


def _is_named(similarity: object, name: str) -> bool:
    return isinstance(similarity, str) and similarity == name


def _counts_bits(name: str, given: dict[str, Any]) -> bool:
    similarity = given.get("similarity")
    if name == "versus":
        similarity = given.get("versus_similarity", similarity)
    return _is_named(similarity, "hamming")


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
