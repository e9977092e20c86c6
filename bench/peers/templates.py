"""Times the pairrank program beside numpy and scikit-learn, on made-up rows under a protocol of IJB-C's size.

    python3 bench/peers/templates.py build/bin/pairrank

Both start from the same files, in InsightFace's layout, and must give the same TPRs. The peer reads them with pandas,
pools each template, multiplies gathered rows in batches, and takes scikit-learn's curve. It has no threaded step, so
the program gets one thread too. The files take 1.2 GB of a temporary folder.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

ROWS = 469_375
DIMENSION = 512
ENROLLED = 3_531  # one template for each person
PROBES = 19_593
PAIRS = 15_658_489
LARGEST_ID = 188_000
NOISE = 2.0  # of a template, and of a row within it, as multiples of the centres' deviation
FPRS = [1e-5, 1e-4, 1e-3]


def write_files(folder: Path) -> None:
    random = np.random.default_rng(0)
    templates = ENROLLED + PROBES
    ids = np.sort(random.choice(LARGEST_ID, templates, replace=False))
    person = np.concatenate([np.arange(ENROLLED), random.integers(ENROLLED, size=PROBES)])
    template = np.sort(np.concatenate([np.arange(templates), random.integers(templates, size=ROWS - templates)]))
    centres = random.standard_normal((ENROLLED, DIMENSION), dtype=np.float32)[person]
    centres += NOISE * random.standard_normal(centres.shape, dtype=np.float32)
    rows = (random.random((ROWS, DIMENSION), dtype=np.float32) - 0.5) * np.float32(NOISE * np.sqrt(12))
    rows += centres[template]
    np.save(folder / "rows.npy", rows)
    medium = np.cumsum(random.random(ROWS) < 0.1)
    lines = (f"{row + 1}.jpg {ids[t]} {m}\n" for row, (t, m) in enumerate(zip(template, medium, strict=True)))
    (folder / "face_tid_mid.txt").write_text("".join(lines))

    endings = np.array([[f" {name} {label}\n" for name in ids[ENROLLED:]] for label in (0, 1)], dtype=object)
    with (folder / "template_pair_label.txt").open("w") as file:
        for enrolled in range(ENROLLED):
            genuine = person[ENROLLED:] == enrolled
            listed = np.flatnonzero(genuine | (random.random(PROBES) < PAIRS / (ENROLLED * PROBES)))
            file.write(str(ids[enrolled]).join(["", *endings[genuine[listed].astype(int), listed]]))


def unmapped_bytes(process: int) -> int:
    """Its memory on Linux, less that of mapped files such as the rows."""
    found = re.search(r"RssAnon:\s*(\d+) kB", Path(f"/proc/{process}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def run_program(program: str, folder: Path) -> tuple[list[float], float, float]:
    """The TPRs, the seconds, and the peak memory beyond the rows in bytes for each pair."""
    command = [program, "verify", "rows.npy", "--labels", "face_tid_mid.txt"]
    command += ["--template", "2", "--medium", "3", "--pairs", "template_pair_label.txt"]
    command += ["--fpr", ",".join(map(str, FPRS)), "--threads", "1", "--json"]
    start = time.perf_counter()
    beyond_rows = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=folder) as process:
        while process.poll() is None:
            beyond_rows = max(beyond_rows, unmapped_bytes(process.pid))
            time.sleep(0.002)
        seconds = time.perf_counter() - start
        result = json.loads(process.communicate()[0])
    pairs = result["genuine_pairs"] + result["impostor_pairs"]
    return [point["tpr"] for point in result["points"]], seconds, beyond_rows / pairs


def pool(rows: NDArray[np.float32], labels: pd.DataFrame) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The templates' ids, and their rows at length 1."""
    weights = (1 / labels.groupby([1, 2])[0].transform("size")).to_numpy(np.float32)
    members = labels.groupby(1).indices
    pooled = np.stack([weights[own] @ rows[own] for own in members.values()])
    return np.array(list(members)), pooled / np.linalg.norm(pooled, axis=1, keepdims=True)


def run_peer(folder: Path, batch_size: int) -> tuple[list[float], dict[str, float]]:
    """The TPRs, and the seconds of each step."""
    clock = [time.perf_counter()]
    rows = np.load(folder / "rows.npy", mmap_mode="r")
    labels = pd.read_csv(folder / "face_tid_mid.txt", sep=" ", header=None)
    first, second, genuine = pd.read_csv(folder / "template_pair_label.txt", sep=" ", header=None).to_numpy().T
    clock.append(time.perf_counter())
    ids, pooled = pool(rows, labels)
    clock.append(time.perf_counter())
    place = np.zeros(LARGEST_ID, dtype=np.int64)
    place[ids] = np.arange(len(ids))
    scores = np.empty(len(genuine), dtype=np.float32)
    for start in range(0, len(scores), batch_size):
        batch = slice(start, start + batch_size)
        scores[batch] = np.sum(pooled[place[first[batch]]] * pooled[place[second[batch]]], axis=1)
    clock.append(time.perf_counter())
    fpr, tpr, _ = roc_curve(genuine, scores)
    clock.append(time.perf_counter())
    steps = dict(zip(["reading", "pooling", "products", "curve"], np.diff(clock), strict=True))
    return [tpr[fpr <= target].max() for target in FPRS], steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="the pairrank program")
    parser.add_argument("--folder", type=Path, help="keep the files here, for the next run")
    parser.add_argument("--batch", type=int, default=100_000, help="pairs that the peer gathers at once")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = flags.folder or Path(temporary)
        if not (folder / "template_pair_label.txt").exists():
            write_files(folder)
        ours, seconds, memory = run_program(str(flags.program.resolve()), folder)
        theirs, steps = run_peer(folder, flags.batch)
    if not np.allclose(ours, theirs, rtol=0, atol=1.5 / PROBES):  # rounding may move one genuine pair
        sys.exit(f"pairrank has the TPRs {ours}, and the peer {theirs}")
    print("TPRs", ", ".join(f"{tpr:.4f}" for tpr in ours))
    print(f"pairrank: {seconds:.2f} s, and {memory:.1f} bytes a pair beyond the rows")
    print(f"peer: {sum(steps.values()):.2f} s;", ", ".join(f"{step} {time:.2f}" for step, time in steps.items()))
    print(f"{sum(steps.values()) / seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
