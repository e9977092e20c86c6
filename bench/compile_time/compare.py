"""Prints the time to compile the main job, over that of a file with one dense Eigen product and an LDLT.

Arguments are the compiler and its flags. Each time is the best of three turns.
"""

import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = [
    "bench/compile_time/ldlt.cpp",
    "bench/compile_time/in_memory.cpp",
    "bench/compile_time/in_memory.cpp -DPAIRRANK_COMPILED",
    "bench/compile_time/umbrella.cpp",
    "examples/all_pairs.cpp",
    "tests/package/consumer/main_job.cpp",
]


def seconds_to_compile(compiler: list[str], source: str) -> float:
    began = time.perf_counter()
    subprocess.run(
        [*compiler, "-std=c++20", "-Iinclude", "-c", *source.split(), "-o", "/dev/null"], cwd=ROOT, check=True
    )
    return time.perf_counter() - began


def main(compiler: list[str]) -> None:
    turns = [[seconds_to_compile(compiler, source) for source in SOURCES] for _ in range(3)]
    best = [min(times) for times in zip(*turns, strict=True)]
    for source, seconds in zip(SOURCES, best, strict=True):
        print(f"{source}: {seconds:.1f} s, ratio {seconds / best[0]:.2f}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["g++", "-O2", "-I/usr/include/eigen3"])
