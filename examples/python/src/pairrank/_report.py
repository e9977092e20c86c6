"""A result as the program shows it: as JSON, as text, and as a page."""

import html
import json
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from . import _core

FilePath = str | os.PathLike[str]


class Report:
    """Tables and plots of a result. `print` gives the tables, and a notebook shows the page."""

    def __init__(self, rendering: _core.Rendering) -> None:
        self._rendering = rendering
        self._json, self._text, self.warnings = rendering.without_plots()

    def to_dict(self) -> dict[str, Any]:
        """The figures, with the keys of the program's --json."""
        figures: dict[str, Any] = json.loads(self._json)
        return figures

    def to_html(self) -> str:
        """One self-contained page, as from the program's --report."""
        return self._html

    def write(self, path: FilePath) -> None:
        """Saves the page."""
        Path(path).write_text(self._html, encoding="utf-8")

    @cached_property
    def _html(self) -> str:
        return self._rendering.page()

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles leave the notebook alone.
        style = "width: 100%; height: 720px; border: none; resize: vertical"
        return f'<iframe title="pairrank report" sandbox style="{style}" srcdoc="{html.escape(self._html)}"></iframe>'

    def __getstate__(self) -> dict[str, object]:
        return {"_json": self._json, "_text": self._text, "_html": self._html, "warnings": self.warnings}


class Result(ABC):
    """A result that has a report. It can be pickled."""

    @abstractmethod
    def report(self) -> Report:
        """Its tables and plots."""

    def to_dict(self) -> dict[str, Any]:
        """The figures, with the keys of the program's --json."""
        return self.report().to_dict()

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


@dataclass(frozen=True, eq=False, repr=False)
class FixedResult(Result):
    """A result whose report was settled by the options of the call."""

    _report: Report

    def report(self) -> Report:
        """Its tables and plots."""
        return self._report


def figure(value: float | None) -> str:
    """A rate in a repr."""
    return "undefined" if value is None else f"{value:.4g}"
