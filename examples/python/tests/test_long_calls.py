"""Other threads run during a call, Ctrl-C ends it, and its arrays keep their memory until it ends."""

import gc
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pytest
from samples import people

import pairrank

DATA = people(100)
EXPECTED = pairrank.pair_roc(DATA.rows, DATA.identities).auc()


def test_an_array_may_change_shape_during_a_call() -> None:
    rows = DATA.rows.copy()

    def reshape(*_progress: object) -> None:
        rows.resize((rows.size, 1), refcheck=False)

    assert pairrank.pair_roc(rows, DATA.identities, progress=reshape).auc() == EXPECTED
    assert rows.shape[1] == 1


@pytest.mark.parametrize("through_a_view", [False, True])
def test_an_array_cannot_be_shrunk_until_the_call_ends(through_a_view: bool) -> None:
    rows = DATA.rows.copy()

    def shrink(*_progress: object) -> None:
        with pytest.raises(ValueError, match="cannot resize"):
            rows.resize((1, 1), refcheck=False)
        tried.append(True)

    tried: list[bool] = []
    curve = pairrank.pair_roc(rows[:] if through_a_view else rows, DATA.identities, progress=shrink)
    assert tried
    rows.resize((1, 1), refcheck=False)
    assert curve.auc() == EXPECTED


def test_an_array_outlives_its_callers_reference_but_not_the_call() -> None:
    holder = [DATA.rows.copy()]
    alive = weakref.ref(holder[0])

    def drop(*_progress: object) -> None:
        holder.clear()
        gc.collect()

    evaluation = pairrank.evaluate(holder[0], DATA.identities, progress=drop)
    assert not holder and alive() is None
    assert evaluation.auc.value == pytest.approx(EXPECTED)


def test_a_memory_map_cannot_be_closed_until_the_call_ends(tmp_path: Path) -> None:
    np.save(tmp_path / "rows.npy", DATA.rows)
    rows = np.load(tmp_path / "rows.npy", mmap_mode="r")
    mapping = rows.base
    with pytest.raises(BufferError):
        pairrank.pair_roc(rows, DATA.identities, progress=lambda *_: mapping.close())
    assert pairrank.pair_roc(rows, DATA.identities).auc() == EXPECTED


@pytest.mark.parametrize("call", [pairrank.pair_roc, pairrank.evaluate, pairrank.identify])
def test_an_exception_from_the_progress_callback_ends_the_call(call: Callable[..., object]) -> None:
    def stop(stage: str, done: int, total: int) -> None:
        assert stage and 0 <= done <= total
        raise TimeoutError

    with pytest.raises(TimeoutError):
        call(DATA.rows, DATA.identities, progress=stop)


@pytest.fixture
def heeding_ctrl_c() -> Iterator[None]:
    """A Python that a script has started in the background ignores the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("heeding_ctrl_c")
@pytest.mark.parametrize("call", [pairrank.pair_roc, pairrank.evaluate, pairrank.identify, pairrank.fit_matcher])
def test_another_thread_runs_and_its_ctrl_c_ends_the_call(call: Callable[..., object]) -> None:
    large = people(50_000, rows_each=2, columns=32)
    # Its `put` takes three arguments and runs no Python code, so only the binding can notice the signal.
    reports: queue.SimpleQueue[object] = queue.SimpleQueue()

    def press_ctrl_c() -> None:
        reports.get()
        signal.raise_signal(signal.SIGINT)

    presser = threading.Thread(target=press_ctrl_c, daemon=True)
    presser.start()
    with pytest.raises(KeyboardInterrupt):
        call(large.rows, large.identities, threads=1, progress=reports.put)
    presser.join()
    assert reports.qsize() < 10, "the call went on after the signal"


def test_a_bar_is_drawn_on_request_and_wiped(capsys: pytest.CaptureFixture[str]) -> None:
    pairrank.pair_roc(DATA.rows, DATA.identities)
    assert capsys.readouterr().err == ""
    pairrank.pair_roc(DATA.rows, DATA.identities, progress=True)
    *_, drawn, wiped, rest = capsys.readouterr().err.split("\r")
    assert "pairs [" in drawn and "%" in drawn
    assert wiped.isspace() and len(wiped) >= len(drawn.rstrip()) and rest == ""


@pytest.mark.parametrize("call", ["pair_roc(rows, identities, progress=lambda *_: None)", "evaluate(rows, identities)"])
def test_python_exits_cleanly_with_a_daemon_thread_in_a_call(call: str) -> None:
    script = f"""
import threading, numpy, pairrank
rows, identities = numpy.random.default_rng(0).normal(size=(80, 8)), numpy.arange(80) // 4
called = threading.Event()
def keep_calling():
    while True:
        pairrank.{call}
        called.set()
threading.Thread(target=keep_calling, daemon=True).start()
assert called.wait(60)
"""
    for _ in range(5):
        done = subprocess.run([sys.executable, "-W", "ignore", "-c", script], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
