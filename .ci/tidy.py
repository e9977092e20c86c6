"""Runs clang-tidy on every source of a configured build: .ci/tidy.py BUILD [OPTIONS FOR CLANG-TIDY].

Nearly all of its time goes to the templates that the sources share, Eigen's and ours. So the sources are joined in a
few large units, where each instance is checked once.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CATCH_MAIN = "tests/support/main.cpp"  # it compiles Catch2 itself, which must come first


@dataclass
class Unit:
    """Dictionaries serve as ordered sets."""

    sources: dict[Path, None] = field(default_factory=dict)
    flags: dict[str, None] = field(default_factory=dict)


def unit_name(source: Path) -> str:
    if source == ROOT / CATCH_MAIN:
        return "catch_main"
    return "tests" if source.is_relative_to(ROOT / "tests") else "programs"


def flags_in(command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-D", "-I", "-isystem", "-std="))]


def units_of(build: Path) -> dict[str, Unit]:
    units: dict[str, Unit] = defaultdict(Unit)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(build) or source.parent.name == ".cmake":
            continue
        unit = units[unit_name(source)]
        unit.sources[source] = None
        unit.flags.update(dict.fromkeys(flags_in(entry["command"])))
    return units


def lines_that_include(source: Path) -> list[str]:
    """Keeps the `main` of one program, and the names beside it, apart from those of the others."""
    text = source.read_text()
    include = f'#include "{source}"'
    if not re.search(r"^int main\(", text, re.MULTILINE):
        return [include]
    name = re.sub(r"\W", "_", str(source.relative_to(ROOT)))
    if "namespace pairrank::" in text or source == ROOT / CATCH_MAIN:
        return [f"#define main {name}", include, "#undef main"]
    # The headers must be read before the namespace opens.
    headers = [line.replace('"', f'"{source.parent}/', 1) for line in re.findall(r"^#include .*", text, re.MULTILINE)]
    return [*headers, f"namespace {name} {{", include, "}"]


def is_tidy(path: Path, unit: Unit, options: list[str]) -> bool:
    lines = [line for source in unit.sources for line in lines_that_include(source)]
    path.write_text("".join(f"{line}  // NOLINT(readability-duplicate-include)\n" for line in lines))
    return subprocess.call(["clang-tidy-19", "--quiet", *options, str(path), "--", *unit.flags]) == 0


def main(build: Path, options: list[str]) -> int:
    units = units_of(build)
    largest_first = sorted(units, key=lambda name: -len(units[name].sources))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda name: is_tidy(build / f"{name}.cpp", units[name], options), largest_first))
    print(f"clang-tidy checked {sum(len(unit.sources) for unit in units.values())} sources.")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
