"""Inputs that could be misread give the right figure, or a refusal that names the cause."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pytest
from samples import Array, cosines, people

import pairrank

DATA = people(20, rows_each=4)
ROWS, IDENTITIES = DATA.rows.astype(np.float64), DATA.identities
SCORES = cosines(ROWS, ROWS)
CLEAN = pairrank.identify(ROWS, IDENTITIES, retrieval=True)


def test_a_column_named_label_is_no_feature() -> None:
    table = pd.DataFrame(ROWS).add_prefix("f").assign(label=IDENTITIES)
    assert pairrank.pair_roc(table, table.label).auc() == pairrank.pair_roc(ROWS, IDENTITIES).auc()


def test_a_probe_does_not_find_itself_in_the_gallery() -> None:
    nearest = (SCORES - 9 * np.eye(len(ROWS))).argmax(axis=1)
    found = pairrank.identify(ROWS, IDENTITIES, gallery=ROWS, gallery_identities=IDENTITIES)
    assert found.cmc(1)[0] == np.mean(IDENTITIES[nearest] == IDENTITIES) < 1
    kept = pairrank.identify(ROWS, IDENTITIES, gallery=ROWS, gallery_identities=IDENTITIES, self_matches="keep")
    assert kept.cmc(1)[0] == 1


def test_junk_in_a_gallery_is_refused_until_it_is_dropped() -> None:
    def mean_precision(gallery: Array, identities: Array, unlabelled: str | None = None) -> float:
        found = pairrank.identify(
            ROWS[:20],
            IDENTITIES[:20],
            gallery=gallery,
            gallery_identities=identities,
            retrieval=True,
            unlabelled=unlabelled,
        )
        return found.retrieval().map

    gallery, identities = np.vstack([ROWS[20:], ROWS[:20] + 0.1]), np.append(IDENTITIES[20:], 20 * [-1])
    with pytest.raises(ValueError, match="-1.*`unlabelled`"):
        mean_precision(gallery, identities)
    assert mean_precision(gallery, identities, "drop") == mean_precision(ROWS[20:], IDENTITIES[20:])


def test_rows_keep_their_numbers_when_others_are_dropped() -> None:
    rows, identities = np.vstack([ROWS[:3] + 1, ROWS]), np.append([-1, -1, -1], IDENTITIES)
    searches = pairrank.identify(rows, identities, unlabelled="drop").searches()
    assert searches.candidate_rows[:, 0].tolist() == [-1, -1, -1, *(3 + CLEAN.searches().candidate_rows[:, 0])]
    told = pairrank.evaluate(rows, identities, worst_pairs=1, unlabelled="drop")
    clean = pairrank.evaluate(ROWS, IDENTITIES, worst_pairs=1)
    assert told.highest_impostors[0].first == 3 + clean.highest_impostors[0].first
    assert told.suspects and clean.suspects and told.suspects.rows[0].row == 3 + clean.suspects.rows[0].row


@pytest.mark.parametrize(
    "auc",
    [
        lambda labels, **told: pairrank.labelled_roc_curve(ROWS[:, 0], labels, ">50K", **told).auc(),
        lambda labels, **told: (
            pairrank.audit_scores(ROWS[:, 0], labels, ">50K", DATA.groups, resamples=0, **told).auc.value
        ),
    ],
)
def test_a_class_with_a_full_stop_is_refused_until_it_is_merged(auc: Callable[..., float]) -> None:
    clean = np.where(DATA.sessions == 0, ">50K", "<=50K")
    joined = np.where(np.arange(len(clean)) < 40, clean, np.char.add(clean, "."))
    with pytest.raises(ValueError, match=r"50K\..*`spelling`"):
        auc(joined)
    assert auc(joined, spelling="merge") == auc(clean)


def test_a_matrix_of_scores_stands_for_its_embeddings() -> None:
    found = pairrank.identify(SCORES, IDENTITIES, similarity="precomputed", retrieval=True)
    assert found.retrieval() == CLEAN.retrieval()
    across = pairrank.pair_roc(
        SCORES[:30, 30:], IDENTITIES[:30], similarity="precomputed", gallery_identities=IDENTITIES[30:]
    )
    assert (
        across.auc()
        == pairrank.pair_roc(ROWS[:30], IDENTITIES[:30], gallery=ROWS[30:], gallery_identities=IDENTITIES[30:]).auc()
    )


@pytest.mark.parametrize("kind", [np.int8, np.int64, np.float32])
def test_each_sign_is_one_bit(kind: type) -> None:
    signs: Array = np.sign(ROWS).astype(kind)
    scores = pairrank.pair_scores(signs, [(0, 1), (2, 3)], similarity="hamming")
    assert scores.tolist() == [-np.sum(signs[0] != signs[1]), -np.sum(signs[2] != signs[3])]


DAYS = pd.Series(np.datetime64("2024-01-01") + DATA.sessions).dt.as_unit("us")


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (DAYS, DAYS.dt.as_unit("ns")),
        (DAYS, DAYS.dt.date),
        (DAYS.to_numpy().astype("datetime64[D]"), list(DAYS)),
        (DAYS, DAYS.dt.strftime("%Y-%m-%d")),
        (DAYS.dt.tz_localize("UTC"), DAYS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
        (DAYS - DAYS[0], (DAYS - DAYS[0]).dt.as_unit("ns")),
    ],
)
def test_a_time_is_one_session_in_any_unit(own: object, other: object) -> None:
    noise = np.random.default_rng(0).normal(size=ROWS.shape)
    curve = pairrank.pair_roc(
        ROWS, IDENTITIES, gallery=ROWS + noise, gallery_identities=IDENTITIES, sessions=own, gallery_sessions=other
    )
    assert curve.genuine_pairs == np.sum(
        (IDENTITIES[:, None] == IDENTITIES) & (DATA.sessions[:, None] != DATA.sessions)
    )


def test_a_fusion_refuses_columns_that_are_named_otherwise() -> None:
    model = pairrank.fit_llr(pd.DataFrame({"a": ROWS[:, 0], "b": ROWS[:, 1]}), IDENTITIES % 2).model
    with pytest.raises(ValueError, match="'?B'?"):
        model.llrs(pd.DataFrame({"B": [0.0], "a": [1.0]}))


def test_float32_rows_far_from_the_origin_are_scored_in_double() -> None:
    far = DATA.rows + 3000
    assert pairrank.pair_roc(far, IDENTITIES).auc() == pairrank.pair_roc(far.astype(np.float64), IDENTITIES).auc()


def test_reversed_scores_and_labels_in_their_place_are_refused() -> None:
    is_mate = IDENTITIES[:, None] == IDENTITIES
    with pytest.raises(ValueError, match="`as_listed`"):
        pairrank.roc_curve(-SCORES[is_mate], -SCORES[~is_mate])
    assert pairrank.roc_curve(-SCORES[is_mate], -SCORES[~is_mate], as_listed=True).auc() < 0.5
    with pytest.raises(ValueError, match="labelled_roc_curve"):
        pairrank.roc_curve(is_mate.ravel(), SCORES.ravel())
