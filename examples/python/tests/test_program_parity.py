"""Each call gives the program's JSON, to the last bit, on seeded rows and on the real sets."""

import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from program import Figures, needs_program, program
from samples import People, people, real_file, real_people, trials

import pairrank

pytestmark = needs_program

FILES = "rows.npy --labels rows.csv"
LEFT_OUT_TRIALS = ("failed_genuine", "failed_impostor", "spoofs")
SPLIT_FILES = "probes.npy --labels probes.csv --gallery gallery.npy --gallery-labels gallery.csv"


@pytest.fixture(params=["seeded", "lfw", "orl", "voxceleb1-ecapa", "voxceleb1-xvectors", "vivos-xvectors"])
def data(request: pytest.FixtureRequest) -> People:
    return saved("rows", people(200) if request.param == "seeded" else real_people(request.param))


def saved(name: str, data: People) -> People:
    np.save(f"{name}.npy", data.rows)
    labels = {"identity": data.identities, "group": data.groups, "session": data.sessions}
    pd.DataFrame(labels).to_csv(f"{name}.csv", index=False)
    return data


def saved_probes_and_gallery(data: People) -> tuple[People, People]:
    """A quarter of the identities are not enrolled."""
    is_enrolled = (np.arange(len(data.rows)) % 2 == 0) & (data.identities % 4 != 0)
    return saved("probes", data.take(~is_enrolled)), saved("gallery", data.take(is_enrolled))


