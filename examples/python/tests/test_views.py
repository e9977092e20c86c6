"""Results as pandas tables and matplotlib plots."""

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from samples import people
from sklearn.metrics import auc

import pairrank

matplotlib.use("agg")

DATA = people()
CURVE = pairrank.pair_roc(DATA.rows, DATA.identities)
GROUPS = np.where(DATA.groups == "men", r"_$\men$", "women")
EVALUATION = pairrank.evaluate(
    DATA.rows, DATA.identities, fprs=[0.1, 0.01], thresholds=0.5, groups=GROUPS, band=True, versus=DATA.rows[:, 4:]
)


def test_a_curves_table_has_its_points() -> None:
    table = CURVE.to_frame()
    assert list(table) == ["fpr", "tpr", "threshold"]
    assert table.tpr[table.fpr <= 0.01].max() == CURVE.at_fpr(0.01).tpr


def test_curves_are_drawn_on_new_axes_or_on_those_given() -> None:
    axes = CURVE.plot(label="first")
    assert pairrank.roc_curve([1, 3], [0, 2]).plot(axes) is axes
    first, second = axes.get_lines()
    assert axes.get_xscale() == "log" and first.get_label() == "first"
    assert auc(*first.get_data()) == pytest.approx(CURVE.auc(), abs=1e-4)
    assert second.get_xydata().tolist() == [[0.5, 0.5], [0.5, 1], [1, 1]]


def test_an_evaluations_table_has_each_point_for_all_and_for_each_group() -> None:
    table, point = EVALUATION.to_frame(), EVALUATION.points[1]
    assert len(table) == 3 * 3 and table.target_fpr.isna().sum() == 3
    pooled, _, women = table[table.target_fpr == 0.01].itertuples()
    assert (pooled.threshold, pooled.tpr, pooled.fpr) == (point.threshold, point.tpr, point.fpr.value)
    assert (pooled.tpr_low, pooled.tpr_high) == point.tpr_interval
    assert (women.group, women.fpr_low, women.fpr_high) == ("women", *(point.groups[1].fpr.interval or ()))
    assert 1 - women.tpr == pytest.approx(point.groups[1].fnr.value) and women.tpr_low < women.tpr < women.tpr_high


def test_an_evaluations_plot_has_its_intervals_and_its_groups_names_as_text() -> None:
    axes = EVALUATION.plot(Figure().add_subplot())
    axes.figure.draw_without_rendering()
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["all pairs", r"_$\men$", "women"]
    bars = axes.collections[-1].get_segments()
    assert [tuple(bar[:, 1]) for bar in bars] == [point.tpr_interval for point in EVALUATION.points]


def test_a_comparison_has_its_differences() -> None:
    comparison = EVALUATION.comparison
    assert comparison is not None
    difference = comparison.points[1].tpr_difference
    assert comparison.to_frame().iloc[1].tolist() == [0.01, difference.value, *(difference.interval or ())]
    assert comparison.plot().get_lines()[-1].get_xydata()[1].tolist() == [0.01, difference.value]


def test_compared_matchers_share_one_table_and_one_plot() -> None:
    comparison = pairrank.compare(DATA.rows, DATA.identities, similarity={"a": "cosine", "b": "dot"}, fprs=[0.1, 0.01])
    table = comparison.to_frame().set_index(["matcher", "target_fpr"])
    assert table.tpr["a", 0.01] == CURVE.at_fpr(0.01).tpr and table.tpr_difference["a"].isna().all()
    assert table.tpr_difference["b"].tolist() == pytest.approx((table.tpr["b"] - table.tpr["a"]).tolist())
    assert [text.get_text() for text in comparison.plot().get_legend().get_texts()] == ["a", "b"]
