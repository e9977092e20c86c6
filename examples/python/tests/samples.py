"""Seeded embeddings, and the real ones where they are at hand."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from numpy.typing import NDArray

Array = NDArray[Any]

ROOT = Path(__file__).resolve().parents[3]
DATA = Path(os.environ.get("PAIRRANK_DATA_DIR", ROOT.parent / "shared" / "data"))


@dataclass(frozen=True)
class People:
    rows: Array
    identities: Array
    groups: Array
    sessions: Array

    def take(self, chosen: Array | slice) -> "People":
        return People(self.rows[chosen], self.identities[chosen], self.groups[chosen], self.sessions[chosen])


def people(count: int = 60, rows_each: int = 5, columns: int = 16, seed: int = 0) -> People:
    """Each identity is a normal centre. A quarter of the columns are mostly noise, which a learner can find."""
    random = np.random.default_rng(seed)
    identities = random.permutation(np.repeat(np.arange(count), rows_each))
    noise = np.where(np.arange(columns) < columns // 4, 2.0, 0.5)
    rows = random.normal(size=(count, columns))[identities] + noise * random.normal(size=(len(identities), columns))
    groups = np.array(["women", "men"])[identities % 2]
    return People(rows.astype(np.float32), identities, groups, random.integers(3, size=len(identities)))


def real_file(name: str) -> Path:
    if not (DATA / name).exists():
        pytest.skip(f"there is no {name} in PAIRRANK_DATA_DIR")
    return DATA / name


def real_people(name: str) -> People:
    """Where a set names no groups or no videos, they are made up."""
    labels = pd.read_csv(real_file(f"{name}/labels.csv"))
    rows = np.load(real_file(f"{name}/embeddings.npy"), mmap_mode="r")
    groups = labels.get("group", labels["identity"] % 2).to_numpy()
    sessions = labels["video"].to_numpy() if "video" in labels else np.arange(len(rows)) % 3
    return People(rows, labels["identity"].to_numpy(), groups, sessions)


def cosines(first: Array, second: Array) -> Array:
    def unit(rows: Array) -> Array:
        wide = rows.astype(np.float64)
        return np.array(wide / np.linalg.norm(wide, axis=1, keepdims=True))

    return np.array(unit(first) @ unit(second).T)


def trials(data: People, count: int = 4000, seed: int = 0) -> tuple[Array, Array]:
    """Distinct pairs of rows, some genuine and the rest drawn at random, and whether each is genuine."""
    order = np.argsort(data.identities, kind="stable")
    neighbours = np.column_stack([order[:-1], order[1:]])[:count]
    drawn = np.random.default_rng(seed).integers(len(order), size=(count, 2))
    pairs = np.unique(np.sort(np.concatenate([neighbours, drawn]), axis=1), axis=0)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return pairs, data.identities[pairs[:, 0]] == data.identities[pairs[:, 1]]