def comparable(figures: Figures, *left_out: str) -> Figures:
    """Without what is said of files, and with an option spelt alike whether a sentence has its flag or its keyword."""

    def with_keywords(sentence: str) -> str:
        return re.sub(r"--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), sentence).replace("`", "")

    kept = {key: value for key, value in figures.items() if key not in ("inputs", *left_out)}
    return kept | {key: list(map(with_keywords, kept[key])) for key in ("warnings", "notes") if key in kept}


def assert_same(ours: Figures, arguments: str, *left_out: str) -> None:
    assert comparable(ours, *left_out) == comparable(program(arguments), *left_out)


def test_pair_roc(data: People) -> None:
    assert_same(pairrank.pair_roc(data.rows, data.identities).to_dict(), f"verify {FILES}")


def test_pair_roc_with_sessions_thresholds_and_another_similarity(data: People) -> None:
    curve = pairrank.pair_roc(
        data.rows, data.identities, similarity="dot", max_fpr=1e-2, thresholds=0.5, sessions=data.sessions
    )
    assert_same(curve.to_dict(), f"verify {FILES} --similarity dot --max-fpr 1e-2 --threshold 0.5 --session session")


def test_sampled_pair_roc(data: People) -> None:
    curve = pairrank.pair_roc(data.rows, data.identities, false_accepts=300, lowest_fpr=1e-2, seed=3)
    assert curve.sampling is not None and curve.sampling.impostor_share < 1
    assert_same(curve.report(fprs=1e-2).to_dict(), f"verify {FILES} --false-accepts 300 --fpr 1e-2 --seed 3")


def test_pair_roc_against_a_gallery_with_costs(data: People) -> None:
    probes, gallery = saved_probes_and_gallery(data)
    curve = pairrank.pair_roc(
        probes.rows, probes.identities, gallery=gallery.rows, gallery_identities=gallery.identities
    )
    report = curve.report(costs=[pairrank.DetectionCostOptions(target_prior=0.05)])
    assert_same(report.to_dict(), f"verify {SPLIT_FILES} --costs --target-prior 0.05")


def test_hamming(data: People) -> None:
    codes = np.packbits(data.rows > np.median(data.rows, axis=0), axis=1)
    np.save("rows.npy", codes)
    curve = pairrank.pair_roc(codes, data.identities, similarity="hamming", max_fpr=0.1)
    assert_same(curve.to_dict(), f"verify {FILES} --similarity hamming --max-fpr 0.1")


def test_evaluate_with_groups_guards_costs_and_worst_pairs(data: People) -> None:
    evaluation = pairrank.evaluate(
        data.rows,
        data.identities,
        fprs=[1e-2, 1e-3],
        groups=data.groups,
        guard=True,
        worst_pairs=3,
        costs=[pairrank.DetectionCostOptions()],
        identity_weighting="where_few_dominate",
    )
    flags = "--intervals --fpr 1e-2,1e-3 --group group --guard --worst 3 --costs"
    assert_same(evaluation.to_dict(), f"verify {FILES} {flags}")


def test_evaluate_with_a_cap_a_rival_and_requirements(data: People) -> None:
    evaluation = pairrank.evaluate(
        data.rows,
        data.identities,
        max_fpr=1e-2,
        max_rows_per_identity=4,
        versus_similarity="euclidean",
        min_tpr=0.5,
        max_tpr_loss=0.1,
        identity_weighting="where_few_dominate",
    )
    flags = "--intervals --fpr 1e-3 --max-fpr 1e-2 --max-rows-per-identity 4 --versus-similarity euclidean"
    assert_same(evaluation.to_dict(), f"verify {FILES} {flags} --min-tpr 0.5 --max-tpr-loss 0.1")


def test_compare(data: People) -> None:
    np.save("half.npy", data.rows[:, ::2])
    comparison = pairrank.compare({"rows.npy": data.rows, "half.npy": data.rows[:, ::2]}, data.identities, fprs=1e-2)
    assert_same(comparison.to_dict(), "compare rows.npy half.npy --labels rows.csv --fpr 1e-2")


def test_listed_pairs(data: People) -> None:
    pairs, is_genuine = trials(data)
    folds = np.arange(len(pairs)) % 10
    listed = {"fold": folds, "row_a": pairs[:, 0], "row_b": pairs[:, 1], "same": is_genuine.astype(int)}
    pd.DataFrame(listed).to_csv("pairs.csv", index=False)
    theirs = program(f"verify {FILES} --pairs pairs.csv --pair-ids rows --intervals --fpr 1e-2 --group group")

    scores = pairrank.pair_scores(data.rows, pairs)
    ours = pairrank.evaluate_trials(
        scores, pairs, data.identities, fprs=1e-2, groups=data.groups, identity_weighting="where_few_dominate"
    )
    assert comparable(ours.to_dict()) == comparable(theirs, "similarity", "dimension", "fold_accuracy")
    assert pairrank.fold_accuracy(scores, is_genuine, folds).mean == theirs["fold_accuracy"]["mean"]


def test_the_pairs_and_folds_of_lfw() -> None:
    data, listed = saved("rows", real_people("lfw")), pd.read_csv(real_file("lfw/pairs.csv"))
    listed.to_csv("pairs.csv", index=False)
    theirs = program(f"verify {FILES} --pairs pairs.csv --pair-ids rows")
    scores = pairrank.pair_scores(data.rows, listed[["row_a", "row_b"]])
    ours = pairrank.labelled_roc_curve(scores, listed.same, 1).to_dict()
    assert comparable(ours, *LEFT_OUT_TRIALS) == comparable(theirs, "similarity", "dimension", "rows", "fold_accuracy")
    assert asdict(pairrank.fold_accuracy(scores, listed.same, listed.fold)) == theirs["fold_accuracy"]


def test_pooled_templates(data: People) -> None:
    halves = np.arange(len(data.rows)) % 2
    labels = pd.read_csv("rows.csv").assign(template=2 * data.identities + halves)
    labels.to_csv("rows.csv", index=False)
    pooled = pairrank.pool_templates(data.rows, labels.template, media=labels.session, unit_length=True)
    curve = pairrank.pair_roc(pooled.rows, [int(template) // 2 for template in pooled.templates])
    assert_same(curve.to_dict(), f"verify {FILES} --template template --medium session --unit-length")


def test_identify_in_a_gallery(data: People) -> None:
    probes, gallery = saved_probes_and_gallery(data)
    found = pairrank.identify(
        probes.rows,
        probes.identities,
        gallery=gallery.rows,
        gallery_identities=gallery.identities,
        groups=probes.groups,
    )
    assert_same(found.to_dict(), f"identify {SPLIT_FILES} --group group")
    report = found.report(ranks=[1, 3], fpirs=0.1, candidates=3, intervals=True)
    assert_same(
        report.to_dict(), f"identify {SPLIT_FILES} --group group --ranks 1,3 --fpir 0.1 --candidates 3 --intervals"
    )


def test_retrieval(data: People) -> None:
    found = pairrank.identify(data.rows, data.identities, retrieval=True, sessions=data.sessions)
    assert_same(found.to_dict(), f"identify {FILES} --retrieval --session session")


def test_roc_curve(data: People) -> None:
    pairs, is_genuine = trials(data)
    scores = pairrank.pair_scores(data.rows, pairs)
    np.save("genuine.npy", scores[is_genuine])
    np.save("impostor.npy", scores[~is_genuine])
    report = pairrank.roc_curve(scores[is_genuine], scores[~is_genuine]).report(costs=[pairrank.DetectionCostOptions()])
    assert_same(report.to_dict(), "scores --genuine genuine.npy --impostor impostor.npy --costs")


def test_calibration(data: People) -> None:
    pairs, is_genuine = trials(data)
    scores = pairrank.pair_scores(data.rows, pairs)
    lines = [f"{1 if same else -1} {score!r}\n" for same, score in zip(is_genuine, scores.tolist(), strict=True)]
    Path("scores.txt").write_text("".join(lines))
    fit = pairrank.fit_llr(scores, is_genuine)
    assert_same(fit.to_dict(), "calibrate scores.txt --format bob2 --out theirs.json", "systems")
    assert np.array_equal(pairrank.load_llr("theirs.json").llrs(scores), fit.model.llrs(scores))

    fit.model.save("ours.json")
    applied = fit.model.report(scores, is_genuine)
    assert_same(applied.to_dict(), "calibrate scores.txt --format bob2 --apply ours.json", "systems")


def test_fusing_two_speaker_systems() -> None:
    data, listed = real_people("voxceleb1-ecapa"), pd.read_csv(real_file("voxceleb1-ecapa/pairs.csv"))
    scores = pd.DataFrame(
        {
            "ecapa.txt": pairrank.pair_scores(data.rows, listed[["row_a", "row_b"]]),
            "other.txt": np.loadtxt(real_file("voxceleb1-ecapa/other_system.txt")),
        }
    )
    keys = listed[["row_a", "row_b"]]
    for name, first in [*scores.items(), ("trials.txt", listed.same)]:
        pd.concat([first, keys], axis=1).to_csv(name, sep=" ", header=False, index=False)
    fit = pairrank.fit_llr(scores, listed.same, fit_prior=0.1)
    assert_same(fit.to_dict(), "calibrate ecapa.txt other.txt --format voxceleb --trials trials.txt --fit-prior 0.1")


@pytest.mark.parametrize("source", ["seeded", "compas"])
def test_audit(source: str) -> None:
    if source == "compas":
        table = pd.read_csv(real_file("compas/compas.csv"))[["decile_score", "is_recid", "sex"]]
    else:
        random = np.random.default_rng(0)
        labels = random.integers(2, size=500)
        scores = labels * 3 + random.integers(10, size=500)
        table = pd.DataFrame({"decile_score": scores, "is_recid": labels, "sex": random.choice(["F", "M"], 500)})
    table.to_csv("table.csv", index=False)
    audit = pairrank.audit_scores(table.decile_score, table.is_recid, 1, table.sex, resamples=100)
    flags = "--score decile_score --label is_recid --positive 1 --group sex --resamples 100"
    assert_same(audit.to_dict(), f"audit table.csv {flags}")


@pytest.mark.parametrize("data", ["seeded", "lfw", "voxceleb1-ecapa"], indirect=True)
def test_learning_and_model_files(data: People) -> None:
    fit = pairrank.fit_matcher(
        data.rows, data.identities, fpr=1e-2, backend="whitening", centring="mean", shrinkage=0.5
    )
    flags = "--fpr 1e-2 --method whitening --centring mean --shrinkage 0.5"
    assert_same(fit.to_dict(), f"learn {FILES} {flags} --out theirs.json", "model")
    fit.model.save("ours.json")
    assert Path("ours.json").read_bytes() == Path("theirs.json").read_bytes()

    model = pairrank.load_similarity("theirs.json")
    curve = pairrank.pair_roc(data.rows, data.identities, similarity=model, max_fpr=1e-2)
    assert_same(curve.to_dict(), f"verify {FILES} --model theirs.json --max-fpr 1e-2")
    program("embed rows.npy --model ours.json --out vectors.npy")
    assert np.array_equal(model.index_vectors(data.rows).vectors, np.load("vectors.npy"))


def test_the_automatic_choice() -> None:
    data = saved("rows", people(200))
    fit = pairrank.fit_matcher(data.rows, data.identities, fpr=1e-2)
    assert_same(fit.to_dict(), f"learn {FILES} --fpr 1e-2 --out theirs.json", "model")
