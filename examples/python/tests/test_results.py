"""The results against brute force, and as Python objects."""

import copy
import dataclasses
import html
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from samples import cosines, people, trials

import pairrank

DATA = people()
ROWS = DATA.rows.astype(np.float64)
FIRST, SECOND = np.triu_indices(len(ROWS), 1)
SCORES = cosines(ROWS, ROWS)[FIRST, SECOND]
GENUINE = DATA.identities[FIRST] == DATA.identities[SECOND]

CALLS: dict[str, Callable[[], Any]] = {
    "RocCurve": lambda: pairrank.pair_roc(ROWS, DATA.identities, max_fpr=0.1, thresholds=0.8, impostor_pairs=9000),
    "Evaluation": lambda: pairrank.evaluate(ROWS, DATA.identities, groups=DATA.groups, band=True, worst_pairs=2),
    "Comparison": lambda: pairrank.compare({"all": ROWS, "some": ROWS[:, 4:]}, DATA.identities, fprs=1e-2),
    "Identification": lambda: pairrank.identify(ROWS, DATA.identities, retrieval=True, candidates=3),
    "FairnessAudit": lambda: pairrank.audit_scores(SCORES, GENUINE, True, DATA.groups[FIRST], resamples=20),
    "LlrFit": lambda: pairrank.fit_llr(SCORES, GENUINE),
    "MatcherFit": lambda: pairrank.fit_matcher(ROWS, DATA.identities, fpr=1e-2, backend="whitening"),
}


@pytest.mark.parametrize("kind", CALLS)
def test_a_result_is_readable_and_survives_pickling(kind: str, tmp_path: Path) -> None:
    result = CALLS[kind]()
    assert repr(result).startswith(f"<{kind}") and len(repr(result)) < 200
    for other in [pickle.loads(pickle.dumps(result)), copy.deepcopy(result)]:
        assert repr(other) == repr(result)
        assert other.to_dict() == result.to_dict()
        assert other._repr_html_() == result._repr_html_()
        assert str(other.report()) == str(result.report())
    result.report().write(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<table" in page and html.escape(page) in result._repr_html_()
    assert "<svg" in page or kind == "MatcherFit"


def test_users_text_stays_text_in_a_notebook() -> None:
    groups = np.where(DATA.groups == "men", '"><b>men', "women")
    evaluation = pairrank.evaluate(ROWS, DATA.identities, groups=groups)
    page = evaluation.report().to_html()
    assert "<b>men" not in page and '"><b>men' in html.unescape(page)
    assert evaluation._repr_html_().count("<") == 2


def test_pair_roc_equals_brute_force() -> None:
    curve = pairrank.pair_roc(ROWS, DATA.identities, thresholds=[0.5])
    fprs, tprs, _ = sklearn.metrics.roc_curve(GENUINE, SCORES, drop_intermediate=False)
    for fpr in [0, 1e-3, 1e-2, 0.3]:
        assert curve.at_fpr(fpr).tpr == tprs[fprs <= fpr].max()
    assert curve.at_threshold(0.5).false_accepts == np.sum(SCORES[~GENUINE] >= 0.5)
    assert curve.auc() == pytest.approx(sklearn.metrics.roc_auc_score(GENUINE, SCORES), abs=1e-12)
    points = curve.points()
    assert sklearn.metrics.auc(points.fpr, points.tpr) == pytest.approx(curve.auc(), abs=1e-12)
    assert np.isnan(points.threshold[0]) and points.threshold[1] == pytest.approx(SCORES[GENUINE].max())


def test_a_sampled_body_keeps_the_tail_exact_and_survives_a_pickle() -> None:
    random = np.random.default_rng(0)
    identities = np.arange(4800) // 4
    rows = random.standard_normal((1200, 6))[identities] + 0.5 * random.standard_normal((4800, 6))
    exact = pairrank.pair_roc(rows, identities)
    curve = pickle.loads(pickle.dumps(pairrank.pair_roc(rows, identities, exact_fpr=1e-3)))
    assert exact.sampled_body is None and curve.sampled_body.exact_fpr > 1e-3
    assert curve.at_fpr(1e-3) == exact.at_fpr(1e-3)
    assert curve.at_fpr(0.1).is_estimate
    assert curve.auc() == pytest.approx(exact.auc(), abs=1e-4)
    assert pairrank.evaluate(rows, identities, exact_fpr=1e-4).curve.sampled_body == curve.sampled_body


def test_weights_equal_brute_force_and_keep_their_bits_in_a_pickle() -> None:
    weights = np.where(DATA.groups == "men", 0.1, 0.7)
    of_pairs = weights[FIRST] * weights[SECOND]
    expected = sklearn.metrics.roc_auc_score(GENUINE, SCORES, sample_weight=of_pairs)
    for curve in [
        pairrank.pair_roc(ROWS, DATA.identities, weights=weights, weights_of="rows"),
        pairrank.labelled_roc_curve(SCORES, GENUINE, 1, weights=of_pairs),
    ]:
        assert curve.auc() == pytest.approx(expected, abs=1e-12)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(curve)).points(), curve.points())


