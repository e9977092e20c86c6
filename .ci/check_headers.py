"""The type check: compiles each header alone, with the flags given.

A few widely included headers are precompiled, and each header starts from the largest of them that it includes. That is
several times faster, and cannot hide a missing include, since the header would have read all of that anyway.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from check_layout import LIBRARY, headers, included_by

BASES = 16


@cache
def reach(header: str) -> frozenset[str]:
    return frozenset([header]).union(*map(reach, included_by(header)))


def base_of(header: str, bases: list[str]) -> str | None:
    return max((base for base in bases if base in reach(header)), key=lambda base: len(reach(base)), default=None)


def choose_bases(everything: list[str]) -> list[str]:
    def headers_spared(bases: list[str]) -> int:
        return sum(len(reach(base)) for header in everything if (base := base_of(header, bases)))

    chosen = ["core/checks.hpp", "core/types.hpp"]  # they hold Eigen, which costs most
    while len(chosen) < BASES:
        chosen.append(max(everything, key=lambda more: headers_spared([*chosen, more]) - len(reach(more))))
    return chosen


def main(flags: list[str]) -> int:
    everything = ["pairrank.hpp", *headers()]
    bases = choose_bases(everything)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        empty = Path(folder) / "empty.hpp"
        empty.touch()

        def compiles(header: str, *more: str) -> bool:
            command = ["clang++-19", *flags, f"-I{LIBRARY.parent}", *more, "-include", str(LIBRARY / header)]
            return subprocess.call([*command, "-x", "c++-header", str(empty)]) == 0

        def precompiled(base: str) -> str:
            return f"{folder}/{bases.index(base)}.pch"

        def precompiles(base: str) -> bool:
            return compiles(base, "-fpch-instantiate-templates", "-o", precompiled(base))

        def compiles_alone(header: str) -> bool:
            base = base_of(header, bases)
            return compiles(header, "-fsyntax-only", *(["-include-pch", precompiled(base)] if base else []))

        passed = all(list(pool.map(precompiles, bases))) and all(list(pool.map(compiles_alone, everything)))
    print(f"{len(everything)} headers {'each compile alone' if passed else 'were checked, and some fail'}.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
