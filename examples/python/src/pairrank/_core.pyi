"""The compiled module, which binding/ defines. It is private, and takes only arrays that the package has converted."""

import enum
import os
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from . import records

_Array = NDArray[Any]
_Path = str | os.PathLike[str]
_Show = Callable[[str, int, int], object] | None

# rows.cpp

class LabelledRows:
    def __init__(self, rows: _Array, identities: _Array, groups: list[str], sessions: list[str]) -> None: ...

class Matcher:
    @staticmethod
    def named(name: str, /) -> Matcher: ...

def resolution_warnings(data: LabelledRows, matcher: Matcher, name: str, /) -> list[str]: ...
def pair_scores(
    own: LabelledRows, gallery: LabelledRows | None, pairs: _Array, matcher: Matcher, threads: int, progress: _Show
) -> _Array: ...
def pool_templates(
    data: LabelledRows, templates: list[str], media: _Array, weights: _Array, unit_length: bool, /
) -> _Array: ...

# curves.cpp

class PairRocOptions:
    max_fpr: float
    thresholds: list[float]
    false_accepts: int
    impostor_pairs: int
    lowest_fpr: float | None
    seed: int
    memory_limit: int
    max_genuine_pairs: int
    threads: int

class DetectionCostOptions:
    target_prior: float
    miss_cost: float
    false_accept_cost: float

class RocCurve:
    genuine_pairs: int
    impostor_pairs: int
    max_fpr: float
    sampling: records.PairSampling | None
    def at_fpr(self, fpr: float, /) -> records.OperatingPoint: ...
    def at_threshold(self, threshold: float, /) -> records.OperatingPoint: ...
    def auc(self) -> float: ...
    def partial_auc(self, fpr: float, /) -> float: ...
    def eer(self) -> float | None: ...
    def points(self) -> records.RocPoints: ...
    def min_dcf(self, costs: DetectionCostOptions, /) -> records.DetectionCost: ...
    def actual_dcf(self, costs: DetectionCostOptions, /) -> records.DetectionCost: ...
    def cllr(self) -> float: ...
    def min_cllr(self) -> float: ...
    def tpr_sampling_interval(self, fpr: float, confidence: float, /) -> records.Interval: ...

def pair_roc(
    own: LabelledRows, gallery: LabelledRows | None, matcher: Matcher, options: PairRocOptions, progress: _Show
) -> RocCurve: ...
def weighted_pair_roc(
    own: LabelledRows, weights: _Array, matcher: Matcher, options: PairRocOptions, progress: _Show
) -> RocCurve: ...
def roc_curve(genuine: _Array, impostor: _Array, /) -> RocCurve: ...
def weighted_roc_curve(genuine: _Array, impostor: _Array, of_genuine: _Array, of_impostor: _Array, /) -> RocCurve: ...
def counted_roc_curve(genuine: _Array, impostor: _Array, of_genuine: _Array, of_impostor: _Array, /) -> RocCurve: ...
def fold_accuracy(scores: _Array, is_genuine: _Array, folds: _Array, /) -> records.FoldAccuracy: ...

# evaluations.cpp

class IdentityWeighting(enum.Enum):
    never = 0
    where_few_dominate = 1
    always = 2

class EvaluateOptions:
    fprs: list[float]
    thresholds: list[float]
    max_fpr: float
    confidence: float
    guard: bool
    band: bool
    worst_pairs: int
    max_rows_per_identity: int
    seed: int
    reference_group: str
    fpr_weight: float
    memory_limit: int
    max_genuine_pairs: int
    threads: int
    false_accepts: int
    impostor_pairs: int
    costs: list[DetectionCostOptions]
    identity_weighting: IdentityWeighting

class Evaluation:
    curve: RocCurve
    rows: int
    def fields(self) -> dict[str, Any]: ...
    def groups(self) -> list[tuple[str, int, int, RocCurve | None]]: ...
    def caveats(self) -> list[str]: ...

