"""Times the pairrank program beside numpy with scikit-learn, and beside FAISS's range search, on one file.

    python3 bench/peers/all_pairs.py build/bin/pairrank

Each tool runs in a process of its own, whose start and reading of the file are timed too, and all must agree on the
TPR. FAISS is given the final threshold, which a real user would have to search for.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROWS_PER_IDENTITY = 8
FPR = 1e-4


def write_rows(folder: Path, rows: int, dimension: int) -> None:
    random = np.random.default_rng(0)
    identities = np.arange(rows) // ROWS_PER_IDENTITY
    centres = random.standard_normal((identities[-1] + 1, dimension), dtype=np.float32)
    np.save(folder / "rows.npy", centres[identities] + 2 * random.standard_normal((rows, dimension), dtype=np.float32))
    np.save(folder / "identities.npy", identities)


def read_rows(folder: Path) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    rows = np.load(folder / "rows.npy")
    return rows / np.linalg.norm(rows, axis=1, keepdims=True), np.load(folder / "identities.npy")


def tpr_by_sklearn(folder: Path) -> float:
    from sklearn.metrics import roc_curve

    rows, identities = read_rows(folder)
    upper = np.triu(np.ones((len(rows), len(rows)), dtype=bool), 1)
    fpr, tpr, _ = roc_curve((identities[:, None] == identities)[upper], (rows @ rows.T)[upper])
    return float(tpr[fpr <= FPR].max())


def tpr_by_faiss(folder: Path, threshold: float) -> float:
    import faiss

    rows, identities = read_rows(folder)
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    bounds, _, found = index.range_search(rows, threshold)
    queries = np.repeat(np.arange(len(rows)), np.diff(bounds).astype(np.int64))
    sizes = np.bincount(identities)
    accepted = np.count_nonzero((queries < found) & (identities[queries] == identities[found]))
    return float(accepted / (sizes * (sizes - 1) // 2).sum())


def measure(command: list[str]) -> tuple[dict[str, float], float, float]:
    """The first operating point that the command prints, its seconds, and its peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return json.loads(output)["points"][0], time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def compare(program: str, folder: Path) -> None:
    ours = [program, "verify", str(folder / "rows.npy"), "--labels", str(folder / "identities.npy")]
    ours += ["--fpr", str(FPR), "--json"]
    peer = [sys.executable, __file__, program, "--folder", str(folder), "--step"]
    runs = {f"pairrank, to FPR {FPR}": measure([*ours, "--max-fpr", str(FPR)]), "pairrank, whole curve": measure(ours)}
    point, fastest, _ = next(iter(runs.values()))
    runs["FAISS range search"] = measure([*peer, "faiss", "--threshold", str(point["threshold"])])
    runs["numpy and scikit-learn"] = measure([*peer, "sklearn"])
    print(f"{'':26}{'TPR':>8}{'seconds':>9}{'ratio':>7}{'peak MB':>9}")
    for name, (found, seconds, megabytes) in runs.items():
        print(f"{name:26}{found['tpr']:8.4f}{seconds:9.2f}{seconds / fastest:7.1f}{megabytes:9.0f}")
        if abs(found["tpr"] - point["tpr"]) > 1e-4:
            sys.exit(f"{name} disagrees on the TPR by more than rounding explains")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the pairrank program")
    parser.add_argument("--rows", type=int, default=16384)
    parser.add_argument("--dimension", type=int, default=512)
    parser.add_argument("--step", choices=["write", "sklearn", "faiss"], help=argparse.SUPPRESS)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--threshold", type=float, help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.step == "write":
        write_rows(flags.folder, flags.rows, flags.dimension)
    elif flags.step is not None:
        tpr = tpr_by_sklearn(flags.folder) if flags.step == "sklearn" else tpr_by_faiss(flags.folder, flags.threshold)
        print(json.dumps({"points": [{"tpr": tpr}]}))
    else:
        with tempfile.TemporaryDirectory() as folder:
            # In a child, since a process inherits its parent's peak memory.
            subprocess.run([sys.executable, *sys.argv, "--folder", folder, "--step", "write"], check=True)
            compare(flags.program, Path(folder))


if __name__ == "__main__":
    main()
