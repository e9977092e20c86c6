"""Keywords, as the options of the compiled module."""

import enum
import numbers
from collections.abc import Iterable
from dataclasses import asdict
from typing import TypeVar

import numpy as np

from . import _core
from .records import DetectionCostOptions

Options = TypeVar("Options")
Choice = TypeVar("Choice", bound=enum.Enum)
Numbers = float | Iterable[float]

MEMORY_LIMIT = _core.PairRocOptions().memory_limit
MAX_GENUINE_PAIRS = _core.PairRocOptions().max_genuine_pairs

_WANTED = {bool: "True or False", int: "a whole number within its range", float: "a number", str: "a string"}


def _as_type_of(default: object, value: object) -> object:
    """Accepts what people write for an option: 1e9 for a count, and one number or any iterable for a list."""
    if type(default) is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if type(default) is bool and isinstance(value, numbers.Integral | np.bool_):
        return bool(value)
    if isinstance(default, list):
        return list(value) if isinstance(value, Iterable) else [value]
    return value


def filled(options: Options, **values: object) -> Options:
    """`options` with these values. A value of the wrong kind is refused by its name."""
    for name, value in values.items():
        default = getattr(options, name)
        try:
            setattr(options, name, _as_type_of(default, value))
        except TypeError:
            wanted = _WANTED.get(type(default), "numbers, as the documentation shows")
            raise ValueError(f"pairrank: `{name}` is {value!r:.60}; pass {wanted}") from None
    return options


def choice(kind: type[Choice], name: str, value: str) -> Choice:
    """The member of `kind` that the option `name` spells."""
    if value not in kind.__members__:
        raise ValueError(f"pairrank: `{name}` is {value!r}; pass one of {', '.join(kind.__members__)}")
    return kind[value]


def cost_options(costs: DetectionCostOptions) -> _core.DetectionCostOptions:
    if not isinstance(costs, DetectionCostOptions):
        raise ValueError(f"pairrank: `costs` has {costs!r}; pass a list of pairrank.DetectionCostOptions")
    return filled(_core.DetectionCostOptions(), **asdict(costs))


def reported_points(name: str, rates: Numbers, thresholds: Numbers, confidence: float) -> _core.ReportedPoints:
    """`name` is the caller's keyword for the `rates`."""
    try:
        points = filled(_core.ReportedPoints(), rates=rates)
    except ValueError:
        raise ValueError(f"pairrank: `{name}` is {rates!r:.60}; pass rates from 0 to 1") from None
    return filled(points, thresholds=thresholds, confidence=confidence)
