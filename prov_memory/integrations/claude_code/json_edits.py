"""A JSON document with a new value, in which all that stayed the same keeps its spelling and its layout."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_BLANK = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | None
    lead: str
    """From the comma or the bracket up to the value."""
    text: str
    value: Any


def rewritten(document: str, value: Any) -> str:
    """`document`, which is valid JSON or blank, changed to hold `value`."""
    body = document.strip()
    indent = re.search(r"\n([ \t]+)\S", body)
    layout = _Layout("\r\n" if "\r\n" in document else "\n", indent[1] if indent else "  ")
    if not body:
        return layout.fresh(value, 0) + layout.line_end
    return document.replace(body, layout.changed(body, json.loads(body), value, 0), 1)


class _Layout(NamedTuple):
    line_end: str
    indent: str

    def fresh(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self.indent, ensure_ascii=False).replace("\n", self._break(depth))

    def changed(self, text: str, old: Any, new: Any, depth: int) -> str:
        if old == new:
            return text
        if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
            return self.fresh(new, depth)
        members, parts = list(_members(text)), []
        inline = "\n" not in text
        for key, value in new.items() if isinstance(new, dict) else ((None, each) for each in new):
            same = (
                m for m in members if m.key == key and (key is not None or len(old) == len(new) or m.value == value)
            )
            if member := next(same, None):
                members.remove(member)
                parts.append(member.lead + self.changed(member.text, member.value, value, depth + 1))
                continue
            name = "" if key is None else f"{json.dumps(key)}: "
            if inline:
                parts.append(f" {name}{json.dumps(value, ensure_ascii=False)}")
            else:
                parts.append(self._break(depth + 1) + name + self.fresh(value, depth + 1))
        return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]

    def _break(self, depth: int) -> str:
        return self.line_end + self.indent * depth


def _members(text: str) -> Iterator[_Member]:
    """The members of an object or an array that has some."""

    def skipped(place: int) -> int:
        blank = _BLANK.match(text, place)
        return blank.end() if blank else place

    after = 1
    while after < len(text):
        key, start = None, skipped(after)
        if text[0] == "{":
            key, end = _DECODER.raw_decode(text, start)
            start = skipped(skipped(end) + 1)
        value, end = _DECODER.raw_decode(text, start)
        yield _Member(key, text[after:start], text[start:end], value)
        after = skipped(end) + 1
