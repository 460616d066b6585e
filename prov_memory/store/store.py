"""An open store: its ledger, its clock, and the transactions that read and change it."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from prov_memory.errors import StoreError
from prov_memory.graph import fed_services
from prov_memory.ledger import census
from prov_memory.ledger.diagnosis import REPAIR
from prov_memory.ledger.opening import open_ledger
from prov_memory.ledger.packing import pack_old_rows
from prov_memory.ledger.protocol import Ledger
from prov_memory.ledger.reader import Reader
from prov_memory.ledger.tables import Tables
from prov_memory.model.access import OWNER, THE_STORE, Access, Author
from prov_memory.model.progress import Progress
from prov_memory.model.times import TICK, Clock, instant
from prov_memory.store.followers import Followers
from prov_memory.store.permissions import Permissions

if TYPE_CHECKING:
    from prov_memory.graph.service_address import ServiceAddress
    from prov_memory.semantic.index import VectorIndex
    from prov_memory.store.writer import Writer


T = TypeVar("T")
_PARTS = 32
"""For how many sets of scopes the views are kept that were derived during an upgrade."""


class Store:
    """What all the handles of one open store share."""

    def __init__(
        self,
        location: Path | str | None,
        *,
        clock: Clock,
        create: bool,
        base: str | None,
        graph: "ServiceAddress | None" = None,
    ) -> None:
        """`location` is a folder, a PostgreSQL URL, or None for a store in memory."""
        self.folder, self._clock = location if isinstance(location, Path) else None, clock
        self._ledger = open_ledger(location, create=create, base=base, early=True)
        with self._ledger.reading() as tables:
            self.base, origin = tables.meta("base"), tables.meta("origin")
            is_upgrading = census.is_taken(tables)
        self.name = str(self.folder or self._ledger.name)
        identity = f"{self.name} {origin}"
        self.permissions = Permissions(identity if location else None)
        self._new_followers = partial(Followers, self._ledger, location, identity, graph)
        self._started: dict[None, Followers] = {}
        """Empty while another process upgrades the ledger.

        It is a dict so that threads agree on one value without a lock, which a fork could inherit while it is locked.
        """
        self._parts = lru_cache(_PARTS)(partial(self._part_with, self._ledger, clock))
        self._closed = False
        if not is_upgrading:
            self._start()

    @property
    def ledger(self) -> Ledger:
        """The ledger. If an upgrade is under way, this joins it, and returns once it is done."""
        if not self._started:
            self._join_upgrade()
        return self._ledger

    @property
    def followers(self) -> Followers:
        """The graphs and vectors. This too waits for an upgrade."""
        if not self._started:
            self._join_upgrade()
        return self._started[None]

    @property
    def vectors(self) -> "VectorIndex | None":
        """The index for search by meaning, if the store has a model."""
        return self.followers.vectors if self._started else None

    def _join_upgrade(self) -> None:
        self._ledger.upgrade()
        self._start()
        self._parts.cache_clear()

    def _start(self) -> None:
        with self._ledger.reading() as tables:
            outdated = tables.meta("reconsider")
        if outdated:
            self._ledger.settle(self._reconsider)
        self._started.setdefault(None, self._new_followers())

    def now(self) -> datetime:
        """The clock's time."""
        return instant(self._clock(), "the clock's time")

    @contextmanager
    def reading(self, access: Access) -> Iterator[Reader]:
        """A snapshot in which every horizon and validity that has passed by now has taken effect."""
        while True:
            with self.ledger.reading() as tables:
                now = self.now()
                wake, now = tables.next_wake(), max(now, tables.clock() or now)
                if wake is None or wake > now:
                    self.followers.notice(tables.meta("generation"))
                    yield Reader(tables, access, now)
                    return
            self.ledger.settle(partial(self._advance, now=now))

    def reading_early(self, access: Access) -> AbstractContextManager[Reader]:
        """Like `reading`, for work that needs no record beyond the scopes of `access` and those that are tied to them.

        It does not wait for an upgrade, during which nothing is written: those scopes are derived aside, in memory.
        """
        part = None
        if not self._started and access.scopes is not None:
            with suppress(StoreError):  # as when the upgrade ends meanwhile; the usual way names any real fault
                with self._ledger.reading() as tables:
                    is_upgrading = census.is_taken(tables)
                part = self._parts(access.scopes) if is_upgrading else None
        return (part or self).reading(access)

    def reading_tokens(self) -> AbstractContextManager[Tables]:
        """A snapshot for the bearer tokens, which no upgrade changes."""
        return self._ledger.reading()

    @classmethod
    def _part_with(cls, ledger: Ledger, clock: Clock, scopes: frozenset[str]) -> "Store | None":
        from prov_memory.ledger.rebuild import rebuild_from

        with ledger.reading() as tables:
            part, base, origin = census.part_with(tables, scopes), tables.meta("base"), tables.meta("origin")
        if part is None:
            return None
        aside = cls(None, clock=clock, create=True, base=base)

        def fill(tables: Tables) -> None:
            tables.set_meta("origin", origin)
            rebuild_from(tables, lambda: part.rows, part.until)
            if tables.disputed_relays():
                aside._reconsider(tables)

        aside.ledger.write(fill)
        return aside

    def transact(self, work: Callable[[Tables], T], scopes: Collection[str] | None = None, *, side: bool = False) -> T:
        """Run `work` in a write transaction, without beginning a change. See `Ledger.write`."""
        generation, result = self.ledger.write(
            lambda tables: (tables.meta("generation"), work(tables)), scopes, side=side
        )
        self.followers.notice(generation)
        self.followers.after_write(None if side else scopes)
        return result

    def begin(self, tables: Tables, author: Author) -> "Writer":
        """Begin a change that is later than every other, even if the clock went back."""
        now = self.now()
        while True:
            last = tables.clock()
            now = max(now, last + TICK) if last else now
            if not self._advance(tables, now):
                return _writer(tables, now, author)

    def _reconsider(self, tables: Tables) -> None:
        """Decide again the conflicts in which an earlier version gave an unverified relay more weight than a guess."""
        writer = self.begin(tables, THE_STORE)
        writer.fold.touched |= {stored.iri: stored for stored in writer.fold.stored_claims(tables.disputed_relays())}
        writer.finish()
        tables.set_meta("reconsider", "")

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

    def sync(self, *, rebuild: bool, progress: Progress | None) -> None:
        """Pack old rows, and update the graphs and vectors. With `rebuild`, derive the views again first."""
        if rebuild:
            from prov_memory.ledger.rebuild import rebuild as rebuild_views

            self.ledger.write(lambda tables: rebuild_views(tables, progress=progress))
            if not self.followers.service:
                self.ledger.write(fed_services.forget, ())
        pack_old_rows(self.ledger, progress)
        with self.reading(OWNER):  # settles what time has changed
            pass
        self.followers.sync(progress)

    def close(self, *, catch_up: bool = True) -> None:
        """Update the graph if `catch_up` is set and nobody else is using it, then close everything."""
        if self._closed:
            return
        self._closed = True
        try:
            if self._started:
                self.followers.close(catch_up=catch_up)
        finally:
            self._parts.cache_clear()
            self._ledger.close()


def _writer(tables: Tables, now: datetime, author: Author) -> "Writer":
    from prov_memory.store.writer import Writer  # with the policy and the shapes, which a recall does not need

    return Writer(tables, now, author)
