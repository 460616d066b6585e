"""A store's vectors, kept in step with its claims. No transaction is open while the model runs."""

import heapq
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from prov_memory.model.progress import Progress, report
from prov_memory.model.records import Statement
from prov_memory.semantic.embedder import Embedder, Matrix
from prov_memory.storage import vectors
from prov_memory.storage.diagnosis import UnwritableError
from prov_memory.storage.ledger import Ledger
from prov_memory.storage.tables import Tables

_PAGE = 256
_BLOCK = 1_024
_CACHED_ROWS = 150_000
"""Vectors held in memory for scopes other than those being searched."""
_RELATED = 0.3
"""A claim that shares no word with a query must be this close to it."""


class _Shelf:
    """The vectors of one scope in memory, in blocks so that growing copies little."""

    def __init__(self) -> None:
        self.last_seq = 0
        self.places: list[int] = []
        self.rows: dict[int, int] = {}
        self.blocks: list[Matrix] = []

    def add(self, places: list[int], matrix: Matrix) -> None:
        joined = bool(self.blocks) and len(self.blocks[-1]) + len(matrix) <= _BLOCK
        self.blocks = [*self.blocks[:-1], np.vstack([self.blocks[-1], matrix])] if joined else [*self.blocks, matrix]
        self.rows.update(zip(places, range(len(self.places), len(self.places) + len(places)), strict=True))
        self.places += places


class Closeness:
    """One query against some shelves. It implements `Meaning`."""

    def __init__(self, query: Matrix, floor: float, shelves: list[_Shelf]) -> None:
        self._scored = [
            (shelf, (np.concatenate([block @ query for block in blocks]) - floor) / (1 - floor))
            for shelf in shelves
            if (blocks := shelf.blocks)
        ]

    def nearest(self) -> Iterator[int]:
        """See `Meaning.nearest`."""
        return (place for _, place in heapq.merge(*(_related(shelf, scores) for shelf, scores in self._scored)))

    def closeness(self, places: Iterable[int]) -> Mapping[int, float]:
        """See `Meaning.closeness`."""
        return {
            place: float(scores[row])
            for place in places
            for shelf, scores in self._scored
            if (row := shelf.rows.get(place, len(scores))) < len(scores)
        }


def _related(shelf: _Shelf, scores: NDArray[np.floating]) -> Iterator[tuple[float, int]]:
    rows = np.flatnonzero(scores >= _RELATED)
    return ((-scores[row], shelf.places[row]) for row in rows[np.argsort(-scores[rows])])


class VectorIndex:
    """Embeds the claims that lack a vector, whoever wrote them, and compares queries with them."""

    def __init__(self, ledger: Ledger, model: object) -> None:
        self._ledger, self._embed = ledger, Embedder(model)
        self._lock = threading.Lock()
        self._shelves: dict[str, _Shelf] = {}
        self._generation, self._model = "", 0

    def closeness(self, query: str, scopes: Collection[str] | None) -> Closeness:
        """How close the claims of these scopes are to a query."""
        return Closeness(self._embed([query])[0], self._embed.floor, self.catch_up(scopes))

    def catch_up(self, scopes: Collection[str] | None, progress: Progress | None = None) -> list[_Shelf]:
        """Give every claim of these scopes a vector. In a read-only store the new ones last as long as this process."""
        with self._lock:
            with self._ledger.reading() as tables:
                names, generation = tables.scopes() if scopes is None else list(scopes), tables.meta("generation")
            if generation != self._generation:  # an erasure or a rebuild has moved the places
                self._shelves, self._generation, self._model = {}, generation, self._registered()
            shelves = {name: self._shelves.pop(name, _Shelf()) for name in names}
            while sum(len(each.places) for each in self._shelves.values()) > _CACHED_ROWS:
                del self._shelves[next(iter(self._shelves))]
            self._shelves |= shelves
            for name, shelf in shelves.items():
                while self._extend(name, shelf) == _PAGE:
                    report(progress, "Embedding", len(shelf.places), None)
            return list(shelves.values())

    def forget(self) -> None:
        """Drop the vectors in memory."""
        with self._lock:
            self._shelves, self._generation = {}, ""

    def _registered(self) -> int:
        def known(tables: Tables) -> int | None:
            found = vectors.models(tables)
            return next((n for n, other in found if self._embed.is_like(np.frombuffer(other, "<f4"))), None)

        with self._ledger.reading() as tables:
            number = known(tables)
        with suppress(UnwritableError):
            if number is None:
                with self._ledger.writing() as tables:
                    number = known(tables) or vectors.add_model(tables, self._embed.signature.astype("<f4").tobytes())
        return number or 0

    def _extend(self, scope: str, shelf: _Shelf) -> int:
        with self._ledger.reading() as tables:
            rows = vectors.after(tables, self._model, scope, shelf.last_seq, _PAGE)
            missing = {seq: _text(vectors.statement(tables, seq)) for seq, _, vector in rows if vector is None}
        made = {}
        if missing:
            embedded = self._embed(list(missing.values())).astype("<f2")
            made = {seq: row.tobytes() for seq, row in zip(missing, embedded, strict=True)}
            with suppress(UnwritableError), self._ledger.writing() as tables:
                vectors.keep(tables, self._model, made.items())
        if rows:
            matrix = np.frombuffer(b"".join(vector or made[seq] for seq, _, vector in rows), "<f2")
            shelf.add([place for _, place, _ in rows], matrix.reshape(len(rows), -1).astype(np.float32))
            shelf.last_seq = rows[-1][0]
        return len(rows)


def _text(claim: Statement) -> str:
    """A turn says "I", so it needs its speaker."""
    return f"{claim.by}: {claim.text}" if claim.is_capture and claim.source.is_person else claim.text
