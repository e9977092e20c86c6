"""The exact ROC over all pairs of embeddings, and similarities learned for it.

    pairrank.pair_roc(embeddings, identities, max_fpr=1e-3).at_fpr(1e-4).tpr

Names, options and defaults are those of the C++ library. Bad input raises ValueError, and doubts about a result are
given as PairrankWarning. `pairrank.torch` and `pairrank.sklearn` are imported only on request.
"""

from . import records
from ._audit import FairnessAudit, audit_scores
from ._calibration import LlrFit, LlrModel, bayes_threshold, fit_llr, load_llr, match_probability
from ._compare import ComparedMatcher, Comparison, compare
from ._curve import RocCurve
from ._evaluate import evaluate, evaluate_trials
from ._evaluation import EvaluatedGroup, Evaluation
from ._identify import Identification, identify
from ._learn import MatcherFit, fit_matcher
from ._messages import PairrankWarning
from ._model import StoredSimilarity, load_similarity
from ._pairs import pair_roc, pair_scores, pool_templates
from ._report import Report
from ._scores import fold_accuracy, labelled_roc_curve, roc_curve
from .records import DetectionCostOptions

__all__ = [
    "ComparedMatcher",
    "Comparison",
    "DetectionCostOptions",
    "EvaluatedGroup",
    "Evaluation",
    "FairnessAudit",
    "Identification",
    "LlrFit",
    "LlrModel",
    "MatcherFit",
    "PairrankWarning",
    "Report",
    "RocCurve",
    "StoredSimilarity",
    "audit_scores",
    "bayes_threshold",
    "compare",
    "evaluate",
    "evaluate_trials",
    "fit_llr",
    "fit_matcher",
    "fold_accuracy",
    "identify",
    "labelled_roc_curve",
    "load_llr",
    "load_similarity",
    "match_probability",
    "pair_roc",
    "pair_scores",
    "pool_templates",
    "records",
    "roc_curve",
]
