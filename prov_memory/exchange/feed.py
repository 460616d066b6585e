"""Keeping another triple store in step, by SPARQL Update. After an erasure, all is withdrawn and sent again."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from prov_memory.exchange import cursors
from prov_memory.exchange.cursors import Place
from prov_memory.model.records import Erasure
from prov_memory.recall.graphs import batch_of
from prov_memory.recall.history import feed_place
from prov_memory.recall.reader import Reader
from prov_memory.recall.withdrawals import withdrawals
from prov_memory.storage import updates
from prov_memory.storage.graph import Batch
from prov_memory.storage.records import Fed

_BATCH = 2_000


def planned(reader: Reader, after: Any) -> Place | None:
    """Where a follower is, given a cursor, a change or a time. None if all that it has of ours must be replaced."""
    if after is None:
        return None
    if cursors.is_cursor(after):
        return cursors.place_of(reader, after)
    (n, _), place, later = feed_place(reader, after), Place(), []
    for row in _rows(reader, 0):
        if row.added and row.n > n:
            later.append(row.seq)
        elif row.added and reader.gate.sees(row.scope):
            place = Place(row.n, row.seq)
    entries = (entry for entry, _ in reader.tables.stored(None, later))
    return None if any(isinstance(e.body, Erasure) or e.envelope.stands_for for e in entries) else place


def write(reader: Reader, output: IO[bytes], start: Place | None) -> str:
    """Write one request, a part at a time, and give the next cursor. Its last line is a comment with that cursor."""
    place = start or Place()
    seen: set[int] = set()

    def changes() -> Iterator[str]:
        nonlocal place
        for rows in updates.chunks((row for row in _rows(reader, place.n) if reader.gate.sees(row.scope)), _BATCH):
            place = Place(rows[-1].n, max([place.seq, *(row.seq for row in rows)]))
            batch = batch_of(
                reader, [row for row in rows if row.added or row.seq not in seen], Batch("", ""), exact=False
            )
            seen.update(row.seq for row in rows if not row.added)
            if start is None:
                batch.outdated, batch.dropped = [], []
            yield from updates.operations(batch)

    operations = chain(withdrawals(reader) if start is None else (), changes())
    output.write((updates.PROLOGUE + next(operations, "INSERT { } WHERE { }")).encode())
    for operation in operations:
        output.write((updates.SEPARATOR + operation).encode())
    cursor = cursors.cursor_of(reader, place)
    output.write(f"\n# {cursor}\n".encode())
    return cursor


def _rows(reader: Reader, after: int) -> Iterator[Fed]:
    while rows := reader.tables.feed(after, _BATCH):
        yield from rows
        after = rows[-1].n
