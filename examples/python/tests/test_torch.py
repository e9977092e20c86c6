"""Tensors as inputs, and the loss."""

import functools
import pickle
import runpy

import numpy as np
import pytest
from manual import listings
from samples import ROOT, people

import pairrank
from pairrank._arrays import as_rows
from pairrank._loss import loss_and_gradient

pytest.importorskip("torch")

import torch  # noqa: E402

from pairrank.torch import ProcLoss  # noqa: E402

DATA = people(12, rows_each=3, columns=6)
ROWS = torch.tensor(DATA.rows)
IDENTITIES = torch.tensor(DATA.identities)


@pytest.mark.parametrize("comparison", ["cosine", "dot", "euclidean"])
@pytest.mark.parametrize(("max_fpr", "weighted"), [(0, False), (0.3, False), (0, True)])
def test_the_gradient_passes_torchs_check(comparison: str, max_fpr: float, weighted: bool) -> None:
    loss = ProcLoss(fpr=0.03, max_fpr=max_fpr, comparison=comparison)
    weights = torch.linspace(0.5, 2, len(ROWS)) if weighted else None
    rows = ROWS.double().requires_grad_()
    assert torch.autograd.gradcheck(lambda batch: 3 * loss(batch, IDENTITIES, weights), [rows])
    assert torch.autograd.grad(loss(rows, IDENTITIES, weights), rows)[0].abs().max() > 1e-3


def test_its_defaults_are_the_librarys_and_survive_pickling() -> None:
    data = people(100)
    loss = pickle.loads(pickle.dumps(ProcLoss()))
    value, _ = loss_and_gradient(data.rows, data.identities, None)
    assert loss(torch.tensor(data.rows), data.identities).item() == np.float32(value)


def test_training_raises_the_tpr_of_new_people() -> None:
    training, new = people(100), people(100, seed=1)
    rows, identities = torch.tensor(training.rows), [f"person {identity}" for identity in training.identities]
    scales = torch.ones(rows.shape[1], requires_grad=True)
    optimiser = torch.optim.Adam([scales], lr=0.03)
    for _ in range(40):
        optimiser.zero_grad()
        ProcLoss(fpr=1e-2)(rows * scales, identities).backward()
        optimiser.step()
    before, after = (pairrank.pair_roc(torch.tensor(new.rows) * by, new.identities) for by in [1, scales])
    assert after.at_fpr(1e-2).tpr > before.at_fpr(1e-2).tpr + 0.2


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_narrow_floats_are_computed_in_float32(precision: torch.dtype) -> None:
    narrow = ROWS.to(precision).requires_grad_()
    wide = narrow.detach().float().requires_grad_()
    for rows in [narrow, wide]:
        ProcLoss(fpr=0.03)(rows, IDENTITIES).backward()
    assert torch.equal(narrow.grad, wide.grad.to(precision))
    assert pairrank.pair_roc(narrow, IDENTITIES).to_dict() == pairrank.pair_roc(wide, IDENTITIES).to_dict()


def test_tensors_are_read_in_place_and_give_the_arrays_result() -> None:
    rows = ROWS.clone().requires_grad_()
    assert as_rows(rows, "rows").values.ctypes.data == rows.data_ptr()
    expected = pairrank.pair_roc(DATA.rows, DATA.identities).to_dict()
    assert pairrank.pair_roc(rows, IDENTITIES).to_dict() == expected
    assert pairrank.pair_roc(list(rows), list(IDENTITIES)).to_dict() == expected


def test_a_tensor_keeps_its_memory_during_a_call() -> None:
    rows = ROWS.clone()

    def free(*_progress: object) -> None:
        with pytest.raises(RuntimeError, match="not resizable"):
            rows.untyped_storage().resize_(0)
        rows.set_(torch.zeros(1))

    assert pairrank.pair_roc(rows, IDENTITIES, progress=free).auc() == pairrank.pair_roc(ROWS, IDENTITIES).auc()
    assert rows.shape == (1,)


