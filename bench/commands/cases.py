"""What the benchmark times: a command, its inputs, its peer, and the call that does the same work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import inputs
import peers
from peers import Work


@dataclass(frozen=True)
class Case:
    name: str
    write: Callable[[Path, int], None]
    rows: int
    command: str
    peer: Callable[[Work], float | None]
    call: str = ""  # an argument of bench_library, and a key of PYTHON_CALLS if the package has it
    before: str = ""  # a command that makes a model for it
    repeats: int = 1  # the peer's time counts so many times, where the command repeats what it does once
    only_by_name: bool = False  # for those that take a minute, or need FAISS


def column(work: Work, stem: str, name: str) -> Any:  # noqa: ANN401
    return work.files[stem][name].to_numpy()


# Each takes the package and the work.
PYTHON_CALLS: dict[str, Callable[[Any, Work], object]] = {
    "pair_roc": lambda p, w: p.pair_roc(w.rows, w.identities, threads=w.threads),
    "evaluate": lambda p, w: p.evaluate(w.rows, w.identities, fprs=[peers.FPR], threads=w.threads),
    "compare": lambda p, w: p.compare(
        {"rows": w.rows, "rival": w.files["rival"]}, w.identities, fprs=[peers.FPR], threads=w.threads
    ),
    "identify": lambda p, w: p.identify(w.rows, w.identities, retrieval=True, threads=w.threads),
    "labelled_roc_curve": lambda p, w: p.labelled_roc_curve(
        column(w, "trials", "score"), column(w, "trials", "label"), 1
    ),
    "fit_llr": lambda p, w: p.fit_llr(column(w, "trials", "score"), column(w, "trials", "label")),
    "audit_scores": lambda p, w: p.audit_scores(
        column(w, "people", "score"), column(w, "people", "label"), 1, column(w, "people", "group"), threads=w.threads
    ),
    "fit_matcher": lambda p, w: p.fit_matcher(w.rows, w.identities, threads=w.threads),
    "index_vectors": lambda p, w: p.load_similarity(w.folder / "out/model.json").index_vectors(w.rows),
}

ROWS = "rows.npy --labels labels.csv"
VERIFY = f"verify {ROWS} --fpr {peers.FPR}"
TAIL = f"verify {ROWS} --fpr 1e-4,1e-5"
RETRIEVAL = f"identify {ROWS} --retrieval"
SEARCH = f"identify {ROWS} --gallery gallery.npy --gallery-labels enrolled.npy"
CALIBRATE = "calibrate trials.csv --format csv --out out/llr.json"
AUDIT = "audit people.csv --score score --label label --positive 1 --group group"
LEARN = f"learn {ROWS} --out out/model.json"
EMBED = "embed rows.npy --model out/model.json --out out/embedded.npy"
CLASSIFY = "classify table.csv --label label --ignore group,outcome --out out/classes.json"
PREDICT = "predict table.csv --model out/classes.json --out out/ranked.csv"
FAIR = "fair table.csv --label outcome --positive 1 --group group --ignore label --ramps 0 --constraint roc"
FAIR += " --out out/fair.json"
TEMPLATES = f"verify rows.npy --labels media.txt --template 2 --medium 3 --pairs pairs.txt --fpr {peers.FPR}"
TO_FPR = f"{VERIFY} --max-fpr {peers.FPR}"


def small_and_large(case: Case, small: int) -> list[Case]:
    return [replace(case, name=f"{case.name}-small", rows=small), replace(case, name=f"{case.name}-large")]


# Every command, with the rows of its small run.
COMMANDS = [
    (Case("verify", inputs.uneven, 5_000, VERIFY, peers.sklearn_pairs, "pair_roc"), 100),
    (Case("intervals", inputs.uneven, 5_000, f"{VERIFY} --intervals", peers.sklearn_pairs, "evaluate"), 300),
    (Case("compare", inputs.uneven, 3_000, f"compare {ROWS} rival.npy", peers.sklearn_two_matchers, "compare"), 300),
    (Case("identify", inputs.uneven, 15_000, RETRIEVAL, peers.sorted_blocks, "identify"), 300),
    (
        Case(
            "scores",
            inputs.trials,
            3_000_000,
            f"scores trials.csv --format csv --fpr {peers.FPR}",
            peers.sklearn_curve,
            "labelled_roc_curve",
        ),
        2_000,
    ),
    (Case("calibrate", inputs.trials, 8_000_000, CALIBRATE, peers.sklearn_logistic, "fit_llr"), 2_000),
    (Case("audit", inputs.scored_people, 500_000, AUDIT, peers.sklearn_resample, "audit_scores", repeats=1000), 2_000),
    (Case("learn", inputs.uneven, 3_000, LEARN, peers.sklearn_lda_search, "fit_matcher"), 400),
    (
        Case(
            "embed",
            inputs.uneven,
            100_000,
            EMBED,
            peers.numpy_embedding,
            "index_vectors",
            before=f"{LEARN} --method centring",
        ),
        400,
    ),
    (Case("classify", inputs.table, 200_000, CLASSIFY, peers.sklearn_duels, "fit_table_classifier"), 1_000),
    (Case("predict", inputs.table, 200_000, PREDICT, peers.pandas_rankings, "rank_table", before=CLASSIFY), 1_000),
    (Case("fair", inputs.table, 50_000, FAIR, peers.sklearn_network, "fit_fair_table_score", repeats=12), 1_000),
]

CASES = [
    Case("tail", inputs.grown, 65_536, TAIL, peers.products),
    Case("tail-report", inputs.grown, 65_536, f"{TAIL} --intervals --group group --report out/r.html", peers.products),
    Case("classes", inputs.ten_classes, 24_000, VERIFY, peers.products),
    Case("classes-intervals", inputs.ten_classes, 24_000, f"{VERIFY} --intervals", peers.products),
    Case("classes-retrieval", inputs.ten_classes, 24_000, RETRIEVAL, peers.products),
    Case("classes-retrieval-numpy", inputs.ten_classes, 24_000, RETRIEVAL, peers.sorted_blocks),
    Case("whole", inputs.even, 24_000, VERIFY, peers.products),
    Case("whole-intervals", inputs.even, 24_000, f"{VERIFY} --intervals", peers.products),
    Case("whole-worst", inputs.even, 24_000, f"{VERIFY} --worst 20", peers.products),
    Case("int8", inputs.int8, 24_000, VERIFY, peers.products),
    Case("top-1", inputs.gallery, 400_000, SEARCH, peers.products),
    Case("top-100", inputs.gallery, 400_000, f"{SEARCH} --candidates 100", peers.products),
    Case("csv", inputs.text_rows, 24_000, "verify rows.csv --pairs pairs.csv", peers.pandas_reading),
    *(sized for case, small in COMMANDS for sized in small_and_large(case, small)),
    Case("faiss-cosine", inputs.even, 24_000, TO_FPR, peers.faiss_range_search, only_by_name=True),
    Case(
        "faiss-hamming",
        inputs.codes,
        16_384,
        f"{TO_FPR} --similarity hamming",
        peers.faiss_range_search,
        only_by_name=True,
    ),
    Case("templates", inputs.templates, 469_375, TEMPLATES, peers.numpy_templates, only_by_name=True),
]
