"""The learner among scikit-learn's tools, and the program's model files."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, people, trials
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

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


def test_a_two_sided_model_refuses_to_go_without_a_side() -> None:
    fitted = learner("plda").fit(DATA.rows, DATA.identities)
    with pytest.raises(ValueError, match="`side`"):
        fitted.transform(NEW.rows)
    queries = fitted.transform(NEW.rows, side="query")
    assert np.array_equal(fitted.set_params(side="query").transform(NEW.rows), queries)
    assert not np.array_equal(fitted.transform(NEW.rows, side="gallery"), queries)


def test_sessions_reach_the_fit_and_the_score() -> None:
    """Within a session, an identity's rows are copies, which any similarity accepts."""
    _, first, cell = np.unique(3 * DATA.identities + DATA.sessions, return_index=True, return_inverse=True)
    rows = DATA.rows[first[cell]]
    blind, told = (learner("cosine").fit(rows, DATA.identities, sessions=given) for given in [None, DATA.sessions])
    assert told.fit_.validation.tpr < blind.fit_.validation.tpr - 0.1
    curve = pairrank.pair_roc(rows, DATA.identities, sessions=DATA.sessions)
    assert told.score(rows, DATA.identities, sessions=DATA.sessions) == curve.at_fpr(1e-2).tpr


def test_drift_and_the_saved_threshold_are_reported_on_other_rows() -> None:
    model = learner().fit(DATA.rows, DATA.identities).model_
    assert model.calibration is not None
    for rows, has_drifted in [(NEW.rows, False), (NEW.rows + 0.7, True)]:
        assert model.index_vectors(rows).drift is has_drifted
        assert (
            pickle.loads(pickle.dumps(pairrank.identify(rows, NEW.identities, similarity=model))).drift is has_drifted
        )
        curve = pickle.loads(pickle.dumps(pairrank.pair_roc(rows, NEW.identities, similarity=model)))
        saved = curve.to_dict()["saved_threshold"]
        assert saved["fpr"] == curve.at_threshold(model.calibration.threshold).fpr and saved["holds"] is not has_drifted


def test_cloning_pipelines_and_searches() -> None:
    assert clone(learner().set_params(seed=3)).get_params() == learner().get_params() | {"seed": 3}
    with pytest.raises(NotFittedError):
        learner().transform(DATA.rows)
    pipeline = make_pipeline(StandardScaler(), learner()).set_output(transform="pandas")
    assert list(pipeline.fit_transform(TABLE, DATA.identities))[:2] == ["matcherlearner0", "matcherlearner1"]
    search = GridSearchCV(learner(), {"backend": ["cosine", "whitening"]}, cv=GroupKFold(2), error_score="raise")
    assert search.fit(DATA.rows, DATA.identities, groups=DATA.identities).best_params_ == {"backend": "whitening"}


def test_metadata_routing_changes_no_score_and_reaches_its_arguments() -> None:
    pipeline = make_pipeline(StandardScaler(), learner())
    rows, identities = DATA.rows, DATA.identities
    expected = cross_val_score(pipeline, rows, identities, groups=identities, cv=GroupKFold(2))
    with config_context(enable_metadata_routing=True):
        scores = cross_val_score(pipeline, rows, identities, params={"groups": identities}, cv=GroupKFold(2))
        pipeline[-1].set_fit_request(parity_groups=True)
        pipeline.fit(rows, identities, parity_groups=DATA.groups)
    assert scores.tolist() == expected.tolist()
    assert set(pipeline[-1].fit_.to_dict()["validation"]["groups"]) == {"men", "women"}


OWN_WORDS = "It raises ValueError, in the words that every other call and the program use."
FAILED_CHECKS = {
    "check_complex_data": OWN_WORDS,
    "check_dtype_object": OWN_WORDS,
    "check_estimators_empty_data_messages": OWN_WORDS,
    "check_fit2d_1sample": OWN_WORDS,
    "check_fit2d_predict1d": OWN_WORDS,
    "check_n_features_in_after_fitting": OWN_WORDS,
    "check_requires_y_none": OWN_WORDS,
    "check_estimators_dtypes": "Its integer rows include a zero vector, which has no cosine.",
}


def test_it_passes_scikit_learns_checks_but_for_those_listed() -> None:
    checks = check_estimator(MatcherLearner(backend="whitening", holdout="rows"), on_fail=None)
    assert {check["check_name"] for check in checks if check["status"] == "failed"} == set(FAILED_CHECKS)


def test_files_and_pickles_keep_the_vectors_and_the_columns_names(tmp_path: Path) -> None:
    fitted = learner().fit(TABLE, DATA.identities)
    fitted.save(tmp_path / "model.json")
    for other in [MatcherLearner.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fitted))]:
        assert other.fpr == 1e-2 and list(other.feature_names_in_) == list(TABLE)
        assert np.array_equal(other.transform(TABLE[TABLE.columns[::-1]]), fitted.transform(DATA.rows))
    with pytest.raises(ValueError, match="has 3 features but the model whitening takes 16"):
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
