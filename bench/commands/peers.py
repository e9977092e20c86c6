"""What a user would run in place of pairrank. A peer returns its figure, where the program must give the same."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from inputs import Array
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import GroupKFold
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

TILE = 1024
FPR = 1e-3


@dataclass
class Work:
    """A folder's files in memory, by their stems."""

    folder: Path
    threads: int
    files: dict[str, Any] = field(default_factory=dict)
    printed: Any = None  # the program's JSON

    def read(self) -> None:
        for path in self.folder.glob("*.npy"):
            self.files[path.stem] = np.load(path)
        for path in self.folder.glob("*.csv"):
            self.files[path.stem] = pd.read_csv(path, engine="pyarrow")
        for path in self.folder.glob("*.txt"):
            self.files[path.stem] = pd.read_csv(path, engine="pyarrow", sep=" ", header=None)

    @property
    def rows(self) -> Array:
        return np.asarray(self.files["rows"])

    @property
    def identities(self) -> Array:
        return np.asarray(self.files["labels"]["identity"])

    @property
    def features(self) -> Array:
        return np.asarray(self.files["table"].filter(like="x"))

    def share_out(self, task: Callable[[int], Any], starts: Iterable[int]) -> list[Any]:
        """Whole strips to a thread are faster than OpenBLAS's own threads."""
        with threadpool_limits(1), ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(task, starts))


def unit_rows(rows: Array) -> Array:
    scaled: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return scaled


def tpr_at(genuine: Array, scores: Array) -> float:
    fpr, tpr, _ = roc_curve(genuine, scores, drop_intermediate=False)
    return float(tpr[fpr <= FPR].max())


def tpr_of_all_pairs(rows: Array, identities: Array) -> float:
    unit = unit_rows(rows)
    upper = np.triu(np.ones((len(rows), len(rows)), dtype=bool), 1)
    return tpr_at((identities[:, None] == identities)[upper], (unit @ unit.T)[upper])


def products(work: Work) -> None:
    """OpenBLAS's float products of the upper triangle, or of the probes with the gallery, and nothing else."""
    rows = work.rows.astype(np.float32, copy=False)
    columns = work.files.get("gallery", rows)

    def multiply_strip(left: int) -> None:
        out = np.empty((TILE, TILE), dtype=np.float32)
        right = columns[left : left + TILE]
        for top in range(left if columns is rows else 0, len(rows), TILE):
            block = rows[top : top + TILE]
            np.matmul(block, right.T, out=out[: len(block), : len(right)])

    work.share_out(multiply_strip, range(0, len(columns), TILE))


def sorted_blocks(work: Work) -> float:
    """The mAP, by sorting blocks of scores whose lowest bit says whether the row is a mate."""
    unit, identities = unit_rows(work.rows), work.identities

    def precisions(top: int) -> list[float]:
        distances = 2 - unit[top : top + 256] @ unit.T
        own = np.arange(len(distances))
        distances[own, top + own] = 4
        keys = distances.view(np.int32) & ~1 | (identities[top : top + 256, None] == identities)
        keys.sort(axis=1)
        ranks = (np.flatnonzero(line[:-1] & 1) + 1 for line in keys)
        return [float(np.mean(np.arange(1, len(mates) + 1) / mates)) for mates in ranks if len(mates)]

    return float(np.concatenate(work.share_out(precisions, range(0, len(unit), 256))).mean())


def sklearn_pairs(work: Work) -> float:
    return tpr_of_all_pairs(work.rows, work.identities)


def sklearn_two_matchers(work: Work) -> None:
    """The two curves alone, with no interval of their difference."""
    for rows in work.rows, work.files["rival"]:
        tpr_of_all_pairs(rows, work.identities)


