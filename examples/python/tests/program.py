"""The program, for the tests that compare the package with it."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest
from samples import ROOT

PROGRAM = Path(os.environ.get("PAIRRANK_PROGRAM", ROOT / "build" / "bin" / "pairrank"))
Figures = dict[str, Any]

needs_program = pytest.mark.skipif(
    not PROGRAM.exists(), reason="the program is not built; run tests/run, or set PAIRRANK_PROGRAM"
)


def program(arguments: str) -> Figures:
    """Its JSON. A refusal raises ValueError, as in the package."""
    done = subprocess.run([PROGRAM, *arguments.split(), "--json"], capture_output=True, text=True)
    if done.returncode == 2:
        raise ValueError(done.stderr)
    assert done.returncode in (0, 1), done.stderr
    figures: Figures = json.loads(done.stdout)
    return figures
