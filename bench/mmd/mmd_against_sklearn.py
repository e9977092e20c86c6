"""Time the Gaussian MMD of two samples of 4,000 rows beside scikit-learn, in processor time on one thread.

Usage: python3 bench/mmd/mmd_against_sklearn.py build/bin/bench_mmd
Needs Debian's python3-sklearn. Our time includes the standard error; scikit-learn gives the value alone.
"""

import argparse
import importlib
import json
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

# Imported by name because scikit-learn has no type information, and NumPy may belong to another interpreter.
np = importlib.import_module("numpy")
pairwise = importlib.import_module("sklearn.metrics.pairwise")
threadpoolctl = importlib.import_module("threadpoolctl")
Array = Any

ROWS = 4000


def theirs(xs: Array, zs: Array) -> tuple[float, float]:
    """The value, and the seconds that it took."""
    start = time.process_time()
    gamma = 1 / (2 * xs.shape[1])
    within = sum(pairwise.rbf_kernel(sample, gamma=gamma).sum() - ROWS for sample in (xs, zs)) / (ROWS * (ROWS - 1))
    value = within - 2 * pairwise.rbf_kernel(xs, zs, gamma=gamma).mean()
    return float(value), time.process_time() - start


def ours(program: Path, xs: Array, zs: Array) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder) / "xs.npy", xs)
        np.save(Path(folder) / "zs.npy", zs)
        environment = {**os.environ, "PAIRRANK_GIVEN_SAMPLES": folder}
        flags = ["--benchmark_format=json", f"--benchmark_filter={xs.dtype}"]
        report = subprocess.check_output([program, *flags], env=environment)
    run = json.loads(report)["benchmarks"][0]
    return run["mmd"], run["cpu_time"]


def main(program: Path) -> None:
    random = np.random.default_rng(0)
    for columns, kind in ((8, "float64"), (64, "float64"), (512, "float64"), (512, "float32")):
        xs = random.normal(size=(ROWS, columns)).astype(kind)
        zs = random.normal(0.1, size=(ROWS, columns)).astype(kind)
        with threadpoolctl.threadpool_limits(1):
            expected, their_seconds = min((theirs(xs, zs) for _ in range(3)), key=lambda run: run[1])
        value, seconds = ours(program, xs, zs)
        if not math.isclose(value, expected, abs_tol=1e-12 if kind == "float64" else 1e-6):
            raise SystemExit(f"At dimension {columns} we have {value}, and scikit-learn {expected}.")
        print(f"{columns} x {kind}: {seconds:.2f} s against {their_seconds:.2f} s, ratio {seconds / their_seconds:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    main(parser.parse_args().program)
