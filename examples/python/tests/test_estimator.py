"""The learner among scikit-learn's tools, and the program's model files."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, people, trials
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pairrank
from pairrank.sklearn import MatcherLearner

DATA, NEW = people(200), people(100, seed=1)
TABLE = pd.DataFrame(DATA.rows).add_prefix("x")


def learner(backend: str = "whitening") -> MatcherLearner:
    return MatcherLearner(fpr=1e-2, backend=backend)


def test_it_beats_cosine_on_new_people_where_some_columns_are_noise() -> None:
    cosine = pairrank.pair_roc(NEW.rows, NEW.identities).at_fpr(1e-2).tpr
    assert learner("automatic").fit(DATA.rows, DATA.identities).score(NEW.rows, NEW.identities) > cosine + 0.2


@pytest.mark.parametrize("backend", ["whitening", "plda"])
def test_the_products_of_its_vectors_are_its_scores(backend: str) -> None:
    fitted = learner(backend).fit(DATA.rows, DATA.identities)
    pairs, _ = trials(NEW)
    queries, gallery = (fitted.transform(NEW.rows, side=side) for side in ["query", "gallery"])
    products = np.sum(queries[pairs[:, 0]] * gallery[pairs[:, 1]], axis=1)
    np.testing.assert_allclose(products, pairrank.pair_scores(NEW.rows, pairs, similarity=fitted.model_), atol=1e-3)


def test_a_two_sided_model_warns_unless_the_side_is_named() -> None:
    fitted = learner("plda").fit(DATA.rows, DATA.identities)
    with pytest.warns(pairrank.PairrankWarning, match="pass `side`"):
        fitted.transform(NEW.rows)


def test_cloning_pipelines_and_searches() -> None:
    assert clone(learner().set_params(seed=3)).get_params() == learner().get_params() | {"seed": 3}
    with pytest.raises(NotFittedError):
        learner().transform(DATA.rows)
    pipeline = make_pipeline(StandardScaler(), learner()).set_output(transform="pandas")
    assert list(pipeline.fit_transform(TABLE, DATA.identities))[:2] == ["matcherlearner0", "matcherlearner1"]
    search = GridSearchCV(learner(), {"backend": ["cosine", "whitening"]}, cv=GroupKFold(2), error_score="raise")
    assert search.fit(DATA.rows, DATA.identities, groups=DATA.identities).best_params_ == {"backend": "whitening"}


def test_files_and_pickles_keep_the_vectors_and_the_columns_names(tmp_path: Path) -> None:
    fitted = learner().fit(TABLE, DATA.identities)
    fitted.save(tmp_path / "model.json")
    for other in [MatcherLearner.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fitted))]:
        assert other.fpr == 1e-2 and list(other.feature_names_in_) == list(TABLE)
        assert np.array_equal(other.transform(TABLE[TABLE.columns[::-1]]), fitted.transform(DATA.rows))
    with pytest.raises(ValueError, match="has 3 features but the model takes 16"):
        fitted.transform(DATA.rows[:, :3])


def test_a_cohort_and_groups_reach_the_fit() -> None:
    fitted = learner().set_params(norm="s").fit(DATA.rows, DATA.identities, cohort=NEW.rows, parity_groups=DATA.groups)
    figures = fitted.fit_.to_dict()
    assert figures["stored_embeddings"] == len(NEW.rows)
    assert set(figures["validation"]["groups"]) == {"men", "women"}


@pytest.mark.parametrize(
    "kind",
    [
        "embedding",
        "embedding_with_cohort",
        "embedding_with_crowding",
        "embedding_with_plda",
        "bilinear",
        "similarity_forest",
    ],
)
def test_every_stored_sample_of_a_similarity_scores_pairs(kind: str) -> None:
    model = pairrank.load_similarity(ROOT / "tests" / "io" / "samples" / "models" / f"{kind}.json")
    rows, pairs = DATA.rows[:, : model.columns], trials(DATA)[0]
    scores = pairrank.pair_scores(rows, pairs, similarity=model)
    assert len(np.unique(scores)) > 1
    assert np.array_equal(pairrank.pair_scores(rows, pairs, similarity=pickle.loads(pickle.dumps(model))), scores)
