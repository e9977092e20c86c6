"""What calling from Python costs: time beside the C++ call, memory beside the array, and the time of a small call.

    python bench/python/against_cpp.py build/bin/bench_python DATA/lfw

The folder holds embeddings.npy and labels.csv, whose first column is the identity. The package must be installed.
"""

import argparse
import functools
import resource
import statistics
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pairrank

TURNS = 25
ROWS_PER_IDENTITY = 4


def peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def print_memory() -> None:
    """It comes first, since a process's peak never falls. A copy would add the array's whole size."""
    rows = np.random.default_rng(0).standard_normal((8192, 8192), dtype=np.float32)
    identities = np.arange(len(rows)) // ROWS_PER_IDENTITY
    before = peak_bytes()
    for max_fpr in [1, 1e-4]:
        pairrank.pair_roc(rows, identities, max_fpr=max_fpr)
        growth = (peak_bytes() - before) / rows.nbytes
        print(f"Up to FPR {max_fpr:g}, the peak memory grows by {growth:.3f} of a {rows.nbytes / 1e6:.0f} MB array")


def print_small_calls() -> None:
    for columns in [128, 512]:
        rows = np.random.default_rng(0).standard_normal((100, columns), dtype=np.float32)
        call = functools.partial(pairrank.pair_roc, rows, np.arange(len(rows)) // ROWS_PER_IDENTITY)
        median = statistics.median(timeit.repeat(call, number=1, repeat=1000))
        print(f"100 rows of dimension {columns}: a median of {1000 * median:.2f} ms")


def print_ratios(program: Path, data: Path, scratch: Path) -> None:
    """The two calls take turns, and the best time of each counts."""
    rows = np.load(data / "embeddings.npy").astype(np.float32)
    identities = np.loadtxt(data / "labels.csv", dtype=np.int64, delimiter=",", skiprows=1, usecols=0)
    np.save(scratch / "identities.npy", identities)
    command = [program, data / "embeddings.npy", scratch / "identities.npy"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        assert peer.stdin is not None and peer.stdout is not None
        for max_fpr, threads in [(1e-4, 1), (1e-4, 2), (1, 1), (1, 2)]:
            ours, theirs = [], []
            for _ in range(TURNS):
                print(max_fpr, threads, file=peer.stdin, flush=True)
                seconds, their_tpr = map(float, peer.stdout.readline().split())
                theirs.append(seconds)
                start = time.perf_counter()
                tpr = pairrank.pair_roc(rows, identities, max_fpr=max_fpr, threads=threads).at_fpr(max_fpr).tpr
                ours.append(time.perf_counter() - start)
                assert tpr == their_tpr
            times = f"{1000 * min(ours):.1f} ms over {1000 * min(theirs):.1f} ms"
            print(f"Up to FPR {max_fpr:g}, on {threads} threads: {times} is {min(ours) / min(theirs):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    print_memory()
    print_small_calls()
    with tempfile.TemporaryDirectory() as scratch:
        print_ratios(arguments.program, arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
