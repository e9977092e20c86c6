"""Trains one small network with pairrank's loss and with pytorch-metric-learning's usual ones.

    python examples/python/compare_losses.py omniglot FOLDER
    python examples/python/compare_losses.py fashion /usr/share/datasets/fashion-mnist

Every loss gets the same network, batches, steps and optimiser. Its learning rate and a rival's main parameter move a
step at a time for as long as the validation TPR rises, so no choice lies at the edge of what was tried. ProcLoss keeps
its defaults. The chosen setting is trained from several seeds, and only those networks see the test images.
"""

import argparse
import csv
import functools
import gzip
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from pytorch_metric_learning import losses
from torch import nn

import pairrank
from pairrank.torch import ProcLoss

FPRS = (1e-3, 1e-4)
DIMENSIONS = 64

# How many steps the learning rate and the main parameter lie from where the search starts.
Setting = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Images:
    pixels: torch.Tensor
    classes: torch.Tensor

    def where(self, chosen: torch.Tensor) -> "Images":
        return Images(self.pixels[chosen], self.classes[chosen].unique(return_inverse=True)[1])


@dataclass(frozen=True)
class Task:
    training: Images
    validation: Images
    test: Images
    network: Callable[[], nn.Module]
    draw_batch: Callable[[], torch.Tensor]
    steps: int
    rate: float


@dataclass(frozen=True)
class Contender:
    """A loss, made from the number of classes and the value of its main parameter after so many steps."""

    name: str
    make: Callable[[int, float], nn.Module]
    parameter: str = ""
    value_at: Callable[[int], float] = float


CONTENDERS = [
    Contender("ProcLoss", lambda _classes, _value: ProcLoss(fpr=FPRS[0])),
    Contender(
        "Multi-similarity",
        lambda _classes, value: losses.MultiSimilarityLoss(base=value),
        "base",
        lambda steps: 0.7 + 0.2 * steps,
    ),
    Contender(
        "SupCon", lambda _classes, value: losses.SupConLoss(value), "temperature", lambda steps: 0.1 * 2.0**steps
    ),
    Contender(
        "CosFace",
        lambda classes, value: losses.CosFaceLoss(classes, DIMENSIONS, scale=value),
        "scale",
        lambda steps: 16 * 2.0**steps,
    ),
    Contender(
        "Contrastive",
        lambda _classes, value: losses.ContrastiveLoss(neg_margin=value),
        "neg_margin",
        lambda steps: 0.7 * 1.5**steps,
    ),
]


def omniglot(folder: Path) -> Task:
    """Batches of 64 characters by 4 drawings. Every fifth alphabet of `background` is held out for validation."""
    with (folder / "labels.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    pixels = torch.from_numpy(np.load(folder / "images28.npz")["images"])[:, None] / 255
    images = Images(pixels, torch.tensor([int(row["identity"]) for row in rows]))
    held_out = sorted({row["alphabet"] for row in rows if row["split"] == "background"})[::5]
    is_test = torch.tensor([row["split"] != "background" for row in rows])
    is_validation = torch.tensor([row["alphabet"] in held_out for row in rows])
    training = images.where(~is_test & ~is_validation)
    drawings = training.classes.argsort(stable=True).reshape(-1, 20)

    def draw_batch() -> torch.Tensor:
        characters = drawings[torch.randperm(len(drawings))[:64]]
        return characters.gather(1, torch.rand(characters.shape).argsort()[:, :4]).flatten()

    def halving(inputs: int, outputs: int, width: int) -> nn.Module:
        convolution = nn.Conv2d(inputs, outputs, width, stride=2, padding=width // 2, bias=False)
        return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))

    def network() -> nn.Module:
        layers = halving(1, 16, 5), halving(16, 32, 3), halving(32, 64, 3)
        return nn.Sequential(*layers, nn.Flatten(), nn.Linear(1024, DIMENSIONS)).to(memory_format=torch.channels_last)

    return Task(training, images.where(is_validation), images.where(is_test), network, draw_batch, 1000, 0.01)


def fashion(folder: Path) -> Task:
    """Batches of 256 images. The ten classes are known in training, unlike people."""

    def read(part: str) -> Images:
        def content(name: str, header_bytes: int) -> torch.Tensor:
            raw = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
            return torch.from_numpy(np.frombuffer(raw, dtype=np.uint8, offset=header_bytes).copy())

        return Images(content("images-idx3", 16).reshape(-1, 784) / 255, content("labels-idx1", 8).long())

    def network() -> nn.Module:
        return nn.Sequential(nn.Linear(784, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Linear(128, DIMENSIONS))

    known = read("train")
    is_training = torch.arange(len(known.classes)) < 55_000
    training, validation = known.where(is_training), known.where(~is_training)
    return Task(training, validation, read("t10k"), network, lambda: torch.randint(55_000, (256,)), 1200, 0.003)


def rate_at(task: Task, steps: int) -> float:
    return float(task.rate * 3**steps)


def train(task: Task, contender: Contender, setting: Setting, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    network = task.network()
    batches = [task.draw_batch() for _ in range(task.steps)]
    loss = contender.make(int(task.training.classes.max()) + 1, contender.value_at(setting[1]))
    optimiser = torch.optim.Adam([*network.parameters(), *loss.parameters()], lr=rate_at(task, setting[0]))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, task.steps)
    for batch in batches:
        optimiser.zero_grad()
        loss(network(task.training.pixels[batch]), task.training.classes[batch]).backward()
        optimiser.step()
        schedule.step()
    return network.eval()


def tprs(network: nn.Module, images: Images) -> list[float]:
    """At each FPR, over all pairs of the images."""
    with torch.no_grad():
        embeddings = network(images.pixels)
    curve = pairrank.pair_roc(embeddings, images.classes, max_fpr=max(FPRS), threads=torch.get_num_threads())
    return [curve.at_fpr(fpr).tpr for fpr in FPRS]


def climb(height: Callable[[Setting], float], moves: list[Setting]) -> Setting:
    """A setting that none of the `moves` improves."""
    best = (0, 0)
    while True:
        neighbours = ((best[0] + move[0], best[1] + move[1]) for move in moves)
        better = next((setting for setting in neighbours if height(setting) > height(best)), None)
        if better is None:
            return best
        best = better


def compete(task: Task, contender: Contender, seeds: int) -> str:
    """One row of the table."""
    trained = functools.cache(functools.partial(train, task, contender))
    validated = functools.cache(lambda setting: tprs(trained(setting, 0), task.validation)[0])
    best = climb(validated, [(0, 1), (0, -1), (1, 0), (-1, 0)] if contender.parameter else [(1, 0), (-1, 0)])
    chosen = f"rate {rate_at(task, best[0]):.2g}"
    if contender.parameter:
        chosen += f", {contender.parameter} {contender.value_at(best[1]):.2g}"
    by_fpr = zip(*(tprs(trained(best, seed), task.test) for seed in range(seeds)), strict=True)
    cells = [f"{statistics.mean(found):.3f} ({min(found):.3f} to {max(found):.3f})" for found in by_fpr]
    return f"| {contender.name} | {chosen} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["omniglot", "fashion"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--losses", nargs="+", default=[contender.name for contender in CONTENDERS])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()

    task = (omniglot if arguments.task == "omniglot" else fashion)(arguments.folder)
    print("| Loss | Chosen | Test TPR at 1e-3: mean (range) | At 1e-4 |\n| --- | --- | --- | --- |")
    for contender in CONTENDERS:
        if contender.name in arguments.losses:
            print(compete(task, contender, arguments.seeds), flush=True)


if __name__ == "__main__":
    main()
