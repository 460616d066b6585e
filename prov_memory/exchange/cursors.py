"""How far a follower has got, as a word that tells it nothing of what other scopes write."""

import re
from typing import NamedTuple

from prov_memory.errors import InvalidInputError
from prov_memory.model.names import id_of
from prov_memory.model.text import digest, quoted
from prov_memory.recall.reader import Reader

_CURSOR = re.compile(r"cursor\.(|RA[\w-]{10})\.([0-9a-f]{8})\.([0-9a-f]{12})([0-9a-f]{12})", re.ASCII)


class Place(NamedTuple):
    """The last row of the feed, and the last record, that a follower was sent."""

    n: int = 0
    seq: int = 0


def is_cursor(given: object) -> bool:
    """Whether this was meant as a cursor."""
    return isinstance(given, str) and given.strip().startswith("cursor")


def cursor_of(reader: Reader, place: Place) -> str:
    """The record, the reader, a seal on the state of the views, and the row's number under a mask."""
    record = "".join(id_of(entry.iri) for entry, _ in reader.tables.stored(None, [place.seq]))
    seal = _seal(reader, place.n)
    return f"cursor.{record}.{_reader(reader)}.{seal}{place.n ^ _mask(reader, seal):012x}"


def place_of(reader: Reader, cursor: str) -> Place | None:
    """None if the views were derived anew since, as they are by an erasure, a pruning and `sync --rebuild`."""
    parts = _CURSOR.fullmatch(cursor.strip())
    found = reader.tables.starting_with(parts[1]) if parts and parts[1] else []
    seqs = [reader.tables.seq(entry.iri) or 0 for entry in found if reader.gate.sees(entry.envelope.scope)]
    if not parts or parts[2] != _reader(reader) or (parts[1] and not seqs):
        raise InvalidInputError(
            f"{quoted(cursor)} is not a cursor that this store gave for these scopes and this principal; use the "
            "same ones, or take this store's data out of the other and start again without after"
        )
    n = int(parts[4], 16) ^ _mask(reader, parts[3])
    return Place(n, max(seqs, default=0)) if _seal(reader, n) == parts[3] else None


def _reader(reader: Reader) -> str:
    gate = reader.gate
    return digest(gate.scopes and (gate.scope, gate.principal, sorted(gate.scopes)))[:8]


def _seal(reader: Reader, n: int) -> str:
    return digest(reader.tables.feed_token(n))[:12]


def _mask(reader: Reader, seal: str) -> int:
    return int(digest(reader.tables.meta("generation"), seal)[:12], 16)
