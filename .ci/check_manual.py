"""Runs the manual's commands with the built program: check_manual.py PROGRAM [--print]

The `console` blocks of a page run in order in one scratch folder, and each command must print the lines under it, where
a line of `...` stands for any lines. The commands of `sh` blocks name the reader's own files, so only their flags are
checked. With --print, the whole output of each command is shown, for bringing a page up to date.
"""

import functools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def blocks(page: Path, language: str) -> list[str]:
    """With each continued command on one line."""
    found = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [block.replace("\\\n", " ") for block in found]


def shows(shown: str, printed: str) -> bool:
    lines = [r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + r"\n" for line in shown.splitlines()]
    return re.fullmatch("".join(lines), printed) is not None


def session_faults(page: Path, program: Path, prints: bool) -> Iterator[str]:
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE)
    environment = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "examples").symlink_to(ROOT / "examples")
        for command, shown in steps:
            run = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True)
            printed = run.stdout + run.stderr
            if prints:
                print(f"$ {command}\n{printed}")
            if run.returncode != 0 or not shows(shown, printed):
                yield f"{page.relative_to(ROOT)}: `{command}` ends with status {run.returncode}, and prints:\n{printed}"


@functools.cache
def flags_of(program: Path, command: str) -> set[str]:
    run = subprocess.run([program, command, "--help"], capture_output=True, text=True)
    is_command = f"pairrank {command} " in run.stdout
    return set(re.findall(r"--[\w-]+", run.stdout)) if is_command else set()


def flag_faults(page: Path, program: Path) -> Iterator[str]:
    for command, rest in re.findall(r"(?:pairrank|examples/run) ([a-z]+) ([^#&|;\n]*)", "".join(blocks(page, "sh"))):
        for word in shlex.split(rest):
            if word.startswith("--") and word not in flags_of(program, command):
                yield f"{page.relative_to(ROOT)}: pairrank {command} has no flag {word}"


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    faults: list[str] = []
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        faults.extend(session_faults(page, program, prints="--print" in sys.argv))
        faults.extend(flag_faults(page, program))
    print("\n".join(faults) or "The manual's commands do what it shows.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
