"""Recognising our own output when it comes back as input. Captured again, a guess would return as a person's words."""

import re
from collections.abc import Callable
from typing import NamedTuple

from prov_memory.model.text import one_line

_DOT = r"[\s>]*+(?:·|\\u00b7)[\s>]*+"  # a label may have been wrapped, quoted or escaped on its way back
_LABEL = re.compile(rf"\[(?:human|relayed|tool|model){_DOT}[^\[\]]{{1,4000}}?(?<=[\s·7])(?P<id>RA[\w-]{{10}})\]")
_BLOCK = re.compile(r".*+(?:\r?\n {4}.*+)*+")
_GAP = re.compile(r"[\s>]*+")
_NOTHING = re.compile(r"\s*+(?:Nothing known\.|\([\d,]+ more claims? did not fit\.\))\s*+")
_FRAME = re.compile(
    r"^[ \t>│├└─-]*+(?:\([\d,]+ more claims? did not fit\.\)|[\d,]+ claims? left out\.|# Hand-over of \d{4}-.*"
    r"|conflict RA[\w-]{10} · .*|\((?:evidence · .*|see RA[\w-]{10} above\)|a premise outside your view\)))?\r?$",
    re.MULTILINE,
)
_HEADING = re.compile(r"^## .*+(?=\r?\n- \[(?:human|relayed|tool|model) · )", re.MULTILINE)


class Rest(NamedTuple):
    """What is left of a text without our own output."""

    text: str
    clean: bool
    """False if a recalled claim's words are still in it, so that it cannot be taken for anybody else's."""


def without_echoes(text: str, words_of: Callable[[str], str | None]) -> Rest | None:
    """Cut each label, with its claim's words, and the lines that we put around claims. None if nothing is ours.

    `words_of` gives the text of the claim with an id. Where it has none, the cut runs to the end of the indented lines.
    """
    if _NOTHING.fullmatch(text):
        return Rest("", clean=True)
    if not _LABEL.search(text):
        return None
    text, kept, recalled, end = _HEADING.sub("", text), [], set(), 0
    while label := _LABEL.search(text, end):
        kept.append(text[end : label.start()])
        end = _end_of_claim(text, label.end(), words := words_of(label["id"]))
        recalled.add(one_line(words or ""))
    rest = re.sub(r"\n\s*\n", "\n\n", _FRAME.sub("", "".join(kept) + text[end:])).strip()
    flat = one_line(rest)
    return Rest(rest, clean=not any(words in flat for words in recalled if words))


def _end_of_claim(text: str, start: int, words: str | None) -> int:
    block = _BLOCK.match(text, start)
    block_end = block.end() if block else start
    end = start
    for number, word in enumerate((words or "").split()):
        gap = _GAP.match(text, end)
        places = [place for place in (gap.end() if gap else end, end + 1) if text.startswith(word, place)]
        if not places:  # only the label was quoted; or the words were cut short or escaped, and their end is not known
            return max(block_end, end) if number else start
        end = places[0] + len(word)
    return end if words else block_end


def echoed(text: str) -> tuple[str, str] | None:
    """If `text` starts with a label: the id in it, and the words after it."""
    match = _LABEL.match(text)
    return (match["id"], text[match.end() :].strip()) if match else None