def test_a_genuine_pair_weighs_as_its_person_does() -> None:
    weights = np.where(DATA.groups == "men", 0.1, 0.7)
    with pytest.raises(ValueError, match="`weights_of`"):
        pairrank.pair_roc(ROWS, DATA.identities, weights=weights)
    of_pairs = weights[FIRST] * np.where(GENUINE, 1, weights[SECOND])
    curve = pairrank.pair_roc(ROWS, DATA.identities, weights=weights, weights_of="people")
    assert curve.auc() == pytest.approx(
        sklearn.metrics.roc_auc_score(GENUINE, SCORES, sample_weight=of_pairs), abs=1e-12
    )


def test_target_shares_weigh_people_in_every_call() -> None:
    shares = {"men": 0.2, "women": 0.8}
    people = {name: len(set(DATA.identities[DATA.groups == name])) for name in shares}
    weights = np.array([shares[name] / people[name] for name in DATA.groups])
    of_pairs = weights[FIRST] * np.where(GENUINE, 1, weights[SECOND])
    expected = pytest.approx(sklearn.metrics.roc_auc_score(GENUINE, SCORES, sample_weight=of_pairs), abs=1e-9)
    assert pairrank.pair_roc(ROWS, DATA.identities, strata=DATA.groups, target_shares=shares).auc() == expected
    evaluation = pairrank.evaluate(ROWS, DATA.identities, fprs=[0.1], strata=DATA.groups, target_shares=shares)
    assert evaluation.curve.auc() == expected
    both = {"one": ROWS, "two": ROWS}
    comparison = pairrank.compare(both, DATA.identities, fprs=[0.1], strata=DATA.groups, target_shares=shares)
    assert comparison.matchers[1].curve.auc() == expected
    with pytest.raises(ValueError, match="`strata` and `target_shares` go together"):
        pairrank.pair_roc(ROWS, DATA.identities, strata=DATA.groups)


def test_integer_weights_are_counts() -> None:
    curve = pairrank.roc_curve([2, 0], [1], genuine_weights=[3, 1])
    assert (curve.genuine_pairs, curve.impostor_pairs, curve.auc()) == (4, 1, 0.75)


def test_pair_scores_within_rows_and_against_a_gallery() -> None:
    pairs, _ = trials(DATA)
    expected = cosines(ROWS, ROWS[::-1])[pairs[:, 0], pairs[:, 1]]
    np.testing.assert_allclose(pairrank.pair_scores(ROWS, pairs, gallery=ROWS[::-1]), expected, atol=1e-12)
    np.testing.assert_allclose(pairrank.pair_scores(ROWS, np.column_stack([FIRST, SECOND])), SCORES, atol=1e-12)
    assert pairrank.pair_scores(ROWS, []).shape == (0,)


def test_an_evaluation_has_the_figures_of_its_json() -> None:
    evaluation = pairrank.evaluate(
        ROWS, DATA.identities, fprs=1e-2, groups=DATA.groups, reference_group="women", versus=ROWS[:, 4:], min_tpr=0.99
    )
    point, figures = evaluation.points[0], evaluation.to_dict()
    assert point.threshold is not None and point.tpr_interval is not None
    assert [point.tpr, [*point.tpr_interval]] == [figures["points"][0][key] for key in ["tpr", "tpr_interval"]]
    assert evaluation.groups[evaluation.reference_group].name == "women"
    for group, errors in zip(evaluation.groups, point.groups, strict=True):
        within = (DATA.groups[FIRST] == group.name) & (DATA.groups[SECOND] == group.name)
        assert errors.fpr.errors == np.sum(SCORES[within & ~GENUINE] >= point.threshold)
        assert group.curve is not None and group.curve.genuine_pairs == np.sum(within & GENUINE)
    rival_tpr = pairrank.pair_roc(ROWS[:, 4:], DATA.identities).at_fpr(1e-2).tpr
    assert evaluation.comparison is not None
    assert evaluation.comparison.points[0].tpr_difference.value == pytest.approx(point.tpr - rival_tpr)
    assert evaluation.verdict == "failed"