class Verdict(enum.Enum):
    met = 0
    undecided = 1
    failed = 2

class Requirements:
    min_tpr: float | None
    max_tpr_loss: float | None
    max_fpr_ratio: float | None
    def check(self) -> None: ...

class Judgement:
    verdict: Verdict

class Suspects:
    def record(self) -> records.Suspects: ...

def evaluate(
    own: LabelledRows, gallery: LabelledRows | None, matcher: Matcher, options: EvaluateOptions, progress: _Show
) -> Evaluation: ...
def evaluate_trials(
    scores: _Array, pairs: _Array, identities: _Array, groups: list[str], options: EvaluateOptions, progress: _Show
) -> Evaluation: ...
def find_suspects(
    own: LabelledRows, gallery: LabelledRows | None, matcher: Matcher, options: EvaluateOptions, progress: _Show
) -> Suspects: ...
def compare_matchers(first: Evaluation, second: Evaluation, /) -> records.MatcherComparison: ...
def judge(evaluation: Evaluation, requirements: Requirements, rival: Evaluation | None) -> Judgement: ...

# searches.cpp

class IdentifyOptions:
    candidates: int
    retrieval: bool
    rank_by_identity: bool
    max_genuine_pairs: int
    threads: int

class SearchIntervalOptions:
    ranks: list[int]
    fpirs: list[float]
    open_set_rank: int
    confidence: float

class Identification:
    mated_probes: int
    non_mated_probes: int
    def cmc(self, max_rank: int, /) -> _Array: ...
    def at_fpir(self, fpir: float, rank: int, /) -> records.OpenSetPoint: ...
    def at_threshold(self, threshold: float, rank: int, /) -> records.OpenSetPoint: ...
    def retrieval(self) -> records.Retrieval: ...
    def searches(self) -> records.ProbeSearches: ...
    def mate_ranks(self) -> list[list[int]]: ...
    def intervals(self, identities: _Array, options: SearchIntervalOptions, /) -> records.SearchIntervals: ...

def identify(
    own: LabelledRows, gallery: LabelledRows | None, matcher: Matcher, options: IdentifyOptions, progress: _Show
) -> Identification: ...

# audits.cpp

class AuditOptions:
    fpr_levels: list[float]
    tpr_levels: list[float]
    range: tuple[float, float]
    gamma: list[float] | None
    weights: list[float]
    resamples: int
    confidence: float
    seed: int
    threads: int

class AuditedScores:
    def fields(self) -> dict[str, Any]: ...

def audit_scores(
    scores: _Array, labels: list[str], positive: str, groups: list[str], options: AuditOptions, progress: _Show
) -> AuditedScores: ...

# calibration.cpp

class LlrOptions:
    fit_prior: float

class LlrModel:
    systems: list[records.LlrSystem]
    offset: float
    def __init__(self, systems: list[records.LlrSystem], offset: float, /) -> None: ...
    def llrs(self, scores: _Array, /) -> _Array: ...
    def threshold_for(self, llr: float, /) -> float: ...
    def save(self, path: _Path, /) -> None: ...

class LlrFit:
    model: LlrModel
    status: str
    separable: bool

def fit_llr(scores: _Array, is_genuine: _Array, options: LlrOptions, /) -> LlrFit: ...
def load_llr(path: _Path, /) -> LlrModel: ...
def match_probability(llrs: _Array, target_prior: float, /) -> _Array: ...
def bayes_threshold(costs: DetectionCostOptions, /) -> float: ...

# learning.cpp

class Backend(enum.Enum):
    automatic = 0
    cosine = 1
    centring = 2
    whitening = 3
    lda = 4
    plda = 5

class Holdout(enum.Enum):
    identities = 1
    rows = 2

class ColumnCentring(enum.Enum):
    none = 0
    mean = 1
    standardise = 2

class ScoreNorm(enum.Enum):
    z = 0
    t = 1
    s = 2

class PairSide(enum.Enum):
    query = 0
    gallery = 1

