"""Opening a store, and who a handle is."""

import copy
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from prov_memory.errors import InvalidInputError
from prov_memory.exchange.keys import KeyFile
from prov_memory.handle import locate
from prov_memory.handle.reads import Reads
from prov_memory.model import times
from prov_memory.model.draft import name, several
from prov_memory.model.evidence import PathName
from prov_memory.model.gate import AllScopes, Gate
from prov_memory.model.text import quoted
from prov_memory.rdf.iris import valid_base
from prov_memory.writing.author import Author
from prov_memory.writing.session import Session
from prov_memory.writing.store import Store


class Handle(Reads):
    """The part of `Memory` that opens a store and reads it. A command that needs no more starts faster with it."""

    def __init__(
        self,
        path: PathName | None = None,
        *,
        agent: str | None = None,
        principal: str | None = None,
        scope: str = "default",
        reads: Iterable[str] | AllScopes = (),
        root: PathName | None = None,
        create: bool = True,
        base: str | None = None,
        key: PathName | None = None,
        semantic: bool | PathName | Callable[[list[str]], Any] | None = None,
        graph: str | None = None,
        clock: times.Clock = times.now,
    ) -> None:
        if not callable(clock):
            raise InvalidInputError(f"clock must be a function that gives the time, not {quoted(clock)}")
        author = _author("agent" if agent is None else agent, "user" if principal is None else principal, scope, reads)
        key = key if key is not None else os.environ.get("PROV_MEMORY_KEY") or None
        author = author if key is None else replace(author, signer=KeyFile(key))
        place, base = locate.store_place(path), None if base is None else valid_base(name(base, "base"))
        project = locate.project_root(root, place if isinstance(place, Path) else None)
        embedder = locate.embedder(semantic)
        store = Store(place, clock=clock, create=create, base=base, graph=locate.service(graph, place))
        if base not in (None, store.base):
            store.close()
            raise InvalidInputError(f"this store has the base {store.base}; a base can be chosen only for a new store")
        if embedder:
            store.search_by_meaning(embedder)
        self._session = Session(store, author, project)
        self._owns_store = True

    @property
    def path(self) -> Path | None:
        """The store's folder; None if it is in memory or in PostgreSQL."""
        return self._session.store.folder

    @property
    def base(self) -> str:
        """The start of the store's IRIs."""
        return self._session.store.base

    @property
    def root(self) -> Path:
        """The folder that file evidence is relative to."""
        return self._session.root

    @property
    def scope(self) -> str:
        """The scope that this handle writes to."""
        return self._session.gate.scope

    @property
    def agent(self) -> str:
        """Who writes through this handle."""
        return self._session.author.agent

    @property
    def principal(self) -> str:
        """The account that this handle writes for."""
        return self._session.gate.principal

    def scoped(
        self,
        scope: str,
        *,
        principal: str | None = None,
        agent: str | None = None,
        reads: Iterable[str] | AllScopes = (),
    ) -> Self:
        """A handle for another scope, cheap enough for each request. It works while this one is open."""
        handle = copy.copy(self)
        author = _author(
            self.agent if agent is None else agent, self.principal if principal is None else principal, scope, reads
        )
        author = replace(author, signer=self._session.author.signer)
        handle._session, handle._owns_store = replace(self._session, author=author), False
        return handle

    def close(self) -> None:
        """Let the graph catch up if it is free, and let go of the store. On a handle from `scoped`, it does nothing."""
        if self._owns_store:
            self._session.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        store = str(self.path or self._session.store.ledger.name)
        return f"Memory({store!r}, agent={self.agent!r}, principal={self.principal!r}, scope={self.scope!r})"


def _author(agent: object, principal: object, scope: object, reads: object) -> Author:
    own, scopes = name(scope, "scope"), None
    if not isinstance(reads, AllScopes):
        scopes = frozenset(
            {own, *(name(each, "a scope in reads") for each in several(reads, (str,), "reads", "scopes"))}
        )
    return Author(name(agent, "agent"), Gate(own, name(principal, "principal"), scopes))
