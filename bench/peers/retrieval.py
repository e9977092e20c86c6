"""Checks that the retrieval figures of the pairrank program are those of pytorch-metric-learning.

    python3 bench/peers/retrieval.py build/bin/pairrank [--embeddings FILE.npy --labels FILE.csv]

Each row is searched for among the rest, and then every third row in a gallery of the others. The made-up rows have
identities of uneven size, so that some queries have no mate. Scores are in double, where none tie: the peer leaves the
order of tied rows open. It has no mINP and no sessions.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from pytorch_metric_learning.distances import CosineSimilarity
from pytorch_metric_learning.utils.accuracy_calculator import AccuracyCalculator
from pytorch_metric_learning.utils.inference import CustomKNN

Labelled = tuple[NDArray[np.float64], NDArray[np.int64]]

PEER_NAMES = {
    "rank_1": "precision_at_1",
    "map": "mean_average_precision",
    "map_at_r": "mean_average_precision_at_r",
    "r_precision": "r_precision",
}
TOLERANCE = 1e-6  # the peer averages some figures in single precision


def made_up_rows() -> Labelled:
    random = np.random.default_rng(0)
    identities = random.permutation(np.repeat(np.arange(200), random.integers(1, 15, size=200)))
    centres = random.standard_normal((200, 32))
    return centres[identities] + random.standard_normal((len(identities), 32)), identities


def our_figures(program: str, probes: Labelled, gallery: Labelled | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:

        def saved(name: str, values: NDArray[np.generic]) -> str:
            np.save(Path(folder) / name, values)
            return f"{folder}/{name}.npy"

        command = [program, "identify", saved("probes", probes[0]), "--labels", saved("probe_labels", probes[1])]
        if gallery is not None:
            command += ["--gallery", saved("gallery", gallery[0]), "--gallery-labels", saved("labels", gallery[1])]
        command += ["--retrieval", "--ranks", "1", "--json"]
        result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {"rank_1": result["cmc"][0]["rate"], **result["retrieval"]}


def peer_figures(probes: Labelled, gallery: Labelled | None) -> dict[str, float]:
    calculator = AccuracyCalculator(
        include=tuple(PEER_NAMES.values()), k=None, knn_func=CustomKNN(CosineSimilarity()), device=torch.device("cpu")
    )
    figures = calculator.get_accuracy(*(torch.tensor(array) for array in [*probes, *(gallery or ())]))
    return {name: figures[peer_name] for name, peer_name in PEER_NAMES.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the pairrank program")
    parser.add_argument("--embeddings", help="a .npy array, in place of made-up rows")
    parser.add_argument("--labels", help="a table with its column identity")
    flags = parser.parse_args()
    rows, identities = made_up_rows()
    if flags.embeddings:
        rows = np.load(flags.embeddings).astype(np.float64)
        identities = pd.factorize(pd.read_csv(flags.labels)["identity"])[0]
    is_probe = np.arange(len(rows)) % 3 == 0
    protocols: dict[str, tuple[Labelled, Labelled | None]] = {
        "among the rest": ((rows, identities), None),
        "in a gallery": ((rows[is_probe], identities[is_probe]), (rows[~is_probe], identities[~is_probe])),
    }
    largest = 0.0
    for protocol, (probes, gallery) in protocols.items():
        ours = our_figures(flags.program, probes, gallery)
        for name, theirs in peer_figures(probes, gallery).items():
            print(f"{protocol:15} {name:12} pairrank {ours[name]:.9f}  peer {theirs:.9f}")
            largest = max(largest, abs(ours[name] - theirs))
    print(f"largest difference {largest:.1e}")
    sys.exit(largest > TOLERANCE)


if __name__ == "__main__":
    main()