@pytest.mark.parametrize(
    ("rows", "message"),
    [(ROWS.to("meta"), "on the device meta"), (ROWS.to_sparse(), "sparse")],
    ids=["on a device", "sparse"],
)
def test_bad_tensors_are_refused(rows: torch.Tensor, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        pairrank.pair_roc(rows, IDENTITIES)
    with pytest.raises(ValueError, match=message):
        ProcLoss()(rows, IDENTITIES)


@pytest.mark.parametrize("identities", [torch.arange(len(ROWS)), torch.zeros(len(ROWS))], ids=["genuine", "impostor"])
def test_a_batch_without_one_kind_of_pair_teaches_nothing(identities: torch.Tensor) -> None:
    rows = ROWS.clone().requires_grad_()
    with pytest.warns(pairrank.PairrankWarning, match="so its loss is 0"):
        loss = ProcLoss()(rows, identities)
    assert loss == 0 and not torch.autograd.grad(loss, rows)[0].any()


def test_a_scaler_skips_the_step_of_a_batch_that_overflowed() -> None:
    network, scaler = torch.nn.Linear(ROWS.shape[1], 4), torch.amp.GradScaler("cpu")
    optimiser, before = torch.optim.SGD(network.parameters(), lr=0.1), network.weight.clone()
    with torch.autocast("cpu", dtype=torch.float16):
        loss = ProcLoss()(network(torch.cat([1e7 * ROWS[:1], ROWS[1:]])), IDENTITIES)
    scaler.scale(loss).backward()
    scaler.step(optimiser)
    assert loss.isnan() and torch.equal(network.weight, before)


def test_it_gives_the_same_gradient_within_a_compiled_function() -> None:
    rows, loss = ROWS.clone().requires_grad_(), ProcLoss(fpr=0.03)

    def step(batch: torch.Tensor) -> torch.Tensor:
        return loss(batch.tanh(), IDENTITIES)

    plain, compiled = (torch.autograd.grad(run(rows), rows)[0] for run in [step, torch.compile(step, backend="eager")])
    assert torch.equal(plain, compiled)


def test_a_second_derivative_is_an_error() -> None:
    rows = ROWS.clone().requires_grad_()
    (gradient,) = torch.autograd.grad(ProcLoss()(rows, IDENTITIES) + rows.square().sum(), rows, create_graph=True)
    with pytest.raises(RuntimeError, match="no second derivative"):
        torch.autograd.grad(gradient.sum(), rows)


def test_rows_of_nobody_are_refused_until_they_are_dropped() -> None:
    rows, identities = ROWS.clone().requires_grad_(), IDENTITIES.clone()
    identities[:3] = -1
    with pytest.raises(ValueError, match="`unlabelled`"):
        ProcLoss()(rows, identities)
    weights = torch.linspace(0.5, 2, len(ROWS))
    told, clean = (
        ProcLoss(unlabelled="drop")(rows, identities, weights),
        ProcLoss()(rows[3:], identities[3:], weights[3:]),
    )
    assert told == clean and torch.equal(torch.autograd.grad(told, rows)[0], torch.autograd.grad(clean, rows)[0])


def test_the_manuals_loop_trains_a_network() -> None:
    torch.manual_seed(0)
    network = torch.nn.Linear(ROWS.shape[1], 4)
    before = ProcLoss()(network(ROWS), IDENTITIES).item()
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    (loop,) = (listing for listing in listings("docs/training.md") if "torch" in listing)
    exec(loop, {"network": network, "optimiser": optimiser, "batches": 20 * [(ROWS, IDENTITIES)]})
    assert ProcLoss()(network(ROWS), IDENTITIES).item() < before


def test_a_memory_lowers_the_rate_that_a_small_batch_aims_at() -> None:
    data = people(400, rows_each=2, columns=6)
    batches = list(zip(torch.tensor(data.rows).split(32), torch.tensor(data.identities).split(32), strict=True))
    plain, remembering = (ProcLoss(fpr=1e-3, max_fpr=1e-3, memory=memory) for memory in [0, 1000])
    gains = [(remembering(*batch) - plain(*batch)).item() for batch in batches]
    assert np.mean(gains[-10:]) > 0.1
    assert remembering.eval()(*batches[0]) == plain(*batches[0])
    restored = pickle.loads(pickle.dumps(remembering)).train()
    assert (restored(*batches[0]) - plain(*batches[0])).item() == pytest.approx(gains[0])


def test_the_comparison_of_losses_fills_a_row_for_each() -> None:
    pytest.importorskip("pytorch_metric_learning")
    example = runpy.run_path(str(ROOT / "examples" / "python" / "compare_losses.py"))
    data = people(10, rows_each=30)
    images = example["Images"](torch.tensor(data.rows), torch.tensor(data.identities))
    network = functools.partial(torch.nn.Linear, data.rows.shape[1], example["DIMENSIONS"])
    task = example["Task"](images, images, images, network, lambda: torch.randint(300, (64,)), steps=2, rate=1e-3)
    for contender in example["CONTENDERS"]:
        row = example["compete"](task, contender, seeds=1)
        assert row.startswith(f"| {contender.name} | rate ") and "nan" not in row
