"""Warnings, the names of options in messages, and the progress of long calls."""

import inspect
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache

ProgressCallback = Callable[[str, int, int], object]
Progress = bool | ProgressCallback | None

# The keywords that settle a doubt about the input. A call takes them as **reading, and `pair_roc` describes them.
READING = {"unlabelled", "spelling", "ignore", "keep", "by_order", "self_matches", "as_listed"}
# The application's options whose keywords are spelt otherwise.
_KEYWORDS = {
    "method": "backend",
    "sizes": "gallery_sizes",
    "group": "groups",
    "session": "sessions",
    "stratum": "strata",
    "target_priors": "target_prior",
    "versus_model": "versus_similarity",
    "gallery_labels": "gallery_identities",
}


class PairrankWarning(UserWarning):
    """A doubt about a result, with its cure if there is one."""


def warn(messages: Iterable[str]) -> None:
    """Warns of each message, at the caller's own line."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in messages:
        warnings.warn(message, PairrankWarning, stacklevel=level)


@cache
def _all_keywords() -> set[str]:
    public = vars(sys.modules["pairrank"]).values()
    methods = [method for value in public if inspect.isclass(value) for method in vars(value).values()]
    calls = filter(inspect.isfunction, [*public, *methods])
    named = {name for function in calls for name in inspect.signature(function).parameters}
    return named | READING | {"smoothing", "comparison"}  # those two are of `pairrank.torch`


def keyword_for(option: str) -> str | None:
    """What a message calls an option of the application. None if no call has it, and then no cure offers it."""
    keyword = _KEYWORDS.get(option, option)
    return f"`{keyword}`" if keyword in _all_keywords() else None


class _ProgressBar:
    """One line on standard error that shows a stage, its share done and its time left."""

    _CELLS = 24

    def __init__(self, delay: float) -> None:
        self._first_draw = time.monotonic() + delay
        self._stage = ""
        self._start = (0.0, 0)  # when the stage was first seen, and how much of it was done
        self._width = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage or done < self._start[1]:
            self._stage, self._start = stage, (now, done)
        if now < self._first_draw or total <= 0:
            return
        share = min(done / total, 1)
        cells = ("#" * int(share * self._CELLS)).ljust(self._CELLS, ".")
        line = f"{stage} [{cells}] {share:.0%}"
        began, done_then = self._start
        if done > done_then:
            minutes, seconds = divmod(round((now - began) * (total - done) / (done - done_then)), 60)
            line += f", {minutes} min {seconds} s left" if minutes else f", {seconds} s left"
        self._draw(line)

    def wipe(self) -> None:
        if self._width > 0:
            self._draw("")

    def _draw(self, line: str) -> None:
        # Notebooks honour a carriage return, but not the codes that clear a terminal's line.
        print("\r" + line.ljust(self._width), end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)


def _is_watched() -> bool:
    in_notebook = "ipykernel" in sys.modules
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def showing(progress: Progress) -> Iterator[ProgressCallback | None]:
    """The callback for a `progress` option. By default a bar appears after two seconds, if someone is watching."""
    if callable(progress):
        yield progress
    elif progress or (progress is None and _is_watched()):
        bar = _ProgressBar(delay=0 if progress else 2)
        try:
            yield bar
        finally:
            bar.wipe()
    else:
        yield None
