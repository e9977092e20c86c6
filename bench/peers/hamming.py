"""Times the pairrank program beside FAISS's binary range search, on codes of 2,048 bits.

    python3 bench/peers/hamming.py build/bin/pairrank

Both must count the same errors. The program's time includes its start and its reading of the file. FAISS's is that of
the search alone, given the final threshold. It scores both triangles of the matrix of pairs, and pairrank only one, so
each time is divided by the pairs that its tool scored.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

ROWS_PER_IDENTITY = 8
NOISE = 2.8  # as a multiple of the centres' deviation, for a TPR well inside (0, 1)
FPR = 1e-4
TURNS = 3


def random_codes(identities: NDArray[np.int64], bits: int) -> NDArray[np.uint8]:
    random = np.random.default_rng(0)
    centres = random.standard_normal((identities[-1] + 1, bits), dtype=np.float32)
    noise = NOISE * random.standard_normal((len(identities), bits), dtype=np.float32)
    return np.packbits(centres[identities] + noise > 0, axis=1)


def run_program(program: str, folder: Path, threads: int) -> tuple[dict[str, float], float]:
    """The operating point, and the seconds that it took."""
    command = [program, "verify", str(folder / "codes.npy"), "--labels", str(folder / "identities.npy")]
    command += [
        "--similarity",
        "hamming",
        "--fpr",
        str(FPR),
        "--max-fpr",
        str(FPR),
        "--threads",
        str(threads),
        "--json",
    ]
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output)["points"][0], time.perf_counter() - start


def run_faiss(codes: NDArray[np.uint8], identities: NDArray[np.int64], distance: int) -> tuple[int, float]:
    """The false accepts at up to `distance` differing bits, and the seconds of the search."""
    index = faiss.IndexBinaryFlat(8 * codes.shape[1])
    index.add(codes)
    start = time.perf_counter()
    bounds, _, found = index.range_search(codes, distance + 1)
    seconds = time.perf_counter() - start
    queries = np.repeat(np.arange(len(codes)), np.diff(bounds).astype(np.int64))
    return int(np.count_nonzero((queries < found) & (identities[queries] != identities[found]))), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the pairrank program")
    parser.add_argument("--rows", type=int, default=32768)
    parser.add_argument("--bits", type=int, default=2048)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    flags = parser.parse_args()
    faiss.omp_set_num_threads(flags.threads)
    identities = np.arange(flags.rows) // ROWS_PER_IDENTITY
    codes = random_codes(identities, flags.bits)
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "codes.npy", codes)
        np.save(folder / "identities.npy", identities)
        for _ in range(TURNS):
            point, seconds = run_program(flags.program, folder, flags.threads)
            ours.append(seconds / (flags.rows * (flags.rows - 1) / 2))
            false_accepts, seconds = run_faiss(codes, identities, round(-point["threshold"]))
            theirs.append(seconds / flags.rows**2)
            if false_accepts != point["false_accepts"]:
                sys.exit(f"FAISS finds {false_accepts} false accepts, and pairrank {point['false_accepts']}")
    print(f"TPR {point['tpr']:.4f}, with {false_accepts} false accepts by both")
    print(f"pairrank: {min(ours) * 1e9:.2f} ns a pair")
    print(f"FAISS {faiss.__version__} ({faiss.get_compile_options().strip()}): {min(theirs) * 1e9:.2f} ns a pair")
    print(f"ratio {min(ours) / min(theirs):.2f}")


if __name__ == "__main__":
    main()
