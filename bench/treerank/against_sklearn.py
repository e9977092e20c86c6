"""Time a 30-tree ranking forest beside scikit-learn, on one thread and the same Fashion-MNIST pairs.

Usage: python3 bench/treerank/against_sklearn.py build/bin/bench_treerank
Needs Debian's python3-sklearn and dataset-fashion-mnist. Reading files is not timed. Making the pairs'
features is timed for pairrank and free for scikit-learn.
"""

import argparse
import gzip
import importlib
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Imported by name because scikit-learn has no type information, and NumPy may belong to another interpreter.
np = importlib.import_module("numpy")
ensemble = importlib.import_module("sklearn.ensemble")
metrics = importlib.import_module("sklearn.metrics")
threadpoolctl = importlib.import_module("threadpoolctl")
Array = Any
Classifier = Any

COMPONENTS = 16
TREES = 30
TRAINING_PAIRS = 100_000
TEST_PAIRS = 200_000


@dataclass(frozen=True)
class Side:
    """Rows with their labels, and pairs of them."""

    rows: Array
    labels: Array
    pairs: Array

    def genuine(self) -> Array:
        """Whether each pair's rows share a label."""
        return self.labels[self.pairs[:, 0]] == self.labels[self.pairs[:, 1]]

    def features(self, map_name: str) -> Array:
        """The features of pairrank's stock map of this name."""
        x, y = self.rows[self.pairs[:, 0]], self.rows[self.pairs[:, 1]]
        parts = [np.abs(x - y), x + y]
        if map_name == "combined":
            cosine = (x * y).sum(axis=1) / np.linalg.norm(x, axis=1) / np.linalg.norm(y, axis=1)
            signs = np.sign(np.take_along_axis(x - y, np.abs(x - y).argmax(axis=1)[:, None], axis=1))
            across = signs * (x - y) / 2**0.5
            parts += [np.maximum(x, y), np.minimum(x, y), across, np.linalg.norm(x - y, axis=1), cosine]
        return np.column_stack(parts)


@dataclass(frozen=True)
class Result:
    """What one learner took and reached."""

    fit_seconds: float
    score_seconds: float
    auc: float


def read_images(folder: Path, part: str) -> tuple[Array, Array]:
    """Pixels from 0 to 1, and labels."""
    pixels = np.frombuffer(gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes()), np.uint8)
    labels = np.frombuffer(gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes()), np.uint8)
    return pixels[16:].reshape(-1, 784).astype(np.float32) / 255, labels[8:].astype(np.int32)


def draw_pairs(labels: Array, count: int, seed: int) -> Array:
    """Uniform pairs, half genuine; needs about a tenth of all pairs to be so."""
    pairs = np.random.default_rng(seed).integers(len(labels), size=(8 * count, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    same = labels[pairs[:, 0]] == labels[pairs[:, 1]]
    return np.concatenate([pairs[same][: count // 2], pairs[~same][: count // 2]])


def prepare(folder: Path) -> tuple[Side, Side]:
    """The training and test sides, on the training side's principal components."""
    training, training_labels = read_images(folder, "train")
    test, test_labels = read_images(folder, "t10k")
    mean = training.mean(axis=0)
    centred = training - mean
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :COMPONENTS].copy()
    return (
        Side(centred @ axes, training_labels, draw_pairs(training_labels, TRAINING_PAIRS, 0)),
        Side((test - mean) @ axes, test_labels, draw_pairs(test_labels, TEST_PAIRS, 1)),
    )


def run_sklearn(model: Classifier, map_name: str, training: Side, test: Side) -> Result:
    """Fit and score a scikit-learn classifier."""
    features, genuine, test_features = training.features(map_name), training.genuine(), test.features(map_name)
    start = time.perf_counter()
    model.fit(features, genuine)
    fitted = time.perf_counter()
    scores = model.predict_proba(test_features)[:, 1]
    return Result(fitted - start, time.perf_counter() - fitted, metrics.roc_auc_score(test.genuine(), scores))


def run_pairrank(program: Path, map_name: str, training: Side, test: Side) -> Result:
    """Fit and score the default forest, with TREES trees, in the benchmark program."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for prefix, side in (("training", training), ("test", test)):
            for part in ("rows", "labels", "pairs"):
                np.save(folder / f"{prefix}_{part}.npy", getattr(side, part))
        output = subprocess.check_output(
            [program.resolve(), f"--benchmark_filter=given_pairs/{map_name}", "--benchmark_format=json"],
            env={**os.environ, "PAIRRANK_GIVEN_PAIRS": name},
        )
        scores = np.load(folder / "scores.npy").ravel()
    times = json.loads(output)["benchmarks"][0]
    return Result(times["fit_s"], times["score_s"], metrics.roc_auc_score(test.genuine(), scores))


def main() -> None:
    """Print each learner's times and AUC, and how many times faster pairrank is."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="the built bench_treerank")
    parser.add_argument("--map", choices=["difference_sum", "combined"], default="difference_sum")
    parser.add_argument("--images", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    arguments = parser.parse_args()
    training, test = prepare(arguments.images)
    peers = {
        "random forest": ensemble.RandomForestClassifier(n_estimators=TREES, n_jobs=1, random_state=0),
        "histogram boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
    }
    ours = run_pairrank(arguments.program, arguments.map, training, test)
    with threadpoolctl.threadpool_limits(1):
        results = {name: run_sklearn(peer, arguments.map, training, test) for name, peer in peers.items()}
    print(f"scikit-learn {importlib.import_module('sklearn').__version__}, map {arguments.map}")
    print(f"{'':20}{'AUC':>8}{'fit, s':>10}{'/ ours':>8}{'us a pair':>12}{'/ ours':>8}")
    for name, result in {"pairrank": ours, **results}.items():
        print(
            f"{name:20}{result.auc:8.4f}{result.fit_seconds:10.2f}{result.fit_seconds / ours.fit_seconds:8.1f}"
            f"{1e6 * result.score_seconds / len(test.pairs):12.2f}{result.score_seconds / ours.score_seconds:8.1f}"
        )


if __name__ == "__main__":
    main()
