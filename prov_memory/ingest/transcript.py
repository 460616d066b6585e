"""A transcript, from a file or from objects, as a series of turns."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from prov_memory.errors import InvalidInputError
from prov_memory.ingest.chat import ANTHROPIC, OPENAI, ChatReader, Parts, is_message
from prov_memory.ingest.json_records import json_records
from prov_memory.ingest.turns import Skipped, Turn
from prov_memory.ingest.values import fields_of, is_list, wrong_type
from prov_memory.model.decoding import reading_errors, text_stream
from prov_memory.model.text import clipped, one_line, quoted

FORMATS: tuple[str, ...] = (OPENAI, ANTHROPIC)

_WHAT_IS_READ = (
    'give OpenAI chat or Anthropic messages, each with a "role" and "content": '
    'a list of them, one on each line, or {"messages": [...]}'
)


def read_transcript(given: object, format: str | None = None) -> Iterator[Turn | Skipped]:
    """Yield, in order, each text block and tool result of a transcript, and each part that is left out.

    `given` is the path of a JSON or JSONL file, an open file (it is left open), an iterable of messages, one message,
    or a request body with `messages`. A message is a dict or an SDK's object. `format` is one of `FORMATS`; without
    it, all of them are understood.

    Files stream, so `InvalidInputError` can come after some turns: write nothing until the iterator has ended.
    """
    reader = ChatReader(_known_format(format))
    if isinstance(given, str | os.PathLike):
        return _read_path(os.fsdecode(given), reader)
    if callable(getattr(given, "read", None)):
        return _read_open_file(given, reader)
    return _Walk("the transcript", reader).records([("", given)])


def _known_format(given: object) -> str | None:
    format = given.strip().lower() if isinstance(given, str) else None
    if given is not None and format not in FORMATS:
        raise InvalidInputError(f"unknown format {quoted(given)}; use {' or '.join(FORMATS)}, or leave it out")
    return format


def _read_path(path: str, reader: ChatReader) -> Parts:
    name = clipped(one_line(path), 300)
    with reading_errors(name):
        try:
            binary = Path(path).open("rb")  # noqa: SIM115
        except ValueError:
            raise InvalidInputError(f"{quoted(path)} is not a path; {_WHAT_IS_READ}") from None
        with binary:
            yield from _Walk(name, reader).records(json_records(text_stream(binary), name))


def _read_open_file(file: object, reader: ChatReader) -> Parts:
    path = getattr(file, "name", None)
    name = one_line(path) if isinstance(path, str) and path else "the input"
    if getattr(file, "closed", False):
        raise InvalidInputError(f"{name} is closed; give an open file or a path")
    with reading_errors(name):
        stream = cast(TextIO, file) if isinstance(file, io.TextIOBase) else text_stream(cast(BinaryIO, file))
        yield from _Walk(name, reader).records(json_records(stream, name))


def _within(place: str, part: str) -> str:
    return f"{place}, {part}" if place else part


class _Walk:
    """Finds the messages in one input's lists and request bodies, and gives every part and error its place."""

    def __init__(self, name: str, reader: ChatReader) -> None:
        self._name = name
        self._reader = reader
        self._found_message = False
        self._found_other = False

    def records(self, records: Iterable[tuple[str, object]]) -> Parts:
        for place, record in records:
            if is_list(record):
                for number, item in enumerate(record, 1):
                    noun = "conversation" if isinstance(item, dict) and "messages" in item else "message"
                    yield from self._record(item, _within(place, f"{noun} {number}"))
            else:
                yield from self._record(record, place)
        if self._found_other and not self._found_message:
            raise InvalidInputError(f"{self._name} holds no message; {_WHAT_IS_READ}")

    def _record(self, record: object, place: str, *, in_body: bool = False) -> Parts:
        where = place or "message 1"
        messages: Iterable[object] = ()
        with self._at(where):
            fields = fields_of(record)
            if fields is None:
                raise InvalidInputError(f"{quoted(record, 40)} is not a message; {_WHAT_IS_READ}")
            if is_message(fields):
                self._found_message = True
                yield from self._reader.message(fields, where)
            elif "messages" in fields and not in_body:
                if not is_list(listed := fields["messages"]):
                    raise wrong_type('"messages"', listed, "a list")
                messages = listed
                yield from self._reader.request(fields, _within(place, "system"))
            else:
                self._found_other = True
                yield Skipped(where, "not a message")
        for number, message in enumerate(messages, 1):
            yield from self._record(message, _within(place, f"message {number}"), in_body=True)

    @contextmanager
    def _at(self, where: str) -> Iterator[None]:
        try:
            yield
        except InvalidInputError as error:
            raise InvalidInputError(f"{self._name}, {where}: {error}") from None
        except RecursionError:
            raise InvalidInputError(f"{self._name}, {where}: it is nested too deeply; flatten or remove it") from None
