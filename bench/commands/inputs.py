"""Makes up the files that the benchmark reads. Each function fills a folder, given a number of rows."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
ROWS_PER_IDENTITY = 8


def write_labelled(folder: Path, rows: Array, identities: Array) -> None:
    np.save(folder / "rows.npy", rows)
    pd.DataFrame({"identity": identities, "group": identities % 4}).to_csv(folder / "labels.csv", index=False)


def around_centres(identities: Array, dimension: int, noise: float) -> Array:
    random = np.random.default_rng(0)
    centres = random.standard_normal((identities.max() + 1, dimension), dtype=np.float32)
    rows: Array = centres[identities] + noise * random.standard_normal((len(identities), dimension), dtype=np.float32)
    return rows


def shuffled_identities(count: int, people: int) -> Array:
    return np.random.default_rng(1).permutation(count) % people


def even(folder: Path, count: int, dimension: int = 256, noise: float = 1.6) -> None:
    identities = shuffled_identities(count, count // ROWS_PER_IDENTITY)
    write_labelled(folder, around_centres(identities, dimension, noise), identities)


def ten_classes(folder: Path, count: int) -> None:
    identities = shuffled_identities(count, 10)
    write_labelled(folder, around_centres(identities, 128, 2), identities)


def int8(folder: Path, count: int) -> None:
    identities = shuffled_identities(count, count // ROWS_PER_IDENTITY)
    rows = around_centres(identities, 256, 1.6)
    write_labelled(folder, np.round(rows * (127 / np.abs(rows).max())).astype(np.int8), identities)


def codes(folder: Path, count: int) -> None:
    identities = shuffled_identities(count, count // ROWS_PER_IDENTITY)
    write_labelled(folder, np.packbits(around_centres(identities, 2048, 2.8) > 0, axis=1), identities)


def uneven(folder: Path, count: int) -> None:
    """Identities of very unequal size, in an odd dimension whose variances fall, and a second matcher."""
    random = np.random.default_rng(2)
    identities = (count // 5 * random.random(count) ** 2).astype(np.int64)
    rows = around_centres(identities, 200, 1.3) * np.arange(1, 201, dtype=np.float32) ** -0.3 + 0.1
    write_labelled(folder, rows, identities)
    np.save(folder / "rival.npy", rows[:, :150])


def grown(folder: Path, count: int) -> None:
    """Normal rows with the covariances that VoxCeleb1's x-vectors have between and within speakers."""
    source = Path(os.environ.get("PAIRRANK_DATA_DIR", "../shared/data")) / "voxceleb1-xvectors"
    real = np.load(source / "embeddings.npy").astype(np.float64)
    speakers = pd.factorize(pd.read_csv(source / "labels.csv")["identity"])[0]
    means = pd.DataFrame(real).groupby(speakers).mean().to_numpy()
    random = np.random.default_rng(0)

    def draws_like(deviations: Array, freedom: int, draws: int) -> Array:
        _, spreads, axes = np.linalg.svd(deviations / np.sqrt(freedom), full_matrices=False)
        factor = (spreads[:, None] * axes).astype(np.float32)
        return np.asarray(random.standard_normal((draws, len(factor)), dtype=np.float32) @ factor)

    people = count // ROWS_PER_IDENTITY
    identities = shuffled_identities(count, people)
    centres = draws_like(means - means.mean(0), len(means) - 1, people) + means.mean(0).astype(np.float32)
    noise = draws_like(real - means[speakers], len(real) - len(means), count)
    write_labelled(folder, centres[identities] + noise, identities)


def gallery(folder: Path, count: int) -> None:
    """One probe for each 200 rows of a gallery, which has one row for each person."""
    probes = count // 200
    rows = around_centres(np.concatenate([np.arange(probes), np.arange(count)]), 256, 1.4)
    write_labelled(folder, rows[:probes], np.arange(probes))
    np.save(folder / "gallery.npy", rows[probes:])
    np.save(folder / "enrolled.npy", np.arange(count))


def text_rows(folder: Path, count: int) -> None:
    """The rows as a table, with a list of pairs so short that reading is all the work."""
    identities = np.arange(count) // ROWS_PER_IDENTITY
    table = pd.DataFrame(around_centres(identities, 256, 1.6)).add_prefix("x")
    table.insert(0, "identity", identities)
    table.to_csv(folder / "rows.csv", index=False)
    pairs = pd.DataFrame({"first": 0, "second": np.arange(1, 40), "label": 1 * (identities[1:40] == 0)})
    pairs.to_csv(folder / "pairs.csv", index=False)


def trials(folder: Path, count: int) -> None:
    random = np.random.default_rng(0)
    label = (random.random(count) < 0.1).astype(int)
    score = np.round(0.1 * random.standard_normal(count) + 0.35 * label, 7)
    pd.DataFrame({"score": score, "label": label}).to_csv(folder / "trials.csv", index=False)


def scored_people(folder: Path, count: int) -> None:
    random = np.random.default_rng(0)
    group = random.choice(4, count, p=[0.5, 0.3, 0.15, 0.05])
    label = (random.random(count) < 0.2 + 0.05 * group).astype(int)
    score = np.round(random.standard_normal(count) + label - 0.1 * group, 6)
    pd.DataFrame({"score": score, "label": label, "group": group}).to_csv(folder / "people.csv", index=False)


def table(folder: Path, count: int) -> None:
    """Thirty numbers, one of seven classes, and an outcome that is harder to reach in one of two groups."""
    random = np.random.default_rng(3)
    classes = shuffled_identities(count, 7)
    rows = pd.DataFrame(np.round(around_centres(classes, 30, 3), 3)).add_prefix("x")
    group = (rows["x0"] + 3 * random.standard_normal(count) > 1).astype(int)
    outcome = (rows["x0"] + rows["x1"] + 3 * random.standard_normal(count) > 2 * group).astype(int)
    rows.assign(label=classes, group=group, outcome=outcome).to_csv(folder / "table.csv", index=False)


def templates(folder: Path, count: int) -> None:
    """InsightFace's layout, in the proportions of IJB-C, whose 469,375 rows have 15.7 million listed pairs."""
    random = np.random.default_rng(0)
    enrolled, probes = count // 133, count // 24
    ids = np.sort(random.choice(count, enrolled + probes, replace=False))
    person = np.concatenate([np.arange(enrolled), random.integers(enrolled, size=probes)])
    template = np.sort(np.concatenate([np.arange(len(ids)), random.integers(len(ids), size=count - len(ids))]))
    rows = around_centres(person, 512, 2)[template]
    rows += 7 * (random.random(rows.shape, dtype=np.float32) - 0.5)
    np.save(folder / "rows.npy", rows)
    medium = np.cumsum(random.random(count) < 0.1)
    media = pd.DataFrame({"name": [f"{row + 1}.jpg" for row in range(count)], "id": ids[template], "medium": medium})
    media.to_csv(folder / "media.txt", sep=" ", header=False, index=False)
    genuine = person[:enrolled, None] == person[enrolled:]
    first, second = np.nonzero(genuine | (random.random(genuine.shape, dtype=np.float32) < 0.226))
    pairs = pd.DataFrame({"first": ids[first], "second": ids[enrolled + second], "label": 1 * genuine[first, second]})
    pairs.to_csv(folder / "pairs.txt", sep=" ", header=False, index=False)
