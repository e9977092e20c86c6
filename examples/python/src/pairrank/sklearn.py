"""The learner as a scikit-learn estimator. It needs scikit-learn 1.6 or later."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._arrays import Array, ArrayLike
from ._learn import fit_matcher
from ._messages import Progress
from ._model import StoredSimilarity, load_similarity
from ._pairs import pair_roc
from ._report import FilePath
from ._request import Shares

__all__ = ["MatcherLearner"]


class MatcherLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`pairrank.fit_matcher` as a transformer, with the same options. `y` holds the identities.

    `side` is that of `transform`, for a pipeline that cannot pass it.

    Attributes:
        model_: The `StoredSimilarity`, to pass as the `similarity` of any call.
        fit_: The `MatcherFit`, with its report. A loaded estimator has none.
    """

    def __init__(
        self,
        *,
        fpr: float = 1e-3,
        backend: str = "automatic",
        holdout: str = "identities",
        validation_share: float = 0.2,
        centring: str | None = None,
        shrinkage: float | None = None,
        norm: str | None = None,
        cohort_top: int = 0,
        dimensions: int = 0,
        embeddings: bool = True,
        equal_fnr: bool = False,
        strength: float = 4.0,
        max_ratio: float = 1.5,
        target_shares: Shares | None = None,
        insist: bool = False,
        side: str | None = None,
        unlabelled: str | None = None,
        spelling: str | None = None,
        keep: Sequence[str] | None = None,
        seed: int = 0,
        threads: int = 0,
        progress: Progress = None,
    ) -> None:
        self.fpr = fpr
        self.backend = backend
        self.holdout = holdout
        self.validation_share = validation_share
        self.centring = centring
        self.shrinkage = shrinkage
        self.norm = norm
        self.cohort_top = cohort_top
        self.dimensions = dimensions
        self.embeddings = embeddings
        self.equal_fnr = equal_fnr
        self.strength = strength
        self.max_ratio = max_ratio
        self.target_shares = target_shares
        self.insist = insist
        self.side = side
        self.unlabelled = unlabelled
        self.spelling = spelling
        self.keep = keep
        self.seed = seed
        self.threads = threads
        self.progress = progress

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A learner that was pickled by an earlier release lacks the later options."""
        super().__setstate__(MatcherLearner().get_params() | state)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        sessions: ArrayLike | None = None,
        parity_groups: ArrayLike | None = None,
        cohort: ArrayLike | None = None,
        strata: ArrayLike | None = None,
    ) -> Self:
        """Learns from rows and their identities.

        `parity_groups` are the `groups` of `fit_matcher`. scikit-learn keeps that name for what a splitter holds out.
        """
        options = {name: value for name, value in self.get_params().items() if name != "side"}
        self.fit_ = fit_matcher(X, y, sessions=sessions, groups=parity_groups, cohort=cohort, strata=strata, **options)
        self._adopt(self.fit_.model)
        return self

    def transform(self, X: ArrayLike, *, side: str | None = None) -> Array:
        """Vectors whose dot product is the model's score, up to rounding.

        A model with PLDA or a cohort gives a query other vectors than a gallery row. It refuses to go without a
        `side`, "query" or "gallery".
        """
        check_is_fitted(self)
        return self.model_.index_vectors(X, side=side or self.side, keep=self.keep).vectors

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, *, sessions: ArrayLike | None = None
    ) -> float:
        """The TPR at `fpr` over all pairs of these rows. To judge on new people, split by identity.

        A pair weighs the product of its rows' `sample_weight`.
        """
        check_is_fitted(self)
        curve = pair_roc(
            X,
            y,
            similarity=self.model_,
            max_fpr=self.fpr,
            weights=sample_weight,
            weights_of="rows",
            sessions=sessions,
            unlabelled=self.unlabelled,
            spelling=self.spelling,
            keep=self.keep,
            threads=self.threads,
            progress=self.progress,
        )
        return curve.at_fpr(self.fpr).tpr

    def save(self, path: FilePath) -> None:
        """Writes the model file of `pairrank learn`."""
        check_is_fitted(self)
        self.model_.save(path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """A fitted estimator from a model file. A file keeps the target FPR, but none of the other options."""
        model = load_similarity(path)
        estimator = cls() if model.calibration is None else cls(fpr=model.calibration.fpr)
        estimator._adopt(model)
        return estimator

    def _adopt(self, model: StoredSimilarity) -> None:
        self.model_ = model
        self.n_features_in_ = model.columns
        self.__dict__.pop("feature_names_in_", None)
        if model.feature_names:
            self.feature_names_in_ = np.array(model.feature_names, dtype=object)

    @property
    def _n_features_out(self) -> int:
        return int(self.model_.index_vectors(np.empty((0, self.model_.columns)), side="gallery").vectors.shape[1])

    def __sklearn_tags__(self) -> Any:  # noqa: ANN401
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
