"""What people type or pipe in, as Python values."""

import io
import json
import math
import sys
from collections.abc import Iterable
from contextlib import suppress

from prov_memory.cli import output
from prov_memory.errors import InvalidInputError
from prov_memory.exchange.files import path_of
from prov_memory.model.decoding import reading_errors, text_stream
from prov_memory.model.text import one_line, quoted

DASH = "-"
"""Stands for standard input or output."""


class Content(io.BytesIO):
    """All of a file or a pipe, with the name that errors give it."""

    name: str

    def rewound(self) -> "Content":
        """Itself, to be read from the start."""
        self.seek(0)
        return self


def content(path: str) -> Content:
    """Read a file, or standard input for `-`."""
    name = "standard input" if path == DASH else one_line(path)
    with reading_errors(name):
        found = Content(_standard_input() if path == DASH else path_of(path).read_bytes())
    found.name = name
    return found


def _standard_input() -> bytes:
    if output.is_terminal(sys.stdin):
        output.note("Reading standard input; end it with Ctrl-D.")
    return sys.stdin.buffer.read() if sys.stdin else b""


def is_pipe(path: str) -> bool:
    """Whether what `path` names can be read only once."""
    with reading_errors(path):
        return path == DASH or (path_of(path).exists() and not path_of(path).is_file())


def text_of(path: str) -> str:
    """The text of a file or of standard input, in whichever Unicode encoding it was saved."""
    found = content(path)
    with reading_errors(found.name):
        return text_stream(found).read()


def text(given: str) -> str:
    """A text as it was typed; or for `-`, standard input without its last line end."""
    return text_of(given).removesuffix("\n").removesuffix("\r") if given == DASH else given


def scalar(given: str) -> str | int | float | bool:
    """A number or a boolean if it would be written back as it was typed, so `007` and `1.10` stay strings.

    Double quotes make a string of anything.
    """
    with suppress(ValueError, RecursionError):
        value = json.loads(given)
        if isinstance(value, str):
            return value
        if isinstance(value, int | float) and json.dumps(value) == given and abs(value) < math.inf:
            return value
    return given


def pairs(given: Iterable[str], flag: str, form: str) -> list[tuple[str, str]]:
    """Split each use of an option at its first `=`."""
    split = [each.partition("=") for each in given]
    for name, sign, rest in split:
        if not name or not sign:
            raise InvalidInputError(f"{flag} takes {form}, not {quoted(name + sign + rest)}")
    return [(name, value) for name, _, value in split]
