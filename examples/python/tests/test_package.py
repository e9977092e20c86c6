"""The package as a whole: its imports, its defaults and its stub."""

import ast
import inspect
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from samples import people

import pairrank
from pairrank import _core
from pairrank.sklearn import MatcherLearner

DATA = people()


def test_only_numpy_is_needed() -> None:
    script = "import sys, pairrank; print(pairrank.roc_curve([1], [0]).auc(), *sys.modules)"
    auc, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert auc == "1.0" and not {"torch", "sklearn", "pandas", "scipy", "matplotlib"} & set(modules)


@pytest.mark.parametrize(
    "call",
    [
        partial(pairrank.pair_roc, DATA.rows, DATA.identities),
        partial(
            pairrank.evaluate, DATA.rows, DATA.identities, groups=DATA.groups, fprs=0.01, identity_weighting="never"
        ),
        partial(pairrank.identify, DATA.rows, DATA.identities),
        partial(pairrank.identify(DATA.rows, DATA.identities).report),
        partial(pairrank.fit_llr, DATA.rows[:, 0], DATA.identities % 2),
        partial(pairrank.fit_matcher, DATA.rows, DATA.identities, groups=DATA.groups, backend="lda"),
    ],
)
def test_the_defaults_that_help_shows_are_the_applications(call: "partial[Any]") -> None:
    """The application gets no keyword that is None."""
    parameters = inspect.signature(call).parameters
    left_out = {name: None for name in parameters if name not in [*call.keywords, "reading"]}
    assert call(**left_out).to_dict() == call().to_dict()


def test_the_estimator_has_the_defaults_of_fit_matcher() -> None:
    parameters = inspect.signature(pairrank.fit_matcher).parameters
    options = {name: value for name, value in MatcherLearner().get_params().items() if value is not None}
    assert options == {name: parameters[name].default for name in options}


@pytest.mark.parametrize("keyword", ["groups", "max_rows_per_identity", "spellings"])
def test_a_keyword_that_a_call_lacks_is_a_type_error(keyword: str) -> None:
    given: dict[str, Any] = {keyword: 1}
    with pytest.raises(TypeError, match=keyword):
        pairrank.pair_roc(DATA.rows, DATA.identities, **given)
    with pytest.raises(TypeError, match="self_matches"):
        pairrank.roc_curve([1], [0], self_matches="keep")


def test_the_stub_names_all_that_is_compiled() -> None:
    def declared(body: list[ast.stmt]) -> dict[str, ast.stmt]:
        named = {re.match(r"(@\w+\n)?(class |def )?(\w*)", ast.unparse(node)): node for node in body}
        return {
            found[3]: node for found, node in named.items() if found and re.match("(?!import$|from$)[^_]", found[3])
        }

    def public(owner: object) -> set[str]:
        return {name for name in vars(owner) if not name.startswith("_")}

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
