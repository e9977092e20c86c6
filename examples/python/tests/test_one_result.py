"""One data set gives one result, in any format, row order, spelling of labels and front end. So does one fault."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from program import Figures, needs_program, program
from samples import Array, people

import pairrank

pytestmark = needs_program

LABELS = ["identity", "group", "session"]
FLAGS = "--group group --session session"
Spelling = Callable[[Array], Array]


def seeded_table(seed: int) -> pd.DataFrame:
    """Identities are multiples of 100,000, which a float spells with an exponent. Sessions are days."""
    data = people(30, rows_each=4, columns=8, seed=seed)
    table = pd.DataFrame(np.round(data.rows.astype(np.float64), 3)).add_prefix("x")
    days = np.datetime64("2024-01-30") + data.sessions
    return table.assign(identity=100_000 * (data.identities + 1), group=1 + data.identities % 2, session=days)


NUMBER_SPELLINGS: list[Spelling] = [
    lambda numbers: numbers,
    lambda numbers: numbers.astype(float),
    lambda numbers: numbers.astype(str),
    lambda numbers: np.char.mod("%.1f", numbers),
    lambda numbers: np.where(np.arange(len(numbers)) % 2, np.char.mod("%.1f", numbers), numbers.astype(str)),
]
DAY_SPELLINGS: list[Spelling] = [
    lambda days: days.astype("datetime64[s]"),
    lambda days: days.astype("datetime64[ns]"),
    lambda days: days.astype("datetime64[D]").astype(str),
    lambda days: np.array([np.datetime_as_string(day, "s" if row % 2 else "D") for row, day in enumerate(days)]),
]


def respelt_and_shuffled(table: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    choices = {"identity": NUMBER_SPELLINGS, "group": NUMBER_SPELLINGS, "session": DAY_SPELLINGS}
    spelt = {name: ways[random.integers(len(ways))](table[name].to_numpy()) for name, ways in choices.items()}
    return table.assign(**spelt).sample(frac=1, random_state=random)


def as_npy(table: pd.DataFrame) -> str:
    np.save("rows.npy", table.drop(columns=LABELS).to_numpy())
    table[LABELS].to_csv("labels.csv", index=False)
    return "rows.npy --labels labels.csv"


def as_shards(table: pd.DataFrame) -> str:
    as_npy(table)
    for name, rows in zip(["first.npy", "second.npy"], np.split(np.load("rows.npy"), [7]), strict=True):
        np.save(name, rows)
    return "first.npy second.npy --labels labels.csv"


def as_csv(table: pd.DataFrame) -> str:
    table.to_csv("table.csv", index=False)
    return "table.csv"


def as_keyed_tables(table: pd.DataFrame) -> str:
    keyed = table.assign(file=[f"{number}.jpg" for number in range(len(table))])
    keyed.drop(columns=LABELS).to_csv("rows.tsv", sep="\t", index=False)
    keyed[["file", *LABELS]][::-1].to_csv("labels.csv", sep=";", index=False)
    return "rows.tsv --labels labels.csv"


CONTAINERS: list[Callable[[Any], object]] = [
    lambda values: values,
    lambda values: values.to_numpy(),
    lambda values: pa.array(values if values.ndim == 1 else list(values.to_numpy())),
]


def through_python(
    call: Callable[..., Any], table: pd.DataFrame, held: Callable[[Any], object], **options: object
) -> Figures:
    rows, labels = held(table.drop(columns=LABELS)), [held(table[name]) for name in LABELS]
    figures: Figures = call(rows, labels[0], groups=labels[1], sessions=labels[2], **options).to_dict()
    return figures


def leaves(figures: object, path: str = "") -> dict[str, object]:
    """Every figure by its path, without the sentences."""
    if isinstance(figures, list):
        figures = dict(enumerate(figures))
    if not isinstance(figures, dict):
        return {path: figures}
    parts = [leaves(value, f"{path}/{key}") for key, value in figures.items() if key not in ("inputs", "warnings")]
    return {name: value for part in parts for name, value in part.items()}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("command", "call", "options"),
    [
        (
            "verify --intervals --fpr 0.05",
            pairrank.evaluate,
            {"fprs": 0.05, "identity_weighting": "where_few_dominate"},
        ),
        ("identify --retrieval", pairrank.identify, {"retrieval": True}),
    ],
)
def test_one_data_set_gives_one_result(
    command: str, call: Callable[..., Any], options: dict[str, object], seed: int
) -> None:
    table, random = seeded_table(seed), np.random.default_rng(seed)
    # Sums over the rows may round otherwise in another order.
    expected = pytest.approx(leaves(through_python(call, table, CONTAINERS[0], **options)), rel=1e-12)
    name, flags = command.split(maxsplit=1)
    for save in [as_npy, as_shards, as_csv, as_keyed_tables]:
        files = save(respelt_and_shuffled(table, random))
        assert leaves(program(f"{name} {files} {FLAGS} {flags}")) == expected, files
    for held in CONTAINERS:
        assert leaves(through_python(call, respelt_and_shuffled(table, random), held, **options)) == expected


def with_changes(table: pd.DataFrame, column: str, values: object, rows: int) -> pd.DataFrame:
    """The first `rows` of `column` become those of `values`."""
    return table.assign(**{column: table[column].astype(object).mask(np.arange(len(table)) < rows, values)})


def named(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(identity="person " + table.identity.astype(str))


# Each fault, and the option that settles it if there is one.
FAULTS: dict[str, tuple[Callable[[pd.DataFrame], pd.DataFrame], dict[str, str]]] = {
    "labels among the features": (lambda table: table.assign(who=table.identity), {"ignore": "who"}),
    "a column of sizes": (lambda table: table.assign(width=200 + table.index % 97), {"keep": "width"}),
    "an identity of -1": (lambda table: with_changes(table, "identity", -1, 9), {"unlabelled": "drop"}),
    "unknown people": (lambda table: with_changes(named(table), "identity", "unknown", 9), {"unlabelled": "strangers"}),
    "names in two cases": (
        lambda table: with_changes(named(table), "identity", named(table).identity.str.upper(), 9),
        {"spelling": "merge"},
    ),
    "groups in two cases": (
        lambda table: table.assign(
            group=np.where(table.group == 1, "men", np.where(table.index % 2, "Women", "women"))
        ),
        {"spelling": "distinct"},
    ),
    "a missing identity": (lambda table: with_changes(table, "identity", None, 1), {}),
    "an infinite feature": (lambda table: with_changes(table, "x3", np.inf, 1), {}),
    "a row of zeros": (
        lambda table: table.mask((table.index.to_numpy()[:, None] == 0) & ~table.columns.isin(LABELS), 0),
        {},
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_both_front_ends_refuse_a_fault_and_take_its_option_alike(fault: str) -> None:
    spoil, cure = FAULTS[fault]
    table = spoil(seeded_table(0))
    command = f"identify {as_csv(table)} {FLAGS} --retrieval"
    with pytest.raises(ValueError, match="".join(f"--{option}" for option in cure) or "."):
        program(command)
    with pytest.raises(ValueError, match="".join(f"`{option}`" for option in cure) or "."):
        through_python(pairrank.identify, table, CONTAINERS[0], retrieval=True)
    for option, value in cure.items():
        ours = through_python(pairrank.identify, table, CONTAINERS[0], retrieval=True, **{option: value})
        assert leaves(ours) == leaves(program(f"{command} --{option} {value}"))
