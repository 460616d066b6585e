"""An open store, and one handle's use of it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from prov_memory.errors import StoreError
from prov_memory.model.enums import Source
from prov_memory.model.evidence import Evidence
from prov_memory.model.gate import OWNER, Gate
from prov_memory.model.progress import Progress
from prov_memory.model.times import TICK, Clock, instant
from prov_memory.recall.reader import Reader
from prov_memory.receipts.observe import Observed, observe
from prov_memory.receipts.permissions import Permissions
from prov_memory.storage import forks, location
from prov_memory.storage.diagnosis import REPAIR
from prov_memory.storage.ledger import Ledger
from prov_memory.storage.sqlite import SqliteLedger
from prov_memory.storage.tables import Tables
from prov_memory.writing.writer import THE_STORE, Author, Writer

if TYPE_CHECKING:
    from prov_memory.recall.graphs import Graphs
    from prov_memory.storage.graph import Answer, Dataset


class Store:
    """What all the handles of one open store share."""

    def __init__(self, folder: Path | None, *, clock: Clock, create: bool, base: str | None) -> None:
        self.folder, self._clock = folder, clock
        self.ledger: Ledger = SqliteLedger(location.prepare(folder, create=create) if folder else ":memory:", base=base)
        with self.ledger.reading() as tables:
            self.base = tables.meta("base")
            self.permissions = Permissions(f"{folder} {tables.meta('origin')}" if folder else None)
            interrupted = tables.meta("purge")
        self._written = self._closed = False
        self._graphs: dict[int, Graphs] = {}
        if interrupted:
            self.purge(None)

    @property
    def graphs(self) -> "Graphs":
        """The graphs. Oxigraph is not even imported until they are needed.

        A forked child gets its own, since the parent's may be locked by a thread that the child does not have.
        """
        if (process := os.getpid()) not in self._graphs:
            with forks.held_off():  # a child could never finish an import that another thread had begun
                from prov_memory.recall.graphs import Graphs

                self._graphs.setdefault(process, Graphs(self.ledger, self.folder))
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

    @contextmanager
    def transaction(self) -> Iterator[Tables]:
        """A write transaction with no change begun."""
        with self.ledger.writing() as tables:
            yield tables
        self._written = True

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
        try:
            graphs_are_clean, ledger_is_clean = self.graphs.purge(progress), self.ledger.purge()
            if not (location.remove_capsules(self.folder) and graphs_are_clean and ledger_is_clean):
                return False
            with self.ledger.writing() as tables:
                if tables.meta("purge") == pending:  # or a later erasure has its own to finish
                    tables.set_meta("purge", "")
        except StoreError:  # the erasure stands, and the next open tries again
            return False
        return True

    def sync(self, *, rebuild: bool, progress: Progress | None) -> None:
        """Bring `graph/` up to date, if asked from views that are derived anew."""
        if rebuild:
            from prov_memory.storage.rebuild import rebuild as rebuild_views

            with self.ledger.writing() as tables:
                rebuild_views(tables, progress=progress)
        with self.reading(OWNER):  # settles what time has changed
            pass
        if not self.purge(progress):
            raise StoreError(
                "an erasure's bytes cannot all be removed yet; close other programs that have the store open"
            )
        self.graphs.sync(wait=True, progress=progress)
        self._written = False

    def close(self, *, catch_up: bool = True) -> None:
        """Let the graph catch up if asked and if it is free, then let go of everything."""
        if self._closed:
            return
        self._closed = True
        try:
            if self._written and catch_up:
                with suppress(StoreError):  # the writes are safe; the next graph read reports what is wrong
                    self.graphs.sync(wait=False)
            if os.getpid() in self._graphs:
                self.graphs.close()
        finally:
            self.ledger.close()


@dataclass(frozen=True)
class Session:
    """A store, as one handle uses it."""

    store: Store
    author: Author
    root: Path

    @property
    def gate(self) -> Gate:
        """What the handle may see."""
        return self.author.gate

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """A snapshot, behind the handle's gate."""
        with self.store.reading(self.gate) as reader:
            yield reader

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """One change. It is on disk when the block has ended; after an error, nothing of it is."""
        with self.store.transaction() as tables:
            writer = self.store.begin(tables, self.author)
            yield writer
            writer.finish()

    def observe(self, evidence: Iterable[Evidence], source: Source) -> list[Observed]:
        """Look at evidence. This can be slow, so it is done before the write begins."""
        confined, now = source is Source.MODEL, self.store.now()
        return [
            observe(each, root=self.root, permissions=self.store.permissions, confined=confined, now=now)
            for each in evidence
        ]

    def query(
        self,
        query: str,
        bindings: Mapping[str, object] | None,
        gate: Gate | None = None,
        seconds: float | None = None,
        dataset: "Dataset | None" = None,
    ) -> "Answer":
        """Run SPARQL behind the handle's gate; or behind another, if the caller gates the results itself."""
        with self.reading() as reader:
            from prov_memory.recall.queries import prepare

            text, prefixes = prepare(reader, query, bindings)
        return self.store.graphs.query(gate or self.gate, text, prefixes, seconds, dataset)
