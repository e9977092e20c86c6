"""The package as a whole: its imports, its defaults and its stub."""

import ast
import enum
import inspect
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

import pairrank
from pairrank import _core
from pairrank.sklearn import MatcherLearner


def test_only_numpy_is_needed() -> None:
    script = "import sys, pairrank; print(pairrank.roc_curve([1], [0]).auc(), *sys.modules)"
    auc, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert auc == "1.0" and not {"torch", "sklearn", "pandas", "scipy"} & set(modules)


@pytest.mark.parametrize(
    ("call", "options"),
    [
        (pairrank.pair_roc, _core.PairRocOptions()),
        (pairrank.evaluate, _core.EvaluateOptions()),
        (pairrank.evaluate_trials, _core.EvaluateOptions()),
        (pairrank.identify, _core.IdentifyOptions()),
        (pairrank.Identification.intervals, _core.SearchIntervalOptions()),
        (pairrank.Identification.report, _core.ReportedSearches()),
        (pairrank.audit_scores, _core.AuditOptions()),
        (pairrank.fit_llr, _core.LlrOptions()),
        (pairrank.fit_matcher, _core.MatcherFitOptions()),
        (pairrank.fit_matcher, _core.RateParity()),
        (MatcherLearner, _core.MatcherFitOptions()),
        (MatcherLearner, _core.RateParity()),
        (pairrank.DetectionCostOptions, _core.DetectionCostOptions()),
        (pairrank.RocCurve.min_dcf, _core.DetectionCostOptions()),
        (pairrank.RocCurve.actual_dcf, _core.DetectionCostOptions()),
        (pairrank.bayes_threshold, _core.DetectionCostOptions()),
    ],
)
def test_defaults_are_the_librarys(call: Callable[..., object], options: object) -> None:
    def plain(value: object) -> object:
        if isinstance(value, list | tuple):
            return list(value) or None
        return value.name if isinstance(value, enum.Enum) else value

    parameters = inspect.signature(call).parameters
    shared = [name for name in parameters if hasattr(options, name)]
    assert shared
    assert {name: plain(parameters[name].default) for name in shared} == {
        name: plain(getattr(options, name)) for name in shared
    }


def test_the_stub_names_all_that_is_compiled() -> None:
    def declared(body: list[ast.stmt]) -> dict[str, ast.stmt]:
        named = {re.match(r"(@\w+\n)?(class |def )?(\w*)", ast.unparse(node)): node for node in body}
        return {
            found[3]: node for found, node in named.items() if found and re.match("(?!import$|from$)[^_]", found[3])
        }

    def public(owner: object) -> set[str]:
        names = getattr(owner, "__members__", vars(owner))
        return {name for name in names if not name.startswith("_")}

    folder = Path(pairrank.__file__).parent
    assert (folder / "py.typed").exists()
    stub = declared(ast.parse((folder / "_core.pyi").read_text()).body)
    assert set(stub) == public(_core)
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert set(declared(node.body)) == public(getattr(_core, name)), name


def test_all_that_is_public_has_a_docstring() -> None:
    for name in pairrank.__all__:
        value = getattr(pairrank, name)
        assert value.__doc__, name
        methods = vars(value).items() if inspect.isclass(value) else []
        assert [key for key, method in methods if not key.startswith("_") and not method.__doc__] == [], name