def test_a_certified_threshold_is_the_gates() -> None:
    strict, loose = np.quantile(SCORES[~GENUINE], [0.99, 0.5])
    for threshold, verdict in [(strict, "met"), (loose, "failed")]:
        evaluation = pairrank.evaluate(ROWS, DATA.identities, fprs=0.1, certify=threshold)
        assert evaluation.gate is not None and (evaluation.gate.threshold, evaluation.verdict) == (threshold, verdict)


def test_a_watch_list_of_more_people_has_more_false_alarms() -> None:
    evaluation = pairrank.evaluate(ROWS, DATA.identities, fprs=1e-2, gallery_sizes=[1, 10, 50])
    one, ten, many = evaluation.galleries[0]
    assert one.fpir == pytest.approx(1e-2, rel=0.1) and one.fpir < ten.fpir < many.fpir
    assert (many.size, many.is_projected) == (50, False)


def test_each_compared_matcher_has_its_own_figures_less_the_firsts() -> None:
    rows, similarities = {"all": ROWS, "some": ROWS[:, 4:]}, {"some": "dot", "all": "cosine"}
    first, second = pairrank.compare(rows, DATA.identities, similarity=similarities, fprs=1e-2).matchers
    tprs = [
        pairrank.pair_roc(rows[name], DATA.identities, similarity=similarities[name]).at_fpr(1e-2).tpr for name in rows
    ]
    assert [first.points[0].tpr, second.curve.at_fpr(1e-2).tpr] == tprs and second.name == "some"
    assert first.tpr_differences[0].value is None
    assert second.tpr_differences[0].value == pytest.approx(tprs[1] - tprs[0])
    with pytest.raises(ValueError, match="the same keys"):
        pairrank.compare(rows, DATA.identities, similarity={"other": "dot"})


def test_matchers_are_compared_in_a_gallery_and_at_thresholds() -> None:
    probes, enrolled = DATA.take(slice(200)), DATA.take(slice(200, None))
    asked: dict[str, Any] = {"gallery": enrolled.rows, "gallery_identities": enrolled.identities, "thresholds": 0.5}
    compared = pairrank.compare(probes.rows, probes.identities, similarity={"a": "dot", "b": "cosine"}, **asked)
    alone = pairrank.evaluate(probes.rows, probes.identities, **asked)
    assert compared.matchers[1].points == alone.points and len(alone.points) == 2
    with pytest.raises(ValueError, match="no gallery of their own"):
        pairrank.compare({"a": probes.rows, "b": probes.rows}, probes.identities, **asked)


def test_rows_without_labels_get_their_nearest_others() -> None:
    found = pickle.loads(pickle.dumps(pairrank.identify(ROWS, candidates=2)))
    scores = cosines(DATA.rows, DATA.rows) - 9 * np.eye(len(ROWS))
    assert np.array_equal(found.searches().candidate_rows, np.argsort(-scores, axis=1)[:, :2])
    assert found.to_dict()["unlabelled_probes"] == len(ROWS)


def test_a_mislabelled_row_is_the_first_suspect() -> None:
    rows = np.eye(60)[DATA.identities] + 0.01 * np.random.default_rng(0).normal(size=(len(ROWS), 60))
    labels = DATA.identities.copy()
    labels[7] = (labels[7] + 1) % 60
    suspects = pairrank.evaluate(rows, labels, worst_pairs=2).suspects
    assert suspects is not None and len(suspects.identities) == 2
    assert suspects.rows[0].row == 7 and labels[suspects.rows[0].nearest_row] == DATA.identities[7]


@pytest.mark.parametrize("max_fpr", [0, 1e-3, 1])
def test_a_curve_without_an_error_survives_pickling(max_fpr: float) -> None:
    curve = pairrank.pair_roc(np.eye(60)[DATA.identities], DATA.identities, max_fpr=max_fpr)
    assert pickle.loads(pickle.dumps(curve)).at_fpr(max_fpr) == curve.at_fpr(max_fpr)
    assert curve.at_fpr(max_fpr).tpr == 1


