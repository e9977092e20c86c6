"""Results as pandas tables and matplotlib plots. Each package is imported only when it is used."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

# Stand-ins for the types of packages that need not be installed.
Axes = Any
DataFrame = Any

Limits = tuple[float, float] | None


def frame(table: Mapping[str, object] | Iterable[Mapping[str, object]]) -> DataFrame:
    import pandas

    return pandas.DataFrame(table)


def number(value: float | None) -> float:
    return math.nan if value is None else value


def with_limits(name: str, value: float | None, interval: Limits) -> dict[str, float]:
    """The three columns of a figure and its interval."""
    low, high = interval or (math.nan, math.nan)
    return {name: number(value), f"{name}_low": low, f"{name}_high": high}


def axes_over_fpr(axes: Axes | None, quantity: str = "True positive rate") -> Axes:
    """`axes`, or those of a new figure, with the FPR on a logarithmic scale."""
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.figure().add_subplot()
    axes.set(xscale="log", xlabel="False positive rate", ylabel=quantity)
    return axes


def mark_estimates(axes: Axes, marks: Sequence[tuple[float | None, float | None, Limits]], **style: object) -> None:
    """Draws each (FPR, value, interval) as a dot on a bar. The scale has no place for an FPR of 0."""
    shown = [(fpr, number(value), *(interval or (math.nan, math.nan))) for fpr, value, interval in marks if fpr]
    fprs, values, lows, highs = ([mark[column] for mark in shown] for column in range(4))
    (dots,) = axes.plot(fprs, values, "o", **style)
    axes.vlines(fprs, lows, highs, color=dots.get_color())


def show_legend(axes: Axes, labels: Mapping[Any, str]) -> None:
    """Adds the lines of `labels` to the legend. A user's text is not read as a formula, nor hidden by an underscore."""
    lines, names = axes.get_legend_handles_labels()
    legend = axes.legend([*lines, *labels], [*names, *("" for _ in labels)])
    for text, name in zip(legend.get_texts()[len(names) :], labels.values(), strict=True):
        text.set(text=name, parse_math=False)
