"""Checks the layers, the umbrella header, the API test, the front ends, and the docs' listings and links."""

import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from public_names import public_names

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = ROOT / "include" / "pairrank"
ROWS = [
    ["core"],
    ["pairs", "synthetic"],
    ["roc", "ustat"],
    ["learn"],
    ["proc", "metric", "treerank", "labelrank", "weighting", "backends"],
    ["fairness"],
    ["matcher"],
    ["io"],
]
ROW_OF = {folder: row for row, folders in enumerate(ROWS) for folder in folders}
FRONT_ENDS = ["examples/cli", "examples/python"]
NOT_IN_UMBRELLA = re.compile(r"/detail/|/simd/|^io/(models|findings)/|^io/npz\.hpp$|^core/mpi\.hpp$")


def headers() -> list[str]:
    return sorted(path.relative_to(LIBRARY).as_posix() for path in LIBRARY.glob("*/**/*.hpp"))


def included_by(header: str) -> list[str]:
    return re.findall(r"#include <pairrank/(.+)>", (LIBRARY / header).read_text())


def layer_faults() -> Iterator[str]:
    for header in headers():
        folder = header.split("/")[0]
        for other in included_by(header):
            other_folder = other.split("/")[0]
            if other_folder != folder and ROW_OF.get(other_folder, len(ROWS)) >= ROW_OF[folder]:
                yield f"{header} includes {other}, which is not on a lower row"
        text = (LIBRARY / header).read_text()
        if folder != "io" and re.search(r"#include <(fstream|filesystem|cstdio|iostream)>", text):
            yield f"{header} can reach a file or the terminal, which is for io/"
        if not header.startswith("pairs/simd/") and re.search(r"#include <(immintrin|arm_neon)\.h>", text):
            yield f"{header} has intrinsics, which are for pairs/simd/"


def umbrella_faults() -> Iterator[str]:
    public = {header for header in headers() if not NOT_IN_UMBRELLA.search(header)}
    for header in sorted(public ^ set(included_by("pairrank.hpp"))):
        yield f"pairrank.hpp {'lacks' if header in public else 'must not include'} {header}"


def api_faults() -> Iterator[str]:
    test = "".join(path.read_text() for path in (ROOT / "tests" / "api").glob("*.?pp"))
    used = set(re.findall(r"\w+", re.sub(r"//.*|#include.*|TEST_CASE.*", "", test)))
    for header in headers():
        if not re.search("/detail/|/simd/", header):
            for name in sorted(set(public_names((LIBRARY / header).read_text())) - used):
                yield f"{header}: `{name}` is public, so use it in tests/api/ or move it to `detail`"


def front_end_faults() -> Iterator[str]:
    """What a front end needs, any user of the library may need, so it must be public."""
    reaches_detail = re.compile(r"\bdetail::|namespace (pairrank::)?detail\b|<pairrank/\S*(detail|simd)/")
    for folder in FRONT_ENDS:
        for path in sorted((ROOT / folder).rglob("*.[ch]pp")):
            for number, line in enumerate(path.read_text().splitlines(), start=1):
                if reaches_detail.search(line):
                    yield f"{path.relative_to(ROOT)}:{number}: a front end uses `detail`; give the library a public way"


def is_excerpt(listing: str, source: str) -> bool:
    return any(textwrap.indent(listing, " " * indent) in source for indent in range(0, 9, 2))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def page_faults(page: Path) -> Iterator[str]:
    text = page.read_text()
    name = page.relative_to(ROOT)
    for source, listing in re.findall(r"(?:<!-- from (\S+) -->\n)?```cpp\n(.*?)```", text, re.DOTALL):
        if not source.startswith("examples/"):
            yield f"{name}: put <!-- from examples/NAME.cpp --> above the listing that starts {listing[:40]!r}"
        elif not is_excerpt(listing, (ROOT / source).read_text()):
            yield f"{name}: the listing that starts {listing[:40]!r} is not in {source}"
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{name}: the link to {path}#{anchor} leads nowhere"


def main() -> int:
    faults = [*layer_faults(), *umbrella_faults(), *api_faults(), *front_end_faults()]
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        faults.extend(page_faults(page))
    print("\n".join(faults) or "The layout is sound.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
