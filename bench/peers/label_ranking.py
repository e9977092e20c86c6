"""Times logistic duels and softmax regression beside scikit-learn's, on one thread and the same Fashion-MNIST rows.

    python3 bench/peers/label_ranking.py build/bin/bench_labelrank

Needs scikit-learn 1.2 or later and Debian's dataset-fashion-mnist. Both sides minimise the same objective, each to its
default tolerance, on the principal components that hold 95% of the variance. Each time is the best of the turns.
"""

import argparse
import gzip
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Data:
    rows: NDArray[np.float32]
    labels: NDArray[np.uint8]
    test_rows: NDArray[np.float32]
    test_labels: NDArray[np.uint8]


@dataclass(frozen=True)
class Result:
    fit_s: float
    rank_s: float
    top_1: float
    top_5: float


def read_components(folder: Path) -> Data:
    def read(name: str, header: int) -> NDArray[np.uint8]:
        return np.frombuffer(gzip.decompress((folder / f"{name}-ubyte.gz").read_bytes()), np.uint8, offset=header)

    pixels, test_pixels = (read(f"{part}-images-idx3", 16).reshape(-1, 784) / 255 for part in ("train", "t10k"))
    pca = PCA(0.95).fit(pixels)
    rows, test_rows = (np.ascontiguousarray(pca.transform(part), np.float32) for part in (pixels, test_pixels))
    return Data(rows, read("train-labels-idx1", 8), test_rows, read("t10k-labels-idx1", 8))


def run_sklearn(data: Data, method: str, solver: str) -> Result:
    logistic = LogisticRegression(solver=solver, max_iter=1000)
    model = OneVsOneClassifier(logistic) if method == "ovo" else logistic
    start = time.perf_counter()
    model.fit(data.rows, data.labels)
    fitted = time.perf_counter()
    rankings = np.argsort(-model.decision_function(data.test_rows), axis=1)
    ranked = time.perf_counter()
    found = rankings == data.test_labels[:, None]
    return Result(fitted - start, ranked - fitted, found[:, 0].mean(), found[:, :5].any(axis=1).mean())


def run_pairrank(data: Data, method: str, program: Path) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        for name, values in vars(data).items():
            np.save(Path(folder) / f"{name}.npy", values)
        output = subprocess.check_output(
            [program.resolve(), f"--benchmark_filter=given_rows/{method}", "--benchmark_format=json"],
            env={**os.environ, "PAIRRANK_GIVEN_ROWS": folder},
        )
    found = json.loads(output)["benchmarks"][0]
    return Result(found["fit_s"], found["rank_s"], found["top_1"], found["top_5"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="the built bench_labelrank")
    parser.add_argument("--method", choices=["ovo", "softmax"], default="ovo")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--images", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    arguments = parser.parse_args()
    data = read_components(arguments.images)
    solvers = ["lbfgs", "newton-cholesky", "newton-cg"] if arguments.method == "ovo" else ["lbfgs"]
    turns: dict[str, list[Result]] = {name: [] for name in ["pairrank", *solvers]}
    with threadpool_limits(1):
        for _ in range(arguments.turns):
            turns["pairrank"].append(run_pairrank(data, arguments.method, arguments.program))
            for solver in solvers:
                turns[solver].append(run_sklearn(data, arguments.method, solver))
    best = {name: (min(r.fit_s for r in runs), min(r.rank_s for r in runs)) for name, runs in turns.items()}
    print(f"scikit-learn {sklearn.__version__}, {arguments.method}, {data.rows.shape[1]} components")
    print(f"{'':18}{'top 1':>8}{'top 5':>8}{'fit, s':>9}{'/ ours':>8}{'rank, s':>9}{'/ ours':>8}")
    for name, (fit, rank) in best.items():
        print(
            f"{name:18}{turns[name][0].top_1:8.4f}{turns[name][0].top_5:8.4f}"
            f"{fit:9.2f}{fit / best['pairrank'][0]:8.1f}{rank:9.3f}{rank / best['pairrank'][1]:8.1f}"
        )


if __name__ == "__main__":
    main()
