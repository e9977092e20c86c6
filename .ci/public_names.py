"""Lists the names that a header declares outside `detail`. It relies on the layout that clang-format gives."""

import re
from collections.abc import Iterator

HIDDEN = [
    r"^namespace (pairrank::)?detail\b.*?^\}  // namespace (pairrank::)?detail\S*",
    r"^ (private|protected):.*?(?=^\};)",
    r"//[^\n]*",
    r"^ *friend [^\n]*",
    r"^[^\n]*detail::\w+ \w+\{\};",
]
DECLARATIONS = [
    r"^(?:struct|class|enum class|concept|using) (\w+)",
    r"^(?:\[\[\w+\]\] )?(?!template|requires)\w[^(=\n]*[ &*](\w+)\(",
    r"^inline constexpr \S+ (\w+)",
]
MEMBER = r"^  (?! |return|using|template|requires|class|struct)[^(=\n]*?[ &*](\w+)(?:\(|;|\{| = )"


def public_names(header: str) -> Iterator[str]:
    for pattern in HIDDEN:
        header = re.sub(pattern, "", header, flags=re.DOTALL | re.MULTILINE)
    for pattern in DECLARATIONS:
        yield from re.findall(pattern, header, re.MULTILINE)
    for body in re.findall(r"^(?:struct|class) [^\n]*\{\n(.*?)^\};", header, re.DOTALL | re.MULTILINE):
        yield from re.findall(r"^  (?:struct|class|using) (\w+)", body, re.MULTILINE)
        yield from (name for name in re.findall(MEMBER, body, re.MULTILINE) if name != "operator")
    for body in re.findall(r"^enum class \w+ \{(.*?)\};", header, re.DOTALL | re.MULTILINE):
        yield from re.findall(r"\w+", body)
