"""A learned similarity, as the program's model files hold it."""

import os
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, as_rows, in_column_order
from ._messages import warn
from ._options import choice
from ._report import FilePath
from .records import CalibratedThreshold, IndexVectors


class StoredSimilarity:
    """A model from `fit_matcher` or `load_similarity`. Pass it as the `similarity` of any call.

    If it was fitted on named columns, those of a table are matched to them by name.
    """

    def __init__(self, stored: _core.StoredSimilarity, name: str) -> None:
        self._stored = stored
        self.name = name

    @property
    def columns(self) -> int:
        """The width of the rows that it takes."""
        return self._stored.columns

    @property
    def feature_names(self) -> list[str]:
        """The names of those columns. Empty if they had none."""
        return self._stored.feature_names

    @property
    def calibration(self) -> CalibratedThreshold | None:
        """The threshold that was set on held-out rows, if there is one."""
        return self._stored.calibration

    def index_vectors(self, rows: ArrayLike, *, side: str = "gallery") -> IndexVectors:
        """The model as plain vectors for a vector index, as from `pairrank embed`. `side` is "gallery" or "query"."""
        data = _core.LabelledRows(self._rows(rows, "rows"), np.empty(0, dtype=np.int32), [], [])
        return self._stored.index_vectors(data, choice(_core.PairSide, "side", side))

    def save(self, path: FilePath) -> None:
        """Writes the model file of `pairrank learn`. It reloads to the same scores, bit for bit."""
        self._stored.save(path)

    @cached_property
    def _matcher(self) -> _core.Matcher:
        return self._stored.matcher()

    def _rows(self, values: ArrayLike, name: str) -> Array:
        rows = as_rows(in_column_order(values, self.feature_names, name), name)
        if rows.shape[1] != self.columns:
            raise ValueError(
                f"pairrank: `{name}` has {rows.shape[1]} features but the model takes {self.columns}; "
                "pass the features that it was learned on"
            )
        return rows

    # A pickle holds the model file, which every later release opens.
    def __getstate__(self) -> tuple[bytes, str]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.json")
            self.save(path)
            return path.read_bytes(), self.name

    def __setstate__(self, state: tuple[bytes, str]) -> None:
        content, self.name = state
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.json")
            path.write_bytes(content)
            self._stored = _core.load_similarity(path)

    def __repr__(self) -> str:
        calibration = self.calibration
        threshold = f", threshold {calibration.threshold:.6g} for FPR {calibration.fpr:g}" if calibration else ""
        return f"<StoredSimilarity {self.name}, on {self.columns} columns{threshold}>"


def load_similarity(path: FilePath) -> StoredSimilarity:
    """Opens a model file of `pairrank learn`, of any method, and warns if its threshold cannot be trusted."""
    stored = _core.load_similarity(path)
    warn(stored.threshold_warnings())
    return StoredSimilarity(stored, os.fspath(path))