class Comparison(enum.Enum):
    cosine = 0
    dot = 1
    euclidean = 2

class RateParity:
    equal_fnr: bool
    strength: float
    max_ratio: float

class MatcherFitOptions:
    fpr: float
    backend: Backend
    holdout: Holdout
    validation_share: float
    centring: ColumnCentring | None
    shrinkage: float | None
    norm: ScoreNorm | None
    cohort_top: int
    dimensions: int
    embeddings: bool
    parity: RateParity
    seed: int
    threads: int

class ProcLoss:
    fpr: float
    max_fpr: float
    smoothing: float
    comparison: Comparison

class StoredSimilarity:
    columns: int
    feature_names: list[str]
    calibration: records.CalibratedThreshold | None
    def threshold_warnings(self) -> list[str]: ...
    def matcher(self) -> Matcher: ...
    def index_vectors(self, data: LabelledRows, side: PairSide, /) -> records.IndexVectors: ...
    def save(self, path: _Path, /) -> None: ...

class MatcherFit:
    def fields(self) -> dict[str, Any]: ...
    def stored(self, feature_names: list[str], /) -> StoredSimilarity: ...

def fit_matcher(
    data: LabelledRows, cohort: LabelledRows | None, options: MatcherFitOptions, progress: _Show
) -> MatcherFit: ...
def load_similarity(path: _Path, /) -> StoredSimilarity: ...
def proc_loss(batch: LabelledRows, weights: _Array, loss: ProcLoss, /) -> tuple[float, _Array]: ...

# findings.cpp

class ReportedPoints:
    rates: list[float]
    thresholds: list[float]
    confidence: float

class ReportedSearches:
    ranks: list[int]
    points: ReportedPoints
    candidates: int
    plots: bool

class ComparedRows:
    rows: int
    unused_rows: int
    dimension: int
    identities: int
    gallery_rows: int

class Findings:
    warnings: list[str]
    def __init__(self, title: str, facts: str, opening: list[str], /) -> None: ...
    def add_warnings(self, warnings: list[str], /) -> None: ...
    def add_curve(self, curve: RocCurve, points: ReportedPoints, compared: ComparedRows | None) -> None: ...
    def add_curve_plots(self, curve: RocCurve, has_scores: bool, /) -> None: ...
    def add_nothing_left_out(self) -> None: ...
    def add_costs(self, curve: RocCurve, costs: list[DetectionCostOptions], /) -> None: ...
    def add_intervals(self, evaluation: Evaluation, costs: list[DetectionCostOptions], /) -> None: ...
    def add_guards(self, evaluation: Evaluation, /) -> None: ...
    def add_groups(self, evaluation: Evaluation, /) -> None: ...
    def add_comparison(self, own: Evaluation, rival: Evaluation, rival_name: str, /) -> None: ...
    def add_worst(
        self, evaluation: Evaluation, suspects: Suspects | None, own: list[str], gallery: list[str]
    ) -> None: ...
    def warn_of_reversed_scores(self, curve: RocCurve, cure: str, /) -> None: ...
    def add_judgement(self, judgement: Judgement, confidence: float, /) -> None: ...
    def add_identification(self, found: Identification, asked: ReportedSearches, /) -> None: ...
    def add_search_intervals(self, found: Identification, identities: _Array, asked: ReportedSearches, /) -> None: ...
    def add_search_groups(self, found: Identification, groups: list[str], asked: ReportedSearches, /) -> None: ...
    def add_audit(self, audited: AuditedScores, plots: bool, /) -> None: ...
    def add_llr_model(self, model: LlrModel, scores: _Array, names: list[str], /) -> None: ...
    def add_matcher_fit(self, fit: MatcherFit, /) -> None: ...
    def add_llr_fit(self, fit: LlrFit, options: LlrOptions, /) -> None: ...
    def warn_of_misleading_ratios(self, curve: RocCurve, /) -> None: ...
    def to_json(self) -> str: ...
    def to_text(self) -> str: ...
    def to_html(self) -> str: ...
