"""Checks the layers, the umbrella header, the public names, the application, and the docs' listings and links."""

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
    ["tables"],
    ["io/models"],
]
ROW_OF = {folder: row for row, folders in enumerate(ROWS) for folder in folders}
NOT_IN_UMBRELLA = re.compile(r"/detail/|/simd/|^io/models/|^io/npz\.hpp$|^tables/fit_(table_cl|fair)|^core/mpi\.hpp$")
DEVELOPERS_PAGES = {"architecture.md", "contributing.md", "changelog.md"}

# What the code of each folder may not contain, with the reason.
FORBIDDEN = {
    "include": {
        r"<(iostream|print)>|\bstd::(cout|cerr|clog|print(ln)?)\b": "a header prints",
        r"\b(v?[fd]?printf|f?puts|putchar|perror)\(": "a header prints",
        r"<(svg|html|table|!DOCTYPE)\b": "a header draws",
        r'(?m)^#include "(app|cli|\.\.)/': "a header includes something outside the library",
    },
    "examples/app": {
        r"\bdetail::|namespace (pairrank::)?detail\b|<pairrank/\S*(detail|simd)/": "the application names `detail`",
        r'#include [<"](CLI|nanobind|Python\.h|cli/|python/|\.\./)': "the application names a front end",
        r"\bstd::(cout|cerr|clog)\b": "the application prints",
    },
    **{
        front_end: {
            r'#include [<"](pairrank/|Eigen/|\.\./)': "a front end includes the library, and not the application",
            r'#include "app/(engine|checks|jobs|render)/': "a front end includes a step of a job",
            r"\bdetail::(?<!nb::detail::)(?<!nanobind::detail::)": "a front end names `detail`",
        }
        for front_end in ("examples/cli", "examples/python")
    },
}


def headers() -> list[str]:
    return sorted(path.relative_to(LIBRARY).as_posix() for path in LIBRARY.glob("*/**/*.hpp"))


def included_by(header: str) -> list[str]:
    return re.findall(r"#include <pairrank/(.+)>", (LIBRARY / header).read_text())


def room_of(header: str) -> str:
    return "io/models" if header.startswith("io/models/") else header.split("/")[0]


def layer_faults() -> Iterator[str]:
    for header in headers():
        folder = room_of(header)
        for other in included_by(header):
            other_folder = room_of(other)
            if other_folder != folder and ROW_OF.get(other_folder, len(ROWS)) >= ROW_OF[folder]:
                yield f"{header} includes {other}, which is not on a lower row"
        text = (LIBRARY / header).read_text()
        if not folder.startswith("io") and re.search(r"#include <(fstream|filesystem|cstdio)>", text):
            yield f"{header} can reach a file, which is for io/"
        if not header.startswith("pairs/simd/") and re.search(r"#include <(immintrin|arm_neon)\.h>", text):
            yield f"{header} has intrinsics, which are for pairs/simd/"


def umbrella_faults() -> Iterator[str]:
    public = {header for header in headers() if not NOT_IN_UMBRELLA.search(header)}
    for header in sorted(public ^ set(included_by("pairrank.hpp"))):
        yield f"pairrank.hpp {'lacks' if header in public else 'must not include'} {header}"


def without_comments(source: str) -> str:
    return re.sub(r"(?m)(^| )//.*", "", source)


def names_in_manual() -> set[str]:
    pages = [ROOT / "README.md", *(page for page in ROOT.glob("docs/*.md") if page.name not in DEVELOPERS_PAGES)]
    code = [span for page in pages for span in re.findall(r"```.*?```|`[^`\n]*`", page.read_text(), re.DOTALL)]
    return set(re.findall(r"\w+", " ".join(code)))


def name_faults() -> Iterator[str]:
    """A name is public only if the manual shows it, and tests/api may use no other."""
    shown = names_in_manual()
    for header in headers():
        if not re.search("/detail/|/simd/", header):
            for name in sorted(set(public_names((LIBRARY / header).read_text())) - shown):
                yield f"{header}: `{name}` is public, so show it in the manual or move it to `detail`"
    for test in sorted(ROOT.glob("tests/api/*.?pp")):
        if re.search(r"\bdetail\b", without_comments(test.read_text())):
            yield f"{test.relative_to(ROOT)} uses `detail`, which is not promised"


def forbidden_faults() -> Iterator[str]:
    for folder, rules in FORBIDDEN.items():
        for path in sorted((ROOT / folder).rglob("*.[ch]pp")):
            code = without_comments(path.read_text())
            for pattern, reason in rules.items():
                if found := re.search(pattern, code):
                    yield f"{path.relative_to(ROOT)}: {reason}: {found[0]}"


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
    faults = [*layer_faults(), *umbrella_faults(), *name_faults(), *forbidden_faults()]
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        faults.extend(page_faults(page))
    print("\n".join(faults) or "The layout is sound.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
