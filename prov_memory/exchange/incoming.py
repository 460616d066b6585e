"""Reading a file of nanopublications, and refusing it whole unless every one is sound."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from prov_memory.errors import InvalidInputError
from prov_memory.model.decoding import reading_errors, text_stream
from prov_memory.model.names import CODE_LENGTH, code_of, code_prefix
from prov_memory.model.progress import Progress, tracked
from prov_memory.model.records import Entry
from prov_memory.model.text import one_line
from prov_memory.rdf import formats, iris, reading, shacl, trusty
from prov_memory.rdf.minting import quads_of
from prov_memory.rdf.terms import Quad

_VALIDATED_TOGETHER = 200


class Incoming(NamedTuple):
    """A record from a file, with the bytes that the ledger would keep."""

    entry: Entry
    trig: bytes


def read(path: Path, name: str, progress: Progress | None) -> dict[str, Incoming]:
    """The records in a file, by IRI."""
    with reading_errors(str(path)), path.open("rb") as file:
        try:
            nanopubs = _grouped(formats.parse(text_stream(file), name))
            found = {
                each.entry.iri: each
                for each in _checked(tracked(nanopubs.items(), progress, "Checking", len(nanopubs)))
            }
        except InvalidInputError as error:
            raise InvalidInputError(f"cannot load {one_line(str(path))}: {error}") from None
    return found


def refusal(iri: str, cause: object) -> InvalidInputError:
    """The error for one nanopublication."""
    return InvalidInputError(f"nanopublication {one_line(iris.nanopub_of(iri))[:200]} is refused: {cause}")


def _grouped(quads: Iterable[Quad]) -> dict[str, list[Quad]]:
    """Quads by nanopublication, in whatever order they come. Equal strings are kept once, to save memory."""
    nanopubs: dict[str, list[Quad]] = {}
    shared: dict[str, str] = {}
    once = shared.setdefault
    for s, p, o, g in quads:
        quad = (once(s, s), once(p, p), once(o, o) if isinstance(o, str) else o, once(g, g))
        nanopubs.setdefault(iris.nanopub_of(g), []).append(quad)
    return nanopubs


def _checked(nanopubs: Iterator[tuple[str, list[Quad]]]) -> Iterator[Incoming]:
    while batch := list(islice(nanopubs, _VALIDATED_TOGETHER)):
        suspect = bool(shacl.violations(quad for _, quads in batch for quad in quads))
        for iri, quads in batch:
            try:
                yield _incoming(iri, quads, validate=suspect)
            except InvalidInputError as error:
                raise refusal(iri, error) from None
            quads.clear()


def _incoming(iri: str, quads: list[Quad], *, validate: bool) -> Incoming:
    reading.require_format(iri, quads)
    code = code_of(iri)
    if len(code_prefix(iri) or "") != CODE_LENGTH or iri != f"{iris.valid_base(iris.base_of(iri))}np/{code}":
        raise InvalidInputError("its IRI is not a Trusty URI under a store's base")
    if not trusty.holds(quads, code):
        raise InvalidInputError("its content does not match its hash, so it was altered or cut short; export it again")
    if validate and (messages := shacl.violations(quads)):
        raise InvalidInputError(". Also, ".join(messages))
    entry = reading.entry_of(iri, quads)
    return Incoming(entry, formats.to_trig(quads_of(entry.body, entry.envelope, iri)))