def faiss_range_search(work: Work) -> float:
    """It is given the final threshold, which a user would have to search for, and it scores both triangles."""
    import faiss

    faiss.omp_set_num_threads(work.threads)
    radius = work.printed["points"][0]["threshold"]
    if work.rows.dtype == np.uint8:
        rows, index, radius = work.rows, faiss.IndexBinaryFlat(8 * work.rows.shape[1]), round(1 - radius)
    else:
        rows, index = unit_rows(work.rows), faiss.IndexFlatIP(work.rows.shape[1])
    index.add(rows)
    bounds, _, found = index.range_search(rows, radius)
    queries = np.repeat(np.arange(len(rows)), np.diff(bounds).astype(np.int64))
    accepted = np.count_nonzero((queries < found) & (work.identities[queries] == work.identities[found]))
    return float(accepted / work.printed["genuine_pairs"])


def pandas_reading(work: Work) -> None:
    """Nothing but the reading, which is added to a peer's time beside the program."""


def sklearn_curve(work: Work) -> float:
    return tpr_at(work.files["trials"]["label"], work.files["trials"]["score"])


def sklearn_logistic(work: Work) -> None:
    """The fit alone, with no curve or cost."""
    trials = work.files["trials"]
    LogisticRegression(C=np.inf, class_weight="balanced").fit(trials[["score"]].to_numpy(), trials["label"].to_numpy())


def sklearn_resample(work: Work) -> None:
    """Each group's AUC alone, on one resample."""
    random = np.random.default_rng(0)
    for _, group in work.files["people"].groupby("group"):
        drawn = random.integers(len(group), size=len(group))
        roc_auc_score(group["label"].to_numpy()[drawn], group["score"].to_numpy()[drawn])


def sklearn_lda_search(work: Work) -> None:
    """Three shrinkages in five folds. `learn` tries other back ends and a network too."""
    for train, test in GroupKFold(5).split(work.rows, groups=work.identities):
        for shrinkage in 0.01, 0.1, 0.5:
            model = LinearDiscriminantAnalysis(solver="eigen", shrinkage=shrinkage)
            model.fit(work.rows[train], work.identities[train])
            tpr_of_all_pairs(model.transform(work.rows[test]), work.identities[test])


def numpy_embedding(work: Work) -> None:
    matrix = np.ones((work.rows.shape[1],) * 2, dtype=np.float32)
    np.save(work.folder / "out" / "peer.npy", unit_rows((work.rows - matrix[0]) @ matrix))


def sklearn_duels(work: Work) -> None:
    """Two fits, as the command makes: one that is measured, and one on all the rows. The library's call is one fit."""
    rows, labels = work.features, work.files["table"]["label"].to_numpy()
    kept = len(rows) * 4 // 5
    OneVsOneClassifier(LogisticRegression()).fit(rows[:kept], labels[:kept]).score(rows[kept:], labels[kept:])
    OneVsOneClassifier(LogisticRegression()).fit(rows, labels)


def pandas_rankings(work: Work) -> None:
    margins = work.features @ np.ones((30, 21))
    places = np.argsort((margins > 0) @ np.ones((21, 7)), axis=1)
    pd.DataFrame(places).to_csv(work.folder / "out" / "peer.csv", index=False)


def sklearn_network(work: Work) -> None:
    """One of the networks that `fair` trains, for as many steps but with no constraint."""
    drawn = np.random.default_rng(0).integers(len(work.features), size=2000 * 256)
    rows, outcomes = work.features.astype(np.float32)[drawn], work.files["table"]["outcome"].to_numpy()[drawn]
    MLPClassifier((64,), batch_size=256).partial_fit(rows, outcomes, classes=[0, 1])


def numpy_templates(work: Work) -> float:
    """It pools each template, and multiplies gathered rows in batches that stay in the cache."""
    media, (first, second, genuine) = work.files["media"], work.files["pairs"].to_numpy().T
    weights = (1 / media.groupby([1, 2])[0].transform("size")).to_numpy(np.float32)
    members = media.groupby(1).indices
    pooled = unit_rows(np.stack([weights[own] @ work.rows[own] for own in members.values()]))
    place = np.zeros(max(members) + 1, dtype=np.int64)
    place[list(members)] = np.arange(len(members))
    batches = (slice(start, start + 1000) for start in range(0, len(genuine), 1000))
    scores = [np.sum(pooled[place[first[batch]]] * pooled[place[second[batch]]], axis=1) for batch in batches]
    return tpr_at(genuine, np.concatenate(scores))
