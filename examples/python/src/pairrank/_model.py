"""A learned similarity, as the program's model files hold it."""

import os
import tempfile
from pathlib import Path

from . import _core
from ._arrays import ArrayLike
from ._report import FilePath
from ._request import ROWS, Reading, call
from .records import CalibratedThreshold, IndexVectors


class StoredSimilarity:
    """A model from `fit_matcher` or `load_similarity`. Pass it as the `similarity` of any call.

    If it was fitted on named columns, those of a table are matched to them by name.
    """

    def __init__(self, stored: _core.Model, name: str) -> None:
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

    def index_vectors(
        self,
        rows: ArrayLike,
        *,
        side: str | None = None,
        **reading: Reading,
    ) -> IndexVectors:
        """The model as plain vectors for a vector index, as from `pairrank embed`.

        `side` is "gallery" or "query". A model whose two sides differ refuses to go without it.
        """
        return call(_core.index_vectors, locals(), ROWS)

    def save(self, path: FilePath) -> None:
        """Writes the model file of `pairrank learn`. It reloads to the same scores, bit for bit."""
        self._stored.save(os.fspath(path))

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
            self._stored = _core.load_similarity({"path": os.fspath(path)})[0]._stored

    def __repr__(self) -> str:
        calibration = self.calibration
        threshold = f", threshold {calibration.threshold:.6g} for FPR {calibration.fpr:g}" if calibration else ""
        return f"<StoredSimilarity {self.name}, on {self.columns} columns{threshold}>"


Similarity = str | StoredSimilarity


def load_similarity(path: FilePath) -> StoredSimilarity:
    """Opens a model file of `pairrank learn`, of any method, and warns if its threshold cannot be trusted."""
    return call(_core.load_similarity, locals())
