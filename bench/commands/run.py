"""Times every command, its Python call and its library call beside a peer, and prints the ratios, worst first.

    python bench/commands/run.py build/bin/pairrank [NAME ...]

A name may be a pattern, such as 'classes*'. It needs GNU time, pandas, pyarrow and scikit-learn. Python calls are timed
if the package is installed, and library calls if bench_library is beside the program. The cases `tail*` need the
x-vectors in PAIRRANK_DATA_DIR. Each time is the best of several turns. The program's includes its start and its
reading. Beside it, every peer but the products pays for reading too, though not for starting Python or for imports.
"""

import argparse
import fnmatch
import functools
import importlib
import importlib.util
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peers
import pyarrow
from cases import CASES, PYTHON_CALLS, Case
from peers import Work
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: float
    peer: str
    peer_seconds: float
    megabytes: str = ""

    @property
    def ratio(self) -> float:
        return self.seconds / self.peer_seconds

    def __str__(self) -> str:
        times = f"{self.seconds:10.4f}{self.peer_seconds:10.4f}"
        return f"{self.name:32}{self.ratio:7.2f}{times}{self.megabytes:>9}  {self.peer}"


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


class Bench:
    def __init__(self, flags: argparse.Namespace) -> None:
        self.flags = flags
        self.clock: Callable[[], float] = processor_seconds if flags.cpu else time.perf_counter
        self.peer_runs: dict[tuple[Path, str], tuple[float, Any]] = {}

    def best(self, task: Callable[[], object]) -> tuple[float, Any]:
        """The least time of up to 25 turns, which stop once they have used their seconds, and the task's result."""
        times: list[float] = []
        while not times or (len(times) < 25 and sum(times) < self.flags.seconds):
            start = self.clock()
            result = task()
            times.append(self.clock() - start)
        return min(times), result

    def folder_for(self, case: Case) -> Path:
        rows = max(round(case.rows * self.flags.scale), min(case.rows, 2_000))
        folder: Path = self.flags.folder / f"{case.write.__name__}_{rows}"
        if not (folder / "out").exists():
            folder.mkdir(parents=True, exist_ok=True)
            case.write(folder, rows)
            (folder / "out").mkdir()
        return folder

    def run_program(self, command: str, folder: Path) -> Any:  # noqa: ANN401
        # GNU time reads the peak memory, since a child of this process would inherit its peak.
        words = ["time", "-f", "%M", "-o", "out/peak", self.flags.program, *command.split()]
        words += ["--json", "--threads", str(self.flags.threads)]
        ended = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE)
        if ended.returncode not in (0, 1):  # 1 is a whole result that misses a constraint
            sys.exit(f"pairrank {command} failed")
        return json.loads(ended.stdout)

    def peer_seconds(self, case: Case, work: Work) -> float:
        key = work.folder, case.peer.__name__
        if key not in self.peer_runs:
            self.peer_runs[key] = self.best(lambda: case.peer(work))
        seconds, figure = self.peer_runs[key]
        if figure is not None:
            ours = work.printed["retrieval"]["map"] if "retrieval" in work.printed else work.printed["points"][0]["tpr"]
            if not math.isclose(ours, figure, abs_tol=2e-4):  # rounding may move a pair or two
                sys.exit(f"{case.name}: pairrank finds {ours}, and its peer {figure}")
        return seconds * case.repeats

    def timings(self, case: Case) -> Iterator[Timing]:
        work = Work(self.folder_for(case), self.flags.threads)
        if case.before:
            self.run_program(case.before, work.folder)
        seconds, work.printed = self.best(lambda: self.run_program(case.command, work.folder))
        megabytes = f"{int((work.folder / 'out/peak').read_text().split()[-1]) * 1024 / 1e6:.0f}"
        if case.peer is peers.products:
            work.read()
            reading = 0.0
        else:
            reading, _ = self.best(work.read)
        peer, peer_seconds = case.peer.__name__, self.peer_seconds(case, work)
        yield Timing(case.name, seconds, peer, reading + peer_seconds, megabytes)

        if case.call in PYTHON_CALLS and importlib.util.find_spec("pairrank"):
            call = functools.partial(PYTHON_CALLS[case.call], importlib.import_module("pairrank"), work)
            yield Timing(f"{case.name}, Python", self.best(call)[0], peer, peer_seconds)
        library = self.flags.program.with_name("bench_library")
        if case.call and library.exists():
            words = [library, case.call, str(work.threads), str(self.flags.seconds)]
            wall, processor = map(float, subprocess.check_output(words, cwd=work.folder).split())
            yield Timing(f"{case.name}, library", processor if self.flags.cpu else wall, peer, peer_seconds)


def chosen_cases(patterns: list[str]) -> list[Case]:
    if not patterns:
        return [case for case in CASES if not case.only_by_name]
    names = [case.name for case in CASES]
    if unknown := [pattern for pattern in patterns if not fnmatch.filter(names, pattern)]:
        sys.exit(f"No case is named {unknown[0]}. There are: {', '.join(names)}")
    return [case for case in CASES if any(fnmatch.fnmatch(case.name, pattern) for pattern in patterns)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=lambda name: Path(name).absolute())
    parser.add_argument("names", nargs="*", help="the cases to run")
    parser.add_argument("--folder", type=Path, help="keep the inputs here, for the next run")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=1, help="start no further turn after so long")
    parser.add_argument("--scale", type=float, default=1, help="multiply the numbers of rows by this")
    parser.add_argument("--cpu", action="store_true", help="count the processor's time, for a busy machine")
    flags = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    pyarrow.set_cpu_count(flags.threads)
    timings = []
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(flags.threads):
        flags.folder = flags.folder or Path(temporary)
        bench = Bench(flags)
        for case in chosen_cases(flags.names):
            try:
                for timing in bench.timings(case):
                    print(timing, file=sys.stderr)
                    timings.append(timing)
            except (FileNotFoundError, ModuleNotFoundError) as lack:
                print(f"{case.name} is skipped: {lack}", file=sys.stderr)
    print(f"\n{'':32}{'ratio':>7}{'seconds':>10}{'peer':>10}{'peak MB':>9}")
    print(*sorted(timings, key=lambda timing: -timing.ratio), sep="\n")


if __name__ == "__main__":
    main()
