"""Trains one small network on Fashion-MNIST with pairrank's loss and with pytorch-metric-learning's usual ones.

    python examples/python/fashion_mnist.py

Every loss gets the same network, batches, steps and optimiser, and nine settings: three learning rates by three values
of its main parameter. The setting with the best validation TPR is trained from several seeds, and only those networks
see the test images. Two images are a genuine pair when they are of one class, so the classes are known, unlike people.
"""

import argparse
import gzip
import itertools
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from pytorch_metric_learning import losses

import pairrank
from pairrank.torch import ProcLoss

FPR = 1e-3
CLASSES = 10
DIMENSIONS = 32
BATCH = 256
VALIDATION_ROWS = 5000
LEARNING_RATES = [1e-3, 3e-3, 1e-2]


@dataclass(frozen=True)
class Images:
    pixels: torch.Tensor
    classes: torch.Tensor


@dataclass(frozen=True)
class Contender:
    """A loss, and three values of its main parameter. The first is the default of the loss's own library."""

    name: str
    parameter: str
    values: tuple[float, float, float]
    make: Callable[[float], torch.nn.Module]


CONTENDERS = [
    Contender("ProcLoss", "max_fpr", (0, 0.01, 0.1), lambda value: ProcLoss(fpr=FPR, max_fpr=value)),
    Contender("ContrastiveLoss", "neg_margin", (1, 0.5, 1.4), lambda value: losses.ContrastiveLoss(neg_margin=value)),
    # A batch has 1.5 million triplets, so they are sampled to keep the steps short.
    Contender(
        "TripletMarginLoss",
        "margin",
        (0.05, 0.2, 0.5),
        lambda value: losses.TripletMarginLoss(value, triplets_per_anchor=50),
    ),
    Contender("MultiSimilarityLoss", "base", (0.5, 0.8, 1), lambda value: losses.MultiSimilarityLoss(base=value)),
    Contender("SupConLoss", "temperature", (0.1, 0.03, 0.3), lambda value: losses.SupConLoss(temperature=value)),
    Contender("ArcFaceLoss", "scale", (64, 16, 4), lambda value: losses.ArcFaceLoss(CLASSES, DIMENSIONS, scale=value)),
]


def read_images(folder: Path, part: str) -> Images:
    def content(name: str, header_bytes: int) -> torch.Tensor:
        raw = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.from_numpy(np.frombuffer(raw, dtype=np.uint8, offset=header_bytes).copy())

    classes = content("labels-idx1", 8).long()
    return Images(content("images-idx3", 16).reshape(len(classes), -1) / 255, classes)


def train(images: Images, contender: Contender, value: float, rate: float, steps: int, seed: int) -> torch.nn.Module:
    torch.manual_seed(seed)
    hidden = 128
    network = torch.nn.Sequential(
        torch.nn.Linear(images.pixels.shape[1], hidden),
        torch.nn.BatchNorm1d(hidden),
        torch.nn.ReLU(),
        torch.nn.Linear(hidden, DIMENSIONS),
    )
    batches = torch.randint(len(images.classes), (steps, BATCH))
    loss = contender.make(value)
    optimiser = torch.optim.Adam([*network.parameters(), *loss.parameters()], lr=rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for batch in batches:
        optimiser.zero_grad()
        loss(network(images.pixels[batch]), images.classes[batch]).backward()
        optimiser.step()
        schedule.step()
    return network.eval()


def tpr(network: torch.nn.Module, images: Images) -> float:
    """At the target FPR, over all pairs of the images."""
    with torch.no_grad():
        embeddings = network(images.pixels)
    curve = pairrank.pair_roc(embeddings, images.classes, max_fpr=FPR, threads=torch.get_num_threads())
    return curve.at_fpr(FPR).tpr


def compete(contender: Contender, training: Images, validation: Images, test: Images, steps: int, seeds: int) -> str:
    """One row of the table."""
    settings = itertools.product(contender.values, LEARNING_RATES)
    networks = {setting: train(training, contender, *setting, steps, seed=0) for setting in settings}
    validated = {setting: tpr(network, validation) for setting, network in networks.items()}
    value, rate = best = max(validated, key=validated.__getitem__)
    finalists = [networks[best], *(train(training, contender, value, rate, steps, seed) for seed in range(1, seeds))]
    tprs = [tpr(network, test) for network in finalists]
    cells = [
        contender.name,
        f"{contender.parameter} {value:g}, rate {rate:g}",
        f"{min(validated.values()):.3f} to {validated[best]:.3f}",
        f"{statistics.mean(tprs):.3f} ({min(tprs):.3f} to {max(tprs):.3f})",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()

    known, test = read_images(arguments.data, "train"), read_images(arguments.data, "t10k")
    training = Images(known.pixels[:-VALIDATION_ROWS], known.classes[:-VALIDATION_ROWS])
    validation = Images(known.pixels[-VALIDATION_ROWS:], known.classes[-VALIDATION_ROWS:])
    print(f"The TPR at FPR {FPR:g} of the test images' own pixels is {tpr(torch.nn.Identity(), test):.3f}.\n")
    print("| Loss | Chosen | Validation TPR of the settings | Test TPR: mean (range) |\n| --- | --- | --- | --- |")
    for contender in CONTENDERS:
        print(compete(contender, training, validation, test, arguments.steps, arguments.seeds), flush=True)


if __name__ == "__main__":
    main()
