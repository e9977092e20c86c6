"""Data as people hold it gives the clean array's result, or a ValueError that names the cause."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
from samples import Array, people

import pairrank
from pairrank._arrays import as_rows

DATA = people(40)
# Whole numbers, which every type holds exactly.
ROWS = np.round(DATA.rows * 8)
IDENTITIES = DATA.identities
NAMES = [f"é{identity}" for identity in IDENTITIES]


def figures(rows: object, identities: object = IDENTITIES) -> dict[str, Any]:
    return pairrank.pair_roc(rows, identities, similarity="dot", impostor_pairs=5000, lowest_fpr=0.1).to_dict()


def unaligned(rows: Array) -> Array:
    return np.frombuffer(b"\0" + rows.tobytes(), dtype=rows.dtype, offset=1).reshape(rows.shape)


ROW_FORMS: dict[str, Callable[[Array], object]] = {
    "float16": lambda rows: rows.astype(np.float16),
    "float64": lambda rows: rows.astype(np.float64),
    "long double": lambda rows: rows.astype(np.longdouble),
    "int8": lambda rows: rows.astype(np.int8),
    "int64": lambda rows: rows.astype(np.int64),
    "big-endian": lambda rows: rows.astype(">f4"),
    "by columns": np.asfortranarray,
    "backwards": lambda rows: rows[::-1].copy()[::-1],
    "every other column": lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
    "some columns": lambda rows: np.hstack([rows, rows + 1])[:, : rows.shape[1]],
    "unaligned": unaligned,
    "lists": lambda rows: rows.tolist(),
    "list of arrays": list,
    "list of batches of one": lambda rows: [row[None] for row in rows],
    "pooled feature maps": lambda rows: rows[:, :, None, None],
    "images": lambda rows: rows.reshape(len(rows), 4, -1),
    "Arrow vectors": lambda rows: pa.array(rows.tolist()),
    "Arrow vectors of one size": lambda rows: pa.FixedSizeListArray.from_arrays(rows.reshape(-1), rows.shape[1]),
    "Arrow table": lambda rows: pa.table({f"x{place}": column for place, column in enumerate(rows.T)}),
    "table": pd.DataFrame,
    "nullable table": lambda rows: pd.DataFrame(rows).astype("Float32"),
    "column of vectors": lambda rows: pd.Series(list(rows)),
}


@pytest.mark.parametrize("form", ROW_FORMS)
def test_rows_in_any_form(form: str) -> None:
    assert figures(ROW_FORMS[form](ROWS)) == figures(ROWS)


@pytest.mark.parametrize(
    "labels",
    [
        IDENTITIES.tolist(),
        IDENTITIES.astype(np.uint8),
        IDENTITIES.astype(float),
        IDENTITIES[:, None],
        IDENTITIES.astype(str),
        IDENTITIES.astype(bytes),
        pd.Series(IDENTITIES, dtype="Int64"),
        pd.Series(IDENTITIES, dtype="category"),
        pd.Series(IDENTITIES.astype(str), dtype="string"),
        pd.Categorical(IDENTITIES.astype(str), categories=[str(number) for number in range(99, -1, -1)]),
        NAMES,
        pa.array(IDENTITIES),
        pa.array(NAMES),
        pa.array(NAMES).dictionary_encode(),
        pa.chunked_array([NAMES[:7], NAMES[7:]]),
    ],
)
def test_identities_in_any_form(labels: object) -> None:
    assert figures(ROWS, labels) == figures(ROWS)


def test_options_may_be_numpys_scalars_and_arrays() -> None:
    plain = pairrank.evaluate(ROWS, IDENTITIES, fprs=[0.5, 0.25], guard=True, worst_pairs=2)
    options: dict[str, Any] = {"fprs": np.array([0.5, 0.25], "f4"), "guard": np.True_, "worst_pairs": np.int64(2)}
    assert pairrank.evaluate(ROWS, IDENTITIES, **options).to_dict() == plain.to_dict()


def test_identities_too_large_for_a_float_stay_apart() -> None:
    assert pairrank.pair_roc(ROWS[:4], [2**63, 2**63 + 1, -2, -2]).genuine_pairs == 1


def test_numbers_and_their_text_are_one_identity_across_a_gallery() -> None:
    curve = pairrank.pair_roc(
        ROWS[:2], [7, 8], gallery=ROWS[2:5].astype(np.float64), gallery_identities=["7", "7", "9"]
    )
    assert (curve.genuine_pairs, curve.impostor_pairs) == (2, 4)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, ""])
def test_a_missing_group_is_counted_and_a_missing_identity_is_refused(missing: object) -> None:
    assert pairrank.evaluate(ROWS, IDENTITIES, groups=[missing, *DATA.groups[1:]]).ungrouped_rows == 1
    with pytest.raises(ValueError, match="`identities` is missing at row 2"):
        pairrank.pair_roc(ROWS, [*NAMES[:2], missing, *NAMES[3:]])


def test_hamming_takes_every_bit_of_a_word() -> None:
    words = np.array([[2**63 + 1], [0], [2**64 - 1]], dtype=np.uint64)
    assert pairrank.pair_scores(words, [(0, 1), (0, 2)], similarity="hamming").tolist() == [-2, -62]


def test_float_rows_and_memory_maps_are_read_in_place(tmp_path: Path) -> None:
    np.save(tmp_path / "rows.npy", ROWS)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    for rows in [ROWS, ROWS.astype(np.float64), ROWS[::2, :5], mapped]:
        assert np.shares_memory(as_rows(rows, "rows").values, rows)
    assert figures(mapped) == figures(ROWS)


@pytest.mark.parametrize("similarity", ["dot", "euclidean"])
def test_rows_whose_scores_would_overflow_are_refused(similarity: str) -> None:
    with pytest.raises(ValueError, match="row 5"):
        pairrank.pair_roc(with_entry(1e30), IDENTITIES, similarity=similarity, keep="2")


def test_a_gallerys_columns_are_matched_by_name() -> None:
    table = pd.DataFrame(ROWS).add_prefix("x")
    shuffled = table[table.columns[::-1]]
    assert pairrank.pair_scores(table, [(3, 3)], gallery=shuffled) == pytest.approx([1])
    with pytest.raises(ValueError, match="only one has 'x0'"):
        pairrank.pair_scores(table, [(3, 3)], gallery=shuffled.drop(columns="x0"))


def test_groups_of_several_columns_are_their_combinations() -> None:
    table = pd.DataFrame({"sex": DATA.groups, "band": np.where(IDENTITIES < 39, IDENTITIES // 20, np.nan)})
    evaluation = pairrank.evaluate(ROWS, IDENTITIES, groups=table)
    sizes = [("men, 0", 50), ("men, 1", 45), ("women, 0", 50), ("women, 1", 50)]
    assert [(group.name, group.rows) for group in evaluation.groups] == sizes and evaluation.ungrouped_rows == 5


SCORES, CLASSES, ONES = ROWS[:, 0], IDENTITIES % 2, np.ones(len(ROWS))
PAIRS = np.column_stack([np.arange(len(ROWS)), np.roll(np.arange(len(ROWS)), 1)])
SAMPLES = {"identities": IDENTITIES, "sessions": DATA.sessions}
ENROLLED = {"gallery": ROWS + 1, "gallery_identities": IDENTITIES, "gallery_groups": DATA.groups}
LLR = pairrank.LlrModel([pairrank.records.LlrSystem(1, "system 1", pairrank.records.Interval(0, 1))], 0)
# Calls, with arguments that have an entry for each of the same items.
TOGETHER: list[tuple[Callable[..., object], dict[str, Array]]] = [
    (pairrank.pair_roc, {"embeddings": ROWS, **SAMPLES, "weights": ONES}),
    (pairrank.evaluate, {"embeddings": ROWS, **SAMPLES, "groups": DATA.groups, "versus": ROWS}),
    (partial(pairrank.evaluate, ROWS, IDENTITIES, groups=DATA.groups), ENROLLED),
    (partial(pairrank.evaluate_trials, identities=CLASSES), {"scores": SCORES, "pairs": PAIRS, "versus": SCORES}),
    (partial(pairrank.evaluate_trials, SCORES, PAIRS), {"identities": CLASSES, "groups": DATA.groups}),
    (pairrank.identify, {"probes": ROWS, **SAMPLES, "groups": DATA.groups}),
    (pairrank.pool_templates, {"rows": ROWS, "templates": IDENTITIES, "media": DATA.sessions, "weights": ONES}),
    (partial(pairrank.roc_curve, impostor=SCORES), {"genuine": SCORES, "genuine_weights": ONES}),
    (partial(pairrank.labelled_roc_curve, positive=1), {"scores": SCORES, "labels": CLASSES, "weights": ONES}),
    (pairrank.fold_accuracy, {"scores": SCORES, "is_genuine": CLASSES, "folds": DATA.sessions}),
    (pairrank.fit_llr, {"scores": SCORES, "is_genuine": CLASSES}),
    (LLR.report, {"scores": SCORES, "is_genuine": CLASSES}),
    (
        partial(pairrank.audit_scores, positive=1),
        {"scores": SCORES, "labels": CLASSES, "groups": DATA.groups, "weights": ONES},
    ),
    (pairrank.fit_matcher, {"rows": ROWS, "identities": IDENTITIES, "groups": DATA.groups}),
]


@pytest.mark.parametrize(("call", "arrays"), TOGETHER)
def test_every_pandas_argument_in_another_order_is_refused(
    call: Callable[..., object], arrays: dict[str, Array]
) -> None:
    columns = {name: (pd.Series if values.ndim == 1 else pd.DataFrame)(values) for name, values in arrays.items()}
    for name, column in columns.items():
        with pytest.raises(ValueError, match="in another order") as refusal:
            call(**columns | {name: column[::-1]})
        assert f"`{name}`" in str(refusal.value)


class OnGpu:
    """Stands for an array of CuPy or JAX."""

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0


def with_entry(value: float) -> Array:
    rows = np.array(ROWS)
    rows[5, 1] = value
    return rows


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (with_entry(np.nan), "row 5"),
        (with_entry(np.inf), "row 5"),
        ([*ROWS[:-1].tolist(), [1.0]], "different lengths"),
        (pd.Series([*ROWS[:-1], ROWS[0, :3]]), "different lengths"),
        (ROWS.astype(str), "other than real numbers"),
        (ROWS.astype(complex), "other than real numbers"),
        (None, "is None"),
        (ROWS[:, 0], "pass a matrix"),
        (ROWS[None], "has 200 entries but there are 1 rows"),
        (scipy.sparse.csr_array(ROWS), "is sparse"),
        (ROWS[:, :0], "no column"),
        (ROWS[1:], "has 200 entries but there are 199 rows"),
        (np.ma.MaskedArray(ROWS, ROWS > 9), "masked"),  # type: ignore[no-untyped-call]
        (OnGpu(), "on a GPU"),
    ],
)
@pytest.mark.parametrize("call", [pairrank.pair_roc, pairrank.evaluate, pairrank.identify, pairrank.fit_matcher])
def test_bad_rows_are_refused(call: Callable[..., object], rows: object, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        call(rows, IDENTITIES)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pairrank.pair_roc(np.empty((0, 4)), []), "`identities` is empty"),
        (lambda: pairrank.pair_roc(ROWS, None), "`identities`"),
        (lambda: pairrank.pair_roc(ROWS, IDENTITIES, sessions=[]), "`sessions` is empty"),
        (lambda: pairrank.pair_roc(ROWS, IDENTITIES, gallery_identities=IDENTITIES), "there are 0 rows"),
        (lambda: pairrank.fold_accuracy([1, 0], [1, 0], [0, np.nan]), "`folds` is missing at row 1"),
        (lambda: pairrank.pair_roc(ROWS, IDENTITIES, max_fpr=2), "`max_fpr`"),
        (lambda: pairrank.pair_roc(ROWS, IDENTITIES, seed=-1), "`seed` is -1"),
        (lambda: pairrank.pair_roc(ROWS, IDENTITIES, similarity="cos"), "no similarity named 'cos'"),
        (lambda: pairrank.pair_roc(ROWS, IDENTITIES, max_fpr=1e-3).at_fpr(0.1), "raise `max_fpr`"),
        (lambda: pairrank.pair_roc(ROWS, IDENTITIES, gallery=ROWS), "`gallery_identities` has 0 entries"),
        (lambda: pairrank.pair_roc(ROWS, IDENTITIES, gallery=ROWS[:, :3], gallery_identities=IDENTITIES), "has 3"),
        (lambda: pairrank.pair_roc(pd.DataFrame(ROWS), pd.Series(IDENTITIES).sort_values()), "in another order"),
        (lambda: pairrank.evaluate(ROWS, IDENTITIES, max_tpr_loss=0.1), "needs a second matcher"),
        (lambda: pairrank.evaluate(ROWS, IDENTITIES, identity_weighting="yes"), "pass one of never"),
        (lambda: pairrank.evaluate_trials([1.0], [(0, 200)], IDENTITIES), "pass rows from 0 to 199"),
        (lambda: pairrank.pair_scores(ROWS, [(0, -1)]), "`pairs` is"),
        (lambda: pairrank.pair_scores(ROWS, [(0.5, 1)]), "two integers"),
        (lambda: pairrank.roc_curve([1, np.nan], [0]), "NaN"),
        (lambda: pairrank.roc_curve([], [0]), "no genuine"),
        (lambda: pairrank.labelled_roc_curve([1, 0], ["a", "b"], "c"), "no label equals"),
        (lambda: pairrank.fit_llr([1, 2], [0, 2]), "`is_genuine` is 2 at row 1"),
        (lambda: pairrank.audit_scores([1, np.nan], [0, 1], 1, ["a", "b"]), "NaN"),
        (lambda: pairrank.load_similarity(__file__), "not valid JSON"),
    ],
)
def test_bad_arguments_are_refused(call: Callable[[], object], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        call()