def test_searches_equal_brute_force() -> None:
    probes, gallery = DATA.take(slice(200)), DATA.take(slice(200, None))
    found = pairrank.identify(
        ROWS[:200], probes.identities, gallery=ROWS[200:], gallery_identities=gallery.identities, candidates=4
    )
    order = np.argsort(-cosines(probes.rows, gallery.rows), axis=1)
    is_mate = gallery.identities[order] == probes.identities[:, None]
    ranks = np.where(is_mate.any(axis=1), is_mate.argmax(axis=1) + 1, 0)
    searches = pickle.loads(pickle.dumps(found)).searches()
    assert np.array_equal(searches.candidate_rows, order[:, :4])
    assert np.array_equal(searches.ranks, ranks)
    assert np.array_equal(np.isnan(searches.mate_scores), ranks == 0)
    assert found.cmc(3)[2] == np.mean(ranks[ranks > 0] <= 3) == found.intervals(ranks=[3]).cmc[0].value
    point = found.at_fpir(0.2)
    assert point.threshold is not None and found.at_threshold(point.threshold) == point


def test_an_audit_has_each_groups_auc() -> None:
    groups = DATA.groups[FIRST]
    audit = pairrank.audit_scores(SCORES, GENUINE, True, groups, resamples=0, thresholds=0.5, gamma=[1, 0, 0, 0, 0])
    aucs = [sklearn.metrics.roc_auc_score(GENUINE[groups == name], SCORES[groups == name]) for name in ["men", "women"]]
    assert [group.auc.value for group in audit.groups] == pytest.approx(aucs)
    assert audit.pairs[0].parities["intra"].value == pytest.approx(aucs[0] - aucs[1])
    assert audit.at_thresholds[0].groups[0].tpr.value == pytest.approx(
        np.mean(SCORES[GENUINE & (groups == "men")] >= 0.5)
    )
    assert audit.pairs[0].gamma.value == pytest.approx(audit.pairs[0].elementary[0].value)


def test_calibration_finds_the_ratio_of_two_normal_laws() -> None:
    is_genuine = np.arange(200_000) % 2 == 0
    random = np.random.default_rng(0)
    scores = pd.DataFrame({"face": 2.0 * is_genuine, "voice": 1.0 * is_genuine}) + random.normal(size=(200_000, 2))
    model = pairrank.fit_llr(scores, is_genuine).model
    assert [*(system.weight for system in model.systems), model.offset] == pytest.approx([2, 1, -2.5], abs=0.05)
    assert np.array_equal(model.llrs(scores[["voice", "face"]]), model.llrs(scores.to_numpy()))
    assert pairrank.match_probability([0, np.log(3)], 0.5) == pytest.approx([0.5, 0.75])
    assert pairrank.bayes_threshold(target_prior=0.2) == pytest.approx(np.log(4))
    single = dataclasses.replace(model, systems=model.systems[:1])
    assert single.llrs([single.threshold_for(1.5)]) == pytest.approx([1.5])


def test_templates_count_each_medium_once() -> None:
    pooled = pairrank.pool_templates([[4.0, 0], [2, 0], [0, 6], [1, 1]], ["b", "b", "b", "a"], media=[0, 0, 1, 0])
    assert pooled.templates == ["a", "b"] and pooled.pooled_into.tolist() == [1, 1, 1, 0]
    assert pooled.rows.tolist() == [[1, 1], [1.5, 3]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pairrank.pair_roc(ROWS, DATA.identities).at_fpr(1e-6), "cannot show an FPR of 1e-06"),
        (lambda: pairrank.evaluate(ROWS, DATA.identities, fprs=0.1), "identities"),
        (lambda: pairrank.fit_llr([1, 2, 3, 4], [0, 0, 1, 1]), "separable"),
        (lambda: pairrank.fit_llr(SCORES, GENUINE).model.report(-SCORES, GENUINE), "Cllr is above 1"),
        (
            lambda: pairrank.identify(ROWS[:2], [1, 2], gallery=ROWS[:2], gallery_identities=[3, 4]),
            "no probe has a mate",
        ),
    ],
)
def test_doubts_are_warnings_at_the_callers_line(call: Callable[[], object], message: str) -> None:
    with pytest.warns(pairrank.PairrankWarning, match=message) as caught:
        call()
    assert {warning.filename for warning in caught} == {__file__}
