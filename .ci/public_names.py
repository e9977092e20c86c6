"""Lists the top-level names that a header declares outside `detail`. It relies on the layout of clang-format."""

import re
from collections.abc import Iterator

HIDDEN = r"^namespace (pairrank::)?detail\b.*?^\}  // namespace (pairrank::)?detail\S*|//[^\n]*"
DECLARATIONS = [
    r"^(?:struct|class|enum class|concept|using) (\w+)",
    r"^(?:\[\[[^]]+\]\] )?(?!template|requires|extern)\w[^(=\n]*[ &*](\w+)\(",
    r"^inline constexpr \S+ (\w+)",
]


def public_names(header: str) -> Iterator[str]:
    visible = re.sub(HIDDEN, "", header, flags=re.DOTALL | re.MULTILINE)
    for pattern in DECLARATIONS:
        yield from (name for name in re.findall(pattern, visible, re.MULTILINE) if name != "operator")
