"""The manual's listings run. The one that needs PyTorch is in test_torch.py."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from manual import listings, usual_names
from samples import Array, people


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_listings_run(page: str) -> None:
    chosen = [listing for listing in listings(page) if "torch" not in listing]
    assert chosen
    names = usual_names()
    for listing in chosen:
        exec(listing, names)


class Model:
    """Scales the noisy columns by a factor that is least, and so best, after the third epoch."""

    FACTORS = (1.0, 0.6, 0.2, 0.6, 1.0)

    def __init__(self) -> None:
        self.epoch = 0
        self.saved: dict[str, int] = {}

    def train_one_epoch(self) -> None:
        self.epoch += 1

    def embed(self, rows: Array) -> Array:
        return np.hstack([self.FACTORS[self.epoch - 1] * rows[:, :4], rows[:, 4:]])

    def save(self, name: str) -> None:
        self.saved[name] = self.epoch

    def load(self, name: str) -> None:
        self.epoch = self.saved[name]


def test_the_validation_loop_keeps_the_best_epoch() -> None:
    validation, test, model = people(100), people(100, seed=1), Model()
    names: dict[str, Any] = {
        "model": model,
        "epochs": len(Model.FACTORS),
        "validation_inputs": validation.rows,
        "validation_identities": validation.identities,
        "test_inputs": test.rows,
        "test_identities": test.identities,
    }
    (recipe,) = listings("docs/recipes.md")
    exec(recipe, names)
    assert model.epoch == 3
    assert names["evaluation"].points[0].tpr > 0.5
    assert "<svg" in Path("report.html").read_text()
