"""Checks what must not compile: a callable that misses its concept, flags that spoil results, an old toolchain.

python3 tests/refusals/check.py g++ -I/usr/include/eigen3
"""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("missed_concepts.cpp")
INCLUDE = SOURCE.parents[2] / "include"


def diagnostics(compiler: list[str], *arguments: str | Path, stage: str = "-fsyntax-only") -> str:
    command = [*compiler, "-std=c++20", f"-I{INCLUDE}", stage, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


def concept_faults(compiler: list[str]) -> Iterator[str]:
    output = diagnostics(compiler, *(["-ferror-limit=0"] if "clang" in compiler[0] else []), SOURCE)
    _, *parts = re.split(rf"{SOURCE.name}:(\d+):\d+: error", output)
    # The compiler quotes the source line, whose mark would match by itself.
    errors = {int(line): re.sub(r"// misses .*", "", text) for line, text in zip(parts[::2], parts[1::2], strict=True)}
    for line, text in enumerate(SOURCE.read_text().splitlines(), 1):
        mark = re.search(r"// misses (\w+)(?:: (.*))?", text)
        error = errors.get(line, "")
        if mark and not re.search(rf"satisf.*\b{mark[1]}\b|\b{mark[1]}<.*evaluated to false", error):
            yield f"line {line} of {SOURCE.name} does not fail with the name {mark[1]}"
        if mark and mark[2] and mark[2] not in error:
            yield f"line {line} of {SOURCE.name} does not fail with the expression {mark[2]}"
    if len(re.findall(r"error: static assertion failed.*copies the row in every call", output)) != 2:
        yield "the two callables that copy their rows are not both refused"


def fast_math_faults(compiler: list[str]) -> Iterator[str]:
    for flag in ["-ffast-math", "-Ofast", "-ffinite-math-only"]:
        header = INCLUDE / "pairrank" / "roc" / "roc_curve.hpp"
        if "needs IEEE arithmetic" not in diagnostics(compiler, flag, "-E", "-x", "c++", header):
            yield f"{flag} is not refused"


def intel_syntax_faults(compiler: list[str]) -> Iterator[str]:
    """With Eigen 3, as Debian 12 has it."""
    if "clang" not in compiler[0] or platform.machine() != "x86_64":
        return
    header = INCLUDE / "pairrank" / "core" / "types.hpp"
    if "-masm=intel makes" not in diagnostics(compiler, "-masm=intel", "-o", os.devnull, "-xc++", header, stage="-c"):
        yield "-masm=intel is not refused"


def toolchain_faults(compiler: list[str]) -> Iterator[str]:
    version = "__clang_major__" if "clang" in compiler[0] else "__GNUC__"
    for flags in [["-std=c++17"], [f"-U{version}", f"-D{version}=11"]]:
        header = INCLUDE / "pairrank" / "pairrank.hpp"
        errors = re.findall(r"error: .*", diagnostics(compiler, *flags, "-x", "c++", header))
        if len(errors) != 1 or "pairrank needs" not in errors[0]:
            yield f"{' '.join(flags)} does not give the one error that names the toolchain, but {errors[:3]}"


def main(compiler: list[str]) -> int:
    checks = [concept_faults, fast_math_faults, intel_syntax_faults, toolchain_faults]
    faults = [fault for check in checks for fault in check(compiler)]
    print("\n".join(faults) or f"{compiler[0]} refuses each misuse, and says why.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
