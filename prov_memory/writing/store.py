"""An open store: its ledger, its graphs, its vectors and its clock."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from prov_memory.errors import ProvMemoryError, StoreError
from prov_memory.model.gate import OWNER, Gate
from prov_memory.model.progress import Progress
from prov_memory.model.store_files import GRAPH
from prov_memory.model.times import TICK, Clock, instant
from prov_memory.recall.reader import Reader
from prov_memory.receipts.permissions import Permissions
from prov_memory.storage import forks, location, remote_notes
from prov_memory.storage.diagnosis import REPAIR
from prov_memory.storage.opening import open_ledger
from prov_memory.storage.tables import Tables
from prov_memory.writing.author import THE_STORE, Author

if TYPE_CHECKING:
    from prov_memory.recall.graphs import Graphs
    from prov_memory.recall.remote import Remote
    from prov_memory.semantic.embedder import Embedder
    from prov_memory.semantic.index import VectorIndex
    from prov_memory.storage.graph import Answer, Dataset
    from prov_memory.storage.remote_address import ServiceAddress
    from prov_memory.writing.writer import Writer


T = TypeVar("T")

_SILENT = "graph.silent"
"""A file that is touched when the service leaves `close` waiting. For a minute, no `close` then waits for it."""
_SILENT_SECONDS = 60


class Store:
    """What all the handles of one open store share."""

    def __init__(
        self,
        place: Path | str | None,
        *,
        clock: Clock,
        create: bool,
        base: str | None,
        graph: "ServiceAddress | None" = None,
    ) -> None:
        """`place` is a folder, a PostgreSQL URL, or None for a store in memory."""
        self.folder, self._clock, self.service = place if isinstance(place, Path) else None, clock, graph
        self.ledger = open_ledger(place, create=create, base=base)
        with self.ledger.reading() as tables:
            self.base, origin = tables.meta("base"), tables.meta("origin")
            interrupted, generation = tables.meta("purge"), tables.meta("generation")
        self._identity = identity = f"{self.folder or self.ledger.name} {origin}"
        self.permissions = Permissions(identity if place else None)
        self.local = location.cache_of(identity, generation) if isinstance(place, str) else self.folder
        """Where this machine keeps what can be made again: the graph, and saved capsules."""
        self.vectors: VectorIndex | None = None
        self._written = self._closed = False
        self._graphs: dict[int, Graphs] = {}
        self._remotes: dict[int, Remote] = {}
        if interrupted:
            self._purge_files(None)

    def prepare_local(self, *, purged: bool = False) -> None:
        """Make sure that `local` is there, with nothing from before an erasure that another host has made."""
        if self.local and not self.folder:
            with self.ledger.reading() as tables:
                generation = tables.meta("generation")
            location.prepare_cache(self.local if purged else location.cache_of(self._identity, generation), generation)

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

    @property
    def remote(self) -> "Remote":
        """The remote graph of a store that has a `service`. A forked child gets its own connections."""
        assert self.service
        if (process := os.getpid()) not in self._remotes:
            with forks.held_off():
                from prov_memory.recall.remote import Remote

                self._remotes.setdefault(process, Remote(self.ledger, self.service))
        return self._remotes[process]

    def query(
        self, gate: Gate, text: str, prefixes: Mapping[str, str], seconds: float | None, dataset: "Dataset | None"
    ) -> "Answer":
        """See `Graphs.query`. A service may hold anything, so only a reader of all scopes is let at it."""
        if self.service and gate.scopes is None:
            return self.remote.read(lambda service: service.query(text, prefixes, seconds, dataset))
        return self.graphs.query(gate, text, prefixes, seconds, dataset)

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

    def begin(self, tables: Tables, author: Author) -> "Writer":
        """Begin a change that is later than every other, even if the clock went back."""
        now = self.now()
        while True:
            last = tables.clock()
            now = max(now, last + TICK) if last else now
            if not self._advance(tables, now):
                return _writer(tables, now, author)

    @staticmethod
    def _advance(tables: Tables, now: datetime) -> bool:
        """Settle each moment up to `now` at which a horizon or a validity ended. Tells whether there was one."""
        advanced = False
        while (wake := tables.next_wake()) and wake <= now:
            _writer(tables, wake, THE_STORE).finish()
            if tables.next_wake() == wake:
                raise StoreError(f"the ledger was altered in claims.wake_at; {REPAIR}")
            advanced = True
        return advanced

    def purge(self, progress: Progress | None) -> bool:
        """Remove what erasures have destroyed, and tell whether it is gone from the files and from every service."""
        files_are_clean = self._purge_files(progress)
        with suppress(StoreError):  # the erasure stands, and the next feed carries it
            if self.service:
                self.remote.feed(progress=progress)
            with self.ledger.reading() as tables:
                return files_are_clean and not remote_notes.behind(tables)
        return False

    def _purge_files(self, progress: Progress | None) -> bool:
        with self.ledger.reading() as tables:
            pending = tables.meta("purge")
        if not pending:
            return True

        def done(tables: Tables) -> None:
            if tables.meta("purge") == pending:  # or a later erasure has its own to finish
                tables.set_meta("purge", "")

        if self.vectors:
            self.vectors.forget()
        if os.getpid() in self._graphs:
            self.graphs.forget()
        try:
            graphs_are_clean, ledger_is_clean = (
                not self._has_graph() or self.graphs.purge(progress),
                self.ledger.purge(),
            )
            if not (location.remove_capsules(self.local) and graphs_are_clean and ledger_is_clean):
                return False
            self.ledger.write(done, ())
            if self._has_graph():
                self.prepare_local(purged=True)
        except StoreError:  # the erasure stands, and the next open tries again
            return False
        return True

    def sync(self, *, rebuild: bool, progress: Progress | None) -> None:
        """Bring `graph/` or the service up to date, if asked from views that are derived anew."""
        if rebuild:
            from prov_memory.storage.rebuild import rebuild as rebuild_views

            self.ledger.write(lambda tables: rebuild_views(tables, progress=progress))
            if not self.service:
                self.ledger.write(remote_notes.forget, ())
        with self.reading(OWNER):  # settles what time has changed
            pass
        if not self._purge_files(progress):
            raise StoreError(
                "an erasure's bytes cannot all be removed yet; close other programs that have the store open"
            )
        if self.vectors:
            self.vectors.catch_up(None, progress)
        self.prepare_local()
        if self.service:
            self.remote.feed(progress=progress)
        else:
            self.graphs.sync(wait=True, progress=progress)
        self._written = False

    def _has_graph(self) -> bool:
        """A worker of a shared ledger builds no graph of its own until somebody asks it a graph question."""
        if self.service:  # one may be left from before, or be kept by other handles
            return bool(self.local and (self.local / GRAPH).exists())
        return self.local is self.folder or bool(self.local and self.local.exists())

    def _feed_in_passing(self) -> None:
        from prov_memory.recall.remote import IN_PASSING
        from prov_memory.storage.remote_service import SilentError

        mark = self.local and self.local / _SILENT
        with suppress(OSError):
            if mark and 0 <= time.time() - mark.stat().st_mtime < _SILENT_SECONDS:
                return
        try:
            self.remote.feed(IN_PASSING)
        except SilentError:
            self.prepare_local()
            with suppress(OSError):
                if mark:
                    mark.touch(mode=0o600)

    def close(self, *, catch_up: bool = True) -> None:
        """Let the graph catch up if asked and if it is free, then let go of everything."""
        if self._closed:
            return
        self._closed = True
        try:
            with suppress(StoreError):  # the writes are safe; the next graph read reports what is wrong
                if self._written and catch_up and self.service:
                    self._feed_in_passing()
                elif self._written and catch_up and self._has_graph():
                    self.graphs.sync(wait=False)
            if os.getpid() in self._remotes:
                self.remote.service.close()
            if os.getpid() in self._graphs:
                self.graphs.close()
        finally:
            self.ledger.close()


def _writer(tables: Tables, now: datetime, author: Author) -> "Writer":
    from prov_memory.writing.writer import Writer  # with the policy and the shapes, which a recall does not need

    return Writer(tables, now, author)
