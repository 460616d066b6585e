"""An open store: its ledger, its graphs, its vectors and its clock."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from prov_memory.errors import ProvMemoryError, StoreError
from prov_memory.model.gate import OWNER, Gate
from prov_memory.model.progress import Progress
from prov_memory.model.times import TICK, Clock, instant
from prov_memory.recall.reader import Reader
from prov_memory.receipts.permissions import Permissions
from prov_memory.storage import forks, location
from prov_memory.storage.diagnosis import REPAIR
from prov_memory.storage.opening import open_ledger
from prov_memory.storage.tables import Tables
from prov_memory.writing.writer import THE_STORE, Author, Writer

if TYPE_CHECKING:
    from prov_memory.recall.graphs import Graphs
    from prov_memory.semantic.embedder import Embedder
    from prov_memory.semantic.index import VectorIndex


T = TypeVar("T")


class Store:
    """What all the handles of one open store share."""

    def __init__(
        self, place: Path | str | None, *, clock: Clock, create: bool, base: str | None, graph: str | None = None
    ) -> None:
        """`place` is a folder, a PostgreSQL URL, or None for a store in memory."""
        self.folder, self._clock, self._graph = place if isinstance(place, Path) else None, clock, graph
        self.ledger = open_ledger(place, create=create, base=base)
        with self.ledger.reading() as tables:
            self.base, origin = tables.meta("base"), tables.meta("origin")
            interrupted, generation = tables.meta("purge"), tables.meta("generation")
        identity = f"{self.folder or self.ledger.name} {origin}"
        self.permissions = Permissions(identity if place else None)
        self.local = location.cache_of(identity, generation) if isinstance(place, str) else self.folder
        """Where this machine keeps what can be made again: the graph, and saved capsules."""
        self.vectors: VectorIndex | None = None
        self._written = self._closed = False
        self._graphs: dict[int, Graphs] = {}
        if interrupted:
            self.purge(None)

    def prepare_local(self) -> None:
        """Make sure that `local` is there."""
        if self.local and not self.folder:
            with self.ledger.reading() as tables:
                location.prepare_cache(self.local, tables.meta("generation"))

    def search_by_meaning(self, embedder: "Embedder") -> None:
        """Embed what is written from now on, and use the vectors in recall."""
        from prov_memory.semantic.index import VectorIndex

        self.vectors = VectorIndex(self.ledger, embedder)

    @property
    def graphs(self) -> "Graphs":
        """The graphs. Oxigraph is not even imported until they are needed.

        A forked child gets its own, since the parent's may be locked by a thread that the child does not have.
        """
        if (process := os.getpid()) not in self._graphs:
            self.prepare_local()
            with forks.held_off():  # a child could never finish an import that another thread had begun
                from prov_memory.recall.graphs import Graphs

                self._graphs.setdefault(process, Graphs(self.ledger, self.local))
        return self._graphs[process]

    def now(self) -> datetime:
        """The clock's time."""
        return instant(self._clock(), "the clock's time")

    @contextmanager
    def reading(self, gate: Gate) -> Iterator[Reader]:
        """A snapshot in which all that time alone has changed is settled."""
        while True:
            with self.ledger.reading() as tables:
                now = self.now()
                wake, now = tables.next_wake(), max(now, tables.clock() or now)
                if wake is None or wake > now:
                    yield Reader(tables, gate, now)
                    return
            self.ledger.settle(partial(self._advance, now=now))

    def transact(self, work: Callable[[Tables], T], scopes: Collection[str] | None = None) -> T:
        """Write records, with no change begun. See `Ledger.write`."""
        result = self.ledger.write(work, scopes)
        self._written = True
        if self.vectors and scopes:
            with suppress(ProvMemoryError):  # the write stands, and the next recall tries again
                self.vectors.catch_up(scopes)
        return result

    def begin(self, tables: Tables, author: Author) -> Writer:
        """Begin a change that is later than every other, even if the clock went back."""
        now = self.now()
        while True:
            last = tables.clock()
            now = max(now, last + TICK) if last else now
            if not self._advance(tables, now):
                return Writer(tables, now, author)

    @staticmethod
    def _advance(tables: Tables, now: datetime) -> bool:
        """Settle each moment up to `now` at which a horizon or a validity ended. Tells whether there was one."""
        advanced = False
        while (wake := tables.next_wake()) and wake <= now:
            Writer(tables, wake, THE_STORE).finish()
            if tables.next_wake() == wake:
                raise StoreError(f"the ledger was altered in claims.wake_at; {REPAIR}")
            advanced = True
        return advanced

    def purge(self, progress: Progress | None) -> bool:
        """Remove from the store's files what erasures have destroyed, and tell whether it is all gone."""
        with self.ledger.reading() as tables:
            pending = tables.meta("purge")
        if not pending:
            return True

        def done(tables: Tables) -> None:
            if tables.meta("purge") == pending:  # or a later erasure has its own to finish
                tables.set_meta("purge", "")

        if self.vectors:
            self.vectors.forget()
        try:
            graphs_are_clean, ledger_is_clean = (
                not self._has_graph() or self.graphs.purge(progress),
                self.ledger.purge(),
            )
            if not (location.remove_capsules(self.local) and graphs_are_clean and ledger_is_clean):
                return False
            self.ledger.write(done, ())
            if self._has_graph():
                self.prepare_local()
        except StoreError:  # the erasure stands, and the next open tries again
            return False
        return True

    def sync(self, *, rebuild: bool, progress: Progress | None) -> None:
        """Bring `graph/` up to date, if asked from views that are derived anew."""
        if rebuild:
            from prov_memory.storage.rebuild import rebuild as rebuild_views

            self.ledger.write(lambda tables: rebuild_views(tables, progress=progress))
        with self.reading(OWNER):  # settles what time has changed
            pass
        if not self.purge(progress):
            raise StoreError(
                "an erasure's bytes cannot all be removed yet; close other programs that have the store open"
            )
        if self.vectors:
            self.vectors.catch_up(None, progress)
        self.graphs.sync(wait=True, progress=progress)
        self._written = False

    def _has_graph(self) -> bool:
        """A worker of a shared ledger builds no graph of its own until somebody asks it a graph question."""
        return self.local is self.folder or self._graph is not None or bool(self.local and self.local.exists())

    def close(self, *, catch_up: bool = True) -> None:
        """Let the graph catch up if asked and if it is free, then let go of everything."""
        if self._closed:
            return
        self._closed = True
        try:
            if self._written and catch_up and self._has_graph():
                with suppress(StoreError):  # the writes are safe; the next graph read reports what is wrong
                    self.graphs.sync(wait=False)
            if os.getpid() in self._graphs:
                self.graphs.close()
        finally:
            self.ledger.close()
