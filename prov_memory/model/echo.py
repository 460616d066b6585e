"""Recognising our own output when it comes back as input. Captured again, a guess would return as a person's words."""

import re

LABEL = r"\[(?:human|relayed|tool|model) (?:·|\\u00b7) [^\[\]\n]{1,4000}? (?:·|\\u00b7) (?P<id>RA[\w-]{10})\]"
_ENTRY = re.compile(rf"(?:^[ \t│├└─-]*+)?{LABEL}.*+(?:\r?\n {{4}}.*+)*+", re.MULTILINE)
_FRAME = re.compile(
    r"^(?:Nothing known\.|\([\d,]+ more claims? did not fit\.\)|[\d,]+ claims? left out\.|# Hand-over of \d{4}-.*"
    r"|[ │├└─]*+\((?:evidence · .*|see RA[\w-]{10} above\)|a premise outside your view\)))\r?$",
    re.MULTILINE,
)
_HEADING = re.compile(r"^## .*+(?=\r?\n- \[(?:human|relayed|tool|model) · )", re.MULTILINE)


def without_echoes(text: str) -> str:
    """`text` less each labelled claim, to the end of its indented lines, and the lines that we put around claims."""
    rest = _FRAME.sub("", _ENTRY.sub("", _HEADING.sub("", text)))
    return text if rest == text else re.sub(r"\n\s*\n", "\n\n", rest).strip()


def echoed(text: str) -> tuple[str, str] | None:
    """If `text` starts with a label: the id in it, and the words after it."""
    match = re.match(LABEL, text)
    return (match["id"], text[match.end() :].strip()) if match else None
